package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// starlarkFiles returns root if it is a file, or else the Starlark files below
// it. Finding none is an error: a mistyped path must not pass the check.
func starlarkFiles(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !isStarlark(entry.Name()):
			return nil
		}
		path := filepath.Join(root, name)
		target, err := os.Stat(path)
		if err == nil && !target.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("no Starlark files in %s", root)
	}
	return files, err
}

func isStarlark(name string) bool {
	switch name {
	case "BUILD", "WORKSPACE", "WORKSPACE.bzlmod":
		return true
	}
	switch filepath.Ext(name) {
	case ".BUILD", ".bazel", ".bzl":
		return true
	}
	return false
}
