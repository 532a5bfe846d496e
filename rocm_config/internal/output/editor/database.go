// Package editor writes compile_commands.json, from which clangd and clang-tidy learn how each source is compiled.
package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"

	"rules_rocm/rocm_config/internal/actions/driver"
)

// FileName is the database's, at the top of the workspace.
const FileName = "compile_commands.json"

// A record is what the aspect wrote of one target. Its HIP commands come first.
type record struct {
	Commands [][]string `json:"commands"`
	Headers  []string   `json:"headers"`
	// BorrowedHeaders are those of dependencies that compile nothing.
	BorrowedHeaders []string `json:"borrowed_headers"`
}

// A claim is how strong a reason a target has to say how a file is read.
type claim int

const (
	borrowedHeader claim = iota
	ownHeader
	source
)

type entry struct {
	reading *driver.Reading
	claim   claim
}

// A Database has one entry for each file.
type Database struct {
	// entries are keyed by the paths in the execution root.
	entries   map[string]entry
	notClangs map[string]bool
	paths     relocation
}

// Read makes the database of a build. The working directory must be its execution root.
func Read(b Build, workspace string, getenv driver.Getenv) (*Database, error) {
	db := &Database{entries: map[string]entry{}, notClangs: map[string]bool{}, paths: relocation{workspace, b.ExecRoot}}
	for _, name := range b.Records {
		var r record
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &r)
		}
		if err == nil {
			err = db.add(r, getenv)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path.Dir(name), err)
		}
	}
	return db, nil
}

func (db *Database) add(r record, getenv driver.Getenv) error {
	var forHeaders *driver.Reading
	for _, command := range r.Commands {
		reading, err := driver.Describe(command, getenv)
		if err != nil {
			return err
		}
		for _, option := range reading.NotClangs {
			db.notClangs[option] = true
		}
		if !reading.IsHIP && !isCXX(&reading) && !isC(&reading) { // Skip assembly, and the actions of parse_headers.
			continue
		}
		db.claim(reading.Sources, &reading, source)
		if forHeaders == nil || isC(forHeaders) {
			forHeaders = &reading
		}
	}
	if forHeaders != nil {
		db.claim(r.Headers, forHeaders, ownHeader)
		db.claim(r.BorrowedHeaders, forHeaders, borrowedHeader)
	}
	return nil
}

func hasSource(r *driver.Reading, extensions ...string) bool {
	return !r.IsHIP && len(r.Sources) == 1 && slices.Contains(extensions, path.Ext(r.Sources[0]))
}

func isC(r *driver.Reading) bool   { return hasSource(r, ".c") }
func isCXX(r *driver.Reading) bool { return hasSource(r, ".cc", ".cpp", ".cxx", ".c++", ".C") }

// claim prefers HIP among equal claims, since C++ can be read as HIP and a kernel cannot be read as C++.
func (db *Database) claim(files []string, r *driver.Reading, c claim) {
	for _, file := range files {
		if old, taken := db.entries[file]; !taken || c > old.claim || c == old.claim && r.IsHIP && !old.reading.IsHIP {
			db.entries[file] = entry{r, c}
		}
	}
}

// Counts returns how many entries there are of each kind.
func (db *Database) Counts() (hipSources, otherSources, headers int) {
	for _, e := range db.entries {
		switch {
		case e.claim != source:
			headers++
		case e.reading.IsHIP:
			hipSources++
		default:
			otherSources++
		}
	}
	return hipSources, otherSources, headers
}
