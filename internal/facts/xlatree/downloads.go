package xlatree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// ListFile is the file that lists the ROCm releases which a tree can download by name.
const ListFile = "third_party/gpus/rocm/rocm_redist.bzl"

// A Download is a toolkit in several archives, which are unpacked over each other.
type Download struct {
	Archives []Archive
	Links    []Link
	// Root is the install's root, relative to the top of the unpacked archives. "" is the top itself.
	Root string
}

// An Archive is one file to download.
type Archive struct {
	URL, SHA256 string
	// Inner is the path of an archive inside this one that must be unpacked too, or "".
	Inner string
}

// A Link is a symlink to create. Both paths are relative to the top of the unpacked archives.
type Link struct{ Target, Link string }

// A Name selects a download. Lists of deb packages use both fields, and other lists only Release.
type Name struct{ System, Release string }

// List is a tree's list of downloads.
type List struct {
	File string
	// NameWins is set if the tree's own rule prefers ROCM_DISTRO_VERSION to ROCM_PATH.
	NameWins bool
	entries  map[Name]starlark.Value
}

// Downloads reads the tree's list. Its File is "" if the tree has none.
func (t Tree) Downloads() (List, error) {
	f := t.Find(ListFile)
	list := List{File: f.Name, NameWins: t.nameOverridesPath(), entries: map[Name]starlark.Value{}}
	if !f.Exists() {
		return list, nil
	}
	globals, err := t.evaluate(f.Name)
	if failure, isFailure := errors.AsType[*starlark.EvalError](err); isFailure {
		err = errors.New(strings.Join(strings.Fields(failure.Backtrace()), " "))
	}
	if _, isDict := globals["rocm_redist"].(*starlark.Dict); err == nil && !isDict {
		err = errors.New(f.Name + ": rocm_redist is not a dictionary")
	}
	for key, entry := range entries(globals["rocm_redist"]) {
		if field(entry, "packages") != nil || field(entry, "archives") != nil {
			list.entries[Name{Release: key}] = entry
			continue
		}
		for release, entry := range entries(entry) { // the key is an operating system
			list.entries[Name{key, release}] = entry
		}
	}
	return list, err
}

// nameOverridesPath reports whether the tree's own rule reads ROCM_DISTRO_VERSION before ROCM_PATH.
func (t Tree) nameOverridesPath() bool {
	text := t.Find(RuleFile).Text
	if _, chooser, found := strings.Cut(text, "def _setup_rocm_distro_dir("); found {
		text = chooser
	}
	first := regexp.MustCompile(`(?:environ\.get\(|environ\[|getenv\(|get_host_environ\(\w+,)\s*["'_](ROCM_DISTRO_VERSION|ROCM_PATH|ROCM_TOOLKIT_PATH)\b`).FindStringSubmatch(text)
	return first != nil && first[1] == "ROCM_DISTRO_VERSION"
}

// Names returns the names in the list, sorted.
func (l List) Names() []Name {
	var names []Name
	for name := range l.entries {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b Name) int { return strings.Compare(a.System+" "+a.Release, b.System+" "+b.Release) })
	return names
}

// Has reports whether the list has a name.
func (l List) Has(name Name) bool {
	_, ok := l.entries[name]
	return ok
}

// Get returns the download for a name in the list. The error lists every fault of its entry.
func (l List) Get(name Name) (Download, error) {
	entry := l.entries[name]
	d := Download{Root: strings.Trim(text(entry, "rocm_root"), "/")}
	for _, a := range elements(entry, "archives", "packages") {
		d.Archives = append(d.Archives, Archive{text(a, "url"), text(a, "sha256"), text(a, "sub_package")})
	}
	for _, link := range elements(entry, "required_softlinks") {
		d.Links = append(d.Links, Link{text(link, "target"), text(link, "link")})
	}
	var problems []error
	if len(d.Archives) == 0 {
		problems = append(problems, errors.New("it has no archive"))
	}
	inside := func(p string, required bool) {
		if (p != "" || required) && !fs.ValidPath(path.Clean(p)) || required && path.Clean(p) == "." {
			problems = append(problems, fmt.Errorf("%q is not a path inside the toolkit", p))
		}
	}
	inside(d.Root, false)
	for _, a := range d.Archives {
		if a.URL == "" || !regexp.MustCompile(`\A[0-9a-fA-F]{64}\z`).MatchString(a.SHA256) {
			problems = append(problems, fmt.Errorf("the archive %q needs a URL and a SHA-256", a.URL))
		}
		inside(a.Inner, false)
	}
	for _, link := range d.Links {
		inside(link.Target, true)
		inside(link.Link, true)
	}
	return d, errors.Join(problems...)
}
