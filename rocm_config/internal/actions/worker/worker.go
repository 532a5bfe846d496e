// Package worker runs actions as a persistent worker of Bazel, which spares each of them a new
// sandbox and a new process. It takes one request at a time, so Bazel kills it on an interrupt, and
// no compile outlives its build.
package worker

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/charmap"
)

// Flag is the argument with which Bazel starts a worker.
const Flag = "--persistent_worker"

// A Request is one action.
type Request struct {
	// Arguments are the lines of its param file.
	Arguments []string `json:"arguments"`
	Inputs    []Input  `json:"inputs"`
}

// An Input is a file that an action declares.
type Input struct {
	Path string `json:"path"`
}

// UndoDoubleEncoding repairs a request from a Bazel that took each byte of UTF-8 text for a Latin-1 character.
func (r Request) UndoDoubleEncoding() {
	mend := func(text *string) {
		if mended, err := charmap.ISO8859_1.NewEncoder().String(*text); err == nil && utf8.ValidString(mended) {
			*text = mended
		}
	}
	for i := range r.Arguments {
		mend(&r.Arguments[i])
	}
	for i := range r.Inputs {
		mend(&r.Inputs[i].Path)
	}
}

type response struct {
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output"`
}

// Serve answers requests until Bazel closes the standard input. handle returns an exit status. It
// may use and replace the standard descriptors as a program of its own would.
func Serve(handle func(Request) int) error {
	var streams [3]*os.File
	for fd := range streams {
		moved, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return err
		}
		streams[fd] = os.NewFile(uintptr(moved), "Bazel")
	}
	requests, responses := json.NewDecoder(streams[0]), json.NewEncoder(streams[1])
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		result, err := capture(func() int { return handle(request) })
		if err := errors.Join(err, redirect(streams[2], 2)); err != nil {
			return err
		}
		if err := responses.Encode(result); err != nil {
			return err
		}
	}
}

// capture gives run an empty input, and collects what it and its children print.
func capture(run func() int) (response, error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = empty.Close() }()
	fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
	if err != nil {
		return response{}, err
	}
	output := os.NewFile(uintptr(fd), "output")
	defer func() { _ = output.Close() }()
	if err := errors.Join(redirect(empty, 0), redirect(output, 1), redirect(output, 2)); err != nil {
		return response{}, err
	}
	status := run()
	text, err := io.ReadAll(io.NewSectionReader(output, 0, 1<<62))
	return response{status, string(text)}, err
}

func redirect(file *os.File, fd int) error { return unix.Dup3(int(file.Fd()), fd, 0) }
