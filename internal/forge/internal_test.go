package forge

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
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

func TestEndpoints(t *testing.T) {
	for raw, want := range map[string][]string{
		"https://GitHub.com/":      {"https://api.github.com/", "https://api.github.com/graphql", "users.noreply.github.com"},
		"https://acme.ghe.com":     {"https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql", "users.noreply.acme.ghe.com"},
		"https://git.example:8443": {"https://git.example:8443/api/v3/", "https://git.example:8443/api/graphql", "users.noreply.git.example"},
	} {
		site, err := url.Parse(raw)
		if err != nil {
			t.Fatal(err)
		}
		found := githubEndpointsOf(site)
		if got := []string{found.rest, found.graphQL, found.noReplyDomain}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
		if !strings.HasPrefix(found.graphQL, found.root.String()+"/") {
			t.Errorf("%s: %s is not below %s", raw, found.graphQL, found.root)
		}
	}
}
