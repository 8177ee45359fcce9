package gitea

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf16"
	"unicode/utf8"
)

// asciiJSON escapes every character beyond ASCII in a request's JSON. Gitea 1.25
// garbles one whose bytes arrive in two reads, and a body that never reads back
// as written would be updated on every cycle.
type asciiJSON struct {
	next http.RoundTripper
}

func (a asciiJSON) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body == nil {
		return a.next.RoundTrip(request)
	}
	original, err := io.ReadAll(request.Body)
	if err := errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	escaped := make([]byte, 0, len(original))
	for _, r := range string(original) {
		if r < utf8.RuneSelf {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	request = request.Clone(request.Context())
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(escaped)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(escaped)), int64(len(escaped))
	return a.next.RoundTrip(request)
}
