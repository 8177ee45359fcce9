package transport

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"testing"
)

func TestBelow(t *testing.T) {
	root := &url.URL{Scheme: "https", Host: "git.example"}
	for target, want := range map[string]bool{
		"https://GIT.example:443/user": true,
		"http://git.example/user":      false,
		"https://git.example:444/user": false,
		"https://a.git.example/user":   false,
	} {
		parsed, err := url.Parse(target)
		if err != nil {
			t.Fatal(err)
		}
		if below(root, parsed) != want {
			t.Errorf("%s: want %v", target, want)
		}
	}
}

func TestARequestThatNeverLeftIsRetried(t *testing.T) {
	err := failedAttempt(&http.Request{Method: http.MethodPost}, &net.OpError{Op: "dial", Err: errors.New("refused")})
	if retry, _ := shouldRetry(t.Context(), nil, err); !retry {
		t.Error("it is not retried")
	}
}
