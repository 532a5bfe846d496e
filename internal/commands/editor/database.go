// Package editor writes compile_commands.json, from which clangd and clang-tidy learn how each source is compiled.
package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
)

// FileName is the name of the compilation database, which is written at the top of the workspace.
const FileName = "compile_commands.json"

// record is the JSON that the aspect writes for one target. The commands of HIP compiles come first.
type record struct {
	Commands [][]string `json:"commands"`
	Headers  []string   `json:"headers"`
	// BorrowedHeaders are the headers of header-only dependencies, which have no command of their own.
	BorrowedHeaders []string `json:"borrowed_headers"`
}

// role is what a file is to a target. If several targets list a file, the one with the highest role supplies its
// command.
type role int

const (
	dependencyHeader role = iota
	directHeader
	source
)

type entry struct {
	command *command
	role    role
}

// A Database has one entry for each file.
type Database struct {
	// entries are keyed by the file's path relative to the execution root.
	entries        map[string]entry
	gccOnlyOptions map[string]bool
	paths          relocation
}

// Read builds the database from the records. The working directory must be the execution root.
func Read(b Build, workspace string) (*Database, error) {
	db := &Database{entries: map[string]entry{}, gccOnlyOptions: map[string]bool{}, paths: relocation{workspace, b.ExecRoot}}
	for _, name := range b.Records {
		var r record
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &r)
		}
		if err == nil {
			err = db.add(r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path.Dir(name), err)
		}
	}
	return db, nil
}

func (db *Database) add(r record) error {
	var forHeaders *command
	for _, argv := range r.Commands {
		c, err := parseCommand(argv)
		if err != nil {
			return err
		}
		for _, option := range c.Unsupported {
			db.gccOnlyOptions[option] = true
		}
		if !c.IsHIP && !isCXX(&c) && !isC(&c) { // Skip assembly, and the actions of parse_headers.
			continue
		}
		db.offer(c.Sources, &c, source)
		if forHeaders == nil || isC(forHeaders) {
			forHeaders = &c
		}
	}
	if forHeaders != nil {
		db.offer(r.Headers, forHeaders, directHeader)
		db.offer(r.BorrowedHeaders, forHeaders, dependencyHeader)
	}
	return nil
}

func hasSource(c *command, extensions ...string) bool {
	return !c.IsHIP && len(c.Sources) == 1 && slices.Contains(extensions, path.Ext(c.Sources[0]))
}

func isC(c *command) bool { return hasSource(c, ".c") }
func isCXX(c *command) bool {
	return hasSource(c, ".cc", ".cpp", ".cxx", ".c++", ".C")
}

// offer gives files a command, unless they have a better one. Among equal roles HIP wins, since C++ parses as HIP and a
// kernel does not parse as C++.
func (db *Database) offer(files []string, c *command, as role) {
	for _, file := range files {
		if old, taken := db.entries[file]; !taken || as > old.role || as == old.role && c.IsHIP && !old.command.IsHIP {
			db.entries[file] = entry{c, as}
		}
	}
}

// Counts returns how many entries there are of each kind.
func (db *Database) Counts() (hipSources, otherSources, headers int) {
	for _, e := range db.entries {
		switch {
		case e.role != source:
			headers++
		case e.command.IsHIP:
			hipSources++
		default:
			otherSources++
		}
	}
	return hipSources, otherSources, headers
}
