// Starlarkcheck reports Starlark files that buildifier would reformat or warn
// about, with every warning enabled. It needs only Go.
//
// Usage:
//
//	starlarkcheck PATH...
//
// A directory stands for the Starlark files below it. Links to files are
// followed and links to directories are not, so a generated repository can be
// checked without the ROCm install that it links to.
//
// The exit code is 1 if there are problems, and 2 if the check could not run.
package main

import (
	"fmt"
	"io"
	"os"
)

const (
	exitClean    = 0
	exitProblems = 1
	exitTrouble  = 2
)

func main() {
	os.Exit(run(os.Args[1:], os.Stderr))
}

func run(paths []string, stderr io.Writer) int {
	if len(paths) == 0 {
		fmt.Fprintln(stderr, "usage: starlarkcheck PATH...")
		return exitTrouble
	}
	code := exitClean
	for _, path := range paths {
		problems, err := checkPath(path)
		for _, p := range problems {
			fmt.Fprintln(stderr, p)
			code = max(code, exitProblems)
		}
		if err != nil {
			fmt.Fprintln(stderr, "starlarkcheck:", err)
			code = exitTrouble
		}
	}
	return code
}

func checkPath(path string) ([]problem, error) {
	files, err := starlarkFiles(path)
	if err != nil {
		return nil, err
	}
	var problems []problem
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return problems, err
		}
		problems = append(problems, check(file, text)...)
	}
	return problems, nil
}
