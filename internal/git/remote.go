package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Access says how URLs are fetched.
type Access struct {
	CacheDir string    // The default is "driftgate" in the user's cache folder.
	Progress io.Writer // Gets one line of progress, if set.
	// SignIn gives the login for the URL's own host, unless the URL holds one. It is asked for each command, since a token can expire.
	SignIn   func(context.Context) (Login, error)
	Terminal *Terminal // Set where other servers are asked at the same time.
	// Downstream, if set, lends its git config for reaching servers: insteadOf, proxies, credentials and headers.
	Downstream *Repo
	// Unattended is for a server: HTTP only, no redirects, no prompts, no credentials but SignIn's,
	// and nothing from Downstream.
	Unattended bool
}

// Remote is a repository behind a URL, with a cache of its objects.
//
// The cache answers only for ids, which cannot go stale. What a name points to
// is asked of the server, once for each Remote.
type Remote struct {
	url    string // Without a login, but with all its query: only git may see it.
	access Access
	probe  Repo // Runs git where there is no cache yet.

	stem    string // A cache's folder, without its kind.
	kind    cacheKind
	cache   *Repo // Nil until the object format is known.
	earlier []*Repo

	// Snapshots fetch their blobs from any goroutine, so these have locks.
	asking      sync.Mutex
	asked       map[object.ID]bool
	unfiltering sync.Mutex
	unfiltered  *Remote               // Set once the server has refused blobs by id.
	silence     atomic.Pointer[error] // Set once the server has been given up, so that no fallback waits for it again.

	refs    map[string]object.ID
	head    string
	hasHead bool // The server was asked for HEAD too.
}

// OpenRemote prepares to read a URL. With history, commits come with all their
// ancestors; without it, alone. Blobs come when they are needed.
func OpenRemote(ctx context.Context, location string, access Access, history bool, trees *TreeCache) (*Remote, error) {
	clean, login, err := splitURL(location)
	if err != nil {
		return nil, err
	}
	if login != nil {
		access.SignIn = func(context.Context) (Login, error) { return *login, nil }
	}
	stem, err := access.stemFor(Redact(clean))
	if err != nil {
		return nil, err
	}
	rm := &Remote{url: clean, access: access, stem: stem, kind: chooseCache(stem, history)}
	rm.probe = Repo{ctx: ctx, trees: trees, remote: rm}
	return rm, nil
}

// String returns the URL without its secrets.
func (rm *Remote) String() string { return quote.Path(Redact(rm.url)) }

// Close releases the cache.
func (rm *Remote) Close() {
	for _, cache := range rm.earlier {
		cache.Close()
	}
	if rm.cache != nil {
		rm.cache.Close()
	}
	if rm.unfiltered != nil {
		rm.unfiltered.Close()
	}
}

// Refs returns the server's branches and tags by their full names.
func (rm *Remote) Refs() (map[string]object.ID, error) {
	if rm.refs != nil {
		return rm.refs, nil
	}
	refs, err := rm.list("--heads", "--tags", "--", rm.url)
	if err == nil {
		rm.refs = refs
	}
	return refs, err
}

// listHead adds HEAD to the refs. For that, git has the server send every ref, and a forge has one for each pull request.
func (rm *Remote) listHead() error {
	if rm.hasHead {
		return nil
	}
	refs, err := rm.list("--symref", "--", rm.url, "HEAD", "refs/heads/*", "refs/tags/*")
	if err != nil {
		return err
	}
	maps.Copy(refs, rm.refs) // A name keeps its first answer.
	rm.refs, rm.hasHead = refs, true
	return nil
}

func (rm *Remote) list(args ...string) (map[string]object.ID, error) {
	list := rm.probe.git(append([]string{"ls-remote"}, args...)...)
	// No repository around the cache may lend its config.
	list.dir = rm.access.CacheDir
	out, err := rm.online(list.with("GIT_DIR=" + os.DevNull))
	if errors.Is(err, errOldGit) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s (%w); check that git ls-remote works on it", rm, err)
	}
	refs := map[string]object.ID{}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if id, ok := object.ParseID(value); ok && !strings.HasSuffix(name, "^{}") {
			refs[name] = id
		} else if target, ok := strings.CutPrefix(value, "ref: "); ok && name == "HEAD" {
			rm.head = target
		}
	}
	return refs, nil
}

// Tags returns the names of the server's tags.
func (rm *Remote) Tags() (names []string, err error) {
	refs, err := rm.Refs()
	for full := range refs {
		if name, ok := strings.CutPrefix(full, "refs/tags/"); ok {
			names = append(names, name)
		}
	}
	return names, err
}

// Branch returns the full name of the server's default branch, or "" if it does not say.
func (rm *Remote) Branch() (string, error) {
	err := rm.listHead()
	return rm.head, err
}

// Resolve returns the commit that a name stands for on the server now, and fetches it if it is new.
func (rm *Remote) Resolve(revision string) (history.Commit, error) {
	if id, ok := object.ParseID(revision); ok {
		return rm.Commit(id)
	}
	// Whoever follows master goes on to ask whether that is still the default branch.
	if revision == "HEAD" || revision == "master" {
		if err := rm.listHead(); err != nil {
			return history.Commit{}, err
		}
	}
	refs, err := rm.Refs()
	if _, listed := refs[revision]; err == nil && !listed && strings.HasPrefix(revision, "refs/") {
		refs, err = rm.list("--", rm.url, revision)
	}
	if err != nil {
		return history.Commit{}, err
	}
	id, err := chooseRef(revision, func(full string) (object.ID, error) { return refs[full], nil })
	switch {
	case err != nil:
		return history.Commit{}, err
	case !id.IsZero():
		return rm.Commit(id)
	}
	return rm.resolveInHistory(revision)
}

// resolveInHistory handles what is not a ref: a short id, or steps back from one such as v1.2~3.
func (rm *Remote) resolveInHistory(revision string) (history.Commit, error) {
	cut := strings.IndexAny(revision, "~^")
	isShortID := len(revision) >= 7 && strings.Trim(revision, "0123456789abcdef") == ""
	if cut < 1 && !isShortID {
		return history.Commit{}, fmt.Errorf("%w as %s at %s; git ls-remote lists those that it has", ErrNoRevision, quote.Always(revision), rm)
	}
	rm.deepen()
	if isShortID {
		if _, err := rm.Everything(); err != nil {
			return history.Commit{}, err
		}
		if rm.cache == nil {
			return history.Commit{}, fmt.Errorf("%w as %s at %s, which is empty", ErrNoRevision, revision, rm)
		}
		return rm.cache.Resolve(revision)
	}
	start, err := rm.Resolve(revision[:cut])
	if err != nil {
		return history.Commit{}, err
	}
	return rm.cache.Resolve(start.ID.String() + revision[cut:])
}

// Everything fetches all branches and tags, and returns their ids.
func (rm *Remote) Everything() ([]object.ID, error) {
	refs, err := rm.Refs()
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	ids := slices.Collect(maps.Values(refs))
	return ids, rm.ensure(ids...)
}

// Prefetch gets many commits in one fetch. If that fails, [Remote.Commit] tries each alone, and says why.
func (rm *Remote) Prefetch(ids []object.ID) {
	if len(ids) > 1 {
		_ = rm.ensure(ids...)
	}
}

// Commit returns a commit by its id, from the cache if it is there.
func (rm *Remote) Commit(id object.ID) (history.Commit, error) {
	err := rm.ensure(id)
	if err == nil {
		return rm.cache.Commit(id)
	}
	if _, listErr := rm.Refs(); listErr != nil {
		return history.Commit{}, listErr
	}
	for _, advertised := range rm.refs {
		if advertised == id {
			return history.Commit{}, err
		}
		if object.FormatOf(advertised) != object.FormatOf(id) {
			return history.Commit{}, fmt.Errorf("%s is a %s id, but %s uses %s; driftgate cannot mix the two", id, object.FormatOf(id), rm, object.FormatOf(advertised))
		}
	}
	// Some servers hand out only what a ref points to. The commit may be in their history.
	rm.deepen()
	if _, err := rm.Everything(); err != nil {
		return history.Commit{}, err
	}
	if rm.cache == nil || !rm.cache.Has(id) {
		return history.Commit{}, fmt.Errorf("%w as %s at %s; its history may have been rewritten", ErrNoRevision, id, rm)
	}
	return rm.cache.Commit(id)
}

// Cache returns the repository that holds what was fetched. It is nil until a commit has been fetched.
func (rm *Remote) Cache() *Repo { return rm.cache }

// Reach fetches the history of a commit, if only tips were fetched so far.
func (rm *Remote) Reach(id object.ID) error {
	rm.deepen()
	_, err := rm.Commit(id)
	return err
}

// The rest of [history.History] looks the cache up for each question, because a fetch of history can replace it.

// Log lists commits that have been fetched.
func (rm *Remote) Log(query history.Query) ([]*history.Commit, error) { return rm.cache.Log(query) }

// IsAncestor is [Repo.IsAncestor] for commits that have been fetched.
func (rm *Remote) IsAncestor(ancestor, descendant object.ID) (bool, error) {
	return rm.cache.IsAncestor(ancestor, descendant)
}

// MergeBase is [Repo.MergeBase] for commits that have been fetched.
func (rm *Remote) MergeBase(a, b object.ID) (object.ID, error) { return rm.cache.MergeBase(a, b) }

// IsShallow reports whether the cache lacks part of the history or, before the first fetch, whether it is going to.
func (rm *Remote) IsShallow() bool {
	if rm.cache == nil {
		return rm.kind == tipsCache
	}
	return rm.cache.IsShallow()
}

// MayHold is [Repo.MayHold] for the cache.
func (rm *Remote) MayHold(blob object.ID) bool { return rm.cache.MayHold(blob) }

// Listing is what a server's names stood for at one moment. Remotes of the same URL can share one.
type Listing struct {
	refs map[string]object.ID
	head string
}

// Branch returns a branch's tip, or the zero ID if there is no such branch.
func (l Listing) Branch(name string) object.ID { return l.refs["refs/heads/"+name] }

// List asks the server again, and goes by its answer from then on.
func (rm *Remote) List() (Listing, error) {
	rm.refs, rm.hasHead = nil, false
	err := rm.listHead()
	return Listing{rm.refs, rm.head}, err
}

// Assume goes by another Remote's listing in place of asking the server.
func (rm *Remote) Assume(l Listing) { rm.refs, rm.head, rm.hasHead = l.refs, l.head, l.refs != nil }

// BranchesStarting returns the names of the branches that start with prefix, sorted.
func (l Listing) BranchesStarting(prefix string) (names []string) {
	for full := range l.refs {
		if name, isBranch := strings.CutPrefix(full, "refs/heads/"); isBranch && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ErrMoved marks a branch that is no longer where it was seen.
var ErrMoved = errors.New("moved in the meantime")

// Push points a branch at a commit of the cache, but only if the server still
// has the branch at inspected. The zero ID stands for no such branch.
func (rm *Remote) Push(commit object.ID, branch string, inspected object.ID) error {
	ref := "refs/heads/" + branch
	lease := "--force-with-lease=" + ref + ":"
	if !inspected.IsZero() {
		lease += inspected.String()
	}
	// The cache lacks most blobs. Git would need them for a thin pack, or to
	// send all history where it knows none of the server's tips and does not negotiate.
	out, err := rm.online(rm.cache.git("push", "--porcelain", "--no-thin", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		lease, "--", remoteName, commit.String()+":"+ref).set("push.negotiate", "true"))
	switch {
	case err != nil && strings.Contains(out, "(stale info)"):
		return fmt.Errorf("%s %w", quote.Path(branch), ErrMoved)
	case err != nil:
		return fmt.Errorf("pushing %s to %s failed: %w", quote.Path(branch), rm, explainPush(out, err))
	}
	// The server has the commit now, so the cache may answer for it.
	return rm.locked(rm.folder(), rm.cache.git("update-ref", fetchedRefs+commit.String(), commit.String()).run)
}

// explainPush puts the server's reason first. Git prints it among the refs, and a hook's own words on standard error.
func explainPush(refs string, err error) error {
	for line := range strings.Lines(refs) {
		if _, reason, refused := strings.Cut(line, "[remote rejected] "); refused {
			reason = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(reason), "("), ")")
			return fmt.Errorf("the server refused it: %s (%w); %s", quote.Line(Redact(reason)), err, adviceForRefusal(reason+err.Error()))
		}
	}
	if gitSaid(err, "returned error: 403", "returned error: 401", "Authentication failed") {
		return fmt.Errorf("%w; give the account the right to write to the repository", err)
	}
	return fmt.Errorf("%w; the next run tries again", err)
}

func adviceForRefusal(reason string) string {
	if strings.Contains(reason, "workflow") {
		return "the sync changes a GitHub workflow, so give the token or the App the permission for workflows"
	}
	if strings.Contains(reason, "signature") || strings.Contains(reason, "signed") {
		return "give the service a key that the forge can verify, in signing_key_env"
	}
	return "let this account's commits on that branch pass the rule, or run driftgate sync by hand"
}
