package board

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/report/html"
)

const maxWebhookBytes = 1 << 20

// Backend is what the handlers need from the service.
type Backend struct {
	Board   *Board
	Token   string // For the pages. Without one, they answer only to a loopback name.
	Audited bool   // The operator has set a source of advisories.
	Ready   func() bool
	// Deliver acts on a webhook, or returns [forge.ErrUnsigned].
	Deliver func(header http.Header, body []byte) error
	// Report writes an upstream's HTML page. Its error is fit to be shown.
	Report func(ctx context.Context, out io.Writer, repo Repo, upstream string) error
	// Review writes the review of a pull request's head as text, in the same way.
	Review func(ctx context.Context, out io.Writer, repo Repo, commit string) error
}

// ReviewPath is the page that explains a commit's status, relative to the dashboard.
func ReviewPath(repo Key, commit string) string {
	return "review?" + url.Values{"forge": {repo.Forge}, "repo": {repo.Name}, "commit": {commit}}.Encode()
}

// Handler routes all of the service's requests.
func Handler(backend Backend) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", probe(func() bool { return true }))
	routes.Handle("GET /readyz", probe(backend.Ready))
	routes.Handle("POST /webhook", webhook(backend.Deliver))
	turns := make(chan struct{}, concurrentReports)
	for pattern, page := range map[string]http.Handler{
		"GET /{$}":         boardPage(backend, "repositories", byRepository),
		"GET /upstreams":   boardPage(backend, "upstreams", byUpstream),
		"GET /status.json": statusJSON(backend.Board),
		"GET /report":      onDemand(backend.Board, turns, backend.reportPage),
		"GET /review":      onDemand(backend.Board, turns, backend.reviewPage),
		"GET /metrics":     metrics(backend.Board),
	} {
		routes.Handle(pattern, private(backend.Token, page))
	}
	return routes
}

func probe(isUp func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if !isUp() {
			http.Error(w, "starting or draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

func webhook(deliver func(http.Header, []byte) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
		if err == nil {
			err = deliver(r.Header, body)
		}
		switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
		case tooLarge:
			http.Error(w, "the webhook is over 1 MiB; the next cycle will find the change", http.StatusRequestEntityTooLarge)
		case errors.Is(err, forge.ErrUnsigned):
			http.Error(w, "the signature is missing or wrong; give the hook the secret that webhook_secret_env names", http.StatusUnauthorized)
		case err != nil:
			http.Error(w, "the webhook is not a JSON event about a repository", http.StatusBadRequest)
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	}
}

// private guards a page. Checking the host's name keeps out a proxy, and a web
// site that has pointed its own name at the loopback address.
func private(token string, page http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		switch {
		case token == "" && !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "beyond loopback, the pages need a token; set pages_token_env", http.StatusForbidden)
		case token != "" && !hasToken(r, token):
			w.Header().Set("WWW-Authenticate", `Basic realm="driftgate"`)
			http.Error(w, "give the pages' token, as a bearer token or as the password", http.StatusUnauthorized)
		default:
			page.ServeHTTP(w, r)
		}
	}
}

func hasToken(r *http.Request, token string) bool {
	given, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !bearer {
		_, given, _ = r.BasicAuth()
	}
	return forge.EqualSecrets(given, token)
}

// IsLoopback reports whether a host can be nothing but this machine.
func IsLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

const concurrentReports = 2

// onDemand judges when a page is asked for, so that none is held in memory and none is stale.
// Turns limits how many are judged at once. The page is sent after its turn, so that a slow reader blocks nobody.
func onDemand(results *Board, turns chan struct{}, judge func(*http.Request, Repo) (send func(http.ResponseWriter))) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		repo, watched := results.Last(Key{Forge: query.Get("forge"), Name: query.Get("repo")})
		if !watched {
			http.Error(w, "that repository is not watched here; the dashboard lists those that are", http.StatusNotFound)
			return
		}
		select {
		case turns <- struct{}{}:
		case <-r.Context().Done():
			http.Error(w, "the service is stopping", http.StatusServiceUnavailable)
			return
		}
		release := sync.OnceFunc(func() { <-turns })
		defer release()
		send := judge(r, repo)
		release()
		send(w)
	}
}

func (b Backend) reportPage(r *http.Request, repo Repo) (send func(http.ResponseWriter)) {
	var page bytes.Buffer
	if err := b.Report(r.Context(), &page, repo, r.URL.Query().Get("upstream")); err != nil {
		page.Reset()
		_ = html.WriteNotRun(&page, err) // A buffer takes every write.
	}
	return func(w http.ResponseWriter) { sendPage(w, html.Policy(), page.Bytes()) }
}

func (b Backend) reviewPage(r *http.Request, repo Repo) (send func(http.ResponseWriter)) {
	var page bytes.Buffer
	if err := b.Review(r.Context(), &page, repo, r.URL.Query().Get("commit")); err != nil {
		page.Reset()
		fmt.Fprintln(&page, "NOT_RUN:", err)
	}
	return func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = page.WriteTo(w) // Only the reader's leaving can fail it.
	}
}

func sendPage(w http.ResponseWriter, policy string, page []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	_, _ = w.Write(page) // Only the reader's leaving can fail it.
}
