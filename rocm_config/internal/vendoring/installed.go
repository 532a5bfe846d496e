package vendoring

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// An installed is a copy of the rules as it is on disk. With no record, it
// stands for a copy that does not exist yet.
type installed struct {
	dir    string
	record record
	files  manifest               // regular files
	modes  map[string]fs.FileMode // everything but directories
}

func readInstalled(t *tree, dir string) (*installed, error) {
	in := &installed{dir: dir, files: manifest{}, modes: make(map[string]fs.FileMode)}
	root := os.DirFS(t.abs(dir))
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
	return in, nil
}

func (in *installed) exists() bool { return in.record.Format != 0 }

func (in *installed) paths() []string { return slices.Sorted(maps.Keys(in.modes)) }

// owns reports whether an earlier run wrote a file of that name.
func (in *installed) owns(name string) bool {
	_, recorded := in.record.Files[name]
	return recorded || name == recordName
}

// intact reports whether a file is as an earlier run wrote it.
func (in *installed) intact(name string) bool {
	data, ok := in.files[name]
	return ok && (name == recordName || digest(data) == in.record.Files[name])
}

func (in *installed) holds(name string, data []byte) bool {
	have, ok := in.files[name]
	return ok && bytes.Equal(have, data)
}

// conflicts returns the user's work that making this copy hold want would destroy.
// A file that already has the wanted contents is no conflict, whoever wrote it.
func (in *installed) conflicts(want manifest) []error {
	var problems []error
	for _, name := range in.paths() {
		data, wanted := want[name]
		switch {
		case in.intact(name), wanted && in.holds(name, data):
		case in.owns(name):
			problems = append(problems, fmt.Errorf("%s was changed after it was copied: undo the change, or delete the file to have it replaced", path.Join(in.dir, name)))
		case wanted:
			problems = append(problems, fmt.Errorf("%s is the tree's own file, and the rules need its name: move it away", path.Join(in.dir, name)))
		}
	}
	return problems
}

// outdated returns the files of want that must be written, the record last.
func (in *installed) outdated(want manifest) []string {
	return recordLast(slices.DeleteFunc(want.paths(), func(name string) bool {
		return in.holds(name, want[name]) && (!isPrebuilt(name) || in.modes[name]&0o100 != 0)
	}))
}

// obsolete returns the files of an earlier run that want lacks, the record last.
func (in *installed) obsolete(want manifest) []string {
	return recordLast(slices.DeleteFunc(in.paths(), func(name string) bool {
		_, wanted := want[name]
		return wanted || !in.owns(name)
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
