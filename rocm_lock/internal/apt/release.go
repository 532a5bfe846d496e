// Package apt reads the index of an apt repository, and believes only what its signature covers.
package apt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"pault.ag/go/debian/control"

	"rules_rocm/rocm_config/lockfile"
	"rules_rocm/rocm_lock/internal/fetch"
)

// maxRelease is the limit for InRelease. Debian's has 150 kB.
const maxRelease = 16 << 20

// Source is a repository to read.
type Source struct {
	// Places are its URL and then its mirrors. They may hold a password.
	Places   []*url.URL
	Suite    string
	Sections []string
	// Keyring may be empty only with AllowUnsigned.
	Keyring                     Keyring
	AllowUnsigned, AllowExpired bool
}

// public returns the URLs of a file of the repository, without passwords.
func (s *Source) public(file string) []string {
	var urls []string
	for _, place := range s.Places {
		u := *place
		u.User, u.Path, u.RawPath = nil, strings.TrimSuffix(u.Path+"/"+file, "/"), ""
		urls = append(urls, u.String())
	}
	return urls
}

func below(place *url.URL, file string) *url.URL {
	u := *place
	u.Path, u.RawPath = u.Path+"/"+file, ""
	return &u
}

// record returns what a lock keeps of the repository.
func (s *Source) record(signers Keyring) (lockfile.Repository, error) {
	keys, err := exported(signers)
	urls := s.public("")
	return lockfile.Repository{
		AllowExpired: s.AllowExpired, AllowUnsigned: s.AllowUnsigned, Keys: keys,
		Mirrors: urls[1:], Sections: s.Sections, Suite: s.Suite, URL: urls[0],
	}, err
}

// release is a Release file.
type release struct {
	signers Keyring
	// files are the indexes that it lists.
	files map[string]fetch.Want
}

func download(ctx context.Context, client *fetch.Client, from *url.URL) ([]byte, error) {
	file, err := client.Get(ctx, from, fetch.Want{Size: maxRelease})
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	return data, errors.Join(err, file.Close())
}

// signedText returns the text of a suite's Release file, where it is, and its signatures or nil.
func signedText(ctx context.Context, client *fetch.Client, suite *url.URL) (text []byte, from *url.URL, signatures io.Reader, err error) {
	from = below(suite, "InRelease")
	if text, err = download(ctx, client, from); err == nil {
		if block, _ := clearsign.Decode(text); block != nil {
			return block.Bytes, from, block.ArmoredSignature.Body, nil
		}
		return text, from, nil, nil
	} else if !errors.Is(err, fetch.ErrNotFound) {
		return nil, nil, nil, err
	}
	first := err
	from = below(suite, "Release")
	if text, err = download(ctx, client, from); errors.Is(err, fetch.ErrNotFound) {
		return nil, nil, nil, fmt.Errorf("%w, nor is Release beside it\n  fix: correct --repository, which is the URL above \"dists\", or --suite", first)
	} else if err != nil {
		return nil, nil, nil, err
	}
	detached, err := download(ctx, client, below(suite, "Release.gpg"))
	if errors.Is(err, fetch.ErrNotFound) {
		return text, from, nil, nil
	} else if block, notArmored := armor.Decode(bytes.NewReader(detached)); notArmored == nil {
		return text, from, block.Body, err
	}
	return text, from, bytes.NewReader(detached), err
}

func (s *Source) readRelease(ctx context.Context, client *fetch.Client, suite *url.URL, now time.Time) (release, error) {
	text, from, signatures, err := signedText(ctx, client, suite)
	if err != nil {
		return release{}, err
	}
	r, err := s.parseRelease(text, signatures, now)
	if err != nil {
		return release{}, fmt.Errorf("%s %w", from.Redacted(), err)
	}
	return r, nil
}

func (s *Source) parseRelease(text []byte, signatures io.Reader, now time.Time) (r release, err error) {
	if signatures != nil && len(s.Keyring) > 0 {
		if r.signers, err = verify(s.Keyring, text, signatures); err != nil {
			return r, err
		}
	}
	var fields *control.Paragraph
	paragraphs, err := control.NewParagraphReader(bytes.NewReader(text), nil)
	if err == nil {
		fields, err = paragraphs.Next()
	}
	switch {
	case err != nil || fields.Values["SHA256"] == "":
		return r, fmt.Errorf("is no Release file with SHA-256 sums: it starts with %.60q\n  fix: check the URL, and that no proxy or portal answers in its place", text)
	case r.signers == nil && !s.AllowUnsigned:
		return r, errors.New("is not signed\n  fix: to trust the repository and the way to it all the same, add --allow-unsigned")
	}
	if until := fields.Values["Valid-Until"]; until != "" && !s.AllowExpired {
		if end, err := parseDate(until); err != nil || now.After(end) {
			return r, fmt.Errorf("has expired: it is valid until %s\n  fix: use a current mirror; for a snapshot, add --allow-expired", until)
		}
	}
	r.files = map[string]fetch.Want{}
	for line := range strings.Lines(fields.Values["SHA256"]) {
		if words := strings.Fields(line); len(words) == 3 {
			size, _ := strconv.ParseInt(words[1], 10, 64) // no file matches a size that is no number
			r.files[words[2]] = fetch.Want{SHA256: strings.ToLower(words[0]), Size: size}
		}
	}
	return r, nil
}

// parseDate reads the two spellings of UTC that Release files have. A day may have one digit.
func parseDate(text string) (time.Time, error) {
	if date, err := time.Parse("Mon, _2 Jan 2006 15:04:05 -0700", text); err == nil {
		return date, nil
	}
	return time.Parse("Mon, _2 Jan 2006 15:04:05 MST", text)
}
