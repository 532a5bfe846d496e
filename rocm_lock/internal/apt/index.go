package apt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"pault.ag/go/debian/control"
	"pault.ag/go/debian/deb"

	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
)

// MaxIndex is the limit for a list of packages, packed or unpacked. Debian 12's unpacks to 50 MB.
const MaxIndex = 256 << 20

// Package is an entry of an index. Its fields are as the index spells them.
type Package struct {
	Name, Version     string
	Depends, Provides string
	// SourceName is the source package that it is built from.
	SourceName string
	file       string
	want       fetch.Want
	from       *Source
}

// Locked returns what a lock keeps of the package.
func (p *Package) Locked() (lockfile.Package, error) {
	if len(p.want.SHA256) != 64 || strings.Trim(p.want.SHA256, "0123456789abcdef") != "" || p.want.Size <= 0 || !fs.ValidPath(p.file) || p.file == "." {
		return lockfile.Package{}, fmt.Errorf("the index of %s gives %s no SHA-256, no size, or no file inside the repository\n  fix: have its index written again, as by apt-ftparchive",
			p.from.public("")[0], p.Name)
	}
	return lockfile.Package{SHA256: p.want.SHA256, Size: p.want.Size, URLs: p.from.public(p.file), Version: p.Version}, nil
}

// Download returns the package's file, from the first place that has it whole.
func (p *Package) Download(ctx context.Context, client *fetch.Client) (file *os.File, err error) {
	fmt.Fprintf(client.Progress, "Reading %s (%s)\n", p.Name, fetch.Megabytes(p.want.Size))
	err = p.from.tryEach(ctx, client, func(place *url.URL) (err error) {
		file, err = client.Get(ctx, below(place, p.file), p.want)
		return err
	})
	return file, err
}

// tryEach tries the repository's places until one works.
func (s *Source) tryEach(ctx context.Context, client *fetch.Client, try func(*url.URL) error) error {
	var failures []error
	for i, place := range s.Places {
		err := try(place)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if failures = append(failures, err); i+1 < len(s.Places) {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			fmt.Fprintf(client.Progress, "  %s; trying the next mirror\n", cause)
		}
	}
	return errors.Join(failures...)
}

// Index is a repository's packages for one architecture.
type Index struct {
	Record   lockfile.Repository
	Packages []*Package
}

// Read returns the repository's index.
func (s *Source) Read(ctx context.Context, client *fetch.Client, architecture string, now time.Time) (index Index, err error) {
	err = s.tryEach(ctx, client, func(place *url.URL) error {
		suite := below(place, "dists/"+s.Suite)
		fmt.Fprintf(client.Progress, "Reading %s\n", suite.Redacted())
		r, err := s.readRelease(ctx, client, suite, now)
		if err != nil {
			return err
		}
		index = Index{}
		for _, section := range s.Sections {
			packages, err := s.readList(ctx, client, suite, r, section+"/binary-"+architecture)
			if err != nil {
				return err
			}
			index.Packages = append(index.Packages, packages...)
		}
		index.Record, err = s.record(r.signers)
		return err
	})
	return index, err
}

// readList reads the packages in one directory of the suite. A Release file may list forms that the server does not have.
func (s *Source) readList(ctx context.Context, client *fetch.Client, suite *url.URL, r release, dir string) ([]*Package, error) {
	var absent error
	for _, extension := range []string{".gz", ".xz", ".zst", ".bz2", ""} {
		from := below(suite, dir+"/Packages"+extension)
		want, listed := r.files[dir+"/Packages"+extension]
		if !listed {
			continue
		}
		if max(want.Size, r.files[dir+"/Packages"].Size) > MaxIndex {
			return nil, fmt.Errorf("%s %w", from.Redacted(), errTooLarge)
		}
		file, err := client.Get(ctx, from, want)
		if errors.Is(err, fetch.ErrNotFound) {
			absent = cmp.Or(absent, fmt.Errorf("%w, though the Release file lists it\n  fix: try again later, or use another mirror", err))
			continue
		} else if err != nil {
			return nil, err
		}
		packages, err := s.parseList(file, extension)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s %w", from.Redacted(), err)
		}
		return packages, nil
	}
	dirs := map[string]bool{}
	for name := range r.files {
		if strings.HasPrefix(path.Base(name), "Packages") && !strings.Contains(name, "debian-installer") {
			dirs[path.Dir(name)] = true
		}
	}
	return nil, cmp.Or(absent, fmt.Errorf("%s has no %s\n    it has: %s\n  fix: correct --sections or --architecture",
		suite.Redacted(), dir, strings.Join(slices.Sorted(maps.Keys(dirs)), ", ")))
}

var errTooLarge = fmt.Errorf("is larger, unpacked, than the limit of %d MiB\n  fix: use a repository or a section with fewer packages", MaxIndex>>20)

// unpack returns a file with the unpacked list, so that one above the limit is refused before it takes any memory.
func unpack(packed *os.File, extension string) (*os.File, error) {
	text, err := deb.DecompressorFor(extension)(packed)
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked: %w", err)
	}
	defer func() { _ = text.Close() }()
	file, err := os.CreateTemp(path.Dir(packed.Name()), "index")
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked: %w", err)
	}
	size, err := io.Copy(file, io.LimitReader(text, MaxIndex+1))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot be unpacked: %w", err), file.Close())
	} else if size > MaxIndex {
		return nil, errors.Join(errTooLarge, file.Close())
	}
	_, err = file.Seek(0, io.SeekStart)
	return file, err
}

func (s *Source) parseList(packed *os.File, extension string) ([]*Package, error) {
	text, err := unpack(packed, extension)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	var packages []*Package
	paragraphs, err := control.NewParagraphReader(text, nil)
	for err == nil {
		var entry *control.Paragraph
		if entry, err = paragraphs.Next(); err == nil {
			packages = append(packages, s.newPackage(entry.Values))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("is no list of packages: %.200s", err.Error())
	}
	return packages, nil
}

func (s *Source) newPackage(fields map[string]string) *Package {
	size, _ := strconv.ParseInt(fields["Size"], 10, 64) // Locked refuses a package without one
	source, _, _ := strings.Cut(cmp.Or(fields["Source"], fields["Package"]), " ")
	return &Package{
		Name: fields["Package"], Version: fields["Version"], SourceName: source, Provides: fields["Provides"],
		Depends: strings.Trim(fields["Pre-Depends"]+", "+fields["Depends"], ", \n"),
		file:    path.Clean(fields["Filename"]), want: fetch.Want{SHA256: strings.ToLower(fields["SHA256"]), Size: size}, from: s,
	}
}
