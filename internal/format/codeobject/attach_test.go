package codeobject

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/fixture/testenv"
)

// hostObject has clang compile a source's host code around a bundle.
func hostObject(t *testing.T, source, bundle string, options ...string) []byte {
	t.Helper()
	testenv.Need(t, testenv.ROCm)
	file := filepath.Join(t.TempDir(), "bundle")
	if err := os.WriteFile(file, []byte(bundle), 0o666); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--cuda-host-only -nogpuinc -nogpulib -fuse-cuid=none -c -o - -Xclang -fcuda-include-gpubinary -Xclang")
	cmd := exec.Command("/usr/bin/clang++-15", append(append(args, file, "-x", "hip", "-"), options...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), t.Output()
	object, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return object
}

const withDeviceVariable = "__attribute__((device)) int total; int count = 3; int next() { return count++; }"

func TestAnAttachedBundleGivesClangsOwnObject(t *testing.T) {
	for _, option := range []string{"-O0", "-g", "-fdata-sections"} {
		object := hostObject(t, withDeviceVariable, BundlePlaceholder, option)
		for _, size := range []int{1, 4071, 4072, 9001} { // around a page, to which the section is aligned
			bundle := bundleMagic + strings.Repeat("x", size)
			got, err := attach(object, bundle)
			if err != nil || !bytes.Equal(got, hostObject(t, withDeviceVariable, bundle, option)) {
				t.Errorf("%s, %d bytes: the objects differ (%v)", option, size, err)
			}
		}
	}
}

func TestOnlyAPlaceholderIsReplaced(t *testing.T) {
	plain := hostObject(t, "int count;", BundlePlaceholder)
	if got, err := attach(plain, bundleMagic); err != nil || !bytes.Equal(got, plain) {
		t.Errorf("an object without device code was changed (%v)", err)
	}
	other := hostObject(t, withDeviceVariable, "something else")
	for name, object := range map[string][]byte{"other content": other, "cut off": other[:len(other)/2], "text": []byte("text")} {
		if _, err := attach(object, bundleMagic); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func attach(object []byte, bundle string) ([]byte, error) {
	attached, err := AttachBundle(object, InMemory([]byte(bundle)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(attached, attached.Size))
}
