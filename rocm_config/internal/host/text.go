package host

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns text with "\n" line ends, in the encoding that its byte-order mark names. Without
// a mark the bytes stay as they are.
func decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 becomes U+FFFD, and is no error
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}
