// Package gate gives the verdict on a repository's copies. Start with [Check].
//
// It is the only place that says [Pass], and it says so only after the
// controls have gone red on the caller's own scope and baseline.
package gate

import (
	"context"
	"io"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Options says what to check. The zero Options check the working tree around
// the current folder against the upstreams of its driftgate.toml.
type Options struct {
	Dir    string // Anywhere in the downstream. Relative paths in other options start here.
	Rev    string // Judge this commit, and not the working tree.
	Staged bool   // Judge the index, and not the working tree.

	Name     string // Check only this upstream.
	Upstream string // A path or a URL, in place of the config's url.
	Ref      string // In place of the config's ref or tags.
	Pinned   bool   // Compare with the baseline's own upstream commit.

	FromDisk bool   // Read the config and the baseline from disk, whatever is judged.
	Baseline string // A file on disk, in place of the config's baseline.

	Exhaustive bool      // Also plant an upstream edit in every path.
	Now        time.Time // When deferrals are judged. The default is the present.
	CacheDir   string    // For upstreams that are URLs. The default is in the user's cache folder.
	Progress   io.Writer // Gets one line of progress during a fetch, for a terminal.
}

// Check compares the downstream with its upstreams, and runs the controls.
//
// Drift is a result, not an error. An error means that there is no verdict: the
// result is then [NotRun], and holds what could be learned of each upstream.
func Check(ctx context.Context, options Options) (Result, error) {
	w, err := options.open(ctx)
	if err != nil {
		return Result{Verdict: NotRun}, err
	}
	defer w.Close()
	judgeSide := func(side *workspace.Side) Upstream {
		verdict, _ := JudgeLoaded(side, false, options.Exhaustive)
		return verdict
	}
	return Conclude(w.Label, workspace.JudgeEach(w, judgeSide, Unjudged))
}

// Open reads what [Check] would judge, as one input for each selected upstream,
// for packages drift, controls and mirror. Their snapshots can be read until release is called.
func Open(ctx context.Context, options Options) (inputs []drift.Input, release func(), err error) {
	w, err := options.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	sides, err := w.LoadAll()
	if err != nil {
		w.Close()
		return nil, nil, err
	}
	for _, side := range sides {
		inputs = append(inputs, side.Input)
	}
	return inputs, w.Close, nil
}

func (o *Options) open(ctx context.Context) (*workspace.Workspace, error) {
	return workspace.Open(ctx, workspace.Options{
		Dir: o.Dir, Rev: o.Rev, Staged: o.Staged,
		Name: o.Name, Upstream: o.Upstream, Ref: o.Ref, Pinned: o.Pinned,
		FromDisk: o.FromDisk, Baseline: o.Baseline, Now: o.Now,
		Access: git.Access{CacheDir: o.CacheDir, Progress: o.Progress},
	})
}
