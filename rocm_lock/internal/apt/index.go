package apt

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"

	"pault.ag/go/debian/deb"

	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/fetch"
)

// Limits on an index. Debian's has 200,000 names, and its largest entry has 80 kB.
const (
	maxNames     = 4_000_000
	maxEntrySize = 4 << 20
)

// Index is a repository's packages for one architecture. A lock uses few of them, so the text stays in a temporary
// file, and memory holds only where each name occurs in it.
type Index struct {
	Repository lockfile.Repository

	source       *Source
	architecture string
	text         *os.File
	size         int64
	// mentions has an element for each name that an entry has or provides, sorted by hash.
	mentions []mention
	parsed   map[int64]*Package
	// readErr is the first failure to read text. Close returns it.
	readErr error
}

type mention struct {
	hash, size uint32
	offset     int64
}

func newIndex(s *Source, architecture string, client *fetch.Client) (*Index, error) {
	text, err := client.NewFile()
	return &Index{source: s, architecture: architecture, text: text, parsed: map[int64]*Package{}}, err
}

// Close frees the index. After an error, what it has answered is incomplete.
func (x *Index) Close() error { return errors.Join(x.readErr, x.text.Close()) }

// add appends a Packages file. Its errors complete a sentence that starts with the file's URL.
func (x *Index) add(ctx context.Context, compressed *os.File, extension string) error {
	defer context.AfterFunc(ctx, func() { _, _ = compressed.Close(), x.text.Close() })() // That ends both loops below.
	text, err := deb.DecompressorFor(extension)(compressed)
	var size int64
	if err == nil {
		size, err = io.Copy(x.text, io.MultiReader(io.LimitReader(text, MaxIndexSize+1), strings.NewReader("\n\n")))
		err = errors.Join(err, text.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot be unpacked: %w", err)
	} else if size > MaxIndexSize+2 {
		return errIndexTooLarge
	}
	err = x.scan(x.size, size, func(names [][]byte, offset, size int64) error {
		for _, name := range names {
			x.mentions = append(x.mentions, mention{crc32.ChecksumIEEE(name), uint32(size), offset})
		}
		if len(x.mentions) > maxNames {
			return problem.New(fmt.Errorf("names more than the limit of %d packages", maxNames), "use a repository or a section with fewer packages")
		}
		return nil
	})
	x.size += size
	slices.SortFunc(x.mentions, func(a, b mention) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.offset, b.offset)) })
	return err
}

// scan calls visit for each entry in a part of the text, with the names that it has or provides.
func (x *Index) scan(offset, size int64, visit func(names [][]byte, offset, size int64) error) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(x.text, offset, size), maxEntrySize)
	var lists []byte
	for start, listsNames := offset, false; ; {
		line, err := lines.ReadSlice('\n')
		offset += int64(len(line))
		field, value, hasColon := bytes.Cut(line, []byte(":"))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, bufio.ErrBufferFull) || offset-start > maxEntrySize:
			return fmt.Errorf("is not a list of packages: an entry is larger than the limit of %d MiB", maxEntrySize>>20)
		case err != nil:
			return err
		case len(bytes.TrimRight(line, "\r\n")) == 0:
			if err := visit(namesIn(lists), start, offset-start); err != nil {
				return err
			}
			start, lists, listsNames = offset, lists[:0], false
			continue
		case line[0] == ' ' || line[0] == '\t':
			value = line
		case line[0] == '#':
			continue
		case !hasColon:
			return fmt.Errorf("is not a list of packages: it has the line %.100q", line)
		default:
			listsNames = bytes.EqualFold(field, []byte("Package")) || bytes.EqualFold(field, []byte("Provides"))
			lists = append(lists, ',')
		}
		if listsNames {
			lists = append(lists, value...)
		}
	}
}

// namesIn returns the names in a list such as "a, b (= 1)".
func namesIn(list []byte) (names [][]byte) {
	for element := range bytes.SplitSeq(list, []byte(",")) {
		name := bytes.TrimSpace(element)
		if end := bytes.IndexAny(name, " \t\r\n(:"); end >= 0 {
			name = name[:end]
		}
		if len(name) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Names returns the names with a prefix that the index has or provides. It reads the whole index.
func (x *Index) Names(prefix string) (all []string) {
	x.readErr = cmp.Or(x.readErr, x.scan(0, x.size, func(names [][]byte, _, _ int64) error {
		for _, name := range names {
			if bytes.HasPrefix(name, []byte(prefix)) {
				all = append(all, string(name))
			}
		}
		return nil
	}))
	return all
}

// Find returns the packages that have or provide a name, in the order of the index.
func (x *Index) Find(name string) (found []*Package) {
	hash := crc32.ChecksumIEEE([]byte(name))
	first, _ := slices.BinarySearchFunc(x.mentions, hash, func(m mention, hash uint32) int { return cmp.Compare(m.hash, hash) })
	for _, m := range x.mentions[first:] {
		if m.hash != hash {
			break
		}
		if p := x.packageAt(m); p != nil && p.Satisfies(Named(name)) && !slices.Contains(found, p) {
			found = append(found, p)
		}
	}
	return found
}

// packageAt returns nil for a package of another architecture. One index may list them all, as that of a flat repository does.
func (x *Index) packageAt(m mention) *Package {
	if x.parsed[m.offset] == nil {
		x.readErr = cmp.Or(x.readErr, readStanzas(io.NewSectionReader(x.text, m.offset, int64(m.size)), func(fields stanza) {
			if slices.Contains([]string{x.architecture, "all", ""}, fields["architecture"]) {
				x.parsed[m.offset] = x.source.newPackage(fields)
			}
		}))
	}
	return x.parsed[m.offset]
}
