// Package gosources lists the files that a program of this Go module is built from.
package gosources

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

const modulePath = "rules_rocm"

// listedPackage holds the fields that are read from "go list -json".
type listedPackage struct {
	ImportPath                          string
	GoFiles, IgnoredGoFiles, EmbedFiles []string
}

// List returns the sorted paths of the files that "go build ./PROGRAM" needs from the module in the
// current directory, for any CPU. It lists no test. It also leaves out the files that the root
// package embeds, so its result is the same when those are out of date.
func List(program string) ([]string, error) {
	cmd := exec.Command("go", "list", "-e", "-deps", "-json=ImportPath,GoFiles,IgnoredGoFiles,EmbedFiles", "./"+program)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=linux", "GOWORK=off"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w", cmd, err)
	}
	var files []string
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("%v: %w", cmd, err)
		}
		dir, inModule := strings.CutPrefix(pkg.ImportPath+"/", modulePath+"/")
		if !inModule {
			continue
		}
		if dir == "" {
			pkg.EmbedFiles = nil
		}
		for _, name := range slices.Concat(pkg.GoFiles, pkg.IgnoredGoFiles, pkg.EmbedFiles) {
			if !strings.HasSuffix(name, "_test.go") {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("./%s has no Go files: run this at the top of the checkout", program)
	}
	slices.Sort(files)
	return files, nil
}
