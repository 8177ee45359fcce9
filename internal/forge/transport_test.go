package forge_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

func TestTheTokenFollowsNoRedirectOffTheForge(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		other := newStub(t, kind, reply("{}"))
		for _, target := range []string{other.url + "/api/v1/user", "/blog", "/git/api/%2e%2e/%2e%2e/blog", "/git/apiary"} {
			s := newStub(t, kind, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", target)
				w.WriteHeader(http.StatusTemporaryRedirect)
			})
			is(t, second(s.Repo(t.Context(), "acme/app")), forge.ErrRedirect)
			equal(t, s.requests.Load(), 1)
		}
		equal(t, other.requests.Load(), 0)
	})
}

func TestARedirectCannotTurnAWriteIntoARead(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		s := newStub(t, kind, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet {
				w.Header().Set("Location", r.URL.EscapedPath())
				w.WriteHeader(http.StatusMovedPermanently)
			}
			reply("{}")(w, r)
		})
		is(t, calls(t.Context(), s, "acme/app")["SetStatus"](), forge.ErrRedirect)
	})
}

func TestPagingTakesOnlyTheNumberFromALink(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		other := newStub(t, kind, reply("[]"))
		s := newStub(t, kind, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("page") == "1" {
				w.Header().Set("X-Next-Page", "2")
				w.Header().Set("Link", "<"+other.url+`/api/v1/pulls?page=2>; rel="next"`)
			}
			reply(`[{"number": 1, "iid": 1}]`)(w, r)
		})
		pulls, err := s.OpenPulls(t.Context(), "acme/app")
		ok(t, err)
		equal(t, len(pulls), 1)
		equal(t, []int64{s.requests.Load(), other.requests.Load()}, []int64{2, 0})
	})
}

func TestAListThatCannotBeFinishedIsAnError(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		for next, want := range map[string]string{"2": "follows page 2 with page 2", "": "no page number"} {
			s := newStub(t, kind, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Next-Page", next)
				w.Header().Set("Link", "</pulls?page="+next+`>; rel="next"`)
				reply(`[{"number": 1, "iid": 1}]`)(w, r)
			})
			pulls, err := s.OpenPulls(t.Context(), "acme/app")
			says(t, err, want)
			equal(t, pulls, nil)
		}
	})
}

func TestNoErrorHoldsTheToken(t *testing.T) {
	echoes := map[string]http.HandlerFunc{
		"message": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`{"message": %q}`, r.Header.Get("Authorization")), http.StatusUnauthorized)
		},
		"at the cut": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, strings.Repeat("x", 385)+testToken, http.StatusBadRequest)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/login?token="+testToken, http.StatusTemporaryRedirect)
		},
	}
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		for where, echo := range echoes {
			for name, call := range calls(t.Context(), newStub(t, kind, echo), "acme/app") {
				if err := call(); err == nil || strings.Contains(fmt.Sprintf("%+v", err), testToken[:8]) {
					t.Errorf("%s, %s: %v", where, name, err)
				}
			}
		}
	})
}

func TestALoginPageIsNotASuccess(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		for name, call := range calls(t.Context(), newStub(t, kind, reply("<html>Sign in</html>")), "acme/app") {
			if call() == nil {
				t.Errorf("%s succeeded", name)
			}
		}
	})
}

func TestEveryCallEndsWithItsContext(t *testing.T) {
	eachKind(t, func(t *testing.T, kind forge.Kind) {
		var cancel atomic.Pointer[context.CancelFunc]
		done := make(chan struct{})
		defer close(done)
		s := newStub(t, kind, func(http.ResponseWriter, *http.Request) {
			(*cancel.Load())()
			<-done
		})
		for name := range calls(t.Context(), s, "acme/app") {
			ctx, stop := context.WithCancel(t.Context())
			cancel.Store(&stop)
			is(t, calls(ctx, s, "acme/app")[name](), context.Canceled)
		}
	})
}

func TestOneOwnerIsListedOnce(t *testing.T) {
	s := newStub(t, forge.Gitea, reply(`[{"full_name": "acme/app"}, {"full_name": "acme/lib"}]`))
	repos, failures := s.Repos(t.Context(), []string{"acme/a*", "acme/l*", "ACME/*"})
	equal(t, failures, nil)
	equal(t, names(repos), "acme/app acme/lib")
	equal(t, s.requests.Load(), 1)
}
