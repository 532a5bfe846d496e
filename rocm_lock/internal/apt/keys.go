package apt

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"rules_rocm/internal/problem"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Keyring is the keys that may sign a repository.
type Keyring = openpgp.EntityList

// ParseKeyring reads binary or armored keys. An editor may have saved armored keys with a byte-order mark, or as UTF-16.
func ParseKeyring(data []byte) (Keyring, error) {
	// Binary keys pass through unchanged, because no OpenPGP key starts with a byte-order mark.
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	packets, err := dearmor(data, openpgp.PublicKeyType)
	if err != nil {
		return nil, err
	}
	keys, err := openpgp.ReadKeyRing(packets)
	if err == nil && len(keys) == 0 {
		err = errors.New("it is empty")
	}
	return keys, err
}

// dearmor returns the packets of every armored block of a type, or the data itself if it has no such block.
// A file often has several, one for each key, and armor.Decode reads only the first.
func dearmor(data []byte, blockType string) (io.Reader, error) {
	header := "-----BEGIN " + blockType + "-----"
	texts := strings.Split(string(data), header)[1:]
	if len(texts) == 0 {
		return bytes.NewReader(data), nil
	}
	var bodies []io.Reader
	for _, text := range texts {
		block, err := armor.Decode(strings.NewReader(header + text))
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, block.Body)
	}
	return io.MultiReader(bodies...), nil
}

func damagedSignature(cause error) error {
	return problem.New(fmt.Errorf("has a damaged signature (%w)", cause), "try again later, or use another mirror")
}

// verify returns the keys that signed a text. One good signature is enough, as it is for apt.
// Its errors complete a sentence that starts with the text's URL.
func verify(keyring Keyring, text []byte, signatures io.Reader) (signers Keyring, err error) {
	var unknownKeyIDs []string
	var refusal error
	for packets := packet.NewOpaqueReader(signatures); ; {
		raw, err := packets.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		var single bytes.Buffer
		if err == nil {
			err = raw.Serialize(&single)
		}
		if err != nil {
			return nil, damagedSignature(err)
		}
		switch signature, signer, err := openpgp.VerifyDetachedSignature(keyring, bytes.NewReader(text), &single, nil); {
		case errors.Is(err, pgperrors.ErrUnknownIssuer):
			parsed, _ := raw.Parse() // A packet that cannot be parsed has no key ID to show.
			if s, ok := parsed.(*packet.Signature); ok && s.IssuerKeyId != nil {
				unknownKeyIDs = append(unknownKeyIDs, fmt.Sprintf("%016X", *s.IssuerKeyId))
			}
		case errors.Is(err, pgperrors.ErrKeyExpired), errors.Is(err, pgperrors.ErrKeyRevoked), errors.Is(err, pgperrors.ErrSignatureExpired):
			refusal = problem.New(fmt.Errorf("has a signature by %s that is not valid now (%w)", fingerprint(signer), err),
				"give the repository's current key with --keyring, and check this machine's clock")
		case err != nil:
			return nil, problem.New(fmt.Errorf("does not match its signature, so it was changed after it was signed (%w)", err),
				"try again later, or use another mirror")
		case slices.Contains([]crypto.Hash{crypto.MD5, crypto.SHA1, crypto.RIPEMD160}, signature.Hash):
			refusal = problem.New(fmt.Errorf("is signed with %v, which can be forged", signature.Hash),
				"have the repository signed with SHA-256 or better")
		default:
			signers = append(signers, signer)
		}
	}
	if signers != nil {
		return signers, nil
	} else if refusal != nil {
		return nil, refusal
	}
	var known []string
	for _, key := range keyring {
		known = append(known, fingerprint(key))
	}
	return nil, problem.New(errors.New("is not signed by a key of the keyring"), "give the repository's own key with --keyring",
		"signed by:       "+strings.Join(unknownKeyIDs, ", "), "the keyring has: "+strings.Join(known, ", "))
}

func fingerprint(key *openpgp.Entity) string { return fmt.Sprintf("%X", key.PrimaryKey.Fingerprint) }

// serializeKeys returns the binary form of keys, by their fingerprints. Entity.Serialize would add other people's
// certifications, and write the identities in an order that changes from run to run.
func serializeKeys(keys Keyring) (map[string][]byte, error) {
	all := map[string][]byte{}
	for _, key := range keys {
		packets := []interface{ Serialize(io.Writer) error }{key.PrimaryKey}
		add := func(selfSignature *packet.Signature, revocations []*packet.Signature) {
			for _, signature := range append(slices.Clone(revocations), selfSignature) {
				if signature != nil {
					packets = append(packets, signature)
				}
			}
		}
		add(key.SelfSignature, key.Revocations)
		for _, name := range slices.Sorted(maps.Keys(key.Identities)) {
			packets = append(packets, key.Identities[name].UserId)
			add(key.Identities[name].SelfSignature, key.Identities[name].Revocations)
		}
		for _, subkey := range key.Subkeys {
			packets = append(packets, subkey.PublicKey)
			add(subkey.Sig, subkey.Revocations)
		}
		var data bytes.Buffer
		for _, p := range packets {
			if err := p.Serialize(&data); err != nil {
				return nil, err
			}
		}
		all[fingerprint(key)] = data.Bytes()
	}
	return all, nil
}
