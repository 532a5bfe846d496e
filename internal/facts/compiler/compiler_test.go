package compiler

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const jobs = `AMD clang version 19.0.0git (roc-6.4.1)
Target: x86_64-unknown-linux-gnu
Selected GCC installation: /usr/lib/gcc/x86_64-linux-gnu/13
 "/a b/clang" "-cc1" "-resource-dir" "/a b/\$19" "-mlink-builtin-bitcode" "/bc/oclc_abi_version_500.bc" "-internal-isystem" "/a \"b\""
 "/a b/lld" "-flavor" "gnu"
 "/a b/clang-offload-bundler" "-targets=host-x86_64-unknown-linux,hipv4-amdgcn-amd-amdhsa--gfx900" "-input=/dev/null"
`

func TestParseJobs(t *testing.T) {
	want := Device{
		Identity: Identity{GCC: "/usr/lib/gcc/x86_64-linux-gnu/13",
			IsClang: true, Version: "19.0.0", Banner: "AMD clang version 19.0.0git (roc-6.4.1)",
			Triple: "x86_64-unknown-linux-gnu", Includes: []string{`/a "b"`},
		},
		ResourceDir: "/a b/$19",
		Bitcode:     []string{"/bc/oclc_abi_version_500.bc"}, CodeObject: 5,
		Tools: Tools{"/a b/lld", "/a b/clang-offload-bundler"},
	}
	if diff := cmp.Diff(want, ParseJobs(jobs)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMissingBitcode(t *testing.T) {
	const complaint = "clang: error: cannot find ROCm device library"
	if d := ParseJobs(complaint + " for ABI version 6; provide its path\n"); d.CodeObject != 6 || d.Refusal != "" {
		t.Errorf("a missing ABI library only tells the default code object, but got %+v", d)
	}
	if d := ParseJobs(complaint + "; provide its path\n"); d.Refusal == "" {
		t.Errorf("no bitcode error in %+v", d)
	}
}

const searchList = `Target: x86_64-linux-gnu
gcc version 12.2.0 (Debian 12.2.0-14)
#include "..." search starts here:
#include <...> search starts here:
 /usr/include/c++/12
 /a b
End of search list.
 /not/one
`

func TestParseSearchList(t *testing.T) {
	want := Identity{
		Version: "12.2.0", Banner: "gcc version 12.2.0 (Debian 12.2.0-14)",
		Triple: "x86_64-linux-gnu", Includes: []string{"/usr/include/c++/12", "/a b"},
	}
	if diff := cmp.Diff(want, ParseSearchList(searchList)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzCompilerOutput(f *testing.F) {
	f.Add(jobs)
	f.Add(searchList)
	f.Fuzz(func(t *testing.T, text string) {
		for _, id := range []Identity{ParseJobs(text).Identity, ParseSearchList(text)} {
			if strings.Trim(id.Version, "0123456789.") != "" {
				t.Errorf("the version is %q", id.Version)
			}
		}
	})
}
