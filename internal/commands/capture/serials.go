package capture

import (
	"fmt"
	"strconv"
	"strings"
)

// serials redacts hexadecimal serial numbers and keeps their common prefixes, because ROCR_VISIBLE_DEVICES may select a
// GPU by a prefix of its UUID. It maps each prefix to the digits that have been seen after it, in order. A digit's
// index in that list picks its replacement.
type serials map[string]string

// standInDigits starts with the letters, so that a UUID in the wrong letter case is still in the wrong case afterwards.
const standInDigits = "abcdef1234567890"

func (s serials) rename(number string) string {
	lower := strings.ToLower(number)
	renamed := []byte(lower)
	for i := range renamed {
		if prefix, digit := lower[:i], lower[i:i+1]; digit != "-" {
			if !strings.Contains(s[prefix], digit) {
				s[prefix] += digit
			}
			renamed[i] = standInDigits[strings.Index(s[prefix], digit)]
		}
	}
	if lower != number {
		return strings.ToUpper(string(renamed))
	}
	return string(renamed)
}

// rewrite redacts the decimal IDs in the KFD topology, and the UUIDs in rocminfo's output and in the *_VISIBLE_DEVICES
// variables.
func (s serials) rewrite(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		label, old, renamed := "", "", ""
		if i == 0 || !isAlphanumeric(text[i-1]) && !strings.ContainsAny(text[i-1:i], "/-_") {
			label, old, renamed = s.serialAt(text[i:])
		}
		if old == "" {
			out.WriteByte(text[i])
			i++
			continue
		}
		out.WriteString(label + renamed)
		i += len(label) + len(old)
	}
	return out.String()
}

// serialAt reads the labelled serial number that text starts with. Without one, old is "".
func (s serials) serialAt(text string) (label, old, renamed string) {
	for _, key := range []string{"unique_id", "hive_id"} {
		if rest, ok := strings.CutPrefix(text, key); ok {
			label = key + leading(rest, " \t")
			old = leading(text[len(label):], "0123456789")
			id, err := strconv.ParseUint(old, 10, 64)
			if err != nil || id == 0 {
				return "", "", ""
			}
			id, _ = strconv.ParseUint(s.rename(fmt.Sprintf("%016x", id)), 16, 64) // sixteen digits always fit
			return label, old, strconv.FormatUint(id, 10)
		}
	}
	if label = text[:min(len(text), len("GPU-"))]; strings.EqualFold(label, "GPU-") || label == "MIG-" {
		old = leading(text[len(label):], "0123456789abcdefABCDEF-")
		if rest := text[len(label)+len(old):]; rest == "" || !isAlphanumeric(rest[0]) || len(old) >= 8 {
			return label, old, s.rename(old)
		}
	}
	return "", "", ""
}

// leading returns the start of text that is made of the given characters.
func leading(text, characters string) string {
	return text[:len(text)-len(strings.TrimLeft(text, characters))]
}
