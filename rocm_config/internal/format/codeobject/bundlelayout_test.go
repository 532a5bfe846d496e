package codeobject

import "testing"

func TestUnknownLayoutIsNotLearned(t *testing.T) {
	contents := [][]byte{nil, []byte("code")}
	bundle := BundleLayout{[]byte("host"), []byte("gpu")}.Write(contents)
	if LearnBundleLayout(bundle, contents) == nil {
		t.Fatal("a bundle that Write made was not recognised")
	}
	for name, other := range map[string][]byte{"truncated": bundle[:40], "with a trailer": append(bundle, 0), "compressed": []byte("CCOB")} {
		if LearnBundleLayout(other, contents) != nil {
			t.Errorf("a bundle that is %s gave a layout", name)
		}
	}
}
