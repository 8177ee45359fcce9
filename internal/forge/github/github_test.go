package github

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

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
		found := endpointsOf(site)
		if got := []string{found.rest, found.graphQL, found.noReplyDomain}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
		if !strings.HasPrefix(found.graphQL, found.root.String()+"/") {
			t.Errorf("%s: %s is not below %s", raw, found.graphQL, found.root)
		}
	}
}
