// Package lockfile is the format of a lock file, which rocm_lock writes and rocm_config reads. Every later release
// must read format 1. Struct fields are declared in the order of their JSON keys, so that the file has sorted keys.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Format is the format number that this release writes.
	Format = 1
	// Core is the group of the compiler and the runtime, which every build fetches.
	Core = "core"
	// MaxSize is the size above which a lock file is refused. A lock of all of ROCm has about 100 KiB.
	MaxSize = 16 << 20
)

// Lock holds the options that rocm_lock was given, and the packages that it resolved them to.
type Lock struct {
	// Architecture is Debian's name for the CPU.
	Architecture string `json:"architecture"`
	// Checksum ties Libraries and Root to the packages that they were read from. If it does not fit, rocm_lock reads them again.
	Checksum   string   `json:"checksum,omitempty"`
	Components []string `json:"components"`
	// ExtraPackages are added to the core group. The packages in FromHost are not locked, because the machine
	// provides them.
	ExtraPackages []string           `json:"extra_packages,omitempty"`
	Format        int                `json:"format"`
	FromHost      []string           `json:"from_host,omitempty"`
	Groups        map[string]Group   `json:"groups"`
	Libraries     map[string]Library `json:"libraries"`
	Packages      map[string]Package `json:"packages"`
	// Release is the ROCm release to take from a repository that has several. "" means the newest.
	Release      string       `json:"release,omitempty"`
	Repositories []Repository `json:"repositories"`
	// Root is the install's root, relative to the top of the unpacked packages.
	Root    string   `json:"root"`
	Targets []string `json:"targets"`
}

// Repository is an apt repository.
type Repository struct {
	AllowExpired  bool `json:"allow_expired,omitempty"`
	AllowUnsigned bool `json:"allow_unsigned,omitempty"`
	// Keys are the OpenPGP keys that signed its index, by their fingerprints.
	Keys     map[string][]byte `json:"keys,omitempty"`
	Mirrors  []string          `json:"mirrors,omitempty"`
	Sections []string          `json:"sections"`
	Suite    string            `json:"suite"`
	URL      string            `json:"url"`
}

// Group is a set of packages that Bazel fetches together and unpacks into one tree. Its name is Core or the
// name of a component.
type Group struct {
	// ByTarget is set if the group has kernels only for the lock's GPU targets.
	ByTarget bool `json:"by_target,omitempty"`
	// Needs are the groups that this one needs, directly or transitively. The core group is never listed.
	Needs    []string `json:"needs,omitempty"`
	Packages []string `json:"packages"`
}

// Library is what a build must know of a component without fetching its group.
type Library struct {
	Group string `json:"group"`
	// Needs has what its files ask of other components, beyond what the table of components says.
	Needs Needs `json:"needs,omitzero"`
	// Soname is "" if the component has no shared library, and Version is "" if no header states it.
	Soname  string `json:"soname"`
	Version string `json:"version"`
}

// Needs is what a library needs of others.
type Needs struct {
	// Headers are the components whose headers its own include.
	Headers []string `json:"headers,omitempty"`
	// KernelPacks are the packs that it loads kernels from, such as "blas" for .kpack/blas_lib_*.kpack.
	KernelPacks []string `json:"kernel_packs,omitempty"`
}

// Package is one deb file.
type Package struct {
	SHA256  string   `json:"sha256"`
	Size    int64    `json:"size"`
	URLs    []string `json:"urls"`
	Version string   `json:"version"`
}

// Encode returns the text of the file.
func (l *Lock) Encode() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(l)
	return text.Bytes(), err
}

// UTF8 returns the text of a file that an editor may have saved with a byte-order mark, or as UTF-16.
func UTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 becomes U+FFFD, and is no error
	return text
}

// Decode parses a lock file. The text of an error is a predicate, such as "is empty", which the caller puts
// after the file's name.
func Decode(data []byte) (*Lock, error) {
	data = UTF8(data)
	var head struct {
		Format int `json:"format"`
	}
	l := new(Lock)
	err := json.Unmarshal(data, &head)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("is empty")
	case err != nil && bytes.Contains(data, []byte("\n<<<<<<< ")):
		return nil, errors.New("holds the markers of a merge conflict")
	case err == nil && head.Format > Format:
		return nil, fmt.Errorf("has format %d, which needs a newer rules_rocm: this one reads up to %d", head.Format, Format)
	case err == nil && head.Format < 1:
		return nil, errors.New("is not a lock file of rocm_lock: it has no format number")
	case err == nil:
		err = json.Unmarshal(data, l)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not JSON: in line %d, %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	if err == nil {
		err = l.check()
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return l, nil
}

var (
	formatLine = regexp.MustCompile(`(?m)^  "format": (\d+),`)
	groupsLine = regexp.MustCompile(`(?m)^  "groups": \{`)
)

// IsDamaged reports whether data that Decode refuses is still plainly a lock of a known format, as after a merge
// conflict, or is empty. Only such a file may be replaced.
func IsDamaged(data []byte) bool {
	formats := formatLine.FindAllSubmatch(data, -1)
	isNewer := func(match [][]byte) bool {
		format, err := strconv.Atoi(string(match[1]))
		return err != nil || format > Format
	}
	return len(bytes.TrimSpace(data)) == 0 || formats != nil && !slices.ContainsFunc(formats, isNewer) && groupsLine.Match(data)
}

// check refuses a lock that would make a build fail obscurely, or download a file without a checksum.
func (l *Lock) check() error {
	if len(l.Groups[Core].Packages) == 0 {
		return fmt.Errorf("it has no group %q", Core)
	}
	if !fs.ValidPath(l.Root) {
		return fmt.Errorf("its root, %q, is not a path inside the packages", l.Root)
	}
	digest := regexp.MustCompile(`^[0-9a-f]{64}$`)
	for _, name := range slices.Sorted(maps.Keys(l.Packages)) {
		switch p := l.Packages[name]; {
		case !digest.MatchString(p.SHA256):
			return fmt.Errorf("the package %s has no SHA-256", name)
		case len(p.URLs) == 0 || slices.ContainsFunc(p.URLs, func(url string) bool { return !strings.Contains(url, "://") }):
			return fmt.Errorf("the package %s lacks a URL", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Groups)) {
		for _, p := range l.Groups[name].Packages {
			if _, ok := l.Packages[p]; !ok {
				return fmt.Errorf("the group %q names the package %s, which the lock does not list", name, p)
			}
		}
		for _, other := range l.Groups[name].Needs {
			if _, ok := l.Groups[other]; !ok || other == Core || other == name {
				return fmt.Errorf("the group %q cannot need the group %q", name, other)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Libraries)) {
		if _, ok := l.Groups[l.Libraries[name].Group]; !ok {
			return fmt.Errorf("the library %s is in the group %q, which the lock does not list", name, l.Libraries[name].Group)
		}
	}
	return nil
}
