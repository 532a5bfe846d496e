// Command generate writes the committed files that are derived from Go's tables. Run it at the top of
// the checkout. With -check it writes nothing, and fails if one is out of date.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rules_rocm/rocm_config/derived"
)

func main() {
	check := flag.Bool("check", false, "fail if a file is out of date, and write nothing")
	flag.Parse()
	if err := generate(".", *check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(top string, check bool) error {
	if _, err := os.Stat(filepath.Join(top, "bzl")); err != nil {
		return fmt.Errorf("run this at the top of the checkout: %w", err)
	}
	files := derived.Files()
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(top, name)
		switch old, _ := os.ReadFile(path); { // a missing file is out of date
		case string(old) == files[name]:
		case check:
			problems = append(problems, fmt.Errorf(`%s is out of date: run "go run ./tools/generate"`, name))
		default:
			problems = append(problems, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(files[name]), 0o666))
		}
	}
	return errors.Join(problems...)
}
