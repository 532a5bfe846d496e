package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/warn"
	"github.com/bazelbuild/buildtools/wspace"
)

// A problem is one thing wrong with a file.
type problem struct {
	file     string
	line     int
	category string // "syntax", "format" or the name of a buildifier warning
	message  string
}

func (p problem) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", p.file, p.line, p.category, p.message)
}

// check returns the problems in the text of the file at path.
func check(path string, text []byte) []problem {
	file, err := build.Parse(path, text)
	if err != nil {
		if syntax, ok := errors.AsType[build.ParseError](err); ok {
			return []problem{{path, syntax.Pos.Line, "syntax", syntax.Message}}
		}
		return []problem{{path, 1, "syntax", err.Error()}}
	}
	file.WorkspaceRoot, file.Pkg, file.Label = wspace.SplitFilePath(path)

	// Formatting rewrites the syntax tree, so the warnings come first.
	var problems []problem
	for _, w := range warn.FileWarnings(file, warn.AllWarnings, nil, warn.ModeWarn, loadedFiles(file.WorkspaceRoot)) {
		problems = append(problems, problem{path, w.Start.Line, w.Category, w.Message})
	}
	if formatted := build.Format(file); !bytes.Equal(text, formatted) {
		problems = append(problems, problem{path, firstDifferentLine(text, formatted), "format", "not formatted; run buildifier on it"})
	}
	return problems
}

// loadedFiles serves the warnings that follow load statements.
func loadedFiles(workspace string) *warn.FileReader {
	if workspace == "" {
		return nil
	}
	return warn.NewFileReader(func(name string) ([]byte, error) {
		return os.ReadFile(filepath.Join(workspace, name))
	})
}

func firstDifferentLine(a, b []byte) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return 1 + bytes.Count(a[:same], []byte("\n"))
}
