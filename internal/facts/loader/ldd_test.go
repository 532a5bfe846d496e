package loader

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/host"
)

// TestAgreesWithLdd compares the model with the real loader, on the ROCm libraries and tools that tools/setup.sh installs.
func TestAgreesWithLdd(t *testing.T) {
	cache, _ := os.UserCacheDir() // without one, only the system's files are compared
	tools := filepath.Join(cache, "rules_rocm")
	if dir := os.Getenv("RULES_ROCM_TOOLS"); dir != "" {
		tools = dir
	}
	h, err := host.Open("")
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, prefix := range []string{"/usr", "/usr/lib/llvm-*", tools + "/conda-*", tools + "/clang23"} {
		for _, name := range []string{
			"libamd*.so*", "libhc*.so*", "libhip*.so*", "libhsa*.so*", "libmcwamp*.so*", "libroc*.so*", "lld", "clang", "clang-offload-bundler", "rocminfo",
		} {
			for _, dir := range []string{"lib", "lib/*-linux-gnu", "bin"} {
				found, _ := filepath.Glob(filepath.Join(prefix, dir, name)) // the patterns are well formed
				for _, p := range found {
					if _, err := h.Library(p); err == nil && !slices.Contains(files, h.Real(p)) {
						files = append(files, h.Real(p))
					}
				}
			}
		}
	}
	if _, err := exec.LookPath("ldd"); err != nil || files == nil {
		if os.Getenv("CI") != "" {
			t.Fatal("there is no ldd, or no ROCm: run tools/setup.sh")
		}
		t.Skip("there is no ldd, or no ROCm")
	}
	compared := 0
	for _, file := range files {
		h, err := host.Open("") // so that its snapshot holds only what this file needs
		if err != nil {
			t.Fatal(err)
		}
		m := New(h).Load(file)
		if own := m.Objects[0].Interpreter; own != "" && !h.Same(filepath.Dir(h.Real(own)), filepath.Dir(h.Real(New(h).BySystem("libc.so.6")))) {
			continue // ldd would use the system's loader in place of this one's
		}
		compared++
		replay, err := host.FromSnapshot(h.Snapshot(nil, func(text string) string { return text }))
		if err != nil {
			t.Fatal(err)
		}
		if again := describe(New(replay).Load(file)); again != describe(m) {
			t.Errorf("%s loads %s, and in its snapshot %s", file, describe(m), again)
		}
		out, _ := exec.Command("ldd", file).CombinedOutput() // it fails where loading does
		want, got := map[string]string{}, map[string]string{}
		for _, match := range regexp.MustCompile(`(?m)^\t(lib\S+) => (not found|\S+)`).FindAllStringSubmatch(string(out), -1) {
			if want[match[1]] = match[2]; match[2] != "not found" {
				want[match[1]] = h.Real(match[2])
			}
		}
		for _, match := range regexp.MustCompile("version `(\\S+)' not found").FindAllStringSubmatch(string(out), -1) {
			want[match[1]] = "not found"
		}
		for _, o := range m.Objects {
			for _, name := range o.Needed {
				if _, listed := want[name]; m.Object(name) == nil {
					got[name] = "not found"
				} else if listed || name[:3] == "lib" && name == m.Object(name).Soname && m.Object(name) != m.Objects[0] {
					got[name] = h.Real(m.Object(name).Path)
				}
			}
		}
		for _, f := range m.Failures {
			for _, name := range f.Versions {
				got[name] = "not found"
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-ldd +model):\n%s", file, diff)
		}
	}
	if t.Logf("compared %d of %d files", compared, len(files)); compared == 0 {
		t.Error("every file has a loader of its own")
	}
}

// TestHWCapsAgreeWithLdd puts a library in each glibc-hwcaps subdirectory, so that this CPU decides which is loaded.
func TestHWCapsAgreeWithLdd(t *testing.T) {
	const program, name = "/bin/true", "libc.so.6"
	h, err := host.Open("")
	if err != nil {
		t.Fatal(err)
	}
	libc, dir := New(h).BySystem(name), t.TempDir()
	for _, sub := range []string{".", "glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v4"} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, sub), 0o777), os.Symlink(libc, filepath.Join(dir, sub, name))); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("LD_LIBRARY_PATH", dir)
	out, err := exec.Command("ldd", program).Output()
	if err != nil {
		t.Skip("there is no ldd of glibc: ", err)
	}
	if h, err = host.Open(""); err != nil {
		t.Fatal(err)
	}
	if got := New(h).Load(program).Object(name).Path; !strings.Contains(string(out), name+" => "+got+" ") {
		t.Errorf("the model loads %s, and ldd prints:\n%s", got, out)
	}
}
