package codeobject

import (
	"errors"
	"io"
	"slices"
)

const (
	// lookBehind is how far a cursor can step back without starting over.
	lookBehind = 1 << 20
	// maxCursors bounds both the memory and the passes over one stream.
	maxCursors = 8
	minFill    = 512
	maxFill    = 32 << 10 // all that inflate yields in one read
)

// A streamReader gives random access to a stream that can only be read forwards
// or opened again, with no temporary file.
//
// An ELF file keeps its section table at the end, so one cursor runs ahead to
// it and a second follows to the device code. Keeping both lets an archive of
// many objects take a few passes in all, not a pass for each object.
type streamReader struct {
	open    func() (io.Reader, error)
	cursors []*cursor
}

// A cursor is an open stream with the bytes that it read last.
type cursor struct {
	stream io.Reader
	start  int64 // the offset of window[0]
	window []byte
	err    error
}

func (c *cursor) end() int64 { return c.start + int64(len(c.window)) }

// ReadAt implements io.ReaderAt, for one goroutine at a time.
func (s *streamReader) ReadAt(p []byte, off int64) (int, error) {
	c, err := s.cursorFor(off)
	if err != nil {
		return 0, err
	}
	n := 0
	for n < len(p) {
		switch at := off + int64(n); {
		case at < c.end():
			n += copy(p[n:], c.window[at-c.start:])
		case c.err != nil:
			return n, c.err
		default:
			c.fill()
		}
	}
	return n, nil
}

// cursorFor returns the cursor that reaches off with the least work.
func (s *streamReader) cursorFor(off int64) (*cursor, error) {
	var best *cursor
	for _, c := range s.cursors {
		if c.start <= off && (best == nil || c.end() > best.end()) {
			best = c
		}
	}
	if best != nil {
		return best, nil
	}
	if len(s.cursors) == maxCursors {
		return nil, errors.New("reading it would decompress it too many times: unpack the wheel and give the file itself")
	}
	stream, err := s.open()
	if err != nil {
		return nil, err
	}
	best = &cursor{stream: stream}
	s.cursors = append(s.cursors, best)
	return best, nil
}

// fill reads more of the stream. It starts with small reads, since only the first bytes of most members are
// needed.
func (c *cursor) fill() {
	if drop := len(c.window) - lookBehind; drop >= lookBehind {
		c.window = c.window[:copy(c.window, c.window[drop:])]
		c.start += int64(drop)
	}
	kept := len(c.window)
	more := min(max(kept, minFill), maxFill)
	c.window = slices.Grow(c.window, more)
	n, err := c.stream.Read(c.window[kept : kept+more])
	c.window, c.err = c.window[:kept+n], err
}

// drain reads the stream to its end, where a zip member's checksum is compared.
func (s *streamReader) drain() error {
	var lead *cursor
	for _, c := range s.cursors {
		if lead == nil || c.end() > lead.end() {
			lead = c
		}
	}
	if lead == nil {
		return nil
	}
	for lead.err == nil {
		lead.fill()
	}
	if errors.Is(lead.err, io.EOF) {
		return nil
	}
	return wrapRead("the member", lead.err)
}
