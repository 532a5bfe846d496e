package apt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/fetch"
)

// MaxIndexSize limits a Packages file, compressed or not. Debian 12's has 50 MB uncompressed.
const MaxIndexSize = 256 << 20

var errIndexTooLarge = problem.New(fmt.Errorf("is larger, unpacked, than the limit of %d MiB", MaxIndexSize>>20),
	"use a repository or a section with fewer packages")

// indexExtensions are the compressions of a Packages file. The first that a repository has is used.
var indexExtensions = []string{".gz", ".xz", ".zst", ".bz2", ""}

// Read downloads and verifies the repository's index. The caller must close it.
func (s *Source) Read(ctx context.Context, client *fetch.Client, architecture string, now time.Time) (index *Index, err error) {
	err = s.tryMirrors(ctx, client, func(base *url.URL) error {
		r, err := s.readRelease(ctx, client, fileURL(base, s.suiteDir()), now)
		if err != nil {
			return err
		}
		if index, err = newIndex(s, architecture, client); err != nil {
			return err
		}
		for _, dir := range s.indexDirs(r, architecture) {
			if err := r.readPackages(ctx, client, dir, index); err != nil {
				return errors.Join(err, index.Close())
			}
		}
		index.Repository, err = s.lockEntry(r.signers)
		return err
	})
	return index, err
}

// indexDirs returns the directories of the Packages files to read, relative to the Release file.
func (s *Source) indexDirs(r *release, architecture string) []string {
	if s.isFlat() {
		return []string{"."}
	}
	var dirs []string
	for _, section := range s.Sections {
		dirs = append(dirs, section+"/binary-"+architecture)
		if dir := section + "/binary-all"; r.hasSeparateAllIndex && slices.Contains(r.indexDirs(), dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// indexDirs returns the directories in which the Release file lists a Packages file.
func (r *release) indexDirs() []string {
	dirs := map[string]bool{}
	for name := range r.files {
		if strings.HasPrefix(path.Base(name), "Packages") && !strings.Contains(name, "debian-installer") {
			dirs[path.Dir(name)] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// readPackages adds the Packages file in a directory to an index.
func (r *release) readPackages(ctx context.Context, client *fetch.Client, dir string, index *Index) error {
	name := path.Join(dir, "Packages")
	uncompressed, listed := r.files[name]
	if listed && uncompressed.Size == 0 {
		return nil // apt does not download an empty index, so a server need not have it.
	}
	// A Release file may list compressions that the server does not have.
	var notFound error
	for _, extension := range indexExtensions {
		expected, listed := r.files[name+extension]
		if !listed {
			continue
		}
		shown := fileURL(r.dir, name+extension).Redacted()
		if max(expected.Size, uncompressed.Size) > MaxIndexSize {
			return fmt.Errorf("%s %w", shown, errIndexTooLarge)
		}
		file, err := r.download(ctx, client, name+extension)
		if errors.Is(err, fetch.ErrNotFound) {
			notFound = cmp.Or(notFound, problem.New(fmt.Errorf("%w, though the Release file lists it", err),
				"try again later, or use another mirror"))
			continue
		} else if err != nil {
			return err
		}
		if err := errors.Join(index.add(ctx, file, extension), file.Close()); err != nil {
			return fmt.Errorf("%s %w", shown, err)
		}
		return nil
	}
	return cmp.Or(notFound, problem.New(fmt.Errorf("%s has no %s", r.dir.Redacted(), dir), "correct --sections or --architecture",
		"it has: "+strings.Join(r.indexDirs(), ", ")))
}

// download gets a file that the Release file lists. It prefers the copy that is named by its
// hash, which stays consistent with the Release file while a mirror is being updated.
func (r *release) download(ctx context.Context, client *fetch.Client, name string) (*os.File, error) {
	expected := r.files[name]
	if r.acquireByHash {
		file, err := client.Get(ctx, fileURL(r.dir, path.Join(path.Dir(name), "by-hash/SHA256", expected.SHA256)), expected)
		if err == nil || ctx.Err() != nil {
			return file, err
		}
	}
	return client.Get(ctx, fileURL(r.dir, name), expected)
}
