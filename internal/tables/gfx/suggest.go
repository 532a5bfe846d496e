package gfx

import (
	"slices"
	"strings"
	"unicode"
)

// maxEntryLength is the length at which an entry is cut, to bound the work of comparing it with every name.
const maxEntryLength = 80

// Suggest returns the valid target ID that is closest to a mistyped entry. Its processor is one of names.
func Suggest(entry string, names []string) string {
	entry = strings.ToLower(entry[:min(len(entry), maxEntryLength)])
	if joined := strings.Split(entry, "gfx"); len(joined) > 2 && joined[0] == "" {
		for i, part := range joined[1:] {
			joined[i] = Suggest("gfx"+strings.TrimRight(part, ":/|_.+"), names)
		}
		return strings.Join(joined[:len(joined)-1], ",")
	}
	if i := strings.LastIndex(entry, "-gfx"); i >= 0 { // a triple, as rocminfo prints it
		entry = entry[i+1:]
	}
	name, features := entry, ""
	if i := strings.IndexAny(entry, ":+"); i >= 0 {
		name, features = entry[:i], strings.ReplaceAll(entry[i:], "sram-ecc", "sramecc")
	}
	if len(names) == 0 {
		return ""
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(name, a) - distance(name, b) })
	p, known := Lookup(nearest)
	if !known {
		return nearest
	}
	state := func(feature string, supported bool) Setting {
		_, after, named := strings.Cut(features, feature)
		switch {
		case !supported || !named:
			return Any
		case after != "" && (after[0] > unicode.MaxASCII || after[0] == '?'): // a dash that an encoding has garbled, which cannot happen to a plus sign
			return Off
		case slices.ContainsFunc([]string{"-", "=0", "=off", "=false", ":off", "_off"}, func(off string) bool { return strings.Contains(features, feature+off) }),
			strings.Contains(features, "no"+feature), strings.Contains(features, "no-"+feature), strings.Contains(features, ":-"+feature):
			return Off
		}
		return On
	}
	return Target{p.Name, state("sramecc", p.SRAMECC), state("xnack", p.XNACK)}.String()
}

// distance is the edit distance, with ties going to the name that has the longer common prefix.
func distance(a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return editDistance(a, b)*maxEntryLength - shared
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			replace := d[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			d[i][j] = min(replace, d[i-1][j]+1, d[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
