// Package apt reads the index of an apt repository, and trusts only what the repository's signature covers.
// The format is described on the page DebianRepository/Format of Debian's wiki.
package apt

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
)

// Source is a repository to read, as a line of apt's sources.list describes one.
type Source struct {
	// URLs are the repository's own URL and then its mirrors. They may hold a password.
	URLs []*url.URL
	// Suite is a directory in "dists". If it ends in a slash, it is the directory of a flat repository, which has no sections.
	Suite    string
	Sections []string
	// Keyring may be empty only with AllowUnsigned.
	Keyring                     Keyring
	AllowUnsigned, AllowExpired bool
}

func (s *Source) isFlat() bool { return strings.HasSuffix(s.Suite, "/") }

// suiteDir returns the directory of the Release file, relative to the repository's URL.
func (s *Source) suiteDir() string {
	if s.isFlat() {
		return s.Suite
	}
	return "dists/" + s.Suite
}

// fileURL returns the URL of a file, given its unescaped path relative to a directory.
func fileURL(dir *url.URL, file string) *url.URL {
	u := *dir
	u.Path, u.RawPath = path.Join("/", u.Path, file), ""
	if u.Scheme != "file" {
		// Amazon S3 reads a + as a space, and Debian's version numbers are full of them. apt escapes it too.
		u.RawPath = strings.ReplaceAll(u.EscapedPath(), "+", "%2B")
	}
	return &u
}

func withoutPassword(u url.URL) string {
	u.User = nil
	return u.String()
}

// lockEntry returns what a lock records of the repository.
func (s *Source) lockEntry(signers Keyring) (lockfile.Repository, error) {
	keys, err := serializeKeys(signers)
	entry := lockfile.Repository{
		AllowExpired: s.AllowExpired, AllowUnsigned: s.AllowUnsigned, Keys: keys,
		Sections: s.Sections, Suite: s.Suite, URL: withoutPassword(*s.URLs[0]),
	}
	for _, mirror := range s.URLs[1:] {
		entry.Mirrors = append(entry.Mirrors, withoutPassword(*mirror))
	}
	return entry, err
}

// tryMirrors calls try with each of the repository's URLs, until a call succeeds.
func (s *Source) tryMirrors(ctx context.Context, client *fetch.Client, try func(base *url.URL) error) error {
	var failures []error
	for i, base := range s.URLs {
		err := try(base)
		if err == nil || ctx.Err() != nil {
			return err
		}
		failures = append(failures, err)
		if i+1 < len(s.URLs) {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			fmt.Fprintf(client.Progress, "  %s; trying the next mirror\n", cause)
		}
	}
	return errors.Join(failures...)
}
