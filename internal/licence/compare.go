package licence

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// relicensing is how the terms of our files differ between two versions of upstream. It goes
// by upstream's own bytes, because a transform may put the old licence's header on every file.
type relicensing struct {
	*drift.Input
	before, after drift.Snapshot
	declined      []Span

	stated    map[string]bool // The licences that the licence files and SPDX lines named before.
	sentences []string        // One for each change to another licence.
	notes     []string        // SPDX lines that changed, and only restate the licence.
}

// Span is two versions of upstream.
type Span struct{ Before, After drift.Snapshot }

// Findings says how the terms of our files differ between two versions, as sentences.
type Findings struct {
	Changes []string // One for each change to another licence.
	Notes   []string // SPDX lines that changed, and only restate the licence.
}

// Compare looks at the licence files that bind an input's copies, and at the copies' SPDX lines.
// What some declined commits change does not count, since our copy is not to get it.
func Compare(in *drift.Input, span Span, declined []Span) (Findings, error) {
	if span.Before.Format == 0 || span.Before.Root == span.After.Root {
		return Findings{}, nil
	}
	r := relicensing{Input: in, before: span.Before, after: span.After, declined: declined, stated: map[string]bool{}}
	r.before.Store = object.Either(span.Before.Store, in.Upstream.Store)
	r.after.Store = object.Either(span.After.Store, in.Upstream.Store)
	differences, err := object.DifferencesIn(span.Before, span.After, object.NewPlaces(in.Scope.Originals()).Overlap)
	if err != nil {
		return Findings{}, err
	}
	if err := r.compareLicenceFiles(differences); err != nil {
		return Findings{}, err
	}
	r.compareLines(differences)
	return Findings{r.sentences, r.notes}, nil
}

// CompareFiles is [Compare] for only the licence files above the maps.
func CompareFiles(in *drift.Input, span Span) ([]string, error) {
	r := relicensing{Input: in, before: span.Before, after: span.After, stated: map[string]bool{}}
	err := r.compareLicenceFiles(nil)
	return r.sentences, err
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
	isFirstAndPermissive := len(before) == 0 && !slices.ContainsFunc(after, func(terms string) bool { return !IsPermissive(terms) })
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
	return !slices.ContainsFunc(r.Scope.Originals(), func(original string) bool {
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
	return slices.ContainsFunc(slices.Collect(maps.Keys(described)), IsWhole)
}

// isDeclined reports whether a declined commit made the whole change to a file's terms, which our copy is then not to get.
func (r *relicensing) isDeclined(source string, was, is object.ID) bool {
	return was != is && slices.ContainsFunc(r.declined, func(c Span) bool {
		before, beforeErr := c.Before.File(source)
		after, afterErr := c.After.File(source)
		return cmp.Or(beforeErr, afterErr) == nil && before != after && r.sameTerms(before.Blob, was) && r.sameTerms(after.Blob, is)
	})
}

func (r *relicensing) sameTerms(a, b object.ID) bool {
	textA, errA := r.read(a)
	textB, errB := r.read(b)
	return cmp.Or(errA, errB) == nil && Terms(textA) == Terms(textB)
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
		if err != nil && !object.IsUnreadable(err) {
			return nil, fmt.Errorf("upstream's %s: %w", quote.Path(name), err)
		}
		terms := Terms(text)
		described[terms] = quote.Always(Title(text)) + " in " + quote.Path(name)
	}
	return described, nil
}

func describeTerms(terms map[string]string) string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Values(terms)), " and "), "no licence file")
}

// lineChange is a file's SPDX line before and after. Either is "" where there is none.
type lineChange struct {
	was, is string
	isNew   bool // The file is.
}

// compareLines looks at the SPDX lines of the files that we hold, or are to get.
func (r *relicensing) compareLines(differences []object.Difference) {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d object.Difference) bool {
		_, copied := r.CopyOf(d.Path)
		return !copied || d.Before.Blob == d.After.Blob
	})
	var wanted []drift.File
	for _, d := range differences {
		wanted = append(wanted, d.Before, d.After)
	}
	r.before.Store = object.Either(r.before.Store, r.Downstream.Store)
	_ = object.Prefetch(r.before, wanted) // A file that cannot be had has its own step.
	changes := make([]lineChange, len(differences))
	_ = parallel.Each(len(differences), func(i int) error {
		d := differences[i]
		changes[i] = lineChange{declaredIn(r.before, d.Before), declaredIn(r.after, d.After), !d.Before.Exists()}
		if !d.After.Exists() || r.declinesLine(d.Path, changes[i]) {
			changes[i].is = changes[i].was
		}
		return nil
	})
	paths := map[lineChange][]string{}
	var order []lineChange
	for i, change := range changes {
		if change.was != "" {
			r.stated[change.was] = true
		}
		if change.was != change.is && paths[change] == nil {
			order = append(order, change)
		}
		paths[change] = append(paths[change], r.Scope.Places(differences[i].Path)[0])
	}
	for _, change := range order {
		r.tell(change, paths[change])
	}
}

func declaredIn(files drift.Snapshot, file drift.File) string {
	if !file.IsRegular() {
		return ""
	}
	const enough = 8192
	head, _ := object.Beginning(files, file, enough)
	return Declared(head)
}

// declinesLine reports whether a declined commit made a change of the line, which our copy is then not to get.
func (r *relicensing) declinesLine(source string, change lineChange) bool {
	return change.was != change.is && slices.ContainsFunc(r.declined, func(c Span) bool {
		before, _ := c.Before.File(source)
		after, _ := c.After.File(source)
		return declaredIn(c.Before, before) == change.was && declaredIn(c.After, after) == change.is
	})
}

func (r *relicensing) tell(change lineChange, paths []string) {
	name := func(expression string) string {
		if expression == "" {
			return "none"
		}
		return quote.Always(expression)
	}
	sentence := fmt.Sprintf("Upstream changed the SPDX licence line from %s to %s: %s.", name(change.was), name(change.is), quote.List(paths))
	if change.isNew {
		sentence = fmt.Sprintf("Upstream has new files under another licence, %s: %s.", name(change.is), quote.List(paths))
	}
	switch {
	case change.isNew && !r.isAnother(change.is):
	case change.isNew && IsPermissive(change.is):
		r.notes = append(r.notes, sentence) // The files that we have keep their terms.
	case change.was != "" && change.is != "", r.isAnother(change.is):
		r.sentences = append(r.sentences, sentence)
	default:
		r.notes = append(r.notes, sentence) // A line that comes or goes leaves the licence files to speak.
	}
}

// isAnother reports whether an expression is none of those that upstream stated before, where it stated any by name.
func (r *relicensing) isAnother(expression string) bool {
	return expression != "" && len(r.stated) > 0 && !r.stated[expression]
}
