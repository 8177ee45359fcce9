package evidence

import (
	"slices"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Dating a copy. For the passage around an edit, the timeline asks how long a run of the copy some
// version before the change has there, and how long some version after it has. If only later
// versions fit, the copy has what upstream made of the edit. If only earlier ones fit, it lacks the
// edit, whatever single lines suggest. If both fit, upstream reverted the edit, and the longer run
// says on which side of the revert the copy is. If none fits, the passage is local, and each line is
// judged by the age of the lines around it.

// lifetime is the first and the last of upstream's versions that have something.
type lifetime struct{ first, last int }

// timeline dates the copy: it knows when upstream had each stretch of it.
type timeline struct {
	copy  *file
	pin   int
	runs  []datedRun
	lines []lifetime // For each line of the copy. One that upstream never had there has first == never.
}

type datedRun struct {
	merge.Span
	lifetime
}

func newTimeline(copy *file, runs map[merge.Span]lifetime, pin int) *timeline {
	t := &timeline{copy: copy, pin: pin, lines: slices.Repeat([]lifetime{{never, never}}, copy.len())}
	for run, life := range runs {
		t.runs = append(t.runs, datedRun{run, life})
		if inside := t.clip(run); t.isSignificant(inside) {
			for at := inside.Start; at < inside.End; at++ {
				t.lines[at] = t.lines[at].with(life)
			}
		}
	}
	return t
}

func (l lifetime) with(other lifetime) lifetime {
	if l.first == never {
		return other
	}
	return lifetime{min(l.first, other.first), max(l.last, other.last)}
}

// clip leaves out the start and the end of the file, which count as lines of a run.
func (t *timeline) clip(s merge.Span) merge.Span {
	return merge.Span{Start: max(s.Start, 0), End: min(s.End, t.copy.len())}
}

// isSignificant reports a run that is too much to be shared by chance.
func (t *timeline) isSignificant(run merge.Span) bool {
	significant := 0
	for at := run.Start; at < run.End && significant < 2; at++ {
		if t.copy.weight(at) == distinctive {
			significant++
		}
	}
	return significant == 2 && run.Len() >= blockLines
}

// fit returns the longest runs around a passage, in the versions before a step and in those since.
func (t *timeline) fit(passage merge.Span, step Step) (earlier, later int) {
	for _, run := range t.runs {
		if !covers(run.Span, passage) {
			continue
		}
		if run.first < step.Earlier {
			earlier = max(earlier, run.Len())
		}
		if run.last >= step.Later {
			later = max(later, run.Len())
		}
	}
	return earlier, later
}

// longestPassage is in lines. In a longer one, a line may be there for any reason.
const longestPassage = 100

// has reports whether a passage holds a distinctive line whose lifetime fits.
func (t *timeline) has(passage merge.Span, fits func(lifetime) bool) bool {
	if passage.Len() > longestPassage {
		return false
	}
	for at := passage.Start + 1; at < passage.End-1; at++ {
		if t.lines[at].first != never && t.copy.weight(at) == distinctive && fits(t.lines[at]) {
			return true
		}
	}
	return false
}

// hasLocal reports whether a passage holds a line with words that upstream never had there.
func (t *timeline) hasLocal(passage merge.Span) bool {
	for at := passage.Start + 1; at < passage.End-1; at++ {
		if t.lines[at].first == never && t.copy.weight(at) == distinctive {
			return true
		}
	}
	return false
}

func hasState(lines []line, s lineState) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return l.state == s })
}

func (s *site) has(state lineState) bool {
	return hasState(s.added, state) || hasState(s.removed, state)
}

func (s *site) isComplete() bool { return !s.has(lineMissing) && !s.has(lineUnclear) }

// relabel gives one state to those lines that have any of some others.
func relabel(lines []line, to lineState, from ...lineState) {
	for i := range lines {
		if slices.Contains(from, lines[i].state) {
			lines[i].state = to
		}
	}
}

// reconsider corrects what two versions said of an edit by what all of them say.
func (t *timeline) reconsider(s *site, step Step) (tally Tally) {
	switch {
	case s.isComplete():
		t.reconsiderComplete(s, step)
	case s.after > 0:
		t.reconsiderRemoved(s, step)
	default:
		t.reconsiderPassage(s, step)
	}
	for _, l := range s.added {
		tally.count([]lineState{l.state}, &addedClauses, []int32{l.id}, t.copy.reader)
	}
	for _, l := range s.removed {
		tally.count([]lineState{l.state}, &removedClauses, []int32{l.id}, t.copy.reader)
	}
	if !t.isCertain(s, step) {
		tally.weak = tally.present()
	}
	return tally
}

// isCertain reports an edit that is there whole, and not by chance or because it
// restores what we never lost: no earlier version has its passage, and either a
// later one does or it brings a new line.
func (t *timeline) isCertain(s *site, step Step) bool {
	if !s.isComplete() || !s.isDistinctive {
		return false
	}
	earlier, later := t.fit(s.passage, step)
	if earlier > 0 {
		return false
	}
	isPresentAndNew := func(l line) bool { return l.state == linePresent && l.isNew }
	return max(later, s.after) > 0 || slices.ContainsFunc(s.added, isPresentAndNew)
}

// reconsiderComplete tells a copy that has undone an earlier change from one that never took it.
func (t *timeline) reconsiderComplete(s *site, step Step) {
	if step.Passed || t.pin >= step.Earlier {
		return
	}
	if earlier, later := t.fit(s.passage, step); earlier > max(later, s.after) && t.wasSoAtPin(s) {
		relabel(s.removed, linePredatesChange, linePresent)
		relabel(s.added, linePredatesChange, linePresent)
	}
}

// wasSoAtPin reports an edit that only brings back what the pin's version had.
func (t *timeline) wasSoAtPin(s *site) bool {
	if len(s.added) == 0 {
		return s.removesNewLines
	}
	return slices.ContainsFunc(t.runs, func(run datedRun) bool {
		return run.first <= t.pin && t.pin <= run.last && covers(run.Span, s.passage)
	})
}

// standsAsLater reports a line of the copy whose surroundings are more like a later version than any earlier one.
func (t *timeline) standsAsLater(at int, step Step) bool {
	if at == nowhere || t.lines[at].first == never || t.lines[at].last < step.Later {
		return false
	}
	earlier, later := t.fit(merge.Span{Start: at, End: at + 1}, step)
	return later > earlier
}

// reconsiderPassage looks for versions that have the copy's whole passage.
func (t *timeline) reconsiderPassage(s *site, step Step) {
	earlier, later := t.fit(s.passage, step)
	earlier = max(earlier, s.before)
	if later >= earlier && t.findMoved(s, step) {
		return
	}
	switch {
	case later > 0:
		outcome := laterState(earlier, later, step)
		relabel(s.added, outcome, lineMissing, lineUnclear)
		relabel(s.removed, outcome, lineMissing, lineUnclear)
		if earlier > 0 {
			relabel(s.added, lineIgnored, linePresent)
			relabel(s.removed, lineIgnored, linePresent)
		}
	case earlier > 0:
		relabel(s.added, lineMissing, lineUnclear)
		relabel(s.added, lineIgnored, linePresent)
		relabel(s.removed, linePredatesChange, linePresent, lineUnclear)
	default:
		t.reconsiderRemoved(s, step)
		t.reconsiderAdded(s, step)
	}
}

// findMoved finds the added lines that upstream has since moved, or given other
// neighbours. It reports whether that leaves nothing missing.
func (t *timeline) findMoved(s *site, step Step) bool {
	for i, l := range s.added {
		if l.state.isMissingOrUnclear() && t.standsAsLater(l.at, step) {
			s.added[i].state = linePresent
		}
	}
	return s.isComplete()
}

// laterState is for a passage that upstream had after a change. If it had it before too, it took the change back.
func laterState(earlier, later int, step Step) lineState {
	switch {
	case earlier == 0:
		return lineRewrittenUpstream
	case later > earlier, later == earlier && step.Passed:
		return lineRevertFollowed
	}
	return lineRevertedUpstream
}

// reconsiderRemoved is for a passage that the copy has in a form of its own.
func (t *timeline) reconsiderRemoved(s *site, step Step) {
	isNewer := t.has(s.passage, func(l lifetime) bool { return l.first >= step.Later })
	isOlder := t.has(s.passage, func(l lifetime) bool { return l.last < step.Earlier })
	for i, l := range s.removed {
		switch {
		case l.state == lineUnclear && isNewer && !isOlder:
			s.removed[i].state = lineReplacedUpstream
		case l.state == lineMissing && t.standsAsLater(l.at, step):
			s.removed[i].state = lineRevertFollowed // Upstream has put it back, or has another like it.
		}
	}
}

// reconsiderAdded is for a passage that the copy has in a form of its own.
func (t *timeline) reconsiderAdded(s *site, step Step) {
	isOlder := hasState(s.removed, lineMissing)
	var gap merge.Span
	var earlier, later int
	for i, l := range s.added {
		if !l.state.isMissingOrUnclear() {
			continue
		}
		if l.gap != gap {
			gap = l.gap
			earlier, later = t.fit(gap, step)
		}
		switch {
		case isOlder:
		case later > 0 && l.dropped != never:
			s.added[i].state = laterState(earlier, later, step)
		case t.has(gap, func(life lifetime) bool { return life.first >= l.dropped }):
			s.added[i].state = lineReplacedUpstream
		case earlier > 0, t.has(gap, func(life lifetime) bool { return life.last < step.Earlier }):
			s.added[i].state = lineMissing
		case l.dropped == never && gap.Len() > 2 && !t.hasLocal(gap):
			s.added[i].state = lineMissing // What seemed our own wording came from other commits.
		}
	}
}
