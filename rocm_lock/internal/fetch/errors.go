package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"rules_rocm/internal/problem"
)

// ErrNotFound is the error for a file that the server does not have.
var ErrNotFound = errors.New("not found")

var errRedirect = errors.New("is redirected in a loop, or to a URL that is not HTTP")

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	// retryAfter is how long the server asks the client to wait.
	retryAfter time.Duration
}

var errCutOff = errors.New("the download was cut off")

// networkError adds a fix to the failures that will not go away, and marks the others as transient.
func networkError(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	dns, isDNS := errors.AsType[*net.DNSError](err)
	switch {
	case badCertificate:
		return problem.New(err, "if the authority is your own, name its certificate in SSL_CERT_FILE")
	case isDNS && dns.IsNotFound:
		return problem.New(err, "correct the URL, or set HTTPS_PROXY and HTTP_PROXY")
	case errors.Is(err, errRedirect):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errCutOff
	}
	return transientError{error: err}
}

// statusError returns nil for a response that holds the file.
func statusError(response *http.Response) error {
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		return nil
	case code == http.StatusNotFound, code == http.StatusGone:
		return ErrNotFound
	case code == http.StatusForbidden: // An object store answers so for a file that it lacks.
		return fmt.Errorf("%w, or forbidden (403)", ErrNotFound)
	case code == http.StatusUnauthorized:
		_, err := readNetrc()
		return problem.New(errors.Join(errors.New("the server answers 401 Unauthorized"), err),
			fmt.Sprintf("put \"machine %s login USER password PASSWORD\" into %s, which Bazel reads too", response.Request.URL.Hostname(), netrcPath()))
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // A date in this header is ignored.
		return transientError{errors.New("the server answers " + response.Status), time.Duration(min(seconds, 3600)) * time.Second}
	}
	return errors.New("the server answers " + response.Status)
}
