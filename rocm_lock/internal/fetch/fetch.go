// Package fetch downloads files. It reports progress, gives up on a server that is silent, and tries
// again after a fault that may pass.
package fetch

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"
)

const (
	attempts       = 4
	longestPause   = 30 * time.Second
	reportInterval = 3 * time.Second
)

// ErrNotFound is the error for a file that the server does not have.
var ErrNotFound = errors.New("not found")

// Client downloads.
type Client struct {
	// Timeout is how long a server may send nothing, and Pause how long to wait before the second attempt.
	Timeout, Pause time.Duration
	Progress       io.Writer
	// Dir holds the downloaded files.
	Dir  string
	http http.Client
}

// New returns a client that takes its proxies from the environment.
func New(dir string, timeout, pause time.Duration, progress io.Writer) *Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableCompression: true}
	transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	return &Client{timeout, pause, progress, dir, http.Client{Transport: transport, CheckRedirect: checkRedirect}}
}

var errRedirect = errors.New("is redirected in a loop, or to what is not HTTP")

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= 10 || next.URL.Scheme != "http" && next.URL.Scheme != "https" {
		return errRedirect
	}
	return nil
}

// Want is what a file must be.
type Want struct {
	// SHA256 is "" if it is not known. Size is then a limit, and otherwise the exact size.
	SHA256 string
	Size   int64
}

// passing is a fault that another attempt may not meet.
type passing struct {
	error
	// pause is how long the server asks to be left alone.
	pause time.Duration
}

// Get downloads a file, and returns it open at its start. It has no name, so closing removes it.
func (c *Client) Get(ctx context.Context, from *url.URL, want Want) (*os.File, error) {
	file, err := os.CreateTemp(c.Dir, "download")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		err = c.retry(ctx, from, want, file)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", from.Redacted(), err), file.Close())
	}
	return file, nil
}

func (c *Client) retry(ctx context.Context, from *url.URL, want Want, file *os.File) error {
	for attempt := 1; ; attempt++ {
		err := c.attempt(ctx, from, want, file)
		fault, mayPass := errors.AsType[passing](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !mayPass:
			return err
		case attempt == attempts:
			return fmt.Errorf("%w, in each of %d attempts\n  fix: try again later, check the URL and any proxy, or name a --mirror", err, attempts)
		}
		pause := min(max(c.Pause<<(attempt-1), fault.pause), longestPause)
		fmt.Fprintf(c.Progress, "  %s: %v; trying again in %v\n", from.Redacted(), err, pause)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (c *Client) attempt(ctx context.Context, from *url.URL, want Want, file *os.File) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(c.Timeout, func() { stop(fmt.Errorf("sent nothing for %v (see --timeout)", c.Timeout)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return networkFault(err)
	}
	defer func() { _ = response.Body.Close() }()
	if err := statusFault(response); err != nil {
		return err
	}

	digest, reported := sha256.New(), time.Now()
	var size int64
	for buffer := make([]byte, 256<<10); size <= want.Size; {
		n, err := response.Body.Read(buffer)
		silence.Reset(c.Timeout)
		digest.Write(buffer[:n])
		if _, err := file.WriteAt(buffer[:n], size); err != nil {
			return fmt.Errorf("%w\n  fix: make room, or set TMPDIR to another directory", err)
		}
		if size += int64(n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return networkFault(err)
		}
		if time.Since(reported) > reportInterval {
			reported = time.Now()
			fmt.Fprintf(c.Progress, "  %s so far\n", Megabytes(size))
		}
	}
	switch sum := fmt.Sprintf("%x", digest.Sum(nil)); {
	case want.SHA256 == "" && size > want.Size:
		return fmt.Errorf("is larger than the limit of %d MiB\n  fix: check that the URL is an apt repository's", want.Size>>20)
	case want.SHA256 != "" && size < want.Size && response.ContentLength < 0:
		return passing{error: errCutOff}
	case want.SHA256 != "" && sum != want.SHA256:
		return fmt.Errorf("does not match the SHA-256 that the repository lists for it\n    listed %s, of %d bytes\n    got    %s\n"+
			"  fix: the repository is being updated, or the file was altered: try again later, or use a numbered URL or another mirror", want.SHA256, want.Size, sum)
	}
	return file.Truncate(size)
}

var errCutOff = errors.New("the download was cut off")

func networkFault(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	name, aboutName := errors.AsType[*net.DNSError](err)
	switch {
	case badCertificate:
		return fmt.Errorf("%w\n  fix: if the authority is your own, name its certificate in SSL_CERT_FILE", err)
	case aboutName && name.IsNotFound:
		return fmt.Errorf("%w\n  fix: correct the URL, or set HTTPS_PROXY and HTTP_PROXY", err)
	case errors.Is(err, errRedirect):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errCutOff
	}
	return passing{error: err}
}

func statusFault(response *http.Response) error {
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		return nil
	case code == http.StatusNotFound, code == http.StatusGone:
		return ErrNotFound
	case code == http.StatusForbidden: // what an object store says of a file that it lacks
		return fmt.Errorf("%w, or forbidden (403)", ErrNotFound)
	case code == http.StatusUnauthorized:
		return errors.New("the server answers 401 Unauthorized\n  fix: give --repository with USER:PASSWORD@ in its URL; the lock does not record them")
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // a date, or nothing, asks for no pause
		return passing{errors.New("the server answers " + response.Status), time.Duration(min(seconds, 3600)) * time.Second}
	}
	return errors.New("the server answers " + response.Status)
}

// Megabytes words a size.
func Megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/1e6) }
