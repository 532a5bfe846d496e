// Classarchive writes the class data archives that make the tests' Bazel servers start faster.
// tools/setup.sh runs it at the top of the checkout, with major versions of Bazel as its arguments.
package main

import (
	"errors"
	"log"
	"os"
	"strconv"

	"rules_rocm/tools/internal/offline"
)

func main() {
	log.SetFlags(0)
	for _, arg := range os.Args[1:] {
		if err := write(arg); err != nil {
			log.Fatalf("classarchive: Bazel %s: %v", arg, err)
		}
	}
}

func write(version string) (err error) {
	major, err := strconv.Atoi(version)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "classarchive")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	flavor := offline.Flavor{Major: major, Mode: offline.Bzlmod}
	if major == 6 {
		flavor.Mode = offline.Workspace // Most tests use it so.
	}
	b, err := offline.New(flavor, dir)
	if err != nil {
		return err
	}
	return b.WriteClassArchive(".")
}
