package visit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/service/visit"
)

const site = "https://git.example.com/forge"

var errOutage = errors.New("the forge is down")

func lookUp(name string) (forge.Repo, error) {
	if name == "acme/outage" {
		return forge.Repo{}, errOutage
	}
	visibility, exists := map[string]forge.Visibility{
		"acme/public": forge.Public, "acme/internal": forge.Internal, "acme/private": forge.Private, "acme/shared": forge.Private,
	}[name]
	if !exists {
		return forge.Repo{}, forge.ErrNotFound
	}
	return forge.Repo{FullName: name, CloneURL: site + "/" + name + ".git", Visibility: visibility}, nil
}

func admit(downstream forge.Visibility, location string, foreign ...string) (visit.Grant, error) {
	policy := visit.Trust{Site: site, Foreign: foreign, Private: []string{"ACME/sha*"}}
	return policy.Admit(forge.Repo{FullName: "acme/app", Visibility: downstream}, location, lookUp)
}

func TestOnlyTheForgeGetsTheToken(t *testing.T) {
	for location, want := range map[string]visit.Grant{
		site + "/acme/public":                                {URL: site + "/acme/public.git", Anonymously: true, WithToken: true},
		"https://GIT.example.com:443/forge/acme/public.git/": {URL: site + "/acme/public.git", Anonymously: true, WithToken: true},
		"http://git.example.com/forge/acme/public":           {URL: "http://git.example.com/forge/acme/public", Anonymously: true},
		"https://git.example.com:8443/forge/acme/public":     {URL: "https://git.example.com:8443/forge/acme/public", Anonymously: true},
		"https://git.example.com/forge2/acme/public":         {URL: "https://git.example.com/forge2/acme/public", Anonymously: true},
		"https://git.example.com.test/forge/acme/public":     {URL: "https://git.example.com.test/forge/acme/public", Anonymously: true},
	} {
		if got, err := admit(forge.Public, location, "**"); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", location, got, err, want)
		}
	}
}

func TestNoGlobAdmitsAnAmbiguousURL(t *testing.T) {
	for _, location := range []string{
		"", "../up", "/srv/up", "file:///srv/up", "ssh://example.org/up", "git@example.org:up", "git://example.org/up", "ext::command",
		"HTTPS://example.org/up", "https:///up", "https://hunter2@example.org/up", "https://me:hunter2@example.org/up",
		"https://example.org/a/../up", "https://example.org/a/./up", "https://example.org/a/%2e%2e/up", "https://example.org/a/..;/up",
		"https://example.org//up", "https://example.org/up?key=hunter2", "https://example.org#/up", `https://example.org\.test/up`,
		"https://exаmple.org/up", "https://example.org:port/up", "https://example.org/u p", site + "/acme/public/../private",
	} {
		if grant, err := admit(forge.Private, location, "**"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %+v, %v", location, grant, err)
		}
	}
}

func TestForeignUpstreamsMustMatch(t *testing.T) {
	for location, want := range map[string]bool{
		"https://example.org/team/a/b.git":   true,
		"https://example.net/one.git":        true,
		"https://a.example.com/up":           true,
		"https://example.org/teams/up":       false,
		"https://example.org:8443/team/up":   false,
		"http://example.org/team/up":         false,
		"https://example.org.test/team/up":   false,
		"https://other.test/a.example.com/x": false,
		"https://example.net/one/two":        false,
	} {
		_, err := admit(forge.Public, location, "https://example.org/team/**", "https://example.net/one", "https://*.example.com/**")
		if (err == nil) != want {
			t.Errorf("%s: got %v", location, err)
		}
	}
}

func TestNothingIsReadIntoAWiderAudience(t *testing.T) {
	for downstream, want := range map[forge.Visibility]string{
		forge.Public:   "public shared",
		forge.Internal: "public internal shared",
		forge.Private:  "public internal private shared",
		"":             "public shared",
	} {
		var admitted []string
		for _, name := range []string{"public", "internal", "private", "shared", "absent"} {
			if _, err := admit(downstream, site+"/acme/"+name, "**"); err == nil {
				admitted = append(admitted, name)
			} else if !strings.Contains(err.Error(), "does not exist, or is more private") {
				t.Errorf("the refusal of %s tells whether it exists: %v", name, err)
			}
		}
		if got := strings.Join(admitted, " "); got != want {
			t.Errorf("into %q: got %s, want %s", downstream, got, want)
		}
	}
	if _, err := admit(forge.Private, site+"/acme/outage"); !errors.Is(err, errOutage) {
		t.Errorf("during an outage: got %v", err)
	}
}
