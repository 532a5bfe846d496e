package cuda

import (
	"strings"
	"testing"
)

func TestExplainDynamicParallelism(t *testing.T) {
	const notViable = "a.h:1:1: note: candidate function not viable: call to "
	for diagnostics, want := range map[string]bool{
		"a.cu:1:1: error: reference to __global__ function 'child' in __global__ function":                                                     true,
		"a.cu:1:1: error: no matching function for call to 'child'\n" + notViable + "__global__ function from __device__ function":             true,
		"a.cu:1:1: error: no matching function for call to 'hipMalloc'\n  source\n" + notViable + "__host__ function from __global__ function": true,
		"a.cu:1:1: error: no matching function for call to 'fopen'\n" + notViable + "__host__ function from __global__ function":               false,
		"a.cu:1:1: error: no matching function for call to 'hipMalloc'\na.h:1:1: note: candidate function not viable: requires 2 arguments":    false,
	} {
		if got := strings.Contains(Explain(diagnostics), "device code launches a kernel"); got != want {
			t.Errorf("%q gets the note: %t, want %t", diagnostics, got, want)
		}
	}
}
