package service

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/service/visit"
)

// fleet knows which repositories are watched, and through which account.
type fleet struct {
	accounts []*account
	shard    Shard
	timeout  time.Duration
	workers  int
	board    *board.Board
	cache    *cache

	mutex sync.Mutex
	locks map[board.Key]*sync.Mutex // Held while a repository is worked on.
}

type account struct {
	visit.Site
	place          int // In the config.
	patterns       []string
	hasMergeQueues bool
	listed         atomic.Bool // Its forge has been asked for its repositories.
}

func newFleet(config *Config, options Options) *fleet {
	f := &fleet{shard: options.Shard, timeout: config.Timeout, workers: config.Workers, board: board.New(config.Interval), locks: map[board.Key]*sync.Mutex{}}
	f.cache = &cache{dir: config.Cache, limit: config.CacheLimit, users: map[*time.Time]bool{}}
	for i, a := range config.Accounts {
		f.accounts = append(f.accounts, &account{
			Site: visit.Site{
				Forge: a.Forge, Trust: a.Trust, CacheDir: config.Cache, Advisories: config.Advisories, Version: options.Version,
				Dashboard: config.Dashboard, Signer: a.Signer, CommitEmail: a.CommitEmail,
			},
			place: i, patterns: a.Repos, hasMergeQueues: a.Kind == forge.GitHub,
		})
	}
	return f
}

// discover lists an account's repositories, updates the board, and returns the keys of those to visit.
// Where a listing fails, the keys still include what an earlier cycle found. Found has only those listed now.
func (f *fleet) discover(ctx context.Context, a *account) (keys []board.Key, found []forge.Repo) {
	defer a.listed.Store(true)
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	repos, failures := a.Forge.Repos(ctx, a.patterns)
	var problems []board.Problem
	var unknown []string // Patterns whose repositories may well be there still.
	for _, failure := range failures {
		problem := board.Problem{Forge: a.Trust.Site, Error: a.Describe(failure)}
		if errors.Is(failure, forge.ErrNotFound) {
			problem.Error += "; check the name, and that the token's account can see it"
		} else {
			unknown = append(unknown, failure.Pattern)
		}
		problems = append(problems, problem)
		zerolog.Ctx(ctx).Error().Str("forge", problem.Forge).Msg(problem.Error)
	}
	f.board.PostProblems(a.place, problems)
	f.postQuota(a)

	for _, repo := range repos {
		if key := (board.Key{Forge: a.Trust.Site, Name: repo.FullName}); f.watch(a, key) {
			keys, found = append(keys, key), append(found, repo)
		}
	}
	for _, known := range f.board.Status(time.Now()).Repos {
		switch {
		case known.Account != a.place || slices.Contains(keys, known.Key):
		case visit.MatchesName(unknown, known.Name):
			keys = append(keys, known.Key)
		default:
			f.board.Forget(known.Key)
		}
	}
	return keys, found
}

// watch puts a repository on the board, unless it is another shard's or an earlier account's.
func (f *fleet) watch(a *account, key board.Key) bool {
	if !f.shard.holds(key.Name) || slices.ContainsFunc(f.accounts[:a.place], func(earlier *account) bool { return earlier.matches(key) }) {
		return false
	}
	f.board.Watch(key, a.place)
	return true
}

func (a *account) matches(key board.Key) bool {
	return key.Forge == a.Trust.Site && visit.MatchesName(a.patterns, key.Name)
}

// visit handles one repository within its deadline, and posts the result.
func (f *fleet) visit(ctx context.Context, key board.Key, asked time.Time) {
	last, watched := f.board.Last(key)
	if !watched {
		return
	}
	lock := f.lockOf(key)
	lock.Lock()
	defer lock.Unlock()
	ctx, done := f.bounded(ctx, key.Name)
	defer done()
	a, log, began := f.accounts[last.Account], zerolog.Ctx(ctx), time.Now()
	result := visit.Unjudged(last)
	err := safely(ctx, func() error {
		result = a.Visit(ctx, last, asked)
		return nil
	})
	if err != nil {
		result.Error = a.Describe(err)
	}
	if cause := context.Cause(ctx); cause != nil && result.Error != "" && !strings.Contains(result.Error, cause.Error()) {
		result.Error = cause.Error() + "; " + result.Error // Some libraries say only that a deadline has passed.
	}
	f.board.Post(result, time.Since(began))
	f.postQuota(a)

	event := log.Debug()
	if result.Error != "" {
		event = log.Error().Str("error", result.Error)
	} else if result.Verdict != last.Verdict {
		event = log.Info()
	}
	if result.Note != "" {
		event.Str("because", result.Note)
	}
	event.Msg(string(result.Verdict))
}

func (f *fleet) lockOf(key board.Key) *sync.Mutex {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.locks[key] == nil {
		f.locks[key] = &sync.Mutex{}
	}
	return f.locks[key]
}

// bounded gives the work on one repository its deadline and its log, and keeps what it uses in the cache.
func (f *fleet) bounded(ctx context.Context, repo string) (_ context.Context, done func()) {
	log := zerolog.Ctx(ctx).With().Str("repo", repo).Logger()
	ctx, cancel := context.WithTimeoutCause(log.WithContext(ctx), f.timeout,
		fmt.Errorf("the repository took more than %s; raise timeout if it is large", f.timeout))
	release := f.cache.use()
	return ctx, func() {
		release()
		cancel()
	}
}

func (f *fleet) postQuota(a *account) {
	if quota, known := a.Forge.Quota(); known {
		f.board.PostQuota(board.Quota{Forge: a.Trust.Site, Account: a.place, Limit: quota.Limit, Remaining: quota.Remaining})
	}
}

func (f *fleet) trimCache(ctx context.Context) { f.board.PostCache(f.cache.evict(ctx), f.cache.limit) }

// keepTrimming runs beside the visits, so that one long cycle cannot fill the disk.
func (f *fleet) keepTrimming(ctx context.Context, interval time.Duration) {
	repeat(ctx, min(interval, time.Minute), func() { f.trimCache(ctx) })
}

// repeat does some work at once, and then on every interval until ctx ends.
func repeat(ctx context.Context, interval time.Duration, work func()) {
	ticks := time.Tick(interval)
	for {
		work()
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// safely keeps a bug that one repository's content sets off from ending the service for all.
func safely(ctx context.Context, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in driftgate, please report it: %v", cause)
			zerolog.Ctx(ctx).Error().Bytes("stack", debug.Stack()).Msg("recovered from a panic")
		}
	}()
	return work()
}

// settleTime lets a burst of webhooks end, and the forge's API catch up with a push.
const settleTime = time.Second

// deliver takes nothing from a webhook but a repository's name. It queues that
// repository if it is watched, and every watched one whose upstream it is.
func (f *fleet) deliver(visits *queue, header http.Header, body []byte) error {
	now := time.Now()
	outcome := forge.ErrUnsigned
	for _, a := range f.accounts {
		name, err := a.Forge.Webhook(header, body)
		if !errors.Is(err, forge.ErrUnsigned) {
			outcome = err
		}
		if err != nil || name == "" {
			continue
		}
		key := board.Key{Forge: a.Trust.Site, Name: name}
		if a.matches(key) {
			f.watch(a, key) // It may be newer than the last cycle.
		}
		for _, repo := range f.board.Status(now).Repos {
			follows := slices.ContainsFunc(repo.Upstreams, func(u board.Upstream) bool { return visit.SameRepo(u.URL, key.Forge+"/"+name) })
			// Before its first result, a repository's upstreams are not known.
			if repo.Key == key || follows || repo.Verdict == board.Pending {
				visits.add(repo.Key, now, settleTime)
			}
		}
	}
	return outcome
}

// page adapts a site's WriteReport or WriteReview for the board: it adds the deadline, and hides the token in an error.
func (f *fleet) page(write func(s *visit.Site, ctx context.Context, out io.Writer, repo, subject string) error) func(context.Context, io.Writer, board.Repo, string) error {
	return func(ctx context.Context, out io.Writer, repo board.Repo, subject string) error {
		ctx, done := f.bounded(ctx, repo.Name)
		defer done()
		a := f.accounts[repo.Account]
		if err := write(&a.Site, ctx, out, repo.Name, subject); err != nil {
			return errors.New(a.Describe(err))
		}
		return nil
	}
}

// Shard is one share of the repositories. The zero Shard is all of them.
type Shard struct{ index, count uint64 }

// ParseShard reads "I/N". I counts from 0, as the index of a Kubernetes Job does.
// N/N is 0/N, so that counting from 1 covers every repository once too.
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(left, 10, 32)
	count, countErr := strconv.ParseUint(right, 10, 32)
	if indexErr != nil || countErr != nil || index > count || count == 0 {
		return Shard{}, errors.New("--shard takes I/N with I from 0 to N-1, such as 0/2 and 1/2")
	}
	return Shard{index % count, count}, nil
}

// holds depends on nothing but the name, so adding a repository moves no other.
func (s Shard) holds(repo string) bool {
	sum := sha256.Sum256([]byte(strings.ToLower(repo)))
	return s.count == 0 || binary.BigEndian.Uint64(sum[:])%s.count == s.index
}
