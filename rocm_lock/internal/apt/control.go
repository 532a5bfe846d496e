package apt

import (
	"errors"
	"io"
	"strings"

	"pault.ag/go/debian/control"
)

// A stanza holds the fields of one paragraph of a control file. The names are in lower case,
// because Debian Policy makes them case-insensitive.
type stanza map[string]string

// readStanzas calls visit for each paragraph of a Release or Packages file.
func readStanzas(text io.Reader, visit func(stanza)) error {
	paragraphs, err := control.NewParagraphReader(text, nil)
	if err != nil {
		return err
	}
	for {
		paragraph, err := paragraphs.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fields := make(stanza, len(paragraph.Order))
		for _, name := range paragraph.Order {
			fields[strings.ToLower(name)] = paragraph.Values[name]
		}
		visit(fields)
	}
}
