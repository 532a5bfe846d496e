package version

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{
		"6.0.2-115\n": {6, 0, 2}, "7.0.2.1": {7, 0, 2}, "7.14.0a20260526+a0": {7, 14, 0},
		"3.00.0": {3, 0, 0}, "10.0": {10, 0, 0}, "3.10-27": {3, 10, 0}, "6.08.09": {6, 8, 9},
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "6", "6.", "6.0.", "6.0x", "6.0,2", "-6.0.2", "six", "6.0.99999999999"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", text, got)
		}
	}
}

func TestEncode(t *testing.T) {
	const unfit = 0
	for _, tc := range []struct {
		encoding Encoding
		version  Version
		want     int
	}{
		{Standard, Version{3, 10, 0}, 31000},
		{Standard, Version{10, 0, 99}, 100099},
		{Standard, Version{6, 0, 100}, unfit},
		{Standard, Version{6, 100, 0}, unfit},
		{Standard, Version{300000, 0, 0}, unfit},
		{Short, Version{7, 15, 26333}, 715},
		{Short, Version{7, 100, 0}, unfit},
		{Wide, Version{2, 10, 9}, 201009},
		{Wide, Version{2, 1000, 9}, unfit},
	} {
		if got, err := tc.encoding.Encode(tc.version); got != tc.want || (err != nil) != (tc.want == unfit) {
			t.Errorf("encoding %d of %v = %d, %v; want %d", tc.encoding, tc.version, got, err, tc.want)
		}
	}
}

func TestCompareNames(t *testing.T) {
	want := []string{"rocm-3.9.0", "rocm-3.9.0-3703", "rocm-3.9.0-3805", "rocm-3.10.0", "rocm-6.0-115", "rocm-6.0.2", "rocm-7.2", "rocm-7.14", "rocm-10.0"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareNames); !slices.Equal(got, want) {
		t.Errorf("sorted to %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("6.0.2-115", "7.14.0a2")
	f.Fuzz(func(t *testing.T, text, other string) {
		if CompareNames(text, other) != -CompareNames(other, text) {
			t.Errorf("%q and %q have no order", text, other)
		}
		v, err := Parse(text)
		if again, _ := Parse(v.String()); err == nil && again != v {
			t.Errorf("%v reads back as %v", v, again)
		}
		if n, err := Wide.Encode(v); err == nil && FromWide(n) != v {
			t.Errorf("%v is packed as %d", v, n)
		}
	})
}
