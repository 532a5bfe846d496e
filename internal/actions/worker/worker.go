// Package worker runs actions as a persistent worker of Bazel, which spares each of them a new
// sandbox and a new process. It takes one request at a time, so Bazel kills it on an interrupt, and
// no compile outlives its build.
package worker

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"google.golang.org/protobuf/encoding/protowire"
)

// Flag is the argument with which Bazel starts a worker.
const Flag = "--persistent_worker"

// A Request is one action.
type Request struct {
	// Arguments are the lines of its param file.
	Arguments []string
	// Inputs are the paths of the files that it declares.
	Inputs []string

	id uint64
}

// UndoDoubleEncoding repairs a request from a Bazel that took each byte of UTF-8 text for a Latin-1 character.
func (r Request) UndoDoubleEncoding() {
	for _, texts := range [][]string{r.Arguments, r.Inputs} {
		for i, text := range texts {
			if mended, err := charmap.ISO8859_1.NewEncoder().String(text); err == nil && utf8.ValidString(mended) {
				texts[i] = mended
			}
		}
	}
}

// The numbers of the fields in Bazel's worker_protocol.proto.
const (
	requestArguments, requestInputs, requestID = 1, 2, 3
	inputPath                                  = 1
	responseExitCode, responseOutput           = 1, 2
	responseID                                 = 3
)

// maxRequestSize is far above that of an action with a million inputs.
const maxRequestSize = 1 << 30

// Serve answers requests until the input ends. handle writes an action's messages, and returns its exit status.
func Serve(requests io.Reader, responses io.Writer, handle func(Request, io.Writer) int) error {
	in := bufio.NewReader(requests)
	for {
		request, err := readRequest(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read a request of Bazel's worker protocol: %w", err)
		}
		var output strings.Builder
		status := handle(request, &output)

		response := protowire.AppendVarint(protowire.AppendTag(nil, responseExitCode, protowire.VarintType), uint64(status))
		response = protowire.AppendTag(response, responseOutput, protowire.BytesType)
		response = protowire.AppendString(response, strings.ToValidUTF8(output.String(), "\ufffd"))
		response = protowire.AppendVarint(protowire.AppendTag(response, responseID, protowire.VarintType), request.id)
		if _, err := responses.Write(protowire.AppendBytes(nil, response)); err != nil {
			return err
		}
	}
}

func readRequest(in *bufio.Reader) (Request, error) {
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return Request{}, err
	}
	if size > maxRequestSize {
		return Request{}, fmt.Errorf("it claims %d bytes", size)
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(in, message); err != nil {
		return Request{}, io.ErrUnexpectedEOF
	}
	var request Request
	err = eachField(message, func(number protowire.Number, value []byte) error {
		switch text, _ := protowire.ConsumeBytes(value); number {
		case requestArguments:
			request.Arguments = append(request.Arguments, string(text))
		case requestID:
			request.id, _ = protowire.ConsumeVarint(value)
		case requestInputs:
			return eachField(text, func(number protowire.Number, value []byte) error {
				if path, _ := protowire.ConsumeString(value); number == inputPath {
					request.Inputs = append(request.Inputs, path)
				}
				return nil
			})
		}
		return nil
	})
	return request, err
}

// eachField calls visit with the number and the encoded value of each field of a message.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return protowire.ParseError(length)
		}
		if err := visit(number, message[protowire.SizeTag(number):length]); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}
