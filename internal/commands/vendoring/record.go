package vendoring

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

const (
	// recordName is the record's file, at the root of the copy. It marks the
	// copy, and is replaced in the same step as the files that it describes.
	recordName   = "vendored_rules_rocm.json"
	recordFormat = 1
)

// A record says what a run wrote, so that the next can tell its files from the user's.
type record struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	// Files maps each path in the copy, but the record's own, to its SHA-256.
	Files map[string]string `json:"files"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func newRecord(version string, files manifest) record {
	r := record{Format: recordFormat, Version: version, Files: make(map[string]string)}
	for name, data := range files {
		r.Files[name] = digest(data)
	}
	return r
}

func (r record) paths() []string { return slices.Sorted(maps.Keys(r.Files)) }

// sameSources reports whether the records differ in prebuilt binaries at most.
func (r record) sameSources(other record) bool {
	sources := func(r record) map[string]string {
		files := maps.Clone(r.Files)
		maps.DeleteFunc(files, func(name, _ string) bool { return isPrebuilt(name) })
		return files
	}
	return r.Version == other.Version && maps.Equal(sources(r), sources(other))
}

func (r record) encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	return append(data, '\n'), err
}

func decodeRecord(data []byte) (record, error) {
	damaged := func(err error) (record, error) {
		return record{}, fmt.Errorf("the record is damaged (%w): restore it from version control, or delete its directory and run again", err)
	}
	// The format is read alone first: a newer one may give the other fields other types.
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return damaged(err)
	}
	if head.Format > recordFormat {
		return record{}, fmt.Errorf("the record has format %d, and this program reads up to format %d: use a newer rocm_config", head.Format, recordFormat)
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return damaged(err)
	}
	if r.Format < 1 || len(r.Files) == 0 {
		return damaged(errors.New("it lacks a format or a list of files"))
	}
	for _, name := range r.paths() {
		if !fs.ValidPath(name) || name == "." || name == recordName {
			return damaged(fmt.Errorf("it lists %q", name))
		}
	}
	return r, nil
}
