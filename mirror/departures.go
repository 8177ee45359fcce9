package mirror

import (
	"maps"
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/report/cause"
)

// This file finds originals that upstream has moved to where no copy of ours would follow.

// beyondTheRows returns the further files that a gone one may have become: those
// that only_existing leaves out, and those where no copy of ours would follow.
func (r *renamer) beyondTheRows(gone []*file) (successors []successor, err error) {
	if r.takesEverything() {
		return nil, nil
	}
	for _, f := range gone {
		if err := r.rememberVersionWith(f); err != nil {
			return nil, err
		}
	}
	unlisted := map[string]*drift.Path{}
	for i := range r.result.Unlisted {
		unlisted[r.result.Unlisted[i].Source] = &r.result.Unlisted[i]
	}
	arrivals, err := UnheldArrivals(&r.Input, r.earlier)
	if err != nil {
		return nil, err
	}
	for _, f := range gone {
		// Once a map's rename has changed, the original is where it always was, and only our name for it is new.
		if unlisted[f.Source] != nil && !slices.ContainsFunc(arrivals, func(end rename.End) bool { return end.Source == f.Source }) {
			arrivals = append(arrivals, rename.End{Source: f.Source})
		}
	}
	var elsewhere []rename.End
	for _, end := range arrivals {
		if p := unlisted[end.Source]; p != nil {
			successors = append(successors, successor{End: rename.End{Name: p.Name, Source: p.Source, File: p.Upstream}, path: p})
		} else {
			elsewhere = append(elsewhere, end)
		}
	}
	origins, err := r.withLikelyNames(goneEnds(gone))
	for _, end := range rename.Plausible(origins, elsewhere) {
		successors = append(successors, successor{End: end})
	}
	return successors, err
}

// withLikelyNames adds names that a gone file may have had, if upstream never had the one that our path gives.
// That is so once a map's rename has changed. They are those of its neighbours, and those that have gone since the pin.
func (r *renamer) withLikelyNames(gone []rename.End) ([]rename.End, error) {
	if !slices.ContainsFunc(r.earlier, func(version drift.Snapshot) bool { return version.Format == 0 }) {
		return gone, nil
	}
	for i := range r.result.Paths {
		if p := &r.result.Paths[i]; p.Upstream.Exists() {
			gone = append(gone, rename.End{Source: p.Source})
		}
	}
	changes, err := object.Differences(r.Pinned, r.Upstream)
	for _, change := range changes {
		if !change.After.Exists() {
			gone = append(gone, rename.End{Source: change.Path})
		}
	}
	return gone, err
}

// takesEverything reports whether every file of upstream has, or will get, a copy.
func (r *renamer) takesEverything() bool {
	isWhole := func(m drift.Map) bool {
		return m.From == "" && !m.OnlyExisting && len(m.Include)+len(m.IncludeFrom)+len(m.Exclude) == 0
	}
	omits := func(p drift.Path) bool { return p.Record().IsOmission() }
	return slices.ContainsFunc(r.Scope.Maps, isWhole) && !slices.ContainsFunc(r.result.Paths, omits)
}

// rememberVersionWith finds a version of upstream that still had a gone file.
func (r *renamer) rememberVersionWith(f *file) error {
	if pick := r.pickThatMade(f); pick != nil {
		r.remember(pick.After)
		return nil
	}
	for _, known := range slices.Concat(r.earlier, []drift.Snapshot{r.Pinned}) {
		then, err := known.File(f.Source)
		if err != nil {
			return err
		}
		if then.Exists() {
			r.remember(known)
			return nil
		}
	}
	if r.History == nil {
		r.remember(drift.Snapshot{})
		return nil
	}
	before, err := r.History.BeforeDeletion(f.Source)
	r.remember(before)
	return err
}

func (r *renamer) remember(version drift.Snapshot) {
	if !slices.ContainsFunc(r.earlier, func(known drift.Snapshot) bool { return known.Root == version.Root }) {
		r.earlier = append(r.earlier, version)
	}
}

// UnheldArrivals returns the files that have come to upstream since any earlier version, and of which we get no copy.
// Each has a Name only if it has replaced a file that we omit.
func UnheldArrivals(in *drift.Input, earlier []drift.Snapshot) (arrivals []rename.End, err error) {
	seen := map[string]bool{}
	for _, before := range earlier {
		changes, err := object.Differences(before, in.Upstream)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if !change.After.Exists() || seen[change.Path] || in.IsOwnCopy(change.Path) {
				continue
			}
			omittedAs, copied := in.CopyOf(change.Path)
			isNews := omittedAs != "" || !change.Before.Exists()
			if isNews && !copied {
				seen[change.Path] = true
				arrivals = append(arrivals, rename.End{Name: omittedAs, Source: change.Path, File: change.After})
			}
		}
	}
	return arrivals, nil
}

// askAboutDeparture keeps our copy of a file that upstream has moved to where no copy would follow.
func (r *renamer) askAboutDeparture(f *file, to rename.End) {
	switch {
	case !f.due, !f.Downstream.Exists():
	case to.Name != "":
		f.ask(Conflict, cause.MovedOntoOmitted{Source: to.Source, Omitted: to.Name})
	default:
		f.departedTo = to.Source
		f.ask(Conflict, r.mapToFollow(f, to.Source))
	}
}

// askAboutNamesake is for a file whose whole map or directory upstream has vacated. That is rarely a deletion, so
// a new file of its name outside the maps counts as its successor, however much it has changed.
// If only the directory is vacated, the new one must have that name too.
func (r *renamer) askAboutNamesake(f *file, others []successor) {
	var best rename.End
	for _, s := range others {
		if s.Name == "" && sharedEnding(s.Source, f.Source) > sharedEnding(best.Source, f.Source) {
			best = s.End
		}
	}
	if best.Source == "" || !f.due || !f.Downstream.Exists() {
		return
	}
	isVacatedMap := func(m drift.Map) bool {
		return object.Within(f.Source, m.From) && object.Within(f.Name, m.To) && r.isVacated(m.From, m.To)
	}
	keepsDirectory := sharedEnding(best.Source, f.Source) > 1 && r.isVacated(object.Parent(f.Source), object.Parent(f.Name))
	if keepsDirectory || slices.ContainsFunc(r.Scope.Maps, isVacatedMap) {
		guess := r.mapToFollow(f, best.Source)
		f.departedTo, guess.IsWhole = best.Source, false
		f.ask(Conflict, guess)
	}
}

// isVacated reports whether upstream has, at or below a path, no original left of the copies at one of ours.
func (r *renamer) isVacated(from, to string) bool {
	places := [2]string{from, to}
	if _, isKnown := r.vacated[places]; !isKnown {
		r.vacated[places] = !r.hasOriginalIn(from, to)
	}
	return r.vacated[places]
}

func (r *renamer) hasOriginalIn(from, to string) bool {
	for row := range r.Baseline.Rows(to) {
		if !object.Within(row.Path, to) || !row.Upstream.Exists() || !row.Downstream.Exists() {
			continue
		}
		for _, source := range r.Scope.SourcesOf(row.Path) {
			if left, err := r.Upstream.File(source); object.Within(source, from) && (err != nil || left.Exists()) {
				return true
			}
		}
	}
	return false
}

// holdOmissions keeps the rows of omitted files that left the maps beside a copy whose departure is open.
// Without them, the map that follows the copy would bring those files in.
func (p *planner) holdOmissions(files []*file, steps []Step) error {
	moves := map[string]string{}
	for i, f := range files {
		if f.departedTo != "" && steps[i].Open {
			oldFolder, newFolder := rename.Roots(f.Source, f.departedTo)
			moves[oldFolder] = newFolder
		}
	}
	for _, oldFolder := range slices.Sorted(maps.Keys(moves)) {
		for i, f := range files {
			below, isBelow := object.Below(f.Source, oldFolder)
			if !isBelow || !f.isOmitted() || f.Upstream.Exists() {
				continue
			}
			source := object.Join(moves[oldFolder], below)
			moved, err := p.Upstream.File(source)
			if err != nil {
				return err
			}
			if moved.Exists() {
				steps[i] = f.open(Leave, cause.OmissionMoved{Source: source})
			}
		}
	}
	return nil
}

// mapToFollow returns the map that keeps our copy where it is: of the outermost folder that upstream has moved whole, or else of the file.
func (r *renamer) mapToFollow(f *file, newSource string) cause.MovedOutOfMaps {
	move := cause.MovedOutOfMaps{Source: newSource, Was: f.Source, From: newSource, To: f.Name}
	isMap := func(m drift.Map) bool { return m.From == move.Was && m.To == move.To }
	for !slices.ContainsFunc(r.Scope.Maps, isMap) && path.Base(move.Was) == path.Base(move.From) && path.Base(move.Was) == path.Base(move.To) {
		if move.Was == "" || !r.isVacated(object.Parent(move.Was), object.Parent(move.To)) {
			break
		}
		move.Was, move.From, move.To = object.Parent(move.Was), object.Parent(move.From), object.Parent(move.To)
	}
	move.IsWhole = true
	for _, before := range r.earlier {
		if before.Format == 0 {
			continue
		}
		if entry, err := before.Entry(move.From); err != nil || entry.Exists() {
			move.IsWhole = false // It has joined other files, which that map would bring too.
		}
	}
	return move
}
