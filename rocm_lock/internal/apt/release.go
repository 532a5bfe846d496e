package apt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"

	"rules_rocm/internal/problem"
	"rules_rocm/rocm_lock/internal/fetch"
)

// maxReleaseSize limits InRelease, Release and Release.gpg. Debian's InRelease has 150 kB.
const maxReleaseSize = 16 << 20

// release is a verified Release file.
type release struct {
	// dir is the URL of its directory.
	dir     *url.URL
	signers Keyring
	// files has the indexes that it lists, by their paths relative to dir.
	files map[string]fetch.Expected
	// acquireByHash is set if each index can also be downloaded by its hash.
	acquireByHash bool
	// hasSeparateAllIndex is set if packages of the architecture "all" may be listed only in binary-all.
	hasSeparateAllIndex bool
}

// signedText is a Release file that has not been verified yet.
type signedText struct {
	url  *url.URL
	text []byte
	// signatures is a stream of OpenPGP packets, or nil if the file is not signed.
	signatures io.Reader
}

func (s *Source) readRelease(ctx context.Context, client *fetch.Client, dir *url.URL, now time.Time) (*release, error) {
	fmt.Fprintf(client.Progress, "Reading %s\n", dir.Redacted())
	signed, err := downloadRelease(ctx, client, dir)
	if err != nil {
		return nil, err
	}
	r, err := s.verifyRelease(signed, now)
	if err != nil {
		return nil, fmt.Errorf("%s %w", signed.url.Redacted(), err)
	}
	r.dir = dir
	return r, nil
}

// downloadRelease gets InRelease, or else Release and Release.gpg.
func downloadRelease(ctx context.Context, client *fetch.Client, dir *url.URL) (signedText, error) {
	get := func(name string) (signedText, error) {
		from := fileURL(dir, name)
		file, err := client.Get(ctx, from, fetch.Expected{Size: maxReleaseSize})
		if err != nil {
			return signedText{}, err
		}
		text, err := io.ReadAll(file)
		return signedText{url: from, text: text}, errors.Join(err, file.Close())
	}
	signed, inReleaseErr := get("InRelease")
	if !errors.Is(inReleaseErr, fetch.ErrNotFound) {
		if block, _ := clearsign.Decode(signed.text); block != nil {
			signed.text, signed.signatures = block.Bytes, block.ArmoredSignature.Body
		}
		return signed, inReleaseErr
	}
	signed, err := get("Release")
	if errors.Is(err, fetch.ErrNotFound) {
		return signed, problem.New(fmt.Errorf("%w, nor is Release beside it", inReleaseErr),
			"correct --repository, which is the URL above \"dists\", or --suite")
	} else if err != nil {
		return signed, err
	}
	detached, err := get("Release.gpg")
	if errors.Is(err, fetch.ErrNotFound) {
		return signed, nil
	} else if err != nil {
		return signed, err
	}
	if signed.signatures, err = dearmor(detached.text, openpgp.SignatureType); err != nil {
		return signed, fmt.Errorf("%s %w", detached.url.Redacted(), damagedSignature(err))
	}
	return signed, nil
}

// verifyRelease returns errors that complete a sentence which starts with the file's URL.
func (s *Source) verifyRelease(signed signedText, now time.Time) (*release, error) {
	r := &release{files: map[string]fetch.Expected{}}
	if signed.signatures != nil && len(s.Keyring) > 0 {
		var err error
		if r.signers, err = verify(s.Keyring, signed.text, signed.signatures); err != nil {
			return nil, err
		}
	}
	var stanzas []stanza
	err := readStanzas(bytes.NewReader(signed.text), func(fields stanza) { stanzas = append(stanzas, fields) })
	if err != nil || stanzas == nil || stanzas[0]["sha256"] == "" {
		return nil, problem.New(fmt.Errorf("is not a Release file with SHA-256 sums: it starts with %.60q", signed.text),
			"check the URL, and that no proxy or login page answers in its place")
	}
	if r.signers == nil && !s.AllowUnsigned {
		return nil, problem.New(errors.New("is not signed"), "if you trust the repository and your connection to it, add --allow-unsigned")
	}
	fields := stanzas[0]
	if validUntil := fields["valid-until"]; validUntil != "" && !s.AllowExpired {
		if err := checkNotExpired(validUntil, now); err != nil {
			return nil, err
		}
	}
	for line := range strings.Lines(fields["sha256"]) {
		if words := strings.Fields(line); len(words) == 3 {
			if size, err := strconv.ParseInt(words[1], 10, 64); err == nil {
				r.files[words[2]] = fetch.Expected{SHA256: strings.ToLower(words[0]), Size: size}
			}
		}
	}
	architectures := strings.Fields(fields["architectures"])
	r.hasSeparateAllIndex = (len(architectures) == 0 || slices.Contains(architectures, "all")) &&
		!slices.Contains(strings.Fields(fields["no-support-for-architecture-all"]), "Packages")
	r.acquireByHash = strings.EqualFold(fields["acquire-by-hash"], "yes")
	return r, nil
}

func checkNotExpired(validUntil string, now time.Time) error {
	// The format allows the zones +0000, Z, UTC and GMT. Some repositories write the day with one digit.
	for _, zone := range []string{"Z0700", "MST"} {
		end, err := time.Parse("Mon, _2 Jan 2006 15:04:05 "+zone, validUntil)
		if err == nil && now.After(end) {
			return problem.New(fmt.Errorf("has expired: it was valid until %s", validUntil),
				"use a current mirror; for a snapshot, add --allow-expired")
		} else if err == nil {
			return nil
		}
	}
	return problem.New(fmt.Errorf("has a Valid-Until that is not a date: %.60q", validUntil), "to ignore that field, add --allow-expired")
}
