package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"sync"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Side is one upstream, ready to compare.
type Side struct {
	drift.Input
	Source source.Source
	// Saved is the baseline as it was read, so that a writer can tell whether someone has changed it since.
	Saved []byte
	// Earlier yields the upstream's config, with its patch files, as our own commits had it, newest first.
	Earlier   iter.Seq[*drift.Scope]
	Workspace *Workspace
	Releases  *source.Releases // Names upstream's commits.
}

// IsTracked reports whether the side's commit is what the config follows, and not the pin or a ref that a person has named.
func (s *Side) IsTracked() bool {
	options := s.Workspace.options
	return !options.Pinned && !options.PreferPin && options.Ref == ""
}

// ErrNoBaseline marks a snapshot that lacks an upstream's baseline.
var ErrNoBaseline = errors.New("no baseline")

// Load reads an upstream's baseline, and the trees of both sides.
func (w *Workspace) Load(scope *drift.Scope) (*Side, error) {
	var saved []byte
	rows := sync.OnceValues(func() (rows *baseline.Baseline, err error) {
		rows, saved, err = w.Baseline(scope)
		return rows, err
	})
	side, err := w.load(scope, rows)
	if err != nil {
		return nil, err
	}
	side.Saved = saved
	return side, nil
}

// LoadAll loads every selected upstream. Its error is that of the first in the config that fails.
func (w *Workspace) LoadAll() ([]*Side, error) {
	sides := make([]*Side, len(w.Scopes))
	err := w.Each(func(i int) (err error) {
		sides[i], err = w.Load(w.Scopes[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return sides, nil
}

// JudgeEach loads and judges each selected upstream, several at a time. It is the loop behind every verdict.
// An upstream that fails does not stop another: unjudged makes its entry.
func JudgeEach[Verdict any](w *Workspace, judge func(*Side) Verdict, unjudged func(*drift.Scope, error) Verdict) []Verdict {
	verdicts := make([]Verdict, len(w.Scopes))
	w.eachScope(func(i int) bool {
		side, err := w.Load(w.Scopes[i])
		if err = cmp.Or(err, w.ctx.Err()); err != nil {
			verdicts[i] = unjudged(w.Scopes[i], err)
		} else {
			verdicts[i] = judge(side)
		}
		return true
	})
	return verdicts
}

// About names the upstream that an error concerns, where there are several.
func (w *Workspace) About(scope *drift.Scope, err error) error {
	if len(w.Scopes) > 1 {
		return fmt.Errorf("%s: %w", scope.Name, err)
	}
	return err
}

// LoadWith is Load with the given baseline in place of the file.
func (w *Workspace) LoadWith(scope *drift.Scope, rows *baseline.Baseline) (*Side, error) {
	return w.load(scope, func() (*baseline.Baseline, error) { return rows, nil })
}

func (w *Workspace) load(scope *drift.Scope, rows source.LazyBaseline) (*Side, error) {
	w.warnOfIdleGlobs(scope)
	// The baseline, the working tree and the trees take about as long as each other, so they load side by side.
	var background sync.WaitGroup
	background.Go(func() { _, _ = rows() })
	background.Go(func() { _, _ = w.changes() })
	side, err := w.loadTrees(scope, rows)
	background.Wait()

	var rowsErr error
	side.Baseline, rowsErr = rows()
	if rowsErr != nil || err != nil {
		return nil, cmp.Or(rowsErr, err)
	}
	if pin := side.Baseline.Pin(); !pin.IsZero() && side.Baseline.Archive().Version == "" && object.FormatOf(pin) != w.Repo.Format {
		return nil, fmt.Errorf("%s holds %s ids, but the repositories use %s; move it away and run driftgate init", quote.Path(scope.Baseline), object.FormatOf(pin), w.Repo.Format)
	}
	if side.Downstream, err = w.snapshotFor(scope, side.Baseline); err != nil {
		return nil, err
	}
	side.Unmerged = w.unmerged(scope)
	w.warnOfIdleCovers(scope, side.Downstream)
	w.addPast(side)
	if side.Scope, err = side.FollowingLinks(); err != nil {
		return nil, err
	}
	side.addReleases()
	return side, nil
}

func (w *Workspace) loadTrees(scope *drift.Scope, rows source.LazyBaseline) (*Side, error) {
	side := &Side{Input: drift.Input{Scope: scope, Downstream: w.Head.Snapshot, Today: w.options.Now.UTC().Format(time.DateOnly)}}
	var err error
	if side.Rivals, err = w.Overlapping(scope); err != nil {
		return side, err
	}
	if side.Source, err = w.Source(scope); err != nil {
		return side, err
	}
	commit, name, err := w.target(side.Source, scope, rows)
	if err != nil {
		return side, err
	}
	side.Input, err = side.preload(commit)
	side.Ref = name
	return side, err
}

// target returns the upstream commit that the options choose, and its name.
func (w *Workspace) target(src source.Source, scope *drift.Scope, rows source.LazyBaseline) (history.Commit, string, error) {
	if err := src.Learn(rows); err != nil {
		return history.Commit{}, "", err
	}
	commit, name, err := w.targetCommit(src, scope, rows)
	if err == nil && !w.options.AcceptOtherBytes {
		err = src.RefuseMislabelled(commit.ID, rows)
	}
	return commit, name, err
}

func (w *Workspace) targetCommit(src source.Source, scope *drift.Scope, rows source.LazyBaseline) (history.Commit, string, error) {
	prefersPin := w.options.PreferPin && w.options.Ref == ""
	if !w.options.Pinned && !prefersPin {
		return w.tracked(src, scope)
	}
	pinned, err := rows()
	if err != nil {
		return history.Commit{}, "", err
	}
	if prefersPin && pinned.TwoColumn() {
		return w.tracked(src, scope)
	}
	if err := NeedPin(scope, pinned); err != nil {
		return history.Commit{}, "", err
	}
	commit, err := PinOf(src, pinned)
	if err != nil {
		err = fmt.Errorf("the pin of %s: %w", quote.Path(scope.Baseline), err)
	}
	return commit, pinName, err
}

// PinOf returns the version that a baseline is pinned to. Its error is a [git.ErrNoRevision] if that is gone.
func PinOf(src source.Source, rows *baseline.Baseline) (history.Commit, error) {
	return src.Pinned(rows.Pin(), rows.Archive())
}

// tracked is [source.Tracked], with a warning where that may not be what the user means to follow.
func (w *Workspace) tracked(src source.Source, scope *drift.Scope) (history.Commit, string, error) {
	commit, name, err := source.Tracked(src, scope)
	if err == nil {
		w.warnOfOddTags(src, scope, name)
		w.warnOfOldMaster(src, scope)
	}
	return commit, name, err
}

// NeedPin refuses a two-column baseline.
func NeedPin(scope *drift.Scope, rows *baseline.Baseline) error {
	if rows.TwoColumn() {
		return fmt.Errorf("%s is a two-column baseline, which has no pin; convert it with driftgate refresh --upgrade", quote.Path(scope.Baseline))
	}
	return nil
}

// On returns the side's input with another upstream commit.
func (s *Side) On(commit history.Commit) (drift.Input, error) {
	in, err := s.preload(commit)
	if err != nil {
		return in, err
	}
	in.Scope, err = in.FollowingLinks()
	return in, err
}

func (s *Side) preload(commit history.Commit) (drift.Input, error) {
	in := s.Input
	in.Upstream, in.Commit, in.Ref = commit.Snapshot, commit.ID, object.Short(commit.ID)
	in.Archive = s.Source.Release(commit.ID)
	return in, drift.Preload(in)
}

// At is On for a commit's id.
func (s *Side) At(id object.ID) (drift.Input, error) {
	commit, err := s.Source.Commit(id)
	if err != nil {
		return drift.Input{}, err
	}
	return s.On(commit)
}

// Folders returns the upstream paths that the maps and the generators' inputs start from.
func (s *Side) Folders() []string { return s.Scope.Originals() }

// Baseline reads an upstream's baseline, and also returns its bytes.
func (w *Workspace) Baseline(scope *drift.Scope) (rows *baseline.Baseline, content []byte, err error) {
	name := scope.Baseline
	if w.options.Baseline != "" && scope == w.Scopes[0] {
		name = w.options.Baseline
		if content, err = readList(w.absolute(name)); err != nil {
			return nil, nil, fmt.Errorf("%w: %w; name the baseline's file", ErrNoBaseline, err)
		}
	} else if content, err = w.ReadFile(name); err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: %w; driftgate init writes one", ErrNoBaseline, err)
		}
		return nil, nil, err
	}
	rows, err = baseline.Parse(quote.Path(name), content)
	return rows, content, err
}
