// Package adopt brings copies that already exist under the gate: it writes the
// config and the first baseline, or converts a two-column one.
package adopt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/task/infer"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Request says what to adopt. With Upstream, Archive or SameRepository set, it adds that upstream to the config.
type Request struct {
	workspace.Options
	Archive        string // In place of Upstream, or beside it if that has the tags.
	SameRepository bool
	Map            drift.Map
	Transforms     []drift.Transform // Only their Patches count.
	Tags           string
	TagPattern     []string  // Without any, they are worked out.
	At             string    // The commit that the copy was taken from, if the user knows.
	Redo           bool      // Pin baselines that exist again.
	Messages       io.Writer // Gets the output of generators.
	Infer          bool      // Add the transforms and maps that explain the differences.
}

func (r *Request) addsUpstream() bool { return r.Upstream+r.Archive != "" || r.SameRepository }

func (r *Request) describesMap() bool {
	m := r.Map
	return m.From+m.To+r.Tags+r.Archive != "" || r.SameRepository || m.OnlyExisting || len(m.Include)+len(m.Exclude)+len(r.TagPattern)+len(r.Transforms) > 0
}

// Adopted is one upstream with its new baseline.
type Adopted struct {
	drift.Input                // At the pin, with the new baseline.
	Tip         object.ID      // What the tracked ref stands for now.
	Origin      *origin.Origin // Nil after an upgrade.
	Gate        gate.Upstream

	OldPin     object.ID     // After a redo.
	OtherBytes bool          // The redo has found another archive under the pinned version.
	Steps      []mirror.Step // The rows that a redo changed, and what is left red.

	Unproved  []mirror.Step // The generated files that their generators did not make.
	Doubtful  []string      // The copies that may lack a change of upstream's, and wait for a person.
	Unrelated []string      // Our files that the new map excludes, because upstream never had them.
	Contested []string      // The files that it excludes because another upstream has them too.
	TakenOver []Handover    // The rows that other baselines gave up.

	// Missing holds, by our path, a commit from before the pin of which the copy has nothing.
	Missing map[string]*history.Commit

	Layout Layout

	Release source.Release // What the copy is, if it is a release.
	Follows string         // The range of releases that init chose for it, if it did,
	Newest  source.Release // and the highest of those.

	GuessedPatterns []string // The tag_pattern that was worked out.

	Inferred       *infer.Proposal // What --infer added to the config.
	InferWouldHelp bool
	subject        infer.Subject
}

// Result is what was written.
type Result struct {
	Upstreams []Adopted
	Files     []worktree.File
	// LoginLeftOut is set if the URL that was typed has a login, which the config does not keep.
	LoginLeftOut bool

	w *workspace.Workspace // That it was planned in.
}

// Green reports whether the gate passes every upstream with its new baseline.
func (r *Result) Green() bool {
	return !slices.ContainsFunc(r.Upstreams, func(a Adopted) bool { return a.Gate.Verdict != gate.Pass })
}

// Init writes the baseline of each selected upstream that has none. Only a redo changes the pin of one that exists.
func Init(checkout *task.Checkout, request Request) (result Result, err error) {
	request.History, request.AcceptOtherBytes = true, request.Redo
	switch {
	case request.Redo && request.Infer:
		return Result{}, errors.New("--infer goes only with a first init; run driftgate infer --write, and then driftgate init --redo")
	case request.Redo && request.describesMap():
		return Result{}, errors.New("--redo takes its maps from " + drift.ConfigFile + "; edit them there")
	case request.addsUpstream() && !request.Redo:
		result, err = addAndAdopt(checkout, request)
	case request.describesMap():
		return Result{}, errors.New("the flags that describe a map need --upstream; to change an existing map, edit " + drift.ConfigFile)
	default:
		if result, err = adoptConfigured(checkout, request); err == nil {
			result, err = withInferred(checkout, request, result)
		}
	}
	if err != nil {
		return Result{}, err
	}
	if !request.Infer && !request.Redo {
		result.noteWhereInferHelps()
	}
	return result, checkout.Write(result.Files...)
}

// adoptConfigured adopts upstreams that the config has.
func adoptConfigured(checkout *task.Checkout, request Request) (result Result, err error) {
	w, err := checkout.Workspace(request.Options)
	if err != nil {
		return Result{}, err
	}
	scopes := w.Scopes
	if !request.Redo {
		if scopes, err = withoutBaseline(w); err != nil {
			return Result{}, err
		}
	}
	if request.At != "" && len(scopes) > 1 {
		return Result{}, errors.New("--at names a commit of one upstream; add --name")
	}
	j := &job{Request: &request, checkout: checkout, w: w}
	for _, scope := range scopes {
		side, found, err := j.search(scope)
		if err != nil {
			return Result{}, w.About(scope, err)
		}
		adopted, err := j.adopt(side, found)
		if err != nil {
			return Result{}, w.About(scope, err)
		}
		result.Upstreams = append(result.Upstreams, adopted)
	}
	result.Files, result.w = j.pending.files(), w
	return result, nil
}

func withoutBaseline(w *workspace.Workspace) (missing []*drift.Scope, err error) {
	var existing []string
	for _, scope := range w.Scopes {
		if _, err := w.ReadFile(scope.Baseline); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, scope)
		} else {
			existing = append(existing, scope.Baseline)
		}
	}
	if len(missing) == 0 {
		return nil, fmt.Errorf("%s exists already, and init never overwrites a baseline; use --redo to pin it again, driftgate refresh (with --upgrade for two columns) or driftgate record", quote.List(existing))
	}
	return missing, nil
}
