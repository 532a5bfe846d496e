package install

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
)

// at returns the install in a snapshot that lacks its first line.
func at(tb testing.TB, root, body string) *Install {
	tb.Helper()
	h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\n" + body))
	if err != nil {
		tb.Fatal(err)
	}
	return Open(h, root)
}

func TestIncludes(t *testing.T) {
	for name, tc := range map[string]struct {
		root, machine string
		want          []Entry
	}{
		"a shared prefix gives only ROCm's": {
			"/usr", "file /usr/include/hip/hip_runtime.h\nfile /usr/include/zlib.h",
			[]Entry{{"hip", "/usr/include/hip"}},
		},
		"old folders are merged": {
			"/r", "file /r/hip/include/hip/hip_runtime.h\nfile /r/rocblas/include/rocblas.h\nfile /r/include/half.hpp",
			[]Entry{{"half.hpp", "/r/include/half.hpp"}, {"hip", "/r/hip/include/hip"}, {"rocblas.h", "/r/rocblas/include/rocblas.h"}},
		},
		"forwarders are left out": {
			"/r", "file /r/include/rocblas/rocblas.h\nfile /r/rocblas/include/rocblas.h",
			[]Entry{{"rocblas", "/r/include/rocblas"}},
		},
	} {
		if diff := cmp.Diff(tc.want, at(t, tc.root, tc.machine).Includes()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestFilesPassOverLoops(t *testing.T) {
	in := at(t, "/r", "file /r/include/hip/a.h\nlink /r/include/hip/again .\nlink /r/include/hip/gone nowhere")
	if diff := cmp.Diff([]Entry{{"hip/a.h", "/r/include/hip/a.h"}}, Files(in.h, in.Includes())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRuntime(t *testing.T) {
	in := at(t, "/r", `
library /r/lib/librocblas.so.5 librocblas.so.5 "" libamdhip64.so.7 libc.so.6
dir /r/lib/rocblas/library
library /r/lib/libamdhip64.so.7 libamdhip64.so.7 $ORIGIN/rocm_sysdeps/lib libnuma.so.1 librocblas.so.5
library /r/lib/rocm_sysdeps/lib/libnuma.so.1 libnuma.so.1 ""
library /r/lib/libamd_comgr.so.3 libamd_comgr.so.3 ""
library /r/lib/libMIOpen.so.1 libMIOpen.so.1 ""`)
	var got []string
	for _, file := range in.Runtime(Named(RocBLAS)) {
		got = append(got, file.Name)
	}
	want := []string{"lib/libamd_comgr.so.3", "lib/libamdhip64.so.7", "lib/librocblas.so.5", "lib/rocblas", "lib/rocm_sysdeps/lib/libnuma.so.1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDerive(t *testing.T) {
	for hip, want := range map[string]string{
		"1.5.19342": "2.7.0", "3.10.0": "3.10.0", "4.4.21432": "4.5.0", "5.2.21153": "5.2.3", "6.4.43483": "6.4.1",
		"7.14.60850": "7.14.0", "7.15.26333": "10.0.0", "7.18.0": "", "8.0.0": "",
	} {
		v, _ := version.Parse(hip)
		if d, known := Derive(v); known != (want != "") || known && d.Release.String() != want {
			t.Errorf("HIP %s gives %v, %v; want %q", hip, d.Release, known, want)
		}
	}
}

// FuzzFiles puts one text in place of each kind of file that is not a header.
func FuzzFiles(f *testing.F) {
	for _, text := range []string{"6.0.2-115", "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=0", `{"rocm_package_version": "7.14.0a1"}`, `ID_LIKE="rhel fedora"`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"/.info/version", "/share/hip/version", "/share/therock/therock_manifest.json", "/etc/os-release"} {
			in := at(t, "/", fmt.Sprintf("text %s %q", name, text))
			in.HowToAdd(Purpose{}, HIP)
			for _, found := range append(in.Releases(), in.HIPVersion()) {
				if min(found.Major, found.Minor, found.Patch) < 0 || found.Exists() && found.From != name {
					t.Errorf("%s gives %+v", name, found)
				}
			}
		}
	})
}
