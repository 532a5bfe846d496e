package driver

import (
	"os"
	"strings"
	"testing"
)

func TestAChildGetsMallocTunablesUnlessTheUserSetsSome(t *testing.T) {
	tunables := func() string {
		var printed strings.Builder
		if status, err := (Command{Args: []string{"/bin/sh", "-c", `echo "$GLIBC_TUNABLES" >&2`}}).runChild(&printed); status != 0 || err != nil {
			t.Fatalf("status %d, error %v", status, err)
		}
		return strings.TrimSpace(printed.String())
	}
	t.Setenv("GLIBC_TUNABLES", "glibc.malloc.perturb=1")
	if got := tunables(); got != "glibc.malloc.perturb=1" {
		t.Errorf("the child got %q in place of the user's tunables", got)
	}
	if err := os.Unsetenv("GLIBC_TUNABLES"); err != nil {
		t.Fatal(err)
	}
	if got := tunables(); !strings.Contains(got, "glibc.malloc.hugetlb=1") {
		t.Errorf("the child got the tunables %q", got)
	}
}
