package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/reach"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// relicensing is how the terms of our files differ between two versions of upstream. It goes
// by upstream's own bytes, because a transform may put the old licence's header on every file.
type relicensing struct {
	*drift.Input
	before, after drift.Snapshot
	declined      []Commit

	stated    map[string]bool // The licences that the licence files and SPDX lines named before.
	sentences []string        // One for each change to another licence.
	notes     []string        // SPDX lines that changed, and only restate the licence.
}

func noteRelicensing(plan *Plan, in *drift.Input, before, after drift.Snapshot, declined []Commit) error {
	found, err := findRelicensing(in, before, after, declined)
	plan.Relicensed, plan.Notes = append(plan.Relicensed, found.sentences...), append(plan.Notes, found.notes...)
	return err
}

// noteRelicensing also moves the pin past a new licence, so that it stops only one sync.
func (a *advance) noteRelicensing(plan *Plan) error {
	leftOut := slices.DeleteFunc(slices.Clone(a.Declined), func(c Commit) bool {
		return slices.ContainsFunc(plan.Steps, func(step Step) bool { return slices.Contains(step.overruled, c.ID) })
	})
	err := noteRelicensing(plan, &a.Input, a.Pinned, a.Upstream, leftOut)
	if len(plan.Relicensed) > 0 && a.Scope.StopsAtNewLicence() && plan.Baseline == nil {
		plan.Baseline = pinnedTo(&a.Input, a.Baseline, a.Baseline.Transforms())
	}
	return err
}

// noteOtherTerms tells of a picked commit that upstream made after it had left the pin's licence, also if we declined that step.
func noteOtherTerms(plan *Plan, in *drift.Input, picked *Commit) {
	if picked.InPin || picked.Before.Format == 0 {
		return
	}
	r := relicensing{Input: in, before: in.Upstream, after: picked.Before, stated: map[string]bool{}}
	_ = r.compareLicenceFiles(nil) // A note is not worth a failed pick.
	for _, sentence := range r.sentences {
		if note := "What is picked was written under other terms than the pin's. " + sentence; !slices.Contains(plan.Notes, note) {
			plan.Notes = append(plan.Notes, note)
		}
	}
}

func findRelicensing(in *drift.Input, before, after drift.Snapshot, declined []Commit) (relicensing, error) {
	r := relicensing{Input: in, before: before, after: after, declined: declined, stated: map[string]bool{}}
	if before.Format == 0 || before.Root == after.Root {
		return r, nil
	}
	r.before.Store = object.Either(before.Store, in.Upstream.Store)
	r.after.Store = object.Either(after.Store, in.Upstream.Store)
	differences, err := object.DifferencesIn(before, after, object.NewPlaces(reach.Originals(in.Scope)).Overlap)
	if err != nil {
		return r, err
	}
	err = r.compareLicenceFiles(differences)
	r.compareLines(differences)
	return r, err
}

// compareLicenceFiles looks in each folder above the maps, and in each below them that stays and whose licence files change.
func (r *relicensing) compareLicenceFiles(differences []object.Difference) error {
	folders := foldersAboveOriginals(r.Scope)
	for _, d := range differences {
		if isLicence(d.Path) && r.holdsFilesOf(object.Parent(d.Path)) {
			folders[object.Parent(d.Path)] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if err := r.compareFolder(folder); err != nil {
			return err
		}
	}
	return nil
}

func (r *relicensing) holdsFilesOf(folder string) bool {
	for _, m := range r.Scope.Maps {
		if rest, below := object.Below(folder, m.From); below {
			for row := range r.Baseline.Rows(strings.TrimPrefix(object.Join(m.To, rest)+"/", "/")) {
				if row.Upstream.Exists() && row.Downstream.Exists() {
					return true
				}
			}
		}
	}
	return false
}

func (r *relicensing) compareFolder(folder string) error {
	old, oldErr := r.before.Entry(folder)
	now, nowErr := r.after.Entry(folder)
	if err := cmp.Or(oldErr, nowErr); err != nil || !old.Exists() || !now.Exists() {
		return err // A licence that comes or goes with its folder binds nothing that stays.
	}
	was, is := map[string]object.ID{}, map[string]object.ID{}
	if err := cmp.Or(listLicences(r.before, folder, was), listLicences(r.after, folder, is)); err != nil {
		return err
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
		if r.isDeclined(name, was[name], is[name]) {
			is[name] = was[name]
		}
	}
	oldTerms, oldErr := r.termsOf(was, !maps.Equal(was, is))
	for terms := range oldTerms {
		if isID := !strings.Contains(terms, " "); isID && terms != "" {
			r.stated[terms] = true
		}
	}
	if oldErr != nil || maps.Equal(was, is) {
		return oldErr
	}
	newTerms, err := r.termsOf(is, true)
	before, after := slices.Sorted(maps.Keys(oldTerms)), slices.Sorted(maps.Keys(newTerms))
	// A project's first licence file mostly repeats what its headers have said all along.
	isFirstAndPermissive := len(before) == 0 && !slices.ContainsFunc(after, func(terms string) bool { return !licence.IsPermissive(terms) })
	switch was, is := describeTerms(oldTerms), describeTerms(newTerms); {
	case slices.Equal(before, after), isFirstAndPermissive:
	case was != is:
		r.sentences = append(r.sentences, "Upstream's licence changes from "+was+" to "+is+".")
	case !r.isOverruled(folder):
		r.sentences = append(r.sentences, "Upstream changes the terms of "+is+".")
	}
	return err
}

// isOverruled reports whether all that we take from a folder has a licence of its own, further down.
func (r *relicensing) isOverruled(folder string) bool {
	return !slices.ContainsFunc(reach.Originals(r.Scope), func(original string) bool {
		if !object.Within(original, folder) {
			return object.Within(folder, original)
		}
		for ; original != folder; original = object.Parent(original) {
			if r.statesTerms(original) {
				return false
			}
		}
		return true
	})
}

// statesTerms reports whether a folder has a licence file that does more than point to another. What cannot be read does not.
func (r *relicensing) statesTerms(folder string) bool {
	blobs := map[string]object.ID{}
	_ = listLicences(r.after, folder, blobs)
	described, _ := r.termsOf(blobs, true)
	return slices.ContainsFunc(slices.Collect(maps.Keys(described)), licence.IsWhole)
}

// isDeclined reports whether a declined commit made the whole change to a file's terms, which our copy is then not to get.
func (r *relicensing) isDeclined(source string, was, is object.ID) bool {
	return was != is && slices.ContainsFunc(r.declined, func(c Commit) bool {
		before, beforeErr := c.Before.File(source)
		after, afterErr := c.After.File(source)
		return cmp.Or(beforeErr, afterErr) == nil && before != after && r.sameTerms(before.Blob, was) && r.sameTerms(after.Blob, is)
	})
}

func (r *relicensing) sameTerms(a, b object.ID) bool {
	textA, errA := r.read(a)
	textB, errB := r.read(b)
	return cmp.Or(errA, errB) == nil && licence.Terms(textA) == licence.Terms(textB)
}

func (r *relicensing) read(blob object.ID) (string, error) {
	files := r.after
	files.Store = object.Either(files.Store, r.before.Store)
	text, err := files.Content(drift.File{Blob: blob, Mode: object.Regular})
	return string(text), err
}

// termsOf describes licence files by their terms. Notices list other people's code, and are left out.
// Files that did not change are read only if they are at hand.
func (r *relicensing) termsOf(blobs map[string]object.ID, needed bool) (map[string]string, error) {
	described := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		blob := blobs[name]
		isNotice := strings.HasPrefix(strings.ToUpper(path.Base(name)), "NOTICE")
		isAtHand := needed || r.before.Store.Has(blob)
		if blob.IsZero() || isNotice || !isAtHand {
			continue
		}
		text, err := r.read(blob)
		if err != nil && !isUnreadable(markGone(err)) {
			return nil, fmt.Errorf("upstream's %s: %w", quote.Path(name), err)
		}
		terms := licence.Terms(text)
		described[terms] = quote.Always(licence.Title(text)) + " in " + quote.Path(name)
	}
	return described, nil
}

func describeTerms(terms map[string]string) string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Values(terms)), " and "), "no licence file")
}
