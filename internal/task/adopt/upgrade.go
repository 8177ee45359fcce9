package adopt

import (
	"errors"
	"fmt"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Upgrade converts the two-column baselines of the selected upstreams, and writes a config where there is none.
// Where there is nothing to convert, it writes nothing and the result is empty.
func Upgrade(checkout *task.Checkout, options workspace.Options) (result Result, err error) {
	w, err := checkout.Workspace(workspace.Options{Dir: options.Dir})
	switch {
	case errors.Is(err, workspace.ErrNoConfig) && options.Upstream == "":
		return Result{}, fmt.Errorf("there is no %s yet; add --upstream DIR|URL, so that the upgrade can write one", drift.ConfigFile)
	case errors.Is(err, workspace.ErrNoConfig):
		request := Request{Options: options}
		added, err := newAddition(checkout, &request)
		if err != nil {
			return Result{}, err
		}
		config, err := added.config()
		if err != nil {
			return Result{}, err
		}
		options, result.Files = added.options(options, config), []worktree.File{config}
	case err != nil:
		return Result{}, err
	case options.Baseline != "":
		if err := needConfigured(w, options.Baseline); err != nil {
			return Result{}, err
		}
	}
	if w, err = checkout.Workspace(options); err != nil {
		return Result{}, err
	}
	for _, scope := range w.Scopes {
		side, err := w.Load(scope)
		if err != nil {
			return Result{}, err
		}
		if !side.Baseline.TwoColumn() {
			continue
		}
		plan, err := repin.Upgrade(side.Input)
		if err != nil {
			return Result{}, err
		}
		adopted := Adopted{Input: side.Input, Tip: side.Commit}
		adopted.Baseline = plan.Baseline
		if adopted.Gate, _ = gate.Judge(adopted.Input); adopted.Gate.Err != nil {
			return Result{}, adopted.Gate.Err
		}
		result.Upstreams = append(result.Upstreams, adopted)
		result.Files = append(result.Files, worktree.File{Path: scope.Baseline, Content: plan.Baseline.Bytes(), Was: side.Saved})
	}
	return result, checkout.Write(result.Files...)
}

// needConfigured refuses to convert a file that check would not read afterwards.
func needConfigured(w *workspace.Workspace, typed string) error {
	path, err := w.Path(typed)
	if err != nil {
		return err
	}
	for _, scope := range w.AllScopes {
		if scope.Baseline == path {
			return nil
		}
	}
	return fmt.Errorf("%s does not name %s; add baseline = %s under [[upstream]], and upgrade again", drift.ConfigFile, quote.Path(path), tomlfile.String(path))
}
