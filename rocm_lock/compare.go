package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/internal/format/lockfile"
)

// checksum returns the value for a lock's Checksum.
func checksum(l *lockfile.Lock) string {
	text, _ := json.Marshal(lockfile.Lock{Libraries: l.Libraries, Packages: l.Packages, Root: l.Root}) // Every lock can be encoded.
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// flatten returns the values in a valid JSON text by their paths, such as "libraries.hip.version", and the paths that occur twice.
func flatten(text []byte) (values map[string]string, repeated []string) {
	values = map[string]string{}
	decoder, seen := json.NewDecoder(bytes.NewReader(text)), map[string]bool{}
	decoder.UseNumber()
	var walk func(path string)
	walk = func(path string) {
		if seen[strings.ToLower(path)] {
			repeated = append(repeated, path)
		}
		seen[strings.ToLower(path)] = true // Go reads a key in any letter case.
		token, err := decoder.Token()
		if _, isNested := token.(json.Delim); !isNested || err != nil {
			value, _ := json.Marshal(token)
			values[path] = string(value)
			return
		}
		for i := 0; decoder.More(); i++ {
			key := json.Token(i)
			if token == json.Delim('{') {
				key, _ = decoder.Token()
			}
			walk(strings.TrimPrefix(fmt.Sprint(path, ".", key), "."))
		}
		_, _ = decoder.Token()
	}
	walk("")
	return values, repeated
}

// checkKeys refuses a key that is mistyped or repeated in the text of a lock. An update would silently drop its value.
func checkKeys(data []byte) error {
	text := lockfile.UTF8(data)
	if _, repeated := flatten(text); repeated != nil {
		return fmt.Errorf("has the key %.200q twice", repeated[0])
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(lockfile.Lock)); err != nil {
		return fmt.Errorf("has an %.200s", strings.Replace(err.Error(), "json: unknown field", "unknown key", 1))
	}
	return nil
}

// otherChanges has a line for each value that differs between the texts of two locks.
func otherChanges(old, current []byte) string {
	before, _ := flatten(old)
	after, _ := flatten(current)
	var text strings.Builder
	for _, path := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))) {
		if before[path] != after[path] && path != "checksum" {
			fmt.Fprintf(&text, "    %s is %.300s, and should be %.300s\n", path, cmp.Or(before[path], "absent"), cmp.Or(after[path], "absent"))
		}
	}
	return text.String()
}
