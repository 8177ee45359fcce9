package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// This file lets the rows follow a map whose to has changed, once the copies have moved too.

// relocation is the guess that a map's files were once below another path.
type relocation struct {
	from string
	to   *drift.Map
}

// relocator moves the rows that a map has left behind.
type relocator struct {
	*drift.Input
	pinned  drift.Snapshot
	orphans map[string]baseline.Row // Those that have not moved yet.
}

// followMaps plans that the rows go where their map now points, with their reasons and merge bases.
//
// The config does not say where a map pointed before. So each file of ours that has no row, and has a blob
// which an orphaned row names, votes for the old place. A place counts if most of its rows then fit their files.
func followMaps(in *drift.Input, paths []drift.Path, pinned drift.Snapshot) (Plan, error) {
	r := relocator{in, pinned, map[string]baseline.Row{}}
	for i := range paths {
		isOrphan, err := r.isOrphan(&paths[i])
		if err != nil {
			return Plan{}, err
		}
		if isOrphan {
			r.orphans[paths[i].Name] = *paths[i].Row
		}
	}
	var plan Plan
	for _, guess := range r.guesses(paths) {
		moved, old, err := r.rowsMovedBy(guess)
		if err != nil {
			return Plan{}, err
		}
		if len(moved) > 0 {
			plan.Baseline = cmp.Or(plan.Baseline, in.Baseline).With(moved, old)
			plan.Notes = append(plan.Notes, fmt.Sprintf("%s followed the map from %s to %s.",
				quote.Count(len(moved), "row"), quote.Path(cmp.Or(guess.from, ".")), quote.Path(cmp.Or(guess.to.To, "."))))
		}
	}
	return plan, nil
}

// isOrphan reports whether a row is about a file that the maps no longer put at its path.
func (r *relocator) isOrphan(p *drift.Path) (bool, error) {
	switch {
	case p.Row == nil, r.Baseline.TwoColumn():
		return false, nil
	case !p.InScope():
		return true, nil
	case p.State() != drift.Absent:
		return false, nil
	}
	atPin, err := r.pinned.File(p.Source)
	return !atPin.Exists(), err
}

// guesses lists the relocations that would bring an orphan to a file of ours which it fits, the best supported first.
func (r *relocator) guesses(paths []drift.Path) []relocation {
	if len(r.orphans) == 0 {
		return nil
	}
	const enough = 20 // Of the orphans that share one blob.
	byFile := map[drift.File][]string{}
	for _, name := range slices.Sorted(maps.Keys(r.orphans)) {
		for _, file := range []drift.File{r.orphans[name].Upstream, r.orphans[name].Downstream} {
			if file.Exists() && len(byFile[file]) < enough {
				byFile[file] = append(byFile[file], name)
			}
		}
	}
	votes := map[relocation]int{}
	var guesses []relocation
	for i := range paths {
		p := &paths[i]
		if p.Row != nil || !p.Downstream.Exists() {
			continue
		}
		for _, guess := range r.leadingTo(p, slices.Concat(byFile[p.Upstream], byFile[p.Downstream])) {
			votes[guess]++
			if votes[guess] == 1 {
				guesses = append(guesses, guess)
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b relocation) int { return votes[b] - votes[a] })
	return guesses
}

// leadingTo returns the relocations that bring one of some old paths to p.
func (r *relocator) leadingTo(p *drift.Path, oldPaths []string) (guesses []relocation) {
	for i := range r.Scope.Maps {
		m := &r.Scope.Maps[i]
		rest, below := object.Below(p.Name, m.To)
		if !below || object.Join(m.From, rest) != p.Source {
			continue
		}
		for _, old := range oldPaths {
			if from, fits := strings.CutSuffix("/"+old, strings.TrimSuffix("/"+rest, "/")); fits {
				guesses = append(guesses, relocation{strings.TrimPrefix(from, "/"), m})
			}
		}
	}
	return guesses
}

// rowsMovedBy returns the moved rows and their old paths, if the blobs of most of them prove the guess.
func (r *relocator) rowsMovedBy(guess relocation) (moved []baseline.Row, old []string, err error) {
	proved := 0
	for listed := range r.Baseline.Rows(guess.from) {
		row, isOrphan := r.orphans[listed.Path]
		rest, below := object.Below(listed.Path, guess.from)
		row.Path = object.Join(guess.to.To, rest)
		if _, taken := r.Baseline.Row(row.Path); !isOrphan || !below || taken || !r.Scope.Matches(row.Path) {
			continue
		}
		fits, err := r.fits(row, object.Join(guess.to.From, rest))
		if err != nil {
			return nil, nil, err
		}
		if fits {
			proved++
		}
		moved, old = append(moved, row), append(old, listed.Path)
	}
	if 2*proved <= len(moved) {
		return nil, nil, nil
	}
	for i, name := range old {
		if err := r.Scope.CheckMove(name, moved[i].Path); err != nil {
			return nil, nil, err
		}
		delete(r.orphans, name)
	}
	return moved, old, nil
}

// fits reports whether a moved row names a blob that is really at its new place.
func (r *relocator) fits(row baseline.Row, source string) (bool, error) {
	for _, side := range []struct {
		files drift.Snapshot
		path  string
		named drift.File
	}{{r.Downstream, row.Path, row.Downstream}, {r.pinned, source, row.Upstream}, {r.Upstream, source, row.Upstream}} {
		file, err := side.files.File(side.path)
		if err != nil {
			return false, err
		}
		if file.Exists() && file == side.named {
			return true, nil
		}
	}
	return false, nil
}

// refuseHalfMoved stops a sync that would import afresh what we still hold, with its patches, where the map used to point.
func (p *planner) refuseHalfMoved() error {
	stranded := map[drift.File]*drift.Path{}
	for i := range p.result.Paths {
		if at := &p.result.Paths[i]; !at.InScope() && at.Row.Upstream.Exists() {
			stranded[at.Row.Upstream] = at
		}
	}
	if len(stranded) == 0 {
		return nil
	}
	var old, added *drift.Path
	found := 0
	for i := range p.result.Paths {
		at := &p.result.Paths[i]
		if twin := stranded[at.Upstream]; twin != nil && at.Row == nil && !at.Downstream.Exists() && path.Base(twin.Name) == path.Base(at.Name) {
			old, added, found = twin, at, found+1
		}
	}
	if 2*found <= len(stranded) {
		return nil
	}
	from, to := rename.Roots(old.Name, added.Name)
	if held, err := p.Downstream.Entry(from); err != nil || !held.Exists() {
		return err
	}
	return fmt.Errorf("the map now points to %s, but the committed copies and their rows are in %s; move them with git mv and commit that, or drop the rows with driftgate record --all --forget",
		quote.Path(cmp.Or(to, ".")), quote.Path(cmp.Or(from, ".")))
}
