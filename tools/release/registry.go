package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	rulesrocm "rules_rocm"
)

// The templates of a registry entry, under the names that bazel-contrib/publish-to-bcr reads.
const (
	metadataTemplate = ".bcr/metadata.template.json"
	sourceTemplate   = ".bcr/source.template.json"
	presubmitFile    = ".bcr/presubmit.yml"
)

// An archiveHost says where the archive is published.
type archiveHost struct {
	// owner and repo name a GitHub repository. They fill in the URL of the source template.
	owner, repo string
	// url, if it is set, replaces that URL.
	url string
}

// A jsonObject keeps every key of a template, including those that this tool does not know.
type jsonObject map[string]json.RawMessage

// registryFiles returns a Bazel registry that offers this version alone.
func registryFiles(checkout fs.FS, archive []byte, host archiveHost) (files, error) {
	metadata, metadataErr := metadataJSON(checkout)
	source, sourceErr := sourceJSON(checkout, archive, host)
	moduleFile, moduleErr := fs.ReadFile(checkout, "MODULE.bazel")
	presubmit, presubmitErr := fs.ReadFile(checkout, presubmitFile)
	moduleDir := path.Join("modules", moduleName)
	versionDir := path.Join(moduleDir, rulesrocm.Version)
	return files{
		"bazel_registry.json":         []byte("{}\n"),
		moduleDir + "/metadata.json":  metadata,
		versionDir + "/MODULE.bazel":  moduleFile,
		versionDir + "/presubmit.yml": presubmit,
		versionDir + "/source.json":   source,
	}, errors.Join(metadataErr, sourceErr, moduleErr, presubmitErr)
}

func metadataJSON(checkout fs.FS) ([]byte, error) {
	metadata, err := readTemplate(checkout, metadataTemplate, strings.NewReplacer())
	if err != nil {
		return nil, err
	}
	metadata["versions"] = jsonValue([]string{rulesrocm.Version})
	return metadata.encode()
}

func sourceJSON(checkout fs.FS, archive []byte, host archiveHost) ([]byte, error) {
	placeholders := strings.NewReplacer("{OWNER}", host.owner, "{REPO}", host.repo, "{TAG}", tag, "{VERSION}", rulesrocm.Version)
	source, err := readTemplate(checkout, sourceTemplate, placeholders)
	if err != nil {
		return nil, err
	}
	if got, want := string(source["strip_prefix"]), string(jsonValue(topDir)); got != want {
		return nil, fmt.Errorf("%s gives the strip_prefix %s, but the archive unpacks to %s", sourceTemplate, got, want)
	}
	if host.url != "" {
		source["url"] = jsonValue(host.url)
	}
	digest := sha256.Sum256(archive)
	source["integrity"] = jsonValue("sha256-" + base64.StdEncoding.EncodeToString(digest[:]))
	return source.encode()
}

func readTemplate(checkout fs.FS, name string, placeholders *strings.Replacer) (jsonObject, error) {
	text, err := fs.ReadFile(checkout, name)
	if err != nil {
		return nil, err
	}
	object := jsonObject{}
	if err := json.Unmarshal([]byte(placeholders.Replace(string(text))), &object); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return object, nil
}

func jsonValue[T string | []string](value T) json.RawMessage {
	data, _ := json.Marshal(value) // Strings always encode.
	return data
}

func (o jsonObject) encode() ([]byte, error) {
	data, err := json.MarshalIndent(o, "", "    ")
	return append(data, '\n'), err
}
