// Package inspect reads from packages what their index does not say: the install's root, and each
// library's version, soname and needs.
package inspect

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"pault.ag/go/debian/deb"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/apt"
	"rules_rocm/rocm_lock/internal/fetch"
	"rules_rocm/rocm_lock/internal/selection"
)

// Inspector downloads packages on demand, and unpacks the few files that give versions and sonames.
type Inspector struct {
	// Root is the install's root, once it is known.
	Root     string
	client   *fetch.Client
	tree     *os.Root
	unpacked map[string]bool
}

// New returns an inspector that unpacks into the client's directory.
func New(client *fetch.Client) (*Inspector, error) {
	dir, err := os.MkdirTemp(client.Dir, "tree")
	if err != nil {
		return nil, err
	}
	tree, err := os.OpenRoot(dir)
	return &Inspector{client: client, tree: tree, unpacked: map[string]bool{}}, err
}

// Close releases the directory.
func (in *Inspector) Close() error { return in.tree.Close() }

// Library reads a component. One that is not required may be absent, as hipRTC is from an old HIP.
func (in *Inspector) Library(ctx context.Context, toolkit *selection.Toolkit, c selection.Component) (l lockfile.Library, present bool, err error) {
	for _, name := range c.Packages {
		if err := in.unpack(ctx, toolkit.Packages[name]); err != nil {
			return l, false, err
		}
	}
	for fallbacks := c.FallbackPackages; ; fallbacks = fallbacks[1:] {
		found, err := in.read(c.Name)
		switch {
		case err != nil:
			return l, false, err
		case found.lacks == "":
			return lockfile.Library{Group: c.Group, Needs: found.needs, Soname: found.soname, Version: found.version}, true, nil
		case !c.Required:
			return l, false, nil
		case len(fallbacks) == 0:
			return l, false, problem.New(fmt.Errorf("the packages of %s have no %s", c.Name, found.lacks),
				"use a release that has it, or leave it out of --components",
				fmt.Sprintf("looked in: %s, and what they depend on", strings.Join(c.Packages, ", ")))
		}
		if err := in.unpack(ctx, toolkit.Packages[fallbacks[0]]); err != nil {
			return l, false, err
		}
	}
}

func (in *Inspector) unpack(ctx context.Context, pkg *apt.Package) error {
	name := pkg.Name
	if in.unpacked[name] {
		return nil
	}
	in.unpacked[name] = true
	file, err := pkg.Download(ctx, in.client)
	if err != nil {
		return err
	}
	if err := errors.Join(in.unpackFile(ctx, file), file.Close()); err != nil {
		return fmt.Errorf("cannot unpack the package %s: %w", name, err)
	}
	return nil
}

func (in *Inspector) unpackFile(ctx context.Context, file *os.File) error {
	members, err := deb.LoadAr(file)
	for err == nil {
		var member *deb.ArEntry
		if member, err = members.Next(); err != nil || !strings.HasPrefix(member.Name, "data.tar") {
			continue
		}
		files, closer, err := member.Tarfile()
		if err != nil {
			return err
		}
		// One library can take minutes to decompress, so an interrupt closes the file under the reader.
		stop := context.AfterFunc(ctx, func() { _ = file.Close() })
		defer stop()
		return errors.Join(in.unpackTar(files), closer.Close())
	}
	return fmt.Errorf("it is not a deb file with a data.tar (%w)", err)
}

// unpackTar writes the links, the directories, and the files for which isRead holds.
func (in *Inspector) unpackTar(files *tar.Reader) error {
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := path.Clean("/" + header.Name)[1:]
		isNeeded := header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeDir || isRead(name)
		if name == "" || !isNeeded {
			continue
		}
		if _, err := in.tree.Lstat(name); err == nil {
			continue // An earlier package has it too.
		}
		if err := in.tree.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeDir:
			err = in.tree.Mkdir(name, 0o700)
		case tar.TypeSymlink:
			err = in.tree.Symlink(header.Linkname, name)
		case tar.TypeLink:
			err = in.tree.Symlink(path.Clean("/"+header.Linkname), name)
		default:
			var file *os.File
			if file, err = in.tree.Create(name); err == nil {
				_, err = io.Copy(file, files)
				err = errors.Join(err, file.Close())
			}
		}
		if err != nil {
			return err
		}
	}
}
