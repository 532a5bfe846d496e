package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// programs are the directories of the binaries, and their names.
var programs = []string{"rocm_config", "rocm_lock"}

// buildBinaries returns a program for each CPU, by GOARCH. It builds from the
// archive's own sources rather than the checkout, so that the binaries embed no
// tests and anyone who has the archive can build the same bytes.
func buildBinaries(sources files, program string) (binaries files, err error) {
	dir, err := os.MkdirTemp("", "rules_rocm-release")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := sources.write(dir); err != nil {
		return nil, err
	}
	binaries = files{}
	for _, goarch := range []string{"amd64", "arm64"} {
		out := filepath.Join(dir, goarch)
		cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./"+program)
		cmd.Dir = dir
		// Each has a value, because an empty variable would yield to "go env -w".
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0",
			"GOFLAGS=-mod=readonly", "GOFIPS140=off", "GOWORK=off")
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("GOARCH=%s %v: %w\n%s", goarch, cmd, err, output)
		}
		if binaries[goarch], err = os.ReadFile(out); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}
