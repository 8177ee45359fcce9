// Package visit does the service's work on one repository: it judges the
// default branch, keeps each upstream's pull request, and gates all open ones.
// Start with [Site.Visit].
//
// A visit reads all that it needs from git and the forge, and every write is
// one that the next visit can find. So it may be killed at any point.
package visit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/report"
)

// Site is one account on one forge. It is safe for concurrent use, but a repository takes one visit at a time.
type Site struct {
	Forge       forge.Forge
	Trust       Trust
	CacheDir    string
	Advisories  *Advisories // Nil if nothing is audited.
	Version     string      // Of driftgate: a new one reviews every pull request again.
	Dashboard   string      // The address at which people reach the pages; "" if it is not known.
	Signer      *Signer     // Nil if commits are not signed.
	CommitEmail string      // Takes the place of the account's.

	repos    shared[forge.Repo]
	listings shared[git.Listing]
}

// ForgetBefore frees the answers that visits have shared, if they are older than a moment.
func (s *Site) ForgetBefore(moment time.Time) {
	s.repos.forgetBefore(moment)
	s.listings.forgetBefore(moment)
	if s.Advisories != nil {
		s.Advisories.forgetBefore(moment)
	}
}

// Describe returns an error as one line without the token.
func (s *Site) Describe(err error) string { return s.Forge.Hide(report.Cause(err)) }

const anonymousDir, accountPrefix = "anonymous", "account-"

// IsCacheDir reports whether visits keep repositories in a directory of this name in CacheDir.
func IsCacheDir(name string) bool {
	return name == anonymousDir || strings.HasPrefix(name, accountPrefix)
}

// access keeps what each account has read apart from what anyone can read,
// because a cache answers for a commit's id without asking the server.
func (s *Site) access(self forge.Identity, withToken bool) git.Access {
	if !withToken {
		return git.Access{CacheDir: filepath.Join(s.CacheDir, anonymousDir), Unattended: true}
	}
	return git.Access{
		CacheDir:   filepath.Join(s.CacheDir, accountPrefix+digest(s.Trust.Site, self.Login)[:16]),
		Unattended: true,
		SignIn: func(ctx context.Context) (git.Login, error) {
			token, err := s.Forge.Token(ctx)
			return git.Login{User: self.GitUser, Password: token}, err
		},
	}
}

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// shared lets many visits use one answer from a server. An answer serves only
// the visits that were asked for before it was fetched, so none of them misses
// the event that it was asked for.
type shared[Value any] struct {
	mutex   sync.Mutex
	answers map[string]*answer[Value]
}

type answer[Value any] struct {
	fetchedAt time.Time
	ready     chan struct{}
	value     Value
	err       error
}

func (s *shared[Value]) get(ctx context.Context, key string, asked time.Time, fetch func() (Value, error)) (Value, error) {
	s.mutex.Lock()
	found := s.answers[key]
	first := found == nil || found.fetchedAt.Before(asked)
	if first {
		if s.answers == nil {
			s.answers = map[string]*answer[Value]{}
		}
		found = &answer[Value]{fetchedAt: time.Now(), ready: make(chan struct{})}
		s.answers[key] = found
	}
	s.mutex.Unlock()
	if first {
		s.fill(ctx, found, fetch)
	}
	select {
	case <-found.ready:
		return found.value, found.err
	case <-ctx.Done():
		var none Value
		return none, context.Cause(ctx)
	}
}

// fill wakes the waiting visits even if fetch panics, and then gives them an error, not an empty answer.
func (s *shared[Value]) fill(ctx context.Context, a *answer[Value], fetch func() (Value, error)) {
	defer close(a.ready)
	a.err = errors.New("a bug in driftgate ended a request that this visit shares; the log has it")
	a.value, a.err = fetch()
	if ctx.Err() != nil {
		s.drop(func(other *answer[Value]) bool { return other == a }) // One visit's deadline says nothing of the server.
	}
}

func (s *shared[Value]) forgetBefore(moment time.Time) {
	s.drop(func(old *answer[Value]) bool { return old.fetchedAt.Before(moment) })
}

func (s *shared[Value]) drop(unwanted func(*answer[Value]) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.answers, func(_ string, a *answer[Value]) bool { return unwanted(a) })
}
