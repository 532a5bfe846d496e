package hostcc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/internal/tables/clangopt"
)

// translate runs Debian's clang 15 beside a host compiler, which is gcc unless a wrapper is given.
func translate(t *testing.T, wrapper, arguments string) (Options, error) {
	t.Helper()
	testenv.Need(t, testenv.ROCm)
	host := "/usr/bin/gcc"
	if wrapper != "" {
		host = filepath.Join(t.TempDir(), "cc")
		if err := os.WriteFile(host, []byte("#!/bin/sh\n"+wrapper+"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	compiler := func(program string) Compiler { return Compiler{process.Command{Args: []string{program}}} }
	options, _, err := Translate(Toolchain{compiler(host), clangopt.Parse(strings.Fields(arguments))}, Clang{
		Compiler: compiler("/usr/bin/clang++-15"), Major: 15, Triple: "x86_64-pc-linux-gnu", ResourceDir: "/usr/lib/llvm-15/lib/clang/15.0.6",
		DevicePass: strings.Fields("--cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib --offload-arch=gfx900 -x hip"),
	})
	return options, err
}

func TestEachOptionReachesItsPasses(t *testing.T) {
	for _, c := range []struct{ name, wrapper, arguments, both, hostOnly, neither string }{
		{name: "gcc's own standard", both: "-std=gnu++17"},
		{name: "a strict standard", arguments: "-std=c++20", both: "-std=c++2a"},
		{name: "the layout of types", arguments: "-funsigned-char -fshort-enums -fno-rtti", both: "-funsigned-char -fshort-enums -fno-rtti"},
		{name: "hardening", arguments: "-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2", hostOnly: "-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2"},
		{name: "a sanitizer", arguments: "-fsanitize=address", hostOnly: "-fsanitize=address"},
		{name: "what only gcc knows", arguments: "-fno-canonical-system-headers -fconserve-stack", neither: "-fno-canonical-system-headers -fconserve-stack"},
		{
			name: "what a wrapper adds", wrapper: `exec gcc -funsigned-char -D_GLIBCXX_USE_CXX11_ABI=0 "$@"`,
			both: "-funsigned-char -D_GLIBCXX_USE_CXX11_ABI=0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			options, err := translate(t, c.wrapper, c.arguments)
			if err != nil {
				t.Fatal(err)
			}
			host, device := wordsFor(Host, options.Ordered), wordsFor(Device, options.Ordered)
			for list, want := range map[*string][2]bool{&c.both: {true, true}, &c.hostOnly: {true, false}, &c.neither: {}} {
				for word := range strings.FieldsSeq(*list) {
					if got := [2]bool{slices.Contains(host, word), slices.Contains(device, word)}; got != want {
						t.Errorf("%s: the host has %q, and the device %q", word, host, device)
					}
				}
			}
		})
	}
}

func TestWhatCannotBeHonouredIsNamed(t *testing.T) {
	for _, c := range []struct{ wrapper, arguments, want string }{
		{"", "-fabi-version=2", "-fabi-version=2"},
		{`exec gcc -mlong-double-64 "$@"`, "", "the size of long double is 8 for the C++ toolchain, and 16 for clang"},
		{"", "-fno-such-option", "fails on an empty source"},
		{"kill -9 $$", "", "killed"},
	} {
		if _, err := translate(t, c.wrapper, c.arguments); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%s: got %v, want %q", c.wrapper, c.arguments, err, c.want)
		}
	}
}

func TestClangReadsItsOwnIntrinsicsAfterTheCXXLibrary(t *testing.T) {
	options, err := translate(t, "", "")
	if err != nil {
		t.Fatal(err)
	}
	own := slices.IndexFunc(options.SystemDirs, holdsIntrinsics)
	if own < 1 || !strings.Contains(options.SystemDirs[own], "/llvm-15/") || !strings.Contains(options.SystemDirs[own-1], "/c++/") ||
		slices.ContainsFunc(options.SystemDirs[own+1:], holdsIntrinsics) {
		t.Errorf("the directories are %q", options.SystemDirs)
	}
}

func TestATargetsOptionsKeepTheirPlace(t *testing.T) {
	option := func(word string) []Option { return []Option{{Words: []string{word}}} }
	options := Options{Ordered: slices.Concat(option("-a"), []Option{{Slot: Copts}}, option("-z"))}
	if got := strings.Join(wordsFor(Host, options.Fill(option("-D"), option("-c"))), " "); got != "-a -c -z -D" {
		t.Errorf("got %s", got)
	}
}
