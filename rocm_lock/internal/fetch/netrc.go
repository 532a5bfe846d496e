package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/bgentry/go-netrc/netrc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// withNetrc gives each request the password that .netrc has for its host, as Bazel's downloader does.
type withNetrc struct{ http.RoundTripper }

func (t withNetrc) RoundTrip(request *http.Request) (*http.Response, error) {
	passwords, _ := readNetrc() // A public repository needs none. The message for status 401 has the error.
	if passwords != nil && request.Header.Get("Authorization") == "" {
		isRedirected := request.Response != nil
		if m := passwords.FindMachine(request.URL.Hostname()); m != nil && (!m.IsDefault() || !isRedirected) {
			request = request.Clone(request.Context())
			request.SetBasicAuth(m.Login, m.Password)
		}
	}
	return t.RoundTripper.RoundTrip(request)
}

func netrcPath() string {
	return cmp.Or(os.Getenv("NETRC"), filepath.Join(os.Getenv("HOME"), ".netrc"))
}

// readNetrc returns nil if there is no such file.
func readNetrc() (*netrc.Netrc, error) {
	file, err := os.Open(netrcPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	passwords, err := netrc.Parse(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if malformed, isMalformed := errors.AsType[*netrc.Error](err); isMalformed { // Its own text may quote a password.
		err = fmt.Errorf("%s cannot be read at line %d", netrcPath(), malformed.LineNum)
	}
	return passwords, err
}
