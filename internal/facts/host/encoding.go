package host

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode converts text to UTF-8 from the encoding that its byte-order mark names. Without a mark, the bytes
// stay as they are.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 becomes U+FFFD, and is no error
	return string(text)
}

// normalizeText converts text to UTF-8 with "\n" line ends.
func normalizeText(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(Decode(data), "\r\n", "\n"), "\r", "\n")
}
