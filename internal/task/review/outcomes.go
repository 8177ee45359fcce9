package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/balance"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/mirror"
)

// reviewer compares the two sides of one upstream, and fills in the Audit.
type reviewer struct {
	Audit
	head, base drift.Input
	now, then  map[string]*drift.Path // Every path at head and in the base, by name.
	atOldPin   bool                   // The base's upstream is its own pin, and not a stand-in.
	unbalanced []balance.Finding
	leftScope  []string
	departed   []string          // A sentence for each copy that is deleted although upstream only moved its file.
	newName    map[string]string // By the base's name, where upstream or a map has renamed a file.
}

// Compare audits the step from base to head, each of which is compared with its own pin.
//
// Base is nil where the upstream is new. If its pin cannot be read, give it
// head's upstream and commit: only the rows then tell what changed.
func Compare(head drift.Input, base *drift.Input) (Audit, error) {
	now, err := everyPath(head)
	if err != nil {
		return Audit{}, err
	}
	r := reviewer{head: head.Pooled(), now: byName(now), newName: map[string]string{}}
	r.Adoption, r.NewPin = true, head.Baseline.Pin()
	if base == nil {
		err := r.compareRows(now, nil)
		return r.Audit, err
	}
	then, err := everyPath(*base)
	if err != nil {
		return Audit{}, err
	}
	r.base, r.then, r.atOldPin = *base, byName(then), base.Commit == base.Baseline.Pin()
	r.Adoption, r.OldPin = base.Baseline.TwoColumn(), base.Baseline.Pin()
	r.followMaps(now, then)
	if err := r.findChanges(now, then); err != nil {
		return Audit{}, err
	}
	if err := r.compareRows(now, then); err != nil {
		return Audit{}, err
	}
	r.arrivals = r.arrivalsIn(now)
	r.Weakenings, err = r.weakenings(then)
	return r.Audit, err
}

func everyPath(in drift.Input) ([]drift.Path, error) {
	in.All, in.Only, in.AllowEmpty = true, "", true
	result, err := drift.Compare(in)
	return result.Paths, err
}

func byName(paths []drift.Path) map[string]*drift.Path {
	named := make(map[string]*drift.Path, len(paths))
	for i := range paths {
		named[paths[i].Name] = &paths[i]
	}
	return named
}

// earlier returns a path as the base had it, which may be not at all.
func (r *reviewer) earlier(name string) *drift.Path {
	if p := r.then[name]; p != nil {
		return p
	}
	return &drift.Path{Name: name}
}

// later returns what a path of the base has become, which may be nothing.
func (r *reviewer) later(name string) *drift.Path {
	if p := r.now[cmp.Or(r.newName[name], name)]; p != nil {
		return p
	}
	return &drift.Path{Name: name}
}

func (r *reviewer) rename(before, p *drift.Path) {
	r.then[p.Name], r.newName[before.Name] = before, p.Name
}

// followMaps takes a copy that a map puts elsewhere now for the same copy.
func (r *reviewer) followMaps(now, then []drift.Path) {
	left := map[string]*drift.Path{}
	for i := range then {
		if before := &then[i]; before.InScope() && !r.later(before.Name).InScope() {
			left[before.Source] = before
		}
	}
	for i := range now {
		p := &now[i]
		if before := left[p.Source]; before != nil && !r.earlier(p.Name).InScope() {
			r.rename(before, p)
			delete(left, p.Source)
		}
	}
}

// pair is a path at head, and what it was in the base.
type pair struct{ now, then *drift.Path }

// findChanges gives each file that upstream changed its outcome.
func (r *reviewer) findChanges(now, then []drift.Path) error {
	changed, err := r.findDeletions(then)
	if err != nil {
		return err
	}
	for i := range now {
		c := pair{&now[i], r.earlier(now[i].Name)}
		if moved, err := r.upstreamMoved(c); err != nil {
			return err
		} else if moved {
			changed = append(changed, c)
		}
	}
	slices.SortFunc(changed, func(a, b pair) int { return strings.Compare(a.now.Name, b.now.Name) })
	if err := r.followRenames(changed); err != nil {
		return err
	}
	var diverged []drift.Path
	for _, c := range changed {
		if c.now.Expected != c.now.Downstream {
			withOldRow := *c.now
			withOldRow.Row = c.then.Row
			diverged = append(diverged, withOldRow)
		}
	}
	if err := r.head.PrefetchMerges(diverged); err != nil {
		return err
	}
	r.Changes = make([]Change, len(changed))
	err = parallel.Each(len(changed), func(i int) (err error) {
		r.Changes[i], err = r.change(changed[i])
		return err
	})
	if err != nil {
		return err
	}
	if r.LeftOut, err = r.leftOut(changed); err != nil {
		return err
	}
	return r.checkBalance(changed, now)
}

// checkBalance looks for what the change loses or misses. A person may have had a hand in any copy but a mirror that stays one.
func (r *reviewer) checkBalance(changed []pair, now []drift.Path) (err error) {
	base := r.head
	base.Baseline = r.base.Baseline
	scope := base.OnBalance()
	pairs := slices.Clone(changed)
	for i := range now {
		// Where upstream has not moved, only a lost patch file can take something out of a mirror unseen.
		if c := (pair{&now[i], r.earlier(now[i].Name)}); c.now.Upstream == c.then.Upstream && c.then.Finding == drift.PremiseFailed {
			pairs = append(pairs, c)
		}
	}
	for _, c := range pairs {
		old, record := c.then.Record(), c.now.Record()
		if isOutput(c.now) || record.Deferred != nil || c.now.Behind() || r.Adoption {
			continue
		}
		name := c.now.Name
		staysMirror := old.Kind == baseline.Mirror && c.then.Downstream == old.Ours && c.now.Expected == c.now.Downstream
		scope.Files = append(scope.Files, balance.File{
			Path:       name,
			Upstream:   balance.Change{Before: r.head.Upstream.BlobOf(name, r.oldBase(c)).Old(), After: r.head.Upstream.BlobOf(name, c.now.Upstream)},
			Ours:       balance.Change{Before: r.head.Ours(name, c.then.Downstream).Old(), After: r.head.Ours(name, c.now.Downstream)},
			IsUnwanted: old.IsUnwanted() && !c.then.Downstream.Exists(),
			// Changes of the patches and the transforms have lines of their own.
			ByHand: !staysMirror || scope.HasNewRules || c.then.Patches() != nil || c.now.Patches() != nil,
		})
	}
	r.unbalanced, err = balance.Check(scope)
	return err
}

// findDeletions returns the paths that both sides have deleted. Any other that is no longer in scope is noted in leftScope.
func (r *reviewer) findDeletions(then []drift.Path) (deletions []pair, err error) {
	for i := range then {
		before := &then[i]
		if !before.InScope() || r.later(before.Name).InScope() {
			continue
		}
		deleted, err := r.deletedOnBothSides(before)
		switch record := before.Record(); {
		case err != nil:
			return nil, err
		case !deleted:
			r.leftScope = append(r.leftScope, before.Name)
		case before.Upstream.Exists(), record.Upstream().Exists(), record.Base.Exists():
			deletions = append(deletions, pair{&drift.Path{Name: before.Name, Source: before.Source}, before})
		}
	}
	return deletions, nil
}

// upstreamMoved reports whether upstream's file differs between the two pins, or between the two rows.
func (r *reviewer) upstreamMoved(c pair) (bool, error) {
	record, old := c.now.Record(), c.then.Record()
	switch {
	case !c.now.InScope():
		return false, nil
	case r.Adoption:
		return c.then.Row != nil && record.Upstream().Blob != old.Upstream().Blob, nil
	case isOutput(c.now):
		// Its id also moves with a proof, and with what is ours.
		inputs := drift.OutputID(c.now.Upstream)
		return !inputs.HasInputsOf(old.Upstream()) || !drift.OutputID(record.Base).HasInputsOf(old.Base), nil
	case record.Upstream() != old.Upstream(), record.Base != old.Base:
		return true, nil
	case !r.atOldPin:
		return c.now.Behind(), nil
	case c.then.Source == c.now.Source:
		return c.then.Upstream != c.now.Upstream, nil
	}
	before, err := r.base.Upstream.File(c.now.Source)
	return before != c.now.Upstream, err
}

func (r *reviewer) deletedOnBothSides(before *drift.Path) (bool, error) {
	upstream, err := r.head.Upstream.File(before.Source)
	if err != nil || upstream.Exists() || !before.HasOriginal() || !r.head.Scope.Matches(before.Name) {
		return false, err
	}
	downstream, err := r.head.Downstream.File(before.Name)
	return !downstream.Exists(), err
}

// followRenames points each renamed file at its earlier self, so that its patch is not taken for a new one.
func (r *reviewer) followRenames(changed []pair) error {
	var gone, arrived []rename.End
	var targets []*pair
	differs := false
	for i := range changed {
		switch c, old := &changed[i], changed[i].then.Record(); {
		case isOutput(c.now), isOutput(c.then):
		case c.now.State() == drift.Absent && old.Base.Exists():
			gone = append(gone, rename.End{Name: c.then.Name, Source: c.then.Source, File: old.Base})
		case old.IsVacant() && c.now.Upstream.Exists():
			arrived = append(arrived, rename.End{Name: c.now.Name, Source: c.now.Source, File: c.now.Upstream})
			targets = append(targets, c)
			differs = differs || c.now.State() != drift.Same || len(r.head.Scope.RulesFor(c.now.Name)) > 0
		}
	}
	elsewhere, err := r.unheldArrivals(gone)
	if err != nil {
		return err
	}
	pairs := rename.Identical(r.head.Upstream.Format, gone, arrived)
	if differs || len(elsewhere) > 0 {
		if pairs, err = rename.Similar(r.head.Upstream, gone, slices.Concat(arrived, elsewhere)); err != nil {
			return err
		}
	}
	for _, i := range slices.Sorted(maps.Keys(pairs)) {
		before, j := r.then[gone[i].Name], pairs[i]
		if j < len(arrived) {
			targets[j].then = before
			r.rename(before, targets[j].now)
		} else if before.Downstream.Exists() {
			r.departed = append(r.departed, quote.Path(before.Name)+" is now upstream's "+quote.Path(elsewhere[j-len(arrived)].Source))
		}
	}
	return nil
}

// unheldArrivals returns the files that a gone one may have become, where we hold no copy.
func (r *reviewer) unheldArrivals(gone []rename.End) ([]rename.End, error) {
	if len(gone) == 0 || !r.atOldPin {
		return nil, nil
	}
	arrivals, err := mirror.UnheldArrivals(&r.head, []drift.Snapshot{r.base.Upstream})
	// A new file that we omit is among the changes, with an outcome of its own.
	arrivals = slices.DeleteFunc(arrivals, func(end rename.End) bool {
		return end.Name != "" && r.earlier(end.Name).Recorded().Kind == baseline.Mirror && r.earlier(end.Name).Record().IsVacant()
	})
	return rename.Plausible(gone, arrivals), err
}

func (r *reviewer) change(c pair) (change Change, err error) {
	change = Change{Path: c.now.Name, Outcome: Mirrored, Reason: c.now.Recorded().Reason}
	if c.then.Name != c.now.Name {
		change.From = c.then.Name
	}
	switch {
	case isOutput(c.now):
		change.Outcome = outcomeOfOutput(c)
		return change, nil
	case c.now.Expected == c.now.Downstream && c.now.Patches() == nil:
		return change, nil
	}
	copied := c.then.Downstream
	if !c.then.InScope() {
		if copied, err = r.base.Downstream.File(c.then.Name); err != nil {
			return change, err
		}
	}
	if change.Missing, err = mirror.Lacking(&r.head, c.then.Name, r.oldBase(c), c.now, c.now.Downstream); err != nil {
		return change, err
	}
	edited := copied != c.now.Downstream
	if edited && !change.Missing.Empty() {
		merges, err := unprovenIfUnreadable(r.isCleanMerge(c, c.now.Upstream, copied, c.now.Downstream))
		if err != nil {
			return change, err
		}
		if merges {
			change.Missing = threeway.Delta{}
		}
	}
	change.Outcome = outcomeOf(c, change.Missing.Empty(), edited)
	if r.passesOverSubmodule(c) {
		change.Outcome = Unexplained
	}
	// A copy that is just what the patch files give needs no proof: a change to those is listed as a weakening.
	if change.Outcome == Merged && edited && c.now.Expected != c.now.Downstream {
		keeps, err := unprovenIfUnreadable(r.keepsOurEdits(c, copied))
		if err != nil {
			return change, err
		}
		if !keeps {
			change.Outcome = HandMerged
			change.Missing.AddNote("it differs from the merge outside any conflict, so an edit of ours may be lost")
		}
	}
	return change, nil
}

// keepsOurEdits reports whether the new copy has the edits that a sync would have kept of the base's copy.
// After a conflict, that means that nothing but the conflict was changed by hand.
func (r *reviewer) keepsOurEdits(c pair, copied drift.File) (bool, error) {
	change, err := r.changeTo(c, c.now.Upstream)
	if err != nil {
		return false, err
	}
	before, after := r.head.Ours(c.then.Name, copied).Old(), r.head.Ours(c.now.Name, c.now.Downstream)
	merged, err := change.Merge(before, threeway.Options{})
	switch {
	case err != nil:
		return false, err
	case merged.Refusal != 0:
		return true, nil // A sync would have kept nothing.
	case merged.Conflicts > 0:
		return change.IsResolvedBy(before, after)
	}
	return threeway.Change{Before: change.After, After: merged.Blob}.IsIn(after)
}

// passesOverSubmodule reports whether a row follows a submodule whose files we hold, where neither those files nor a new reason do.
func (r *reviewer) passesOverSubmodule(c pair) bool {
	filled, record, old := r.head.Filled(c.now.Name, c.now.Upstream), c.now.Record(), c.then.Record()
	if filled == nil || filled.IsPinnedThere || record.Base != c.now.Upstream || record.Base == r.oldBase(c) {
		return false
	}
	return len(record.Reasons.NewSince(old.AllReasons())) == 0
}

// isOutput reports whether a path comes from upstream's files, but has no one original.
func isOutput(p *drift.Path) bool { return p.Derivation != nil && !p.HasOriginal() }

func outcomeOfOutput(c pair) Outcome {
	if !c.now.Behind() && c.now.IsVerbatim() {
		return Regenerated
	}
	return outcomeOf(c, false, c.now.Downstream != c.then.Downstream)
}

// oldBase returns the merge base that the base's row had. A copy that was upstream's needed no row, which may have been older.
func (r *reviewer) oldBase(c pair) drift.File {
	if r.atOldPin && c.then.Finding == drift.OutdatedRow {
		return c.then.Upstream
	}
	file := c.then.Record().Base
	if r.Adoption && file.Exists() && c.now.Upstream.Exists() {
		file.Mode = c.now.Upstream.Mode // Two columns hold no mode.
	}
	return file
}

// outcomeOf takes whether our copy provably contains upstream's change, and whether it differs from the base's.
func outcomeOf(c pair, contained, edited bool) Outcome {
	record, old := c.now.Record(), c.then.Record()
	said := record.Reasons
	if record.Deferred != nil {
		said = record.Deferred.Reasons
	}
	switch {
	case c.now.Behind():
		return Behind
	case record.Deferred == nil && record.IsOmission():
		return Recorded
	case record.Deferred != nil && record.Base == old.Base:
		return Recorded
	case contained:
		return Merged
	case len(said.About(baseline.AboutDecline).NewSince(old.Reasons)) > 0:
		return Recorded
	case edited:
		return HandMerged
	case len(said.NewSince(old.AllReasons())) > 0:
		return Recorded
	}
	return Unexplained
}

// isCleanMerge reports whether result is exactly what a sync to an upstream file makes of the base's copy.
func (r *reviewer) isCleanMerge(c pair, upstream, copied, result drift.File) (bool, error) {
	change, err := r.changeTo(c, upstream)
	if err != nil {
		return false, err
	}
	return change.Gives(r.head.Ours(c.then.Name, copied).Old(), result)
}

// unprovenIfUnreadable takes the result of a proof. A version that is gone or too large fails the proof, and not the review.
func unprovenIfUnreadable(isProven bool, err error) (bool, error) {
	if threeway.IsUnreadable(err) {
		return false, nil
	}
	return isProven, err
}

// changeTo returns the change that a sync from the base to an upstream file carries.
func (r *reviewer) changeTo(c pair, upstream drift.File) (change threeway.Change, err error) {
	underOldTransforms := r.head
	underOldTransforms.Scope = r.base.Scope
	change.Before, err = underOldTransforms.MergeBase(c.then.Name, r.oldBase(c))
	if err == nil {
		change.After, err = r.head.MergeBase(c.now.Name, upstream)
	}
	return change, err
}

// leftOut finds what the changes that were carried need, and we do not hold.
// A file that gets a row as omitted counts too, since its row says nothing of the need.
func (r *reviewer) leftOut(changed []pair) ([]needs.Need, error) {
	if !r.atOldPin || r.Adoption {
		return nil, nil
	}
	var carried []needs.Change
	var newOmissions []baseline.Record
	for i, c := range changed {
		isCarried := c.now.Downstream != c.then.Downstream && r.Changes[i].Outcome != Behind
		switch {
		case !c.now.Downstream.Exists() && c.then.Row == nil:
			newOmissions = append(newOmissions, baseline.NoRecord(c.now.Name))
		case isCarried && !isOutput(c.now):
			carried = append(carried, needs.Change{Path: c.now.Name, OldSource: c.then.Source, Source: c.now.Source, Before: r.oldBase(c), After: c.now.Upstream})
		}
	}
	in := r.head
	in.Baseline, _ = in.Baseline.WithRecords(newOmissions...)
	return needs.Find(&in, r.base.Upstream, carried, func(string) bool { return false })
}
