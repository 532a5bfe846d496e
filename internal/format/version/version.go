// Package version parses, compares and encodes the version numbers of ROCm and its components.
package version

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Version is a three-part version. For HIP, Patch is a build number.
type Version struct{ Major, Minor, Patch int }

// maxMajor keeps every encoding inside a C int.
const maxMajor = 9999

// Parse reads the leading "major.minor[.patch]" of text, in base 10. It ignores a fourth number and a suffix,
// as in "6.0.2-115", "7.0.2.1" and "7.14.0a20260526".
func Parse(text string) (Version, error) {
	rest := strings.TrimSpace(text)
	var parts [3]int
	for i := range parts {
		digits := leadingDigits(rest)
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil {
			return Version{}, notAVersion(text)
		}
		parts[i], rest = int(n), rest[len(digits):]
		var more bool
		if rest, more = strings.CutPrefix(rest, "."); more {
			continue
		}
		// After only two numbers, as in "6.0x" or "6.0,2", the rest is more likely a typo than a suffix.
		if i == 0 || i == 1 && rest != "" && rest[0] != '-' {
			return Version{}, notAVersion(text)
		}
		break
	}
	return Version{parts[0], parts[1], parts[2]}, nil
}

func notAVersion(text string) error {
	return fmt.Errorf("%.40q is not a version such as 6.4.2", strings.TrimSpace(text))
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Before reports whether v is older than major.minor.
func (v Version) Before(major, minor int) bool {
	return v.Major < major || v.Major == major && v.Minor < minor
}

// Encoding is a way to pack a version into one number.
type Encoding uint8

const (
	// Standard is major*10000 + minor*100 + patch.
	Standard Encoding = iota
	// Short is major*100 + minor, which TensorFlow uses for HIP.
	Short
	// Wide is major*100000 + minor*100 + patch, which rocRAND and hipRAND use.
	Wide
)

// Encode packs v into one number. It fails if a part has too many digits for its place.
func (e Encoding) Encode(v Version) (int, error) {
	formula, minorLimit := "major*10000 + minor*100 + patch", 100
	if e == Wide {
		formula, minorLimit = "major*100000 + minor*100 + patch", 1000
	}
	number, fits := v.Major*minorLimit+v.Minor, v.Major <= maxMajor && v.Minor < minorLimit
	if e == Short {
		formula = "major*100 + minor"
	} else {
		number, fits = number*100+v.Patch, fits && v.Patch < 100
	}
	if !fits {
		return 0, fmt.Errorf("%s does not fit %s", v, formula)
	}
	return number, nil
}

// FromWide unpacks a number in the Wide encoding.
func FromWide(n int) Version { return Version{n / 100000, n / 100 % 1000, n % 100} }

// CompareNames orders names by the numbers in them: "rocm-7.14" comes before "rocm-10.0".
func CompareNames(a, b string) int {
	for a != "" && b != "" {
		x, y := leadingDigits(a), leadingDigits(b)
		if x == "" || y == "" {
			x, y = a[:1], b[:1]
		}
		a, b = a[len(x):], b[len(y):]
		if isDigit(x[0]) && isDigit(y[0]) {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		} else if (x == ".") != (y == ".") { // "6.0.2" is newer than "6.0-115"
			if x == "." {
				return 1
			}
			return -1
		}
		if c := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); c != 0 {
			return c
		}
	}
	return cmp.Compare(len(a), len(b))
}

// Major returns the number that text starts with, or 0.
func Major(text string) int {
	n, err := strconv.Atoi(leadingDigits(text))
	if err != nil {
		return 0
	}
	return n
}

func leadingDigits(s string) string {
	end := 0
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return s[:end]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
