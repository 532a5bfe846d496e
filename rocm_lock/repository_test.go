package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"rules_rocm/internal/format/lockfile"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// signing lets go-crypto sign with SHA-1, for which it has no salt.
var signing = &packet.Config{RSABits: 2048, NonDeterministicSignaturesViaNotation: new(false)}

// newKey returns a key that is self-signed with SHA-1, as AMD's is.
func newKey() *openpgp.Entity {
	key := must(openpgp.NewEntity("Test", "", "test@example.com", signing))
	for name, identity := range key.Identities {
		identity.SelfSignature.Hash = crypto.SHA1
		check(identity.SelfSignature.SignUserId(name, key.PrimaryKey, key.PrivateKey, signing))
	}
	return key
}

var ownKey, otherKey = sync.OnceValue(newKey), sync.OnceValue(newKey)

func armored(kind string, write func(io.Writer) error) []byte {
	var text bytes.Buffer
	w := must(armor.Encode(&text, kind, nil))
	check(write(w))
	check(w.Close())
	return append(text.Bytes(), '\n')
}

// A deb is a package to serve. A file's text that starts with "-> " makes it a link.
type deb struct {
	name, version, depends string
	files                  map[string]string
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))
	must(w.Write(data))
	check(w.Close())
	return packed.Bytes()
}

func (d deb) bytes() []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		if target, isLink := strings.CutPrefix(d.files[name], "-> "); isLink {
			check(w.WriteHeader(&tar.Header{Name: "./" + name, Typeflag: tar.TypeSymlink, Linkname: target}))
		} else {
			check(w.WriteHeader(&tar.Header{Name: "./" + name, Mode: 0o644, Size: int64(len(d.files[name]))}))
			must(io.WriteString(w, d.files[name]))
		}
	}
	check(w.Close())
	member := func(name string, contents []byte) string {
		return fmt.Sprintf("%-16s%-12d%-6d%-6d%-8d%-10d`\n%s%s", name, 0, 0, 0, 644, len(contents), contents, "\n"[:len(contents)%2])
	}
	return []byte("!<arch>\n" + member("debian-binary", []byte("2.0\n")) + member("control.tar", []byte(d.name)) + member("data.tar.gz", gzipped(data.Bytes())))
}

const (
	inRelease = "/dists/stable/InRelease"
	packages  = "/dists/stable/main/binary-amd64/Packages.gz"
)

// A repository is a signed apt repository on loopback, with the suite "stable".
type repository struct {
	*httptest.Server
	mutex sync.Mutex
	files map[string][]byte
	// requested are the paths of all requests. intercept may answer one itself, and then returns true.
	requested []string
	intercept func(w http.ResponseWriter, r *http.Request, earlier int) bool
}

func serve(t *testing.T, debs []deb) *repository {
	t.Helper()
	r := &repository{files: map[string][]byte{}}
	r.publish(debs)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		earlier := r.requests(request.URL.Path)
		r.mutex.Lock()
		r.requested = append(r.requested, request.URL.Path)
		r.mutex.Unlock()
		if r.intercept != nil && r.intercept(w, request, earlier) {
			return
		}
		if data, found := r.files[request.URL.Path]; found {
			http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(data))
		} else {
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// requests counts the requests for paths that hold some text.
func (r *repository) requests(text string) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(slices.DeleteFunc(slices.Clone(r.requested), func(path string) bool { return !strings.Contains(path, text) }))
}

func (r *repository) publish(debs []deb) {
	var index bytes.Buffer
	for _, d := range debs {
		file, data := "pool/"+d.name+"_"+d.version+".deb", d.bytes()
		r.files["/"+file] = data
		fmt.Fprintf(&index, "Package: %s\nVersion: %s\nDepends: %s\nFilename: %s\nSize: %d\nSHA256: %x\n\n", d.name, d.version, d.depends, file, len(data), sha256.Sum256(data))
	}
	r.files[packages] = gzipped(index.Bytes())
	r.sign(r.release(""), crypto.SHA256, ownKey())
}

// release returns a Release file with some more fields. Like TheRock's, it lists no xz.
func (r *repository) release(fields string) string {
	return fmt.Sprintf("Suite: stable\n%sSHA256:\n %x %d main/binary-amd64/Packages.gz", fields, sha256.Sum256(r.files[packages]), len(r.files[packages]))
}

func signature(text string, hash crypto.Hash, keys ...*openpgp.Entity) []byte {
	return armored(openpgp.SignatureType, func(w io.Writer) error {
		for _, key := range keys {
			s := &packet.Signature{Version: 4, SigType: packet.SigTypeText, PubKeyAlgo: key.PrimaryKey.PubKeyAlgo, Hash: hash, CreationTime: time.Now(), IssuerKeyId: &key.PrimaryKey.KeyId}
			digest := hash.New()
			must(io.WriteString(digest, strings.ReplaceAll(text, "\n", "\r\n")))
			check(s.Sign(digest, key.PrivateKey, signing))
			check(s.Serialize(w))
		}
		return nil
	})
}

func (r *repository) sign(text string, hash crypto.Hash, keys ...*openpgp.Entity) {
	r.files[inRelease] = fmt.Appendf(nil, "-----BEGIN PGP SIGNED MESSAGE-----\nHash: %s\n\n%s\n%s", strings.ReplaceAll(hash.String(), "-", ""), text, signature(text, hash, keys...))
}

// A user has a directory with the repositories' key, and runs rocm_lock for a lock there.
type user struct {
	*testing.T
	keyring, output string
}

func newUser(t *testing.T) user {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	u := user{t, filepath.Join(dir, "key.asc"), filepath.Join(dir, "rocm.lock.json")}
	check(os.WriteFile(u.keyring, armored(openpgp.PublicKeyType, ownKey().Serialize), 0o666))
	return u
}

// from returns the flags for some repositories, and then more.
func (u user) from(repositories []*repository, more ...string) []string {
	var args []string
	for _, r := range repositories {
		args = append(args, "--repository", r.URL, "--suite", "stable", "--keyring", u.keyring)
	}
	return append(args, more...)
}

func (u user) run(args ...string) (status int, output string) {
	var text strings.Builder
	status = program{&text, &text, time.Millisecond}.main(u.Context(), append([]string{"--output", u.output}, args...))
	return status, text.String()
}

func (u user) text() string {
	data, _ := os.ReadFile(u.output) // A missing lock reads as "".
	return string(data)
}

// locks checks that a run succeeds, and returns the lock.
func (u user) locks(args ...string) *lockfile.Lock {
	u.Helper()
	if status, output := u.run(args...); status != 0 {
		u.Fatalf("rocm_lock %q ends with %d:\n%s", args, status, output)
	}
	return must(lockfile.Decode([]byte(u.text())))
}

// fails checks that a run fails with some words, and leaves the directory as it was.
func (u user) fails(wantStatus int, args []string, wants ...string) {
	u.Helper()
	before, names := u.text(), must(filepath.Glob(u.output+"*"))
	status, output := u.run(args...)
	for _, want := range wants {
		if status != wantStatus || !strings.Contains(output, want) {
			u.Errorf("rocm_lock %q ends with %d, want %d and %q:\n%s", args, status, wantStatus, want, output)
		}
	}
	if u.text() != before || !slices.Equal(names, must(filepath.Glob(u.output+"*"))) {
		u.Errorf("rocm_lock %q failed, and changed the lock or left a file", args)
	}
}
