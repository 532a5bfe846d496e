// Package lockfile is the format of a lock, which rocm_lock writes and rocm_config reads.
// docs/lock.md describes it. Fields are declared in the order of their keys, so that the text is sorted.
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
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Format is the number of the format that is written.
	Format = 1
	// Core is the group of the compiler and the runtime, which every build fetches.
	Core = "core"
	// MaxSize is the size above which a file is not read. A lock of all of ROCm has some 100 KiB.
	MaxSize = 16 << 20
)

// Lock is what was asked for, and the packages that answer it.
type Lock struct {
	// Architecture is Debian's name for the CPU.
	Architecture string   `json:"architecture"`
	Components   []string `json:"components"`
	// ExtraPackages are added to the core, and FromHost are left to the machine.
	ExtraPackages []string           `json:"extra_packages,omitempty"`
	Format        int                `json:"format"`
	FromHost      []string           `json:"from_host,omitempty"`
	Groups        map[string]Group   `json:"groups"`
	Libraries     map[string]Library `json:"libraries"`
	Packages      map[string]Package `json:"packages"`
	// Release is the one that was asked of a repository that has several; "" asks for the newest.
	Release      string       `json:"release,omitempty"`
	Repositories []Repository `json:"repositories"`
	// Root is the install's root, from the top of the unpacked packages.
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

// Group is packages that are fetched together and unpacked into one tree. Its name is Core, or that of a component.
type Group struct {
	// ByTarget is set if it has kernels for the lock's targets only.
	ByTarget bool `json:"by_target,omitempty"`
	// Needs are all the other groups that it needs, directly or not, but for the core.
	Needs    []string `json:"needs,omitempty"`
	Packages []string `json:"packages"`
}

// Library is what a build must know of a component before it is fetched.
type Library struct {
	Group string `json:"group"`
	// Soname is "" without a shared library, and Version without a header that gives one.
	Soname  string `json:"soname"`
	Version string `json:"version"`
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

// Decode reads the text of a file. Its error completes a sentence that starts with the file's name.
func Decode(data []byte) (*Lock, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 becomes U+FFFD, and is no error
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
		return nil, errors.New("is no lock of rocm_lock: it has no format number")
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

// check finds what would make a build fail obscurely, or fetch what no hash vouches for.
func (l *Lock) check() error {
	if len(l.Groups[Core].Packages) == 0 {
		return fmt.Errorf("it has no group %q", Core)
	}
	if !fs.ValidPath(l.Root) {
		return fmt.Errorf("its root, %q, is no path inside the packages", l.Root)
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
				return fmt.Errorf("the group %q names the package %s, which it does not list", name, p)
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
			return fmt.Errorf("the library %s is in the group %q, which it does not list", name, l.Libraries[name].Group)
		}
	}
	return nil
}
