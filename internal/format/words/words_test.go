package words

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" \t\r\n":                  nil,
		`-DA="a b" -I'c d'`:        {"-DA=a b", "-Ic d"},
		`a\ b '' "\$x \n" $y`:      {"a b", "", `$x \n`, "$y"},
		"a \\\n b\\\nc \"d\\\ne\"": {"a", "bc", "de"},
		`'a\' *`:                   {`a\`, "*"},
	} {
		if got, err := Split(text); !slices.Equal(got, want) || err != nil {
			t.Errorf("Split(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	if got, err := Split(`-DA="a`); err == nil {
		t.Errorf("an open quotation gave %q", got)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`-DA="a b" 'it'\''s' é`)
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := Split(text) // what is refused has no words
		all = append(all, text)
		if again, err := Split(Join(all)); !slices.Equal(again, all) {
			t.Errorf("%q reads back as %q, %v", all, again, err)
		}
	})
}
