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

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Keyring is the keys that may sign a repository.
type Keyring = openpgp.EntityList

const armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// ParseKeyring reads keys in the binary form, or any number of armored ones.
func ParseKeyring(data []byte) (Keyring, error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // no binary packet starts as a mark does
	blocks := strings.Split(string(text), armorStart)[1:]
	if len(blocks) == 0 {
		keys, err := openpgp.ReadKeyRing(bytes.NewReader(data))
		if err == nil && len(keys) == 0 {
			err = errors.New("it is empty")
		}
		return keys, err
	}
	var all Keyring
	for _, block := range blocks {
		keys, err := openpgp.ReadArmoredKeyRing(strings.NewReader(armorStart + block))
		if err != nil {
			return nil, err
		}
		all = append(all, keys...)
	}
	return all, nil
}

// verify returns the keys that signed a text. One good signature is enough, as it is for apt.
func verify(keyring Keyring, text []byte, signatures io.Reader) (signers Keyring, err error) {
	var strangers []string
	var refusal error
	for packets := packet.NewOpaqueReader(signatures); ; {
		raw, err := packets.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		var one bytes.Buffer
		if err == nil {
			err = raw.Serialize(&one)
		}
		if err != nil {
			return nil, fmt.Errorf("has a damaged signature (%w)\n  fix: try again later, or use another mirror", err)
		}
		switch signature, signer, err := openpgp.VerifyDetachedSignature(keyring, bytes.NewReader(text), &one, nil); {
		case errors.Is(err, pgperrors.ErrUnknownIssuer):
			parsed, _ := raw.Parse() // a kind that is not known names no key
			if s, ok := parsed.(*packet.Signature); ok && s.IssuerKeyId != nil {
				strangers = append(strangers, fmt.Sprintf("%016X", *s.IssuerKeyId))
			}
		case errors.Is(err, pgperrors.ErrKeyExpired), errors.Is(err, pgperrors.ErrKeyRevoked), errors.Is(err, pgperrors.ErrSignatureExpired):
			refusal = fmt.Errorf("has a signature by %s that is not valid now (%w)\n  fix: give the repository's current key with --keyring, and check this machine's clock", fingerprint(signer), err)
		case err != nil:
			return nil, fmt.Errorf("does not match its signature, so it was changed after it was signed (%w)\n  fix: try again later, or use another mirror", err)
		case slices.Contains([]crypto.Hash{crypto.MD5, crypto.SHA1, crypto.RIPEMD160}, signature.Hash):
			refusal = fmt.Errorf("is signed with %v, which can be forged\n  fix: have the repository signed with SHA-256 or better", signature.Hash)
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
	return nil, fmt.Errorf("is not signed by a key of the keyring\n    signed by:       %s\n    the keyring has: %s\n  fix: give the repository's own key with --keyring",
		strings.Join(strangers, ", "), strings.Join(known, ", "))
}

func fingerprint(key *openpgp.Entity) string { return fmt.Sprintf("%X", key.PrimaryKey.Fingerprint) }

// exported returns keys by their fingerprints. Entity.Serialize would add other people's
// certifications, and write the identities in an order that changes from run to run.
func exported(keys Keyring) (map[string][]byte, error) {
	all := map[string][]byte{}
	for _, key := range keys {
		packets := []interface{ Serialize(io.Writer) error }{key.PrimaryKey}
		add := func(own *packet.Signature, revocations []*packet.Signature) {
			for _, signature := range append(slices.Clone(revocations), own) {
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
