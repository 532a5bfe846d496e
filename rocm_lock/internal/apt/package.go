package apt

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/fetch"
)

// Package is an entry of a Packages index.
type Package struct {
	Name, Version string
	// SourcePackage names the source package that it is built from.
	SourcePackage string
	// Provides are the virtual packages that it stands in for, each with or without a version.
	Provides []dependency.Possibility
	// Conflicts are what it conflicts with or breaks. A lock unpacks all its packages at once, so the two mean the same.
	Conflicts []dependency.Possibility
	// Priority is "required", "optional" and so on.
	Priority string

	// depends joins Pre-Depends and Depends. It is parsed on demand, since few of an index's packages are ever chosen.
	depends    string
	filename   string
	expected   fetch.Expected
	repository *Source
}

func (s *Source) newPackage(fields stanza) *Package {
	size, _ := strconv.ParseInt(fields["size"], 10, 64) // LockEntry refuses a package without a size.
	sourcePackage, _, _ := strings.Cut(cmp.Or(fields["source"], fields["package"]), " ")
	p := &Package{
		Name: fields["package"], Version: fields["version"], SourcePackage: sourcePackage, Priority: fields["priority"],
		depends:    strings.Trim(fields["pre-depends"]+", "+fields["depends"], ", \n"),
		filename:   path.Clean(fields["filename"]),
		expected:   fetch.Expected{SHA256: strings.ToLower(fields["sha256"]), Size: size},
		repository: s,
	}
	// A malformed field of these says nothing. It must not spoil a lock that has no use for this package.
	possibilities := func(field string) []dependency.Possibility {
		parsed, err := parseRelationships(fields[field])
		if err != nil {
			return nil
		}
		return parsed.GetAllPossibilities()
	}
	p.Provides, p.Conflicts = possibilities("provides"), slices.Concat(possibilities("conflicts"), possibilities("breaks"))
	return p
}

// parseRelationships parses a field such as Depends. Like apt, it accepts the obsolete
// operators < and >, which mean <= and >=, and takes a missing operator for =.
func parseRelationships(field string) (*dependency.Dependency, error) {
	pieces := strings.Split(field, "(")
	for i, piece := range pieces[1:] {
		piece = strings.TrimSpace(piece)
		rest := strings.TrimLeft(piece, "<>=")
		operator := strings.TrimSuffix(piece, rest)
		if len(operator) < 2 && operator != "=" {
			operator += "="
		}
		pieces[i+1] = operator + rest
	}
	return dependency.Parse(strings.Join(pieces, "("))
}

// Dependencies returns what the package depends on. Each relation is a list of alternatives.
func (p *Package) Dependencies() ([]dependency.Relation, error) {
	parsed, err := parseRelationships(p.depends)
	if err != nil {
		return nil, fmt.Errorf("cannot read the dependencies of %s, %.200q: %w", p.Name, p.depends, err)
	}
	return parsed.Relations, nil
}

// Named returns a dependency on any version of a package.
func Named(name string) dependency.Possibility { return dependency.Possibility{Name: name} }

// Satisfies reports whether the package meets a dependency, itself or through Provides.
// By section 7.5 of Debian Policy, a Provides with no version meets only a dependency with none.
func (p *Package) Satisfies(wanted dependency.Possibility) bool {
	if p.Name == wanted.Name && (wanted.Version == nil || wanted.Version.SatisfiedBy(parseVersion(p.Version))) {
		return true
	}
	return slices.ContainsFunc(p.Provides, func(provided dependency.Possibility) bool {
		if provided.Name != wanted.Name {
			return false
		}
		return wanted.Version == nil || provided.Version != nil && wanted.Version.SatisfiedBy(parseVersion(provided.Version.Number))
	})
}

// CompareVersions orders two versions as dpkg does. It takes a malformed version for the oldest.
func CompareVersions(a, b string) int { return version.Compare(parseVersion(a), parseVersion(b)) }

func parseVersion(text string) version.Version {
	v, _ := version.Parse(text)
	return v
}

var sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)

// LockEntry returns what a lock records of the package.
func (p *Package) LockEntry() (lockfile.Package, error) {
	if !sha256Pattern.MatchString(p.expected.SHA256) || p.expected.Size <= 0 || !fs.ValidPath(p.filename) || p.filename == "." {
		return lockfile.Package{}, problem.New(fmt.Errorf("the index of %s gives %s no SHA-256, no size, or no file inside the repository",
			withoutPassword(*p.repository.URLs[0]), p.Name),
			"have the repository's index generated again, for example with apt-ftparchive")
	}
	entry := lockfile.Package{SHA256: p.expected.SHA256, Size: p.expected.Size, Version: p.Version}
	for _, base := range p.repository.URLs {
		entry.URLs = append(entry.URLs, withoutPassword(*fileURL(base, p.filename)))
	}
	return entry, nil
}

// Download returns the package's file, from the first mirror that has it intact.
func (p *Package) Download(ctx context.Context, client *fetch.Client) (file *os.File, err error) {
	fmt.Fprintf(client.Progress, "Reading %s (%s)\n", p.Name, fetch.Megabytes(p.expected.Size))
	err = p.repository.tryMirrors(ctx, client, func(base *url.URL) (err error) {
		file, err = client.Get(ctx, fileURL(base, p.filename), p.expected)
		return err
	})
	return file, err
}
