package capture

import (
	"fmt"
	"strconv"
	"strings"
)

// serials renames hexadecimal numbers digit by digit. It maps each prefix to the digits that have
// followed it, in the order in which they were met, and a digit's place there is its new value.
// So nothing of a number survives, and a mask that gives a prefix of one still matches only that one.
type serials map[string]string

// standInDigits has the letters first, so that a mask in the wrong case stays in the wrong case.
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

// rewrite renames the decimal IDs of the kernel's topology, and the UUIDs of rocminfo and the masks.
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
