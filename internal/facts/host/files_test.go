package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"
)

// linkedTree returns a directory as a machine. It has /real/dir/file and some links.
func linkedTree(t *testing.T, links map[string]string) *Host {
	t.Helper()
	root := t.TempDir()
	err := errors.Join(os.MkdirAll(root+"/real/dir", 0o777), os.WriteFile(root+"/real/dir/file", []byte("inside"), 0o666))
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(root, name)))
	}
	h, openErr := Open(root)
	if err = errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestLinksStayInsideTheRoot(t *testing.T) {
	h := linkedTree(t, map[string]string{"absolute": "/real/dir", "up": "../../../real", "chain": "absolute/../dir/file", "etc": "/../etc2"})
	for _, p := range []string{"/absolute/file", "/up/dir/file", "/chain", "/../real//dir/./file"} {
		if text, err := h.ReadText(p); text != "inside" || h.Real(p) != "/real/dir/file" {
			t.Errorf("%s leads to %s: %q, %v", p, h.Real(p), text, err)
		}
	}
	if target, ok := h.Dangling("/etc"); !ok || target != "/../etc2" {
		t.Errorf("Dangling = %q, %v", target, ok)
	}
	if got := h.Abs("absolute/../dir/"); got != "/real/dir" {
		t.Errorf("Abs left a link by its name: %s", got)
	}
}

func TestUnreadableIsNotAbsent(t *testing.T) {
	h := linkedTree(t, map[string]string{"loop": "loop"})
	if h.Exists("/gone") || h.Exists("/real/dir/file/below") || h.Lenient().Exists("/loop") || len(h.Faults()) > 0 {
		t.Fatalf("faults: %v", h.Faults())
	}
	if h.Exists("/loop/a") || h.Exists("/loop/b") || len(h.Faults()) != 1 || h.Faults()[0] != (Fault{"/loop", syscall.ELOOP}) {
		t.Errorf("want one fault for the loop, got %v", h.Faults())
	}
}

func FuzzDecode(f *testing.F) {
	for _, text := range []string{"\ufeffa\r\nb\r", "\xff\xfea\x00\r\x00", "\xfe\xff\x00a", "caf\xe9"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text := normalizeText(data); strings.Contains(text, "\r") || utf8.Valid(data) && !utf8.ValidString(text) {
			t.Errorf("%q became %q", data, text)
		}
	})
}
