// Package inspect reads from packages what their index does not say: the install's root, and each
// library's version and soname.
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

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
	"rules_rocm/rocm_lock/internal/selection"
)

// Inspector holds the little that is unpacked of the packages.
type Inspector struct {
	// Root is the install's root, once it is known.
	Root     string
	client   *fetch.Client
	chosen   *selection.Selection
	tree     *os.Root
	unpacked map[string]bool
}

// New returns an inspector that unpacks into the client's directory.
func New(client *fetch.Client, chosen *selection.Selection) (*Inspector, error) {
	dir, err := os.MkdirTemp(client.Dir, "tree")
	if err != nil {
		return nil, err
	}
	tree, err := os.OpenRoot(dir)
	return &Inspector{client: client, chosen: chosen, tree: tree, unpacked: map[string]bool{}}, err
}

// Close releases the directory.
func (in *Inspector) Close() error { return in.tree.Close() }

// Library reads a component. One that was not asked for may be absent, as hipRTC is from an old HIP.
func (in *Inspector) Library(ctx context.Context, c selection.Component) (l lockfile.Library, present bool, err error) {
	for _, name := range c.Likely {
		if err := in.unpack(ctx, name); err != nil {
			return l, false, err
		}
	}
	for others := c.Others; ; others = others[1:] {
		found, err := in.read(c.Name)
		if err != nil || found.Lacks == "" || !c.Asked {
			return lockfile.Library{Group: c.Group, Soname: found.Soname, Version: found.Version}, found.Lacks == "", err
		} else if len(others) == 0 {
			return l, false, fmt.Errorf("the packages of %s have no %s\n    looked in: %s, and what they depend on\n  fix: use a release that has it, or leave it out of --components",
				c.Name, found.Lacks, strings.Join(c.Likely, ", "))
		} else if err := in.unpack(ctx, others[0]); err != nil {
			return l, false, err
		}
	}
}

func (in *Inspector) read(component string) (catalog.Library, error) {
	tree, err := catalog.Open(in.tree.Name())
	if err != nil {
		return catalog.Library{}, err
	}
	if in.Root == "" {
		if in.Root = tree.Root(); in.Root == "" {
			return catalog.Library{Lacks: "include/hip/hip_version.h under usr or opt/rocm*"}, nil
		}
	}
	return tree.Library(in.Root, component)
}

func (in *Inspector) unpack(ctx context.Context, name string) error {
	if in.unpacked[name] {
		return nil
	}
	in.unpacked[name] = true
	file, err := in.chosen.Packages[name].Download(ctx, in.client)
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
		stop := context.AfterFunc(ctx, func() { _ = file.Close() }) // one library can take minutes to unpack
		defer stop()
		return errors.Join(in.unpackTar(files), closer.Close())
	}
	return fmt.Errorf("it is no deb file with a data.tar (%w)", err)
}

// unpackTar writes the links, the directories, and the files that the catalog reads.
func (in *Inspector) unpackTar(files *tar.Reader) error {
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := path.Clean("/" + header.Name)[1:]
		isRead := catalog.Reads(name)
		if _, err := in.tree.Lstat(name); err == nil || name == "" || !isRead && header.Typeflag != tar.TypeSymlink && header.Typeflag != tar.TypeDir {
			continue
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
