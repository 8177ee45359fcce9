package review

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// base is the merge base, and how its upstreams relate to HEAD's.
type base struct {
	head        *workspace.Workspace
	commit, tip history.Commit
	workspace   *workspace.Workspace // Nil if the base has no config.

	counterparts map[string][]*drift.Scope // By the name at HEAD; at most one each.
	removed      []*drift.Scope
	urlChanges   map[string]string // By the name at HEAD.
	changed      []string          // The paths that the change touches.
	touched      map[string]bool   // By the name at HEAD.
}

func openBase(w *workspace.Workspace, revision string) (b *base, err error) {
	b = &base{head: w, counterparts: map[string][]*drift.Scope{}, urlChanges: map[string]string{}, touched: map[string]bool{}}
	b.tip, err = w.Repo.Resolve(revision)
	if errors.Is(err, git.ErrNoRevision) {
		return nil, fmt.Errorf("the base %s is not here; %s", quote.Always(revision), fetchAdvice(w.Repo, revision))
	} else if err != nil {
		return nil, err
	}
	id, err := w.Repo.MergeBase(b.tip.ID, w.Head.ID)
	if err != nil {
		return nil, err
	}
	if id.IsZero() {
		return nil, fmt.Errorf("HEAD and %s have no common ancestor here; %s", quote.Always(revision), fetchAdvice(w.Repo, revision))
	}
	if b.commit, err = w.Repo.Commit(id); err != nil {
		return nil, err
	}
	b.workspace, err = w.At(id)
	if errors.Is(err, workspace.ErrNoConfig) {
		b.workspace = nil
		return b, nil
	} else if err != nil {
		return nil, fmt.Errorf("in the base %s: %w", object.Short(id), err)
	}
	return b, b.matchUpstreams()
}

// findTouched notes the upstreams of which the change touches any file. Only they need their history
// and their tags, so a review of other work downloads no more than a check of the pins.
func (b *base) findTouched() (err error) {
	b.changed, err = object.Changed(b.commit.Snapshot, b.head.Head.Snapshot, nil)
	if err != nil {
		return err
	}
	shared := b.head.OwnFiles()
	for _, scope := range b.head.Scopes {
		touches := func(path string) bool { return slices.Contains(shared, path) || concerns(scope, path) }
		if slices.ContainsFunc(b.changed, touches) {
			b.touched[scope.Name] = true
			b.head.WantHistory(scope)
		}
	}
	return nil
}

// concerns reports whether a file of ours bears on an upstream's verdict.
func concerns(scope *drift.Scope, path string) bool {
	isOwn := path == drift.ConfigFile || path == scope.Baseline || slices.Contains(scope.Patches().OwnFiles(), path)
	return isOwn || scope.IsOwnOriginal(path) || scope.Matches(path)
}

// matchUpstreams pairs the base's upstreams with HEAD's. Renaming one must not
// make it new, because a new upstream is an adoption and may have unreviewed rows.
func (b *base) matchUpstreams() error {
	overlap := func(x, y *drift.Scope) bool {
		return slices.ContainsFunc(x.Copies(), object.NewPlaces(y.Copies()).Overlap)
	}
	// Flags may have replaced a URL in the workspace's own scopes.
	written, err := b.head.At(b.head.Head.ID)
	if err != nil {
		return fmt.Errorf("the base has a config: %w", err)
	}
	b.removed = slices.Clone(b.workspace.AllScopes)
	for _, same := range []func(x, y *drift.Scope) bool{
		func(x, y *drift.Scope) bool { return x.Name == y.Name },
		func(x, y *drift.Scope) bool { return x.Baseline == y.Baseline },
		overlap,
	} {
		for n, now := range written.AllScopes {
			i := slices.IndexFunc(b.removed, func(old *drift.Scope) bool { return same(old, now) })
			if i < 0 || b.counterparts[now.Name] != nil {
				continue
			}
			old := b.removed[i]
			if change := changeOfPlace(old, now); change != "" {
				b.urlChanges[now.Name] = change
			}
			old.URL = b.head.AllScopes[n].URL // The old place may be gone, and a commit is the same anywhere.
			b.counterparts[now.Name], b.removed = []*drift.Scope{old}, slices.Delete(b.removed, i, i+1)
		}
	}
	return nil
}

func changeOfPlace(old, now *drift.Scope) string {
	before, after := old.Location(), now.Location()
	if before == after {
		before, after = old.URL, now.URL // Beside an archive, it chooses the version.
	}
	from, to := quote.Path(git.Redact(before)), quote.Path(git.Redact(after))
	switch {
	case now.SameRepository && !old.SameRepository:
		return "The originals are files of our own now, under same_repository, so nothing follows " + from + " any more."
	case old.SameRepository && !now.SameRepository:
		return "The originals come from " + to + " now, without same_repository, so a change that leaves a copy behind passes its review."
	case before == after:
		return ""
	}
	return fmt.Sprintf("The URL changed from %s to %s.", from, to)
}

// atTip returns an upstream as the base branch has it now, so that branching from an older commit does not get around a freeze.
func (b *base) atTip(name string) ([]*drift.Scope, error) {
	if b.tip.ID == b.commit.ID {
		return nil, nil
	}
	scopes, err := ScopesAtTip(b.head, b.tip.Snapshot)
	return slices.DeleteFunc(scopes, func(scope *drift.Scope) bool {
		return scope.Name != name && !slices.ContainsFunc(b.counterparts[name], func(old *drift.Scope) bool { return old.Name == scope.Name })
	}), err
}

// ScopesAtTip returns the upstreams of a base branch's tip. A config that is missing or wrong
// there has none, and so freezes nothing, so that it can be fixed. One that cannot be read is an error.
func ScopesAtTip(w *workspace.Workspace, tip drift.Snapshot) ([]*drift.Scope, error) {
	var unread error
	read := func(path string) ([]byte, error) {
		content, err := w.ReadFrom(tip, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unread = fmt.Errorf("reading the base branch's config: %w", err)
		}
		return content, err
	}
	content, _ := read(drift.ConfigFile)
	scopes, _ := drift.ParseConfig(content, read)
	return scopes, unread
}

// input returns the base's side of an upstream, or nil if the base has no baseline for it.
func (b *base) input(side *workspace.Side) (*drift.Input, error) {
	in := side.Input
	in.Downstream = b.commit.Snapshot
	counterpart := b.counterparts[side.Scope.Name]
	if counterpart != nil {
		in.Scope = counterpart[0]
	} else if b.workspace != nil {
		return nil, nil //nolint:nilnil // A new upstream.
	}
	content, err := b.head.ReadFrom(b.commit.Snapshot, in.Scope.Baseline)
	if err == nil {
		in.Baseline, err = baseline.Parse(quote.Path(in.Scope.Baseline), content)
	}
	twoColumn := err == nil && in.Baseline.TwoColumn()
	switch {
	case errors.Is(err, fs.ErrNotExist), counterpart == nil && !twoColumn:
		return nil, nil //nolint:nilnil,nilerr // An adoption with nothing to inherit.
	case err != nil:
		return nil, err
	case twoColumn:
		return &in, drift.Preload(in)
	}
	if in.Rivals, err = b.workspace.Overlapping(in.Scope); err != nil {
		return nil, err
	}
	src := side.Source.ForDownstream(b.commit)
	if atPin, err := workspace.PinOf(src, in.Baseline); err == nil {
		in.Upstream, in.Commit, in.Archive = atPin.Snapshot, atPin.ID, in.Baseline.Archive()
	} else if !errors.Is(err, git.ErrNoRevision) {
		return nil, err
	}
	if err := drift.Preload(in); err != nil {
		return nil, err
	}
	in.Scope, err = in.FollowingLinks()
	return &in, err
}

func fetchAdvice(repo *git.Repo, revision string) string {
	if repo.IsShallow() {
		return "this clone is shallow; run git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*' (in CI, check out with depth 0)"
	}
	if _, isID := object.ParseID(revision); isID {
		return "run git fetch origin " + revision
	}
	branch := strings.TrimPrefix(revision, "origin/")
	return "run git fetch origin " + quote.Shell(branch) + ", and pass --base " + quote.Shell("origin/"+branch)
}
