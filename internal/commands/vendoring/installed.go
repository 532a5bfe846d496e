package vendoring

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// installedCopy is a copy of the rules as it is on disk. With a zero record it stands for a copy that does not exist
// yet.
type installedCopy struct {
	record record
	files  manifest               // regular files
	modes  map[string]fs.FileMode // everything but directories
}

func readInstalled(treeDir, dir string) (*installedCopy, error) {
	in := &installedCopy{files: manifest{}, modes: make(map[string]fs.FileMode)}
	root := os.DirFS(filepath.Join(treeDir, dir))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if in.modes[name] = info.Mode(); info.Mode().IsRegular() {
			in.files[name], err = fs.ReadFile(root, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the copy in %s (%w): make it readable", dir, err)
	}
	if in.record, err = decodeRecord(in.files[recordName]); err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(dir, recordName), err)
	}
	for name, data := range in.files {
		if unix := withUnixLineEnds(name, data); name == recordName || digest(unix) == in.record.Files[name] {
			in.files[name] = unix
		}
	}
	return in, nil
}

// withUnixLineEnds undoes what Git does to a text file that it checks out with core.autocrlf.
func withUnixLineEnds(name string, data []byte) []byte {
	if isPrebuilt(name) {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func (in *installedCopy) exists() bool { return in.record.Format != 0 }

func (in *installedCopy) paths() []string { return slices.Sorted(maps.Keys(in.modes)) }

// wasCopied reports whether an earlier run wrote a file of that name.
func (in *installedCopy) wasCopied(name string) bool {
	_, recorded := in.record.Files[name]
	return recorded || name == recordName
}

// intact reports whether a file is as an earlier run wrote it.
func (in *installedCopy) intact(name string) bool {
	data, ok := in.files[name]
	return ok && (name == recordName || digest(data) == in.record.Files[name])
}

func (in *installedCopy) holds(name string, data []byte) bool {
	have, ok := in.files[name]
	return ok && bytes.Equal(have, data)
}

// outdated returns the files of want that must be written, the record last.
func (in *installedCopy) outdated(want manifest) []string {
	return recordLast(slices.DeleteFunc(want.paths(), func(name string) bool {
		return in.holds(name, want[name]) && (!isPrebuilt(name) || in.modes[name]&0o100 != 0)
	}))
}

// obsolete returns the files of an earlier run that want lacks, the record last.
func (in *installedCopy) obsolete(want manifest) []string {
	return recordLast(slices.DeleteFunc(in.paths(), func(name string) bool {
		_, wanted := want[name]
		return wanted || !in.wasCopied(name)
	}))
}

// recordLast orders file-by-file work so that, until it is done, the old record
// still says which files are ours.
func recordLast(names []string) []string {
	if i := slices.Index(names, recordName); i >= 0 {
		return append(slices.Delete(names, i, i+1), recordName)
	}
	return names
}
