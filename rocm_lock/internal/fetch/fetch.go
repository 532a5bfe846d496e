// Package fetch downloads files. It reports progress, gives up on a server that is silent, and tries
// again after a transient failure.
package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"rules_rocm/internal/problem"
)

const progressInterval = 3 * time.Second

// Client downloads files into a temporary directory.
type Client struct {
	Progress io.Writer
	// Dir holds the downloaded files.
	Dir string
	// timeout is how long a server may send nothing.
	timeout time.Duration
	// firstPause is how long to wait before the second attempt.
	firstPause time.Duration
	http       http.Client
}

// New returns a client that takes its proxies from the environment, and its passwords from .netrc.
func New(dir string, timeout, firstPause time.Duration, progress io.Writer) *Client {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableCompression: true}
	transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	client := http.Client{Transport: withNetrc{transport}, CheckRedirect: checkRedirect}
	return &Client{Progress: progress, Dir: dir, timeout: timeout, firstPause: firstPause, http: client}
}

// checkRedirect keeps a server from redirecting to a file of this machine, which the transport could read.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= 10 || next.URL.Scheme != "http" && next.URL.Scheme != "https" {
		return errRedirect
	}
	return nil
}

// Expected is what a downloaded file is checked against.
type Expected struct {
	// SHA256 is "" if it is not known. Size is then a limit, and otherwise the exact size.
	SHA256 string
	Size   int64
}

// NewFile returns a temporary file that is already unlinked, so that closing it frees its space.
func (c *Client) NewFile() (*os.File, error) {
	file, err := os.CreateTemp(c.Dir, "download")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// Get downloads to a new file, and returns it open at its start.
func (c *Client) Get(ctx context.Context, from *url.URL, expected Expected) (*os.File, error) {
	file, err := c.NewFile()
	if err != nil {
		return nil, err
	}
	err = c.retry(ctx, from.Redacted(), func() error { return c.attempt(ctx, from, expected, file) })
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", from.Redacted(), err), file.Close())
	}
	return file, nil
}

// attempt downloads once, over whatever an earlier attempt left in the file.
func (c *Client) attempt(ctx context.Context, from *url.URL, expected Expected, file *os.File) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	silence := time.AfterFunc(c.timeout, func() { stop(fmt.Errorf("sent nothing for %v (see --timeout)", c.timeout)) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return networkError(err)
	}
	defer func() { _ = response.Body.Close() }()
	if err := statusError(response); err != nil {
		return err
	}

	digest, reported := sha256.New(), time.Now()
	var size int64
	for buffer := make([]byte, 256<<10); size <= expected.Size; {
		n, err := response.Body.Read(buffer)
		silence.Reset(c.timeout)
		digest.Write(buffer[:n])
		if _, err := file.WriteAt(buffer[:n], size); err != nil {
			return problem.New(err, "make room, or set TMPDIR to another directory")
		}
		if size += int64(n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return networkError(err)
		}
		if time.Since(reported) > progressInterval {
			reported = time.Now()
			fmt.Fprintf(c.Progress, "  %s so far\n", Megabytes(size))
		}
	}
	switch sum := fmt.Sprintf("%x", digest.Sum(nil)); {
	case expected.SHA256 == "" && size > expected.Size:
		return problem.New(fmt.Errorf("is larger than the limit of %d MiB", expected.Size>>20), "check that the URL is an apt repository's")
	case expected.SHA256 != "" && size < expected.Size && response.ContentLength < 0:
		return transientError{error: errCutOff}
	case expected.SHA256 != "" && sum != expected.SHA256:
		return problem.New(errors.New("does not match the SHA-256 that the repository lists for it"),
			"the repository is being updated, or the file was altered: try again later, or use a numbered URL or another mirror",
			fmt.Sprintf("listed %s, of %d bytes", expected.SHA256, expected.Size), "got    "+sum)
	}
	return file.Truncate(size)
}

// Megabytes formats a size in bytes for a message.
func Megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/1e6) }
