package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A binary is one program, built for one CPU.
type binary struct {
	program, goarch string
	contents        []byte
}

// buildBinaries builds each program for each CPU. It builds from the archive's sources rather than
// from the checkout, so that anyone who has the archive can build the same bytes.
func buildBinaries(sources files) (binaries []binary, err error) {
	dir, err := os.MkdirTemp("", "rules_rocm-release")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := sources.write(dir); err != nil {
		return nil, err
	}
	for _, goarch := range []string{"amd64", "arm64"} {
		for _, program := range []string{"rocm_config", "rocm_lock"} {
			contents, err := buildBinary(dir, program, goarch)
			if err != nil {
				return nil, err
			}
			binaries = append(binaries, binary{program, goarch, contents})
		}
	}
	return binaries, nil
}

func buildBinary(sourceDir, program, goarch string) ([]byte, error) {
	out := filepath.Join(sourceDir, program+"-"+goarch)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./"+program)
	cmd.Dir = sourceDir
	// Each variable gets a value, because Go replaces an empty one with the user's "go env -w" setting.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly", "GOFIPS140=off", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("GOARCH=%s %v: %w\n%s", goarch, cmd, err, output)
	}
	return os.ReadFile(out)
}
