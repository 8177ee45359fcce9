package mirror

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// renamer finds what became of the files that upstream no longer has.
type renamer struct {
	*planner
	earlier []drift.Snapshot // Versions of upstream that still had the gone files.
	claimed map[*drift.Path]bool
	vacated map[[2]string]bool // The answers of isVacated.
}

// successor is a file that a gone one may have become.
type successor struct {
	rename.End
	path *drift.Path // Nil if our copy cannot go there.
	file *file       // Nil if only_existing leaves it out.
}

// pairRenames joins the two paths of each rename into one file.
//
// The candidates for a file that upstream no longer has are its new files in scope, and those where no copy
// of ours would follow. Content is compared only where a deletion and an addition would lose something.
// The files that we hold choose first, so that one which we omit cannot take their successor.
func (p *planner) pairRenames(files []*file) ([]*file, error) {
	var held, omitted []*file
	var vacant []successor
	for _, f := range files {
		isGone := f.record.Base.Exists() && !f.Upstream.Exists()
		switch {
		case isGone && f.isOmitted():
			omitted = append(omitted, f)
		case isGone:
			held = append(held, f)
		case p.pickThatMade(f) != nil && !f.Upstream.Exists():
			f.due, held = f.due || !f.isDeferred(), append(held, f)
		case f.Upstream.Exists() && f.record.IsVacant():
			vacant = append(vacant, successor{rename.End{Name: f.Name, Source: f.Source, File: f.Upstream}, f.Path, f})
		}
	}
	if len(held)+len(omitted) == 0 {
		return files, nil
	}
	r := renamer{planner: p, claimed: map[*drift.Path]bool{}, vacated: map[[2]string]bool{}}
	left, err := r.pairHeld(held, vacant, len(omitted) > 0)
	if err != nil {
		return nil, err
	}
	if err := r.pairOmitted(omitted, left); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(f *file) bool { return r.claimed[f.from] }), nil
}

// pickThatMade returns the last picked commit that has a file of ours which its row's upstream lacks, or nil.
func (p *planner) pickThatMade(f *file) *Commit {
	if f.record.Base.Exists() || !f.record.Ours.Exists() {
		return nil
	}
	for i := range slices.Backward(p.Picked) {
		if c := &p.Picked[i]; f.record.Why().HasPick(c.ID) {
			return c
		}
	}
	return nil
}

// pairHeld returns the vacant paths that succeed none of our files.
func (r *renamer) pairHeld(gone []*file, vacant []successor, contested bool) ([]successor, error) {
	if len(gone) == 0 {
		return vacant, nil
	}
	others, err := r.beyondTheRows(gone)
	if err != nil {
		return nil, err
	}
	candidates := slices.Concat(vacant, others)
	var pairs rename.Pairs
	mayWait := slices.ContainsFunc(vacant, func(s successor) bool { return s.file.isDeferred() })
	if contested || mayWait || len(others) > 0 || slices.ContainsFunc(gone, r.needsRename) || slices.ContainsFunc(gone, r.isOneOfSeveral) {
		pairs, err = rename.Similar(r.Upstream, goneEnds(gone), successorEnds(candidates))
	} else {
		pairs = rename.Identical(r.Upstream.Format, goneEnds(gone), successorEnds(candidates))
	}
	if err != nil {
		return nil, err
	}
	taken := map[*drift.Path]bool{}
	for i, j := range pairs {
		taken[candidates[j].path] = true
		if err := r.succeed(gone[i], candidates[j]); err != nil {
			return nil, err
		}
	}
	for i, f := range gone {
		if _, isPaired := pairs[i]; !isPaired {
			r.askAboutNamesake(f, others)
		}
	}
	err = r.pairFurtherCopies(gone, pairs)
	return slices.DeleteFunc(vacant, func(s successor) bool { return taken[s.path] }), err
}

// needsRename reports whether deleting a file and adding its successor would lose something.
func (r *renamer) needsRename(f *file) bool {
	isPlain := f.isAsMirrored() && f.from.Patches() == nil && len(r.Scope.RulesFor(f.Name)) == 0
	return !isPlain || len(r.Declined) > 0 || r.hasOwnMap(f)
}

// hasOwnMap reports whether a map names just this file.
func (r *renamer) hasOwnMap(f *file) bool {
	return slices.ContainsFunc(r.Scope.Maps, func(m drift.Map) bool { return m.From == f.Source && m.To == f.Name })
}

func (r *renamer) succeed(f *file, to successor) error {
	switch {
	case to.path == nil:
		r.askAboutDeparture(f, to.End)
		return nil
	case f.Downstream.Exists() == to.path.Downstream.Exists():
		f.successor = &to
		return nil // We hold both names or neither, so there is no one copy to move.
	case r.hasOwnMap(f) && to.file != nil && !r.hasOwnMap(to.file) && f.due:
		// To follow would give our name up, and leave its map empty.
		why := cause.RenamedIntoOtherMap{Held: f.Name, Source: to.Source, Exclude: excludeFor(r.Scope, to.End)}
		f.ask(Leave, why)
		to.file.ask(Leave, why)
	case r.needsRename(f), to.file == nil, to.file.isDeferred(), f.record.Base.Blob == to.File.Blob:
		return r.follow(f, to)
	}
	// Whether one file counts as renamed must not depend on the others, or a second sync would plan anew.
	return nil
}

// follow makes a file that of the new name. A rename is carried whole or not at all.
func (r *renamer) follow(f *file, to successor) error {
	expected, err := r.Expected(to.Name, to.File)
	if evidence.IsTooLarge(err) {
		return nil // Each name is then a conflict of its own.
	}
	to.path.Expected, f.Path, r.claimed[to.path] = expected.File, to.path, true
	if other := to.file; other != nil {
		switch {
		case !f.due && !other.isDeferred():
			r.askAboutHalfDeferred(f, f.Name)
		case !other.due && !f.isDeferred():
			r.askAboutHalfDeferred(f, f.from.Name)
		}
		f.due = f.due || other.due
	}
	return err
}

func (r *renamer) askAboutHalfDeferred(f *file, notDeferred string) {
	if f.awaitsRename() {
		f.ask(Leave, cause.HalfDeferred{Path: notDeferred})
	}
}

// pairOmitted lets an omission follow only a file that is provably the same.
func (r *renamer) pairOmitted(gone []*file, vacant []successor) error {
	vacant = slices.DeleteFunc(vacant, func(s successor) bool { return s.path.Downstream.Exists() })
	pairs, err := rename.Similar(r.Upstream, goneEnds(gone), successorEnds(vacant))
	if err != nil {
		return err
	}
	twins := map[object.ID]int{}
	for _, s := range vacant {
		twins[s.File.Blob]++
	}
	for i, j := range pairs {
		f, to := gone[i], vacant[j]
		hasBody, err := rename.HasBody(r.Upstream, to.End)
		if err != nil {
			return err
		}
		sameName := path.Base(f.Name) == path.Base(to.Name)
		if !hasBody && !sameName {
			continue
		}
		if err := r.follow(f, to); err != nil {
			return err
		}
		unambiguous := sameName || twins[to.File.Blob] == 1
		proved := hasBody && unambiguous && f.record.Base.Blob == to.File.Blob
		if f.due && !proved {
			f.ask(Leave, cause.LooksOmitted)
		}
	}
	return nil
}

func goneEnds(files []*file) []rename.End {
	ends := make([]rename.End, len(files))
	for i, f := range files {
		ends[i] = rename.End{Name: f.from.Name, Source: f.from.Source, File: cmp.Or(f.record.Base, f.record.Ours)}
	}
	return ends
}

func successorEnds(successors []successor) []rename.End {
	ends := make([]rename.End, len(successors))
	for i, s := range successors {
		ends[i] = s.End
	}
	return ends
}

// sharesMap reports whether one map has both a path, and another source under another name.
func sharesMap(scope *drift.Scope, p *drift.Path, source, name string) bool {
	return slices.ContainsFunc(scope.Maps, func(m drift.Map) bool {
		return object.Within(p.Source, m.From) && object.Within(source, m.From) && object.Within(p.Name, m.To) && object.Within(name, m.To)
	})
}

// isOneOfSeveral reports whether the maps put a copy's original in other places too.
func (r *renamer) isOneOfSeveral(f *file) bool { return len(r.Scope.Places(f.Source)) > 1 }

// pairFurtherCopies is for a file that we hold in several places, of whose maps only some take its new name.
// Another copy has that successor, or got it in an earlier sync, so the rest would seem deleted.
func (r *renamer) pairFurtherCopies(gone []*file, paired rename.Pairs) error {
	bySource := map[string][]*file{}
	for i, f := range gone {
		if _, isPaired := paired[i]; isPaired || !r.isOneOfSeveral(f) {
			continue
		}
		if err := r.rememberVersionWith(f); err != nil {
			return err
		}
		bySource[f.Source] = append(bySource[f.Source], f)
	}
	if len(bySource) == 0 {
		return nil
	}
	var origins []rename.End
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		origins = append(origins, goneEnds(bySource[source])[0])
	}
	added, err := r.added()
	if err != nil {
		return err
	}
	added = rename.Plausible(origins, added)
	pairs, err := rename.Similar(r.Upstream, origins, added)
	if err != nil {
		return err
	}
	for i, j := range pairs {
		for _, f := range bySource[origins[i].Source] {
			if err := r.succeedFurther(f, added[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// added returns upstream's files that a version with a gone file did not have.
func (r *renamer) added() (ends []rename.End, err error) {
	seen := map[string]bool{}
	for _, before := range r.earlier {
		changes, err := object.Differences(before, r.Upstream)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if !change.Before.Exists() && !seen[change.Path] {
				seen[change.Path], ends = true, append(ends, rename.End{Source: change.Path, File: change.After})
			}
		}
	}
	return ends, nil
}

func (r *renamer) succeedFurther(f *file, to rename.End) error {
	for i := range r.result.Unlisted {
		if p := &r.result.Unlisted[i]; p.Source == to.Source && !r.claimed[p] && sharesMap(r.Scope, f.Path, p.Source, p.Name) {
			to.Name = p.Name
			return r.succeed(f, successor{End: to, path: p})
		}
	}
	if len(r.Scope.Places(to.Source)) < len(r.Scope.Places(f.Source)) {
		r.askAboutDeparture(f, to)
	}
	return nil
}
