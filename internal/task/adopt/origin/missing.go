package origin

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/driftgate/driftgate/internal/transform"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// MissingCommits returns, for each patched copy that lacks a commit which its base has, the newest such, however old it is.
// Content cannot tell whether we took it out or never got it, and no sync would bring it.
//
// The search for the origin reads only the versions near each copy. This reads all, so it is a step of its own.
func (o *Origin) MissingCommits() (map[string]*history.Commit, error) {
	patchedCopies, err := o.patchedCopies()
	if err != nil || len(patchedCopies) == 0 {
		return nil, err
	}
	s := o.search
	query := history.Query{From: []object.ID{o.ID}, StandIns: history.TaggedReleases | history.OwnCommits}
	for _, t := range patchedCopies {
		query.Paths = append(query.Paths, t.Source)
	}
	const mostMoves = 16
	pasts, err := history.Files(s.history, query, history.Bounds{Renames: mostMoves})
	if err != nil {
		return nil, err
	}
	var versions []drift.File
	for source, past := range pasts {
		pasts[source] = slices.DeleteFunc(past, func(c history.Change) bool { return !c.Before.IsRegular() || !c.After.IsRegular() })
		for _, change := range pasts[source] {
			versions = append(versions, change.Before, change.After)
		}
	}
	if err := object.Prefetch(s.Side.Upstream, versions); err != nil && !object.IsUnreadable(err) {
		return nil, err
	}
	lacks := make([]history.Change, len(patchedCopies))
	err = parallel.Each(len(patchedCopies), func(i int) (err error) {
		lacks[i], err = s.firstLacking(patchedCopies[i], pasts[patchedCopies[i].Source])
		return err
	})
	missing := map[string]*history.Commit{}
	for i, t := range patchedCopies {
		if commit := lacks[i].Commit; commit != nil {
			missing[t.Name] = commit
		}
	}
	return missing, err
}

// patchedCopies returns a track for each copy that differs from its base in more than its header. Its only version
// is that base, or the newer one that it stems from: what upstream has taken out again by then is not missing.
func (o *Origin) patchedCopies() (tracks []*track, err error) {
	if o.onceHeldPin || o.Method == NoMatch {
		return nil, nil
	}
	pin, err := o.search.Side.Source.Commit(o.ID)
	if err != nil {
		return nil, err
	}
	for _, c := range o.search.copies {
		base := cmp.Or(o.Bases[c.Name], o.newer[c.Name])
		if !base.Exists() {
			if base, err = pin.File(c.Source); err != nil {
				return nil, err
			}
		}
		if found, _ := c.fitOf(base); found.likeness == patched {
			tracks = append(tracks, &track{copied: c, versions: []version{{File: base}}})
		}
	}
	return tracks, nil
}

// The versions of a track while one change is looked for.
const baseVersion, beforeChange, afterChange = 0, 1, 2

// firstLacking returns the first change of which a copy has nothing, although its base has. If there is none, its Commit is nil.
func (s *search) firstLacking(t *track, changes []history.Change) (none history.Change, err error) {
	texts, err := textsOf(s.contentOf(t, baseVersion), s.ourContent(t))
	if texts == nil {
		return none, err
	}
	base, ours := texts[0], withoutPrefixes(texts[0], texts[1])
	own := newOwnEdits(base, ours)
	moved := own.moved()
	surplus := lineSurplus(base, ours, moved)
	counts := map[drift.File]map[string]int{}
	for _, change := range changes {
		t.versions = append(t.versions[:beforeChange], version{File: change.Before}, version{File: change.After})
		for _, v := range []int{beforeChange, afterChange} {
			if file := t.versions[v].File; counts[file] == nil {
				text, err := s.contentOf(t, v)()
				if err != nil && !object.IsUnreadable(err) {
					return none, err
				}
				counts[file] = countLines(text, surplus, moved)
			}
		}
		if signs := signsOfLack(surplus, counts[change.Before], counts[change.After]); len(signs) > 0 {
			ends, err := textsOf(s.contentOf(t, beforeChange), s.contentOf(t, afterChange))
			if err != nil || (ends != nil && lacksWhatBaseHas(ends[0], ends[1], base, ours, own, signs)) {
				return change, err
			}
		}
	}
	return none, nil
}

func lacksWhatBaseHas(before, after, base, ours []byte, own *ownEdits, signs []string) bool {
	const linesPerSign = 4
	hasFewSigns := len(lineSurplus(before, after, nil)) > linesPerSign*len(signs)
	if hasFewSigns {
		// Counting spares most commits of a large file the comparison.
		// Where upstream has since written over a large change, a few lines such as "else" agree by chance.
		if areCommon(signs, base, ours) {
			return false
		}
		if all, kept := own.newLinesIn(own.ours, before, after); 2*kept > all || stateOf(before, after, ours).HasSome() {
			return false
		}
	}
	var reverted []byte
	if !hasFewSigns {
		reverted = withoutChange(base, before, after)
	}
	if reverted != nil && hasSameEdits(base, reverted, ours) {
		return true
	}
	beneath := own.beneath(before, after)
	if stateOf(before, after, beneath) != evidence.Absent {
		// The revert shows the lack also where some of the change's lines are found by chance.
		const several = 5
		all, kept := own.newLinesIn(own.linesOf(beneath), before, after)
		return reverted != nil && (hasMostEdits(base, reverted, beneath) || (all >= several && several*kept <= all))
	}
	return stateOf(before, after, base).HasSome()
}

// withoutChange takes a change out of a base. It returns nil if that conflicts, or does nothing.
func withoutChange(base, before, after []byte) []byte {
	reverted, conflicts, err := merge.Merge(after, base, before, merge.Labels{})
	if err != nil || conflicts > 0 || bytes.Equal(base, reverted) {
		return nil
	}
	return reverted
}

// hasSameEdits reports whether our copy has made the very edits of a base that another text has.
func hasSameEdits(base, other, ours []byte) bool {
	merged, conflicts, err := merge.Merge(base, ours, other, merge.Labels{})
	return err == nil && conflicts == 0 && bytes.Equal(merged, ours)
}

// hasMostEdits reports whether our copy has come nearly all the way from a base to another text, whatever else it has changed.
func hasMostEdits(base, other, ours []byte) bool {
	from, to, own := featuresOf(base), featuresOf(other), featuresOf(ours)
	return 4*(distance(own, from)-distance(own, to)) >= 3*max(1, distance(from, to))
}

// areCommon reports whether each of some lines stands several times in one of two texts.
func areCommon(lines []string, base, ours []byte) bool {
	wanted := map[string]int{}
	for _, line := range lines {
		wanted[line] = 1
	}
	inBase, inOurs := countLines(base, wanted, nil), countLines(ours, wanted, nil)
	return !slices.ContainsFunc(lines, func(line string) bool { return max(inBase[line], inOurs[line]) < 2 })
}

// countable yields a text's lines without the space around them. No count shows a move, so each line
// of moved also comes joined to the nearest line with words on either side, and to the brackets between.
func countable(text []byte, moved map[string]bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var joined []byte
		followsMoved := false
		for line := range bytes.Lines(text) {
			line = bytes.TrimSpace(line)
			if !yield(line) {
				return
			}
			joined = append(joined, line...)
			if !slices.ContainsFunc(line, transform.IsWordByte) {
				continue
			}
			isMoved := moved[string(line)]
			if (isMoved || followsMoved) && !yield(joined) {
				return
			}
			joined, followsMoved = append(joined[:0], line...), isMoved
		}
	}
}

// lineSurplus returns how much more often a base has each line than our copy, where that is not zero.
func lineSurplus(base, ours []byte, moved map[string]bool) map[string]int {
	surplus := map[string]int{}
	for line := range countable(base, moved) {
		surplus[string(line)]++
	}
	for line := range countable(ours, moved) {
		surplus[string(line)]--
	}
	for line, count := range surplus {
		if count == 0 || !slices.ContainsFunc([]byte(line), transform.IsWordByte) {
			delete(surplus, line)
		}
	}
	return surplus
}

// countLines counts only the lines that are keys of wanted.
func countLines(text []byte, wanted map[string]int, moved map[string]bool) map[string]int {
	counts := map[string]int{}
	for line := range countable(text, moved) {
		if wanted[string(line)] != 0 {
			counts[string(line)]++
		}
	}
	return counts
}

// signsOfLack returns the lines that a change adds and we lack, or removes and only we have.
// Few changes have any, and the others need no comparison.
func signsOfLack(surplus, before, after map[string]int) (signs []string) {
	for line, count := range surplus {
		if count*(after[line]-before[line]) > 0 {
			signs = append(signs, line)
		}
	}
	return signs
}
