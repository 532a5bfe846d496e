package main

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"path"

	rulesrocm "rules_rocm"
)

//go:embed presubmit.yml
var presubmit string

// metadata is a module's metadata.json.
type metadata struct {
	Homepage string `json:"homepage"`
	// Maintainers is left for the publisher to fill in.
	Maintainers    []struct{}        `json:"maintainers"`
	Versions       []string          `json:"versions"`
	YankedVersions map[string]string `json:"yanked_versions"`
}

// source is a version's source.json.
type source struct {
	URL         string `json:"url"`
	Integrity   string `json:"integrity"`
	StripPrefix string `json:"strip_prefix"`
}

// registryFiles returns a Bazel registry that offers this version alone.
func registryFiles(moduleFile, archive []byte, archiveURL, homepage string) (files, error) {
	sum := sha256.Sum256(archive)
	sourceJSON, sourceErr := encode(source{archiveURL, "sha256-" + base64.StdEncoding.EncodeToString(sum[:]), topDir})
	metadataJSON, metadataErr := encode(metadata{homepage, []struct{}{}, []string{rulesrocm.Version}, map[string]string{}})
	module := path.Join("modules", moduleName)
	version := path.Join(module, rulesrocm.Version)
	return files{
		"bazel_registry.json":      []byte("{}\n"),
		module + "/metadata.json":  metadataJSON,
		version + "/MODULE.bazel":  moduleFile,
		version + "/presubmit.yml": []byte(presubmit),
		version + "/source.json":   sourceJSON,
	}, errors.Join(sourceErr, metadataErr)
}

func encode[T metadata | source](value T) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "    ")
	return append(data, '\n'), err
}
