package origin

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
)

// MissingCommits returns the patched copies that lack a commit which their base has, however old it is.
// Content cannot tell whether we took it out or never got it, and no sync would bring it.
//
// The search for the origin reads only the versions near each copy. This reads all, so it is a step of its own.
func (o *Origin) MissingCommits() (names []string, err error) {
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
	lacks := make([]bool, len(patchedCopies))
	err = parallel.Each(len(patchedCopies), func(i int) (err error) {
		lacks[i], err = s.lacksAny(patchedCopies[i], pasts[patchedCopies[i].Source])
		return err
	})
	for i, t := range patchedCopies {
		if lacks[i] {
			names = append(names, t.Name)
		}
	}
	return names, err
}

// patchedCopies returns a track for each copy that differs from its base in more than its header. The base is its only version.
func (o *Origin) patchedCopies() (tracks []*track, err error) {
	if o.onceHeldPin || o.Method == NoMatch {
		return nil, nil
	}
	pin, err := o.search.Side.Source.Commit(o.ID)
	if err != nil {
		return nil, err
	}
	for _, c := range o.search.copies {
		base, isOlder := o.Bases[c.Name]
		if !isOlder {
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

// lacksAny reports whether a copy has nothing of one of some changes, although its base has.
func (s *search) lacksAny(t *track, changes []history.Change) (bool, error) {
	const base, before, after = 0, 1, 2
	texts, err := textsOf(s.contentOf(t, base), s.ourContent(t))
	if texts == nil {
		return false, err
	}
	surplus := lineSurplus(texts[0], texts[1])
	counts := map[drift.File]map[string]int{}
	for _, change := range changes {
		t.versions = append(t.versions[:before], version{File: change.Before}, version{File: change.After})
		for _, v := range []int{before, after} {
			if file := t.versions[v].File; counts[file] == nil {
				text, err := s.contentOf(t, v)()
				if err != nil && !object.IsUnreadable(err) {
					return false, err
				}
				counts[file] = countLines(text, surplus)
			}
		}
		if !movesTowards(surplus, counts[change.Before], counts[change.After]) {
			continue
		}
		inOurs, err := s.ask(t, before, after)
		if err != nil {
			return false, err
		}
		if inOurs != evidence.Absent {
			continue
		}
		if inBase, err := s.askOf(t, before, after, s.contentOf(t, base)); err != nil || inBase.HasSome() {
			return err == nil, err
		}
	}
	return false, nil
}

// lineSurplus returns how much more often a base has each line than our copy, where that is not zero.
func lineSurplus(base, ours []byte) map[string]int {
	surplus := map[string]int{}
	for line := range bytes.Lines(base) {
		surplus[string(bytes.TrimSpace(line))]++
	}
	for line := range bytes.Lines(ours) {
		surplus[string(bytes.TrimSpace(line))]--
	}
	for line, count := range surplus {
		if count == 0 || !slices.ContainsFunc([]byte(line), isWordByte) {
			delete(surplus, line)
		}
	}
	return surplus
}

// countLines counts only the lines that are keys of wanted.
func countLines(text []byte, wanted map[string]int) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); wanted[string(line)] != 0 {
			counts[string(line)]++
		}
	}
	return counts
}

// movesTowards reports whether a change adds a line that we lack, or removes one that only we have.
// Few changes do, and the others need no comparison.
func movesTowards(surplus, before, after map[string]int) bool {
	for line, count := range surplus {
		if count*(after[line]-before[line]) > 0 {
			return true
		}
	}
	return false
}
