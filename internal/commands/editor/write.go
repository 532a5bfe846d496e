package editor

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"strings"

	"github.com/google/renameio/v2"
)

func (db *Database) arguments(file string) []string {
	e := db.entries[file]
	var args []string
	for _, word := range e.command.Args {
		if e.command.IsHIP || !db.gccOnlyOptions[word] {
			args = append(args, db.paths.argument(word))
		}
	}
	if strings.Contains(args[0], "/") { // A bare name is looked up on PATH.
		args[0] = db.paths.absolute(args[0])
	}
	switch {
	case !e.command.IsHIP:
		args = append(args, "-Wno-unknown-warning-option") // The command may hold gcc's warning options.
		if e.role != source && isCXX(e.command) {
			args = append(args, "-x", "c++-header")
		} else if e.role != source {
			args = append(args, "-x", "c-header")
		}
	case e.role != source: // Clang has no "-x hip-header", so it parses a header as a main file.
		args = append(args, "-Wno-pragma-once-outside-header", "-Wno-unused-function", "-Wno-unused-const-variable")
	}
	return append(args, "-c", db.paths.absolute(file))
}

// Write replaces compile_commands.json with a rename, so that an editor never reads half a file. It encodes one entry
// at a time, since a large workspace has hundreds of megabytes of them.
func (db *Database) Write() error {
	name := path.Join(db.paths.workspace, FileName)
	file, err := renameio.NewPendingFile(name, renameio.WithPermissions(0o666), renameio.WithTempDir(db.paths.workspace))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	separator := "[\n"
	for _, p := range slices.Sorted(maps.Keys(db.entries)) {
		fmt.Fprint(out, separator)
		separator = ","
		err = errors.Join(err, encoder.Encode(struct {
			File      string   `json:"file"`
			Directory string   `json:"directory"`
			Arguments []string `json:"arguments"`
		}{db.paths.absolute(p), db.paths.workspace, db.arguments(p)}))
	}
	if len(db.entries) == 0 {
		fmt.Fprint(out, separator)
	}
	fmt.Fprintln(out, "]")
	if err := errors.Join(err, out.Flush()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
