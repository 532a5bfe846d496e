package binfmt

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestSetRunPathWithEachLinker(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs gcc")
	}
	t.Chdir(t.TempDir())
	shell := func(script string) {
		t.Helper()
		if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}
	set := func(name string, dirs ...string) {
		t.Helper()
		file, err := os.OpenFile(name, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		info, _ := file.Stat()
		if err := SetRunPath(file, info.Size(), dirs, elf.DT_RUNPATH); err != nil || file.Close() != nil {
			t.Fatal(name, err)
		}
		data, _ := os.ReadFile(name)
		if lib, err := ReadLibrary(bytes.NewReader(data)); err != nil || !slices.Equal(lib.RunPath, dirs) || bytes.Contains(data, []byte("/old/")) {
			t.Fatalf("%s has the run path %q (%v), or its old one; want %q", name, lib.RunPath, err, dirs)
		}
	}
	// The function's name is the end of the old run path, so bfd stores the two as one string.
	shell(`mkdir -p a/b; echo 'int lib(void) { return 7; }' >b.c; echo 'int lib(void); int a(void) { return lib(); }' >a.c
		echo 'int a(void); static char zeros[1 << 20]; int main(int n, char** v) { return a() - 7 + zeros[n]; }' >main.c`)
	for _, linker := range []string{"-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=bfd -no-pie"} {
		for _, old := range []string{"", "-Wl,-rpath,/old/lib", "-Wl,--disable-new-dtags,-rpath,/old/" + strings.Repeat("long/", 20) + "lib"} {
			shared := "gcc -shared -fPIC -Wl,--build-id=none " + strings.Fields(linker)[0] + " " + old
			shell(shared + " b.c -o a/b/libb.so; " + shared + " a.c a/b/libb.so -o a/liba.so; gcc " + linker + " " + old + " main.c a/liba.so -Wl,--allow-shlib-undefined -o main")
			set("a/b/libb.so")
			set("a/liba.so", "$ORIGIN/b")
			set("main", "/nowhere", "$ORIGIN/a")
			shell("main=$PWD/main; (cd /; $main); strip main; (cd /; $main)")
		}
	}
}
