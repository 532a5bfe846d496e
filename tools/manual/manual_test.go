// Package manual tests the pages that need Bazel: the API reference, the README and the tutorial. It is apart from e2e,
// so that an edit of a page runs only these tests again.
package manual

import (
	"testing"

	"rules_rocm/tools/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
