package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, root string) *host.Host {
	tb.Helper()
	h, err := host.Open(root)
	check(tb, err)
	return h
}

// replay returns the machine of a snapshot that lacks its first line.
func replay(tb testing.TB, body string) *host.Host {
	tb.Helper()
	h, err := host.FromSnapshot([]byte("rocm_config snapshot 1\n" + body))
	check(tb, err)
	return h
}

// clearEnvironment unsets, for one test, every variable that configuring reads.
func clearEnvironment(t *testing.T) {
	t.Helper()
	for _, variable := range envvar.All() {
		t.Setenv(string(variable.Name), "") // so that it is put back
		check(t, os.Unsetenv(string(variable.Name)))
	}
}

// unpack makes a snapshot real under dir, with empty files for libraries, bitcode and programs,
// and sets its variables. Absolute paths in links and variables get the prefix.
func unpack(t *testing.T, snapshot, dir, prefix string) {
	t.Helper()
	clearEnvironment(t)
	archive, err := txtar.ParseFile(snapshot)
	check(t, err)
	place := func(name string) string {
		p := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(p), 0o777))
		return p
	}
	moved := func(paths string) string { return strings.ReplaceAll(":"+paths, ":/", ":"+prefix+"/")[1:] }
	for _, file := range archive.Files {
		check(t, os.WriteFile(place(file.Name), file.Data, 0o666))
	}
	for line := range strings.Lines(string(archive.Comment)) {
		switch words := append(strings.Fields(line), ""); words[0] {
		case "env":
			t.Setenv(words[1], moved(words[2]))
		case "dir":
			check(t, os.MkdirAll(place(words[1]), 0o777))
		case "link":
			check(t, os.Symlink(moved(words[2]), place(words[1])))
		case "file", "library", "bitcode":
			check(t, os.WriteFile(place(words[1]), nil, 0o666))
		}
	}
}
