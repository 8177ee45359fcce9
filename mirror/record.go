package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// Request says what to record. What it leaves empty, a row keeps or its content decides.
type Request struct {
	Paths     []string // Files, and folders, of which the paths with findings are taken. The root is "".
	Kind      baseline.Kind
	Reason    string // In place of the row's reasons.
	AddReason string // Beside them.
	Until     string // The last day of a deferral, as YYYY-MM-DD.
	Keeps     string
	Forget    bool // Drop rows that are outside the scope.
	// Resolved holds those of the paths that are resolutions of conflicts. One that equals upstream's file gives its divergence up.
	Resolved map[string]Resolution
	History  History // It may be nil.
}

// Resolution is what is known of a conflict that a person has settled.
type Resolution struct {
	Reasons baseline.Reasons // What its row gains.
	// Proposal is what stood in place of the markers. To accept it is to say that it has upstream's change, in our own words.
	Proposal drift.File
	// Against is upstream's file that the conflict was with, if that is known. The row advances no further.
	Against *drift.File
}

func (r *Request) validate(today string) error {
	r.Reason, r.AddReason = strings.TrimSpace(r.Reason), strings.TrimSpace(r.AddReason)
	if r.Until != "" {
		r.Kind = cmp.Or(r.Kind, baseline.Deferred)
	}
	kinds := []baseline.Kind{"", baseline.Mirror, baseline.Patch, baseline.Header, baseline.Whitespace, baseline.Omitted, baseline.Local, baseline.Deferred, baseline.Generated}
	switch {
	case !slices.Contains(kinds, r.Kind):
		return fmt.Errorf("cannot record the kind %s; use patch, header, whitespace, omitted, local, deferred, generated or mirror", quote.Always(string(r.Kind)))
	case r.Forget && string(r.Kind)+r.Reason+r.AddReason+r.Keeps != "":
		return errors.New("--forget drops rows, so it takes no kind, reason, date or text to keep")
	case r.Reason != "" && r.AddReason != "":
		return errors.New("--reason replaces a row's reasons, and --add-reason keeps them; give one")
	case r.Keeps != "" && r.Kind == baseline.Mirror:
		return errors.New("an unmodified file has no patch to keep; leave out --keeps")
	case r.Until != "" && r.Kind != baseline.Deferred:
		return errors.New("--until goes only with --kind deferred")
	}
	return baseline.CheckUntil(r.Until, today)
}

// recorder plans one request.
type recorder struct {
	drift.Input
	Request
	named map[string]bool
	added baseline.Reasons // What each row gains.
	// ourRenames holds, under both of its names, each copy that we seem to have renamed.
	ourRenames map[string]cause.RenamedByUs
	// theirRenames holds, by our path, the new name of each file that upstream seems to have renamed.
	theirRenames map[string]string
	resolves     bool // The path is the resolution of a conflict.
}

// Record plans new or renewed divergences. The input's upstream must be the pin, so that no upstream change is accepted unseen.
// It refuses as a whole, with an error. Only a patch file that must give a resolved copy is written beside the baseline.
// The plan has a step for each path that the request names, if only one that changes nothing.
func Record(in drift.Input, request Request) (Plan, error) {
	if err := request.validate(in.Today); err != nil {
		return Plan{}, err
	}
	in.All, in.Only = true, ""
	result, err := drift.Compare(in)
	if err != nil {
		return Plan{}, err
	}
	if in.Commit != in.Baseline.Pin() {
		return Plan{}, errors.New("a patch is recorded against the pin, and no other commit")
	}
	r := recorder{Input: in.Pooled(), Request: request, named: map[string]bool{}, added: baseline.ParseReasons(request.AddReason)}
	for _, path := range request.Paths {
		r.named[path] = true
	}
	followed, err := followMaps(&r.Input, result.Paths, in.Upstream)
	if followed.Baseline != nil {
		r.Baseline = followed.Baseline
		result, err = drift.Compare(r.Input)
	}
	if err != nil {
		return Plan{}, err
	}
	plan, err := r.plan(&result)
	if err != nil {
		return Plan{}, err
	}
	// The commits up to the pin are not passed over in a file whose row stays behind it.
	result.Paths = slices.DeleteFunc(result.Paths, func(path drift.Path) bool { return r.isResolvedBehind(&path) })
	losses := lossFinder{r.Input, r.History, &result}
	// In this order, since only a row that advances has anything missing so far.
	if err := losses.notePassedOver(&plan); err != nil {
		return Plan{}, err
	}
	losses.noteUndone(&plan, func(*Step) bool { return true }, func(step *Step) bool { return r.named[step.Path] })
	if err := losses.passOverFormer(&plan, r.named); err != nil {
		return Plan{}, err
	}
	return followed.then(plan), nil
}

func (r *recorder) plan(result *drift.Result) (plan Plan, err error) {
	paths := slices.DeleteFunc(slices.Clone(result.Paths), func(p drift.Path) bool { return !r.wants(&p) })
	if err := r.PrefetchMerges(paths); err != nil {
		return plan, err
	}
	r.ourRenames, err = findOurRenames(&r.Input, result.Paths, r.oneSidedNews(paths))
	if err != nil {
		return plan, err
	}
	r.theirRenames, err = r.findSuccessors(paths, result)
	if err != nil {
		return plan, err
	}
	steps := make([]Step, len(paths))
	err = parallel.Each(len(paths), func(i int) (err error) {
		path := &paths[i]
		if err := r.rewindToConflict(path); err != nil {
			return err
		}
		steps[i], err = r.resolving(path).record(path)
		if proposal := r.Resolved[path.Name].Proposal; proposal.Exists() && proposal == path.Downstream {
			steps[i].Missing = threeway.Delta{}
		}
		return err
	})
	if err != nil {
		return plan, err
	}
	for i := range paths {
		if records := steps[i].Records; len(records) > 0 {
			if err := r.resolving(&paths[i]).refuseFalsePicks(&paths[i], records[0]); err != nil {
				return plan, err
			}
		}
		steps[i], err = r.resolving(&paths[i]).keepDeclinesTrue(&paths[i], steps[i])
		if err != nil {
			return plan, err
		}
	}
	if err := r.noteBackports(paths, steps); err != nil {
		return plan, err
	}
	if err := r.dropLostPicks(paths, steps); err != nil {
		return plan, err
	}
	patchSteps, err := stepsForPatches(r.Scope, steps)
	if err != nil {
		return plan, err
	}
	plan = NewPlan(r.Baseline, append(steps, patchSteps...))
	if plan.Baseline != nil {
		// The decline of a commit ends once its pick is recorded, as after a clean pick.
		said := r.added
		for _, resolution := range r.Resolved {
			said = said.With(resolution.Reasons...)
		}
		endDeclines(&plan, r.Baseline, func(note baseline.Declined) bool { return note.Source == "" && said.HasPick(note.Commit) })
	}
	return plan, nil
}

func (r *recorder) givesReason() bool { return r.Reason != "" || len(r.added) > 0 }

// reasonsAfter returns a row's reasons once the request has had its say.
func (r *recorder) reasonsAfter(old baseline.Reasons) baseline.Reasons {
	if r.Reason != "" {
		old = baseline.ParseReasons(r.Reason)
	}
	return old.With(r.added...)
}

// isResolvedBehind reports a conflict whose upstream file has changed again, as an original in our own repository can at any time.
func (r *recorder) isResolvedBehind(path *drift.Path) bool {
	against := r.Resolved[path.Name].Against
	return against != nil && *against != path.Upstream && path.HasOriginal() && r.Kind != baseline.Deferred
}

// rewindToConflict gives a resolved path the upstream file that the person saw, so that its row stays behind any later one.
func (r *recorder) rewindToConflict(path *drift.Path) error {
	if !r.isResolvedBehind(path) {
		return nil
	}
	path.Upstream = *r.Resolved[path.Name].Against
	expected, err := r.Expected(path.Name, path.Upstream)
	path.Expected = expected.File
	return err
}

// resolving returns the recorder for one path, with what the resolution of a conflict implies.
func (r *recorder) resolving(path *drift.Path) *recorder {
	resolution, isResolved := r.Resolved[path.Name]
	if !isResolved || r.Forget || r.Kind == baseline.Deferred {
		return r
	}
	one := *r
	one.resolves = true
	switch {
	case path.Expected == path.Downstream:
		one.Kind = cmp.Or(r.Kind, baseline.Mirror)
	case len(r.added.OfCommits()) == 0:
		one.added = r.added.With(resolution.Reasons...)
	}
	return &one
}

func (r *recorder) wants(path *drift.Path) bool {
	if r.named[path.Name] {
		return true
	}
	if !r.wantsInBulk(path) {
		return false
	}
	for folder := path.Name; folder != ""; {
		folder = object.Parent(folder)
		// A conflict is about a file, although upstream may have made a folder of it.
		if _, isConflict := r.Resolved[folder]; r.named[folder] && !isConflict {
			return true
		}
	}
	return false
}

func (r *recorder) wantsInBulk(path *drift.Path) bool {
	switch {
	case r.Forget:
		return !path.InScope()
	case slices.Contains(r.Unmerged, path.Name):
		return true
	case path.Finding == "":
		return false
	case r.Kind != baseline.Deferred:
		return true
	case path.Expected == path.Downstream:
		return false
	}
	return path.Behind() || path.Record().Deferred != nil
}

// refuse stops the whole request.
func refuse(path *drift.Path, why cause.Cause) error {
	return &cause.RefusalError{Path: path.Name, Cause: why}
}

// passOver leaves a path of a folder red. For one that was named, it refuses.
func (r *recorder) passOver(path *drift.Path, why cause.Cause) (Step, error) {
	if r.named[path.Name] {
		return Step{}, refuse(path, why)
	}
	return Step{Path: path.Name, Action: Leave, Open: true, Causes: []cause.Cause{cause.PassedOver{Cause: why}}}, nil
}

func (r *recorder) record(path *drift.Path) (Step, error) {
	renamed, isRenamed := r.ourRenames[path.Name]
	switch {
	case r.Forget && path.InScope():
		return r.passOver(path, cause.ForgetInScope)
	case r.Forget:
		return Step{Path: path.Name, Action: UpdateRow, Causes: []cause.Cause{cause.Forgotten}, Records: []baseline.Record{baseline.NoRecord(path.Name)}}, nil
	case !path.InScope():
		return r.passOver(path, cause.OutsideScope)
	case isRenamed:
		return r.passOver(path, renamed)
	case slices.Contains(r.Unmerged, path.Name) && !r.named[path.Name]:
		return r.passOver(path, cause.UnmergedInBulk)
	case path.Due == drift.HiddenChange && !r.named[path.Name]:
		return r.passOver(path, cause.HiddenByTransform)
	case path.Due == drift.StoppedTransform && !r.named[path.Name]:
		return r.passOver(path, cause.StoppedTransform)
	case hasUndonePatch(path) && !r.named[path.Name]:
		return r.release(path)
	case path.Expected == path.Downstream:
		return r.recordMirror(path)
	case path.Record().Hold() == baseline.HoldOrigin && r.Kind == baseline.Mirror && path.Patches() != nil: // The patches are to say why it differs.
	case path.Record().Hold() != "" && path.HasOriginal():
		return r.release(path)
	case r.defers(path):
		return r.recordDeferral(path)
	}
	return derivationOf(path).record(r, path)
}

// stepRecording returns the step that puts a record in place of an old one. It shows any reason that is lost.
func stepRecording(old, next baseline.Record) Step {
	step := Step{Path: old.Path, Action: UpdateRow}
	step.because(cause.Recorded{Kind: next.Kind, StillDeferred: next.Deferred != nil})
	step.because(replacedReasons(old, next)...)
	step.setRecord(next)
	return step
}

// recordMirror handles a copy that equals upstream's.
func (r *recorder) recordMirror(path *drift.Path) (Step, error) {
	old := path.Record()
	kept, err := r.Input.Keeps(path, old.Keeps)
	if err != nil {
		return Step{}, err
	}
	hadDivergence, givesUp := old.Kind != baseline.Mirror || !kept, r.Kind == baseline.Mirror
	if old.Hold() == baseline.HoldOrigin && old.Kind == baseline.Unreviewed && r.named[path.Name] {
		givesUp = true // Its difference was just the change that it lacked.
	}
	upstreamCame := kept && path.Downstream == old.Ours
	losesNothing := upstreamCame || old.IsOmission()
	switch {
	case hadDivergence && !givesUp:
		return r.passOver(path, cause.DivergenceGone{Kind: old.Kind, InRecord: true})
	case hadDivergence && !losesNothing && !r.named[path.Name]:
		return r.passOver(path, cause.GiveUpInBulk)
	case r.named[path.Name] && r.describesDivergence(path):
		return Step{}, refuse(path, cause.NoDivergence)
	}
	if givesUp {
		old.Keeps = ""
	}
	return stepRecording(old, mirrorRecord(path, old)), nil
}

// describesDivergence reports whether the request makes sense only for a copy that differs.
func (r *recorder) describesDivergence(path *drift.Path) bool {
	switch {
	case r.Request.Keeps != "":
		return true
	case r.Kind != "":
		return r.Kind != baseline.Mirror
	}
	return r.givesReason() && path.Finding == ""
}

// release takes a person's word that a held file is right as it is. It lets no upstream change go.
func (r *recorder) release(path *drift.Path) (Step, error) {
	if !r.named[path.Name] {
		return r.passOver(path, cause.Held{Hold: path.Record().Hold(), Path: path.Name})
	}
	one := *r
	one.resolves = true // Settling the doubt does not take a reason for the rest of an unreviewed copy.
	next, err := one.editedRecord(path)
	if err != nil {
		return Step{}, err
	}
	return stepRecording(path.Record(), next), r.refuseMarkers(path)
}

// defers reports whether a path is to get, or keep, a deferral.
// One that has ended is not renewed if our copy has moved to meet the change, as after a conflict.
func (r *recorder) defers(path *drift.Path) bool {
	old := path.Record()
	switch {
	case r.Kind != "":
		return r.Kind == baseline.Deferred
	case old.Deferred == nil, old.Hold() != "":
		return false
	}
	return !r.IsDue(path) || path.Downstream == old.Ours
}

// recordDeferral puts off upstream's change, and covers no edit of ours that the policy does not allow anyway.
func (r *recorder) recordDeferral(path *drift.Path) (Step, error) {
	old := path.Record()
	edited, renews := path.Downstream != old.Ours, r.Kind == ""
	if renews && r.IsDue(path) && !r.named[path.Name] {
		return r.passOver(path, cause.ChangeInBulk)
	}
	if edited {
		if err := r.refuseMarkers(path); err != nil {
			return Step{}, err
		}
	}
	if renews && edited {
		return r.recordEditUnderDeferral(path)
	}

	next, earlier := old, cmp.Or(old.Deferred, &baseline.Deferral{})
	next.Deferred = &baseline.Deferral{Upstream: path.Upstream, Until: cmp.Or(r.Until, earlier.Until), Reasons: r.reasonsAfter(earlier.Reasons)}
	next.Keeps = cmp.Or(r.Request.Keeps, old.Keeps)
	if r.Scope.AllowsEdits() && old.Kind != baseline.Mirror && path.HasOriginal() {
		next.Ours = path.Downstream
	}
	switch row := next.Row(); {
	case next.Base == path.Upstream:
		return Step{}, refuse(path, cause.NothingToDefer)
	case next.Deferred.Until == "", r.Expired(&row):
		return Step{}, refuse(path, cause.DeferralNeedsEnd)
	case path.Behind() && renews && !r.givesReason():
		return Step{}, refuse(path, cause.CopyUnchanged)
	}
	if err := r.refuseFalsePremise(path, next); err != nil {
		return Step{}, err
	}
	if len(next.Deferred.Reasons) == 0 {
		return Step{}, refuse(path, cause.NeedsReason{Kind: baseline.Deferred})
	}
	step := Step{Path: path.Name, Action: UpdateRow, Causes: []cause.Cause{cause.Recorded{Kind: baseline.Deferred}}}
	mayBeEdited := r.Scope.AllowsEdits() && path.HasOriginal()
	if next.Ours != path.Downstream && !mayBeEdited {
		step.Open, step.Causes = true, []cause.Cause{cause.DeferredWithEdit}
	}
	step.setRecord(next)
	return step, nil
}

// recordEditUnderDeferral gives the reason to the row that returns when the deferral ends.
func (r *recorder) recordEditUnderDeferral(path *drift.Path) (Step, error) {
	loss, err := r.lostPatch(path)
	if err != nil {
		return Step{}, err
	}
	if loss != nil && !r.named[path.Name] {
		return r.passOver(path, loss)
	}
	old := path.Record()
	next, err := r.editedRecord(path)
	next.Deferred = old.Deferred
	step := stepRecording(old, next)
	if loss != nil {
		step.because(cause.Overruled{Cause: loss})
	}
	return step, err
}
