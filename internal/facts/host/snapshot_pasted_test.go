package host

import (
	"strings"
	"testing"
)

func sample(t *testing.T) string {
	t.Helper()
	h, err := FromSnapshot([]byte("rocm_config snapshot 1\ndir /d\ntext /fence \"```\\n\"\n-- a --\none\n\n  two\n-- b --\n6.4.1\n"))
	if err != nil {
		t.Fatal(err)
	}
	return retake(h)
}

func retake(h *Host) string {
	for _, p := range []string{"/a", "/b", "/fence"} {
		h.Text(p)
	}
	h.IsDir("/d")
	return string(h.Snapshot(nil, func(text string) string { return text }))
}

func TestPastedSnapshotsReplay(t *testing.T) {
	whole := sample(t)
	each := func(before, after string) string {
		return before + strings.ReplaceAll(strings.TrimSuffix(whole, "\n"), "\n", after+"\n"+before) + after + "\n"
	}
	for name, text := range map[string]string{
		"blanks at the ends":      each("", "  "),
		"indented":                each("    ", ""),
		"all but the first line":  strings.TrimSpace(each("\t", "")),
		"quoted":                  strings.ReplaceAll(each("> ", ""), "> \n", ">\n"),
		"blank lines first":       "\n \t\n" + whole,
		"fenced":                  "It fails here:\n\n```text\n" + whole + "```\n-- a --\nThanks\n",
		"fenced on its own lines": "```" + strings.TrimSpace(whole) + "```",
		"from a web page":         strings.ReplaceAll(whole, " ", "\u00a0"),
		"one no-break space":      strings.Replace(whole, "dir /d", "dir\u00a0/d", 1),
		"fenced in a list":        "1. Run it\n   ~~~\r\n" + each("   ", " \r") + "   ~~~",
	} {
		if h, err := FromSnapshot([]byte(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := retake(h); got != whole {
			t.Errorf("%s: it became\n%s", name, got)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	whole := strings.TrimSuffix(sample(t), "\n")
	for size := len(snapshotMagic) + 1; size < len(whole); size++ {
		if _, err := FromSnapshot([]byte(whole[:size])); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("the first %d bytes gave %v", size, err)
		}
	}
}

func TestSpoiledSnapshotsNameTheCause(t *testing.T) {
	whole := sample(t)
	for _, text := range []string{"12:00:01 " + strings.ReplaceAll(whole, "\n", "\n12:00:01 "), strings.ReplaceAll(whole, "\n", " "), strings.ReplaceAll(whole, "_", `\_`)} {
		if _, err := FromSnapshot([]byte(text)); err == nil || !strings.Contains(err.Error(), "added to its lines or joined them") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
