package worker

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
)

// The messages are spelled in bytes, from Bazel's worker_protocol.proto.
const (
	// arguments: "a", "b"; inputs: {path: "in", digest: "d"}; request_id: 7; verbosity: 1
	firstRequest = "\x13" + "\x0a\x01a\x0a\x01b" + "\x12\x07\x0a\x02in\x12\x01d" + "\x18\x07" + "\x28\x01"
	emptyRequest = "\x00"
)

func describe(r Request, messages io.Writer) int {
	fmt.Fprint(messages, r.Arguments, r.Inputs, "\xff")
	return len(r.Arguments)
}

func TestEachRequestGetsItsResponse(t *testing.T) {
	var responses bytes.Buffer
	err := Serve(strings.NewReader(firstRequest+emptyRequest), &responses, describe)
	want := "\x13\x08\x02\x12\x0d[a b] [in]\ufffd\x18\x07" + "\x0e\x08\x00\x12\x08[] []\ufffd\x18\x00"
	if err != nil || responses.String() != want {
		t.Errorf("got %q and %v, want %q", responses.String(), err, want)
	}
}

func TestADamagedRequestIsNotRun(t *testing.T) {
	for _, requests := range []string{firstRequest[:9], "\x01", "\x02\x0a\x09", "\xff\xff\xff\xff\x7f", `{"arguments": []}`} {
		var responses bytes.Buffer
		if err := Serve(strings.NewReader(requests), &responses, describe); err == nil || responses.Len() > 0 {
			t.Errorf("%q: got %q and %v", requests, responses.String(), err)
		}
	}
}

func TestUndoDoubleEncoding(t *testing.T) {
	r := Request{Arguments: []string{"Ã©", "plain"}, Inputs: []string{"æ\u0097¥.h"}}
	if r.UndoDoubleEncoding(); fmt.Sprint(r.Arguments, r.Inputs) != "[é plain] [日.h]" {
		t.Errorf("got %v", r)
	}
}
