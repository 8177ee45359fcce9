package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jdx/go-netrc"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrAbsent marks an archive that is not where it should be.
var ErrAbsent = errors.New("there is no such archive")

// ErrUnchanged is the answer for a URL that still has the ETag that was given.
var ErrUnchanged = errors.New("the archive has not changed")

// idleTimeout is how long a server may be silent.
const idleTimeout = 30 * time.Second

// Fetcher gets archives from URLs and paths.
type Fetcher struct {
	Root    string // Where a relative path starts.
	Scratch string // A folder for downloads.
	// Admit, if set, must accept the location and each redirect, and no login is sent. It is for a server.
	Admit func(location string) error
}

// File is an archive on disk, until Close.
type File struct {
	*os.File
	Size   int64
	SHA256 object.ID
	ETag   string

	needsRemoval bool
}

// Close removes a download.
func (f *File) Close() {
	_ = f.File.Close()
	if f.needsRemoval {
		_ = os.Remove(f.Name())
	}
}

// IsRemote reports whether a location is behind a server.
func IsRemote(location string) bool {
	return strings.Contains(location, "://") && !strings.HasPrefix(location, "file://")
}

// Get returns the archive at a location. ETag may be "".
func (f *Fetcher) Get(ctx context.Context, location, etag string) (*File, error) {
	if f.Admit != nil {
		if err := f.Admit(location); err != nil {
			return nil, err
		}
	}
	if IsRemote(location) {
		return f.download(ctx, location, etag)
	}
	if address, err := url.Parse(location); err == nil && address.Scheme == "file" {
		location = address.Path
	}
	if !filepath.IsAbs(location) {
		location = filepath.Join(f.Root, location)
	}
	opened, err := os.Open(location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; check the version and the path", ErrAbsent)
	}
	if err != nil {
		return nil, err
	}
	return measure(&File{File: opened}, opened, io.Discard)
}

// measure reads an archive to its end, for its size and its hash.
func measure(file *File, from io.Reader, to io.Writer) (_ *File, err error) {
	hash := sha256.New()
	file.Size, err = io.Copy(io.MultiWriter(hash, to), io.LimitReader(from, MaxBytes+1))
	if file.Size > MaxBytes {
		err = errTooLong
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	file.SHA256 = object.FromBytes(hash.Sum(nil))
	return file, nil
}

var errTooLong = fmt.Errorf("it is past the limit of %d GiB; use a smaller archive, or the project's git repository", MaxBytes>>30)

func (f *Fetcher) download(ctx context.Context, location, etag string) (*File, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("the server was silent for %s", idleTimeout)) })
	defer idle.Stop()
	response, err := f.ask(ctx, location, etag)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if err := refusalIn(response, etag); err != nil {
		return nil, err
	}
	scratch, err := os.CreateTemp(f.Scratch, "download-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, no interruption can leave it to fill the disk.
	file := &File{File: scratch, needsRemoval: os.Remove(scratch.Name()) != nil}
	if strong := response.Header.Get("ETag"); strings.HasPrefix(strong, `"`) {
		file.ETag = strong
	}
	body := &errorRecorder{Reader: response.Body}
	whole, err := measure(file, body, io.MultiWriter(scratch, timerResetter{idle}))
	if body.fault != nil {
		err = fmt.Errorf("the download was cut short after %d bytes (%w); try again", file.Size, body.fault)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return whole, nil
}

// timerResetter starts a timer anew at each write.
type timerResetter struct{ timer *time.Timer }

func (r timerResetter) Write(data []byte) (int, error) {
	r.timer.Reset(idleTimeout)
	return len(data), nil
}

func (f *Fetcher) ask(ctx context.Context, location, etag string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, errors.New("it is not a valid URL; percent-encode special characters") // The parser's message would repeat a password.
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	// The hash is of the file as it is stored, so nothing may compress or decompress it on the way.
	request.Header.Set("Accept-Encoding", "identity")
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, DisableKeepAlives: true}
	client := http.Client{Transport: transport, CheckRedirect: f.checkRedirect}
	if f.Admit == nil {
		client.Transport = withNetrc{transport}
	}
	response, err := client.Do(request)
	if failure, wraps := errors.AsType[*url.Error](err); wraps {
		err = failure.Err // The caller names the URL, and a redirect's may hold a token.
	}
	return response, err
}

func (f *Fetcher) checkRedirect(next *http.Request, earlier []*http.Request) error {
	const most = 10
	switch {
	case len(earlier) > most:
		return fmt.Errorf("it redirects more than %d times", most)
	case earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from https to plain http; give a location that stays on https")
	case f.Admit == nil:
		return nil
	}
	// A download is often signed in its query, which names no other place.
	target := *next.URL
	target.RawQuery, target.Fragment = "", ""
	if err := f.Admit(target.String()); err != nil {
		return fmt.Errorf("it redirects: %w", err)
	}
	return nil
}

func refusalIn(response *http.Response, etag string) error {
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && etag != "":
		return ErrUnchanged
	case code == http.StatusNotFound, code == http.StatusGone:
		return fmt.Errorf("%w (%s); check the version and the URL", ErrAbsent, quote.Line(response.Status))
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("the server answers %s; put a login for its host into .netrc", quote.Line(response.Status))
	case code != http.StatusOK:
		return fmt.Errorf("the server answers %s; try again later", quote.Line(response.Status))
	case response.ContentLength > MaxBytes:
		return errTooLong
	}
	return nil
}

// withNetrc gives each host its own login, so that a redirect carries none to another.
type withNetrc struct{ http.RoundTripper }

func (w withNetrc) RoundTrip(request *http.Request) (*http.Response, error) {
	path := os.Getenv("NETRC")
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return w.RoundTripper.RoundTrip(request) // Without a home there is no .netrc.
		}
		path = filepath.Join(home, ".netrc")
	}
	logins, err := netrc.Parse(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), request.Header.Get("Authorization") != "":
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", quote.Path(path), err)
	default:
		if machine := logins.Machine(request.URL.Hostname()); machine != nil {
			request = request.Clone(request.Context())
			request.SetBasicAuth(machine.Get("login"), machine.Get("password"))
		}
	}
	return w.RoundTripper.RoundTrip(request)
}
