package main

import (
	"bytes"
	"crypto"
	"os"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"golang.org/x/text/encoding/unicode"

	"rules_rocm/rocm_lock/internal/apt"
)

const expiry = "Valid-Until: Sat, 4 Jan 2020 08:00:00 UTC\n"

func unsign(r *repository) {
	delete(r.files, inRelease)
	r.files["/dists/stable/Release"] = []byte(r.release(""))
}

func TestRefusedRepositories(t *testing.T) {
	for name, tc := range map[string]struct {
		damage func(*repository)
		want   string
		// allowedBy is the only flag, if any, that makes rocm_lock accept the repository.
		allowedBy string
	}{
		"another key": {damage: func(r *repository) { r.sign(r.release(""), crypto.SHA256, otherKey()) }, want: "is not signed by a key of the keyring"},
		"SHA-1":       {damage: func(r *repository) { r.sign(r.release(""), crypto.SHA1, ownKey()) }, want: "is signed with SHA-1"},
		"changed InRelease": {want: "changed after it was signed", damage: func(r *repository) {
			r.files[inRelease] = bytes.Replace(r.files[inRelease], []byte("stable"), []byte("stablf"), 1)
		}},
		"changed Release": {want: "changed after it was signed", damage: func(r *repository) {
			unsign(r)
			r.files["/dists/stable/Release.gpg"] = signature(r.release("Origin: x\n"), crypto.SHA256, ownKey())
		}},
		"changed index":   {damage: func(r *repository) { r.files[packages][4] ^= 1 }, want: "Packages.gz: does not match the SHA-256"},
		"longer index":    {damage: func(r *repository) { r.files[packages] = append(r.files[packages], 0) }, want: "Packages.gz: does not match the SHA-256"},
		"changed package": {damage: func(r *repository) { r.files["/pool/amdrocm-runtime7.14_7.14.1-1.deb"][30] ^= 1 }, want: ".deb: does not match the SHA-256"},
		"sums outside the signature": {want: "Packages.gz: does not match the SHA-256", damage: func(r *repository) {
			r.files[packages][4] ^= 1
			r.files[inRelease] = []byte(r.release("") + "\n\n" + string(r.files[inRelease]) + r.release(""))
		}},
		"expired":            {func(r *repository) { r.sign(r.release(expiry), crypto.SHA256, ownKey()) }, "has expired", "--allow-expired"},
		"unsigned":           {unsign, "is not signed\n", "--allow-unsigned"},
		"unsigned InRelease": {func(r *repository) { r.files[inRelease] = []byte(r.release("")) }, "is not signed\n", "--allow-unsigned"},
		"a portal":           {damage: func(r *repository) { r.files[inRelease] = []byte("<html>Log in") }, want: `starts with "<html>Log in"`},
		"no suite":           {damage: func(r *repository) { delete(r.files, inRelease) }, want: "correct --repository"},
		"huge InRelease":     {damage: func(r *repository) { r.files[inRelease] = make([]byte, 17<<20) }, want: "limit of 16 MiB"},
		"huge index": {want: "limit of 256 MiB", damage: func(r *repository) {
			r.sign(r.release("")+"\n "+strings.Repeat("0", 64)+" 300000000 main/binary-amd64/Packages", crypto.SHA256, ownKey())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			u, amd := newUser(t), serveTheRock(t)
			u.locks(u.from(amd)...)
			tc.damage(amd[0])
			u.fails(1, u.from(amd), tc.want, "fix: ", tc.allowedBy)
			for _, flag := range []string{"--allow-expired", "--allow-unsigned"} {
				if flag != tc.allowedBy {
					u.fails(1, u.from(amd, flag), tc.want)
					continue
				}
				u.fails(1, nil, tc.want) // the old lock does not record it
				u.locks(u.from(amd, flag)...)
				u.locks("--check")
			}
		})
	}
}

func TestAnIndexThatUnpacksPastTheLimit(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	amd[0].files[packages] = bytes.Repeat(gzipped(make([]byte, 1<<20)), apt.MaxIndexSize>>20+1)
	amd[0].sign(amd[0].release(""), crypto.SHA256, ownKey())
	u.fails(1, u.from(amd), "limit of 256 MiB")
}

func TestAcceptedSignatures(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	r := amd[0]
	u.locks(u.from(amd)...)
	want := u.text()
	for name, sign := range map[string]func(){
		"beside a stranger's": func() { r.sign(r.release(""), crypto.SHA512, otherKey(), ownKey()) },
		"not yet expired":     func() { r.sign(r.release("Valid-Until: Fri, 01 Jan 2100 00:00:00 +0000\n"), crypto.SHA256, ownKey()) },
		"detached": func() {
			unsign(r)
			r.files["/dists/stable/Release.gpg"] = signature(r.release(""), crypto.SHA256, ownKey())
		},
	} {
		sign()
		if u.locks(u.from(amd)...); u.text() != want {
			t.Errorf("a signature that is %s gives another lock", name)
		}
	}
}

func TestKeyringsAsTheyAreSaved(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	clean := must(os.ReadFile(u.keyring))
	key := must(apt.ParseKeyring(clean))[0]
	same(t, crypto.SHA1, key.PrimaryIdentity().SelfSignature.Hash)
	u.locks(u.from(amd)...)
	want := u.text()
	var binary bytes.Buffer
	check(otherKey().Serialize(&binary))
	check(ownKey().Serialize(&binary))
	for name, data := range map[string][]byte{
		"binary":       binary.Bytes(),
		"two blocks":   append(armored(openpgp.PublicKeyType, otherKey().Serialize), clean...),
		"BOM and CRLF": append([]byte("\ufeff"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...),
		"UTF-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)),
	} {
		check(os.WriteFile(u.keyring, data, 0o666))
		if u.locks(u.from(amd)...); u.text() != want {
			t.Errorf("a keyring that is %s gives another lock", name)
		}
	}
	for _, text := range []string{"", "<html>Not found</html>"} {
		check(os.WriteFile(u.keyring, []byte(text), 0o666))
		u.fails(1, u.from(amd), "cannot read OpenPGP keys from "+u.keyring)
	}
}

func TestAnUpdateTrustsOnlyTheRecordedKey(t *testing.T) {
	u, amd := newUser(t), serveTheRock(t)
	u.locks(u.from(amd)...)
	check(os.WriteFile(u.keyring, armored(openpgp.PublicKeyType, otherKey().Serialize), 0o666))
	u.locks("--check")
	amd[0].sign(amd[0].release(""), crypto.SHA256, otherKey())
	u.fails(1, nil, "is not signed by a key of the keyring")
	u.locks("--keyring", u.keyring)
	u.locks("--check")
}
