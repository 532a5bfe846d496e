// Command generate writes the committed files that are derived from Go's tables, and the list of the files that
// the binary embeds. Run it at the top of the checkout. With -check it writes nothing, and fails if a file is out of date.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	check := flag.Bool("check", false, "fail if a file is out of date, and write nothing")
	flag.Parse()
	if err := generate(*check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(check bool) error {
	if _, err := os.Stat("bzl"); err != nil {
		return fmt.Errorf("run this at the top of the checkout: %w", err)
	}
	files := derivedFiles()
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		problems = append(problems, update(name, files[name], check))
	}
	// The list comes last, because it names some of the files above.
	list, err := embedList()
	if err == nil {
		err = update(embedListFile, list, check)
	}
	return errors.Join(append(problems, err)...)
}

func update(name, text string, check bool) error {
	if old, err := os.ReadFile(name); err == nil && string(old) == text {
		return nil
	}
	if check {
		return fmt.Errorf(`%s is out of date: run tools/generate.sh`, name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o666)
}
