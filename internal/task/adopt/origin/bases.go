package origin

import (
	"bytes"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// base is the version that a copy's row starts from.
type base struct {
	index    int
	doubtful bool       // The content cannot tell whether the copy is that version or an older one.
	newer    drift.File // The version from after the pin that a patched copy stems from, if it does.
}

// findOlder notes the copies that are older than a commit of the line, and those that may be.
func (s *search) findOlder(l *line, pin int, found *Origin) error {
	if err := s.readAround(l, pin); err != nil {
		return err
	}
	bases := make([]base, len(l.tracks))
	err := parallel.Each(len(l.tracks), func(i int) (err error) {
		bases[i], err = s.baseOf(l.tracks[i], l.tracks[i].at(pin))
		return err
	})
	if err != nil {
		return err
	}
	lacking, hasOwnMode := newMissingCommits(), l.ownModes()
	found.onceHeldPin = s.onceHeldPin
	for i, t := range l.tracks {
		if hasOwnMode[t.Downstream.Mode] && t.versions[bases[i].index].Blob == t.versions[t.at(pin)].Blob {
			bases[i].index = t.at(pin)
		}
		if bases[i].index != t.at(pin) {
			found.Bases[t.Name] = t.versions[bases[i].index].File
		}
		found.newer[t.Name] = bases[i].newer
		if bases[i].doubtful {
			found.Doubtful = append(found.Doubtful, t.Name)
		}
		for _, later := range t.versions[bases[i].index+1 : t.at(pin)+1] {
			lacking.add(l.commits[later.since].ID, later.beforeMove)
		}
	}
	found.Uncarried, err = s.addedByLacking(found.ID, lacking)
	return err
}

// ownModes returns the modes that we have given to most of our copies, whose originals never had them, as a file system may.
// Such a mode does not date a copy.
func (l *line) ownModes() map[object.Mode]bool {
	counts, own := map[object.Mode]int{}, map[object.Mode]bool{}
	for _, t := range l.tracks {
		mode := t.Downstream.Mode
		if t.last() > 0 && !slices.ContainsFunc(t.versions, func(v version) bool { return v.Mode == mode }) {
			counts[mode]++
			own[mode] = 2*counts[mode] > len(l.tracks)
		}
	}
	return own
}

// readAround reads the versions on both sides of a commit, and those near each copy.
// A file whose changes are all small can seem nearest to a version far from the one that its neighbours point to.
func (s *search) readAround(l *line, pin int) error {
	if s.onceHeldPin {
		return nil
	}
	wanted := func(t *track) []int { return append(between(t.at(pin)-reach, t.at(pin)+reach), t.towardsNearest()...) }
	if err := s.readWanted(l.tracks, wanted); err != nil {
		return err
	}
	if err := s.followMoves(l); err != nil {
		return err
	}
	return s.readWanted(l.tracks, wanted)
}

// baseOf returns the pin's version, unless the content shows that the copy is an older one.
func (s *search) baseOf(t *track, pinned int) (base, error) {
	older := t.nearest(pinned)
	switch olderFit := t.fitAt(older); {
	case t.bestFit().likeness == equal && olderFit.likeness != equal:
		return base{index: pinned}, nil // It is a newer version.
	case olderFit.likeness == unrelated:
		// A file that upstream has never changed has no change to lack, and one that we have emptied no code to lack it in.
		return base{index: pinned, doubtful: pinned > 1 && t.versions[pinned].Exists() && !s.onceHeldPin && !s.isEmpty(t)}, nil
	case olderFit.isMatch() && olderFit == t.fitAt(pinned):
		return base{index: pinned}, nil
	case !t.versions[pinned].Exists():
		return s.baseOfDeleted(t, older, pinned)
	case olderFit.likeness == equal:
		return s.baseOfEqual(t, older, pinned)
	case olderFit.likeness == alike && t.fitAt(pinned).likeness != alike:
		return base{index: older}, nil
	}
	return s.baseOfPatched(t, older, pinned)
}

// baseOfEqual is for a copy of an older version. It lacks nothing if only its paths to our headers differ from the pin's.
func (s *search) baseOfEqual(t *track, older, pinned int) (base, error) {
	if len(s.includesOf(t.copied)) == 0 || t.versions[older].Mode != t.versions[pinned].Mode {
		return base{index: older}, nil
	}
	texts, err := textsOf(s.contentOf(t, pinned), s.ourContent(t))
	if texts != nil && bytes.Equal(texts[0], texts[1]) {
		return base{index: pinned}, nil
	}
	return base{index: older}, err
}

// baseOfDeleted is for a file that upstream had deleted by the pin.
func (s *search) baseOfDeleted(t *track, older, pinned int) (base, error) {
	if s.isEmpty(t) {
		return base{index: pinned}, nil // All empty files are equal, wherever they came from.
	}
	// A line that only moves leaves two versions equally near.
	for ; t.fitAt(older+1) == t.fitAt(older); older++ {
		if state, err := s.ask(t, older, older+1); err != nil || state != evidence.Present {
			return base{index: older}, err
		}
	}
	return base{index: older}, nil
}

func (s *search) isEmpty(t *track) bool {
	return t.Downstream.Blob == s.Side.Downstream.Format.Sum("blob", nil)
}

func (s *search) baseOfPatched(t *track, nearest, pinned int) (base, error) {
	if s.onceHeldPin {
		return base{index: pinned}, nil // Whatever the copy lacks, we took out.
	}
	if newer, err := s.newerOrigin(t, pinned); err != nil || newer.Exists() {
		return base{index: pinned, newer: newer}, err
	}
	back, err := s.lookBack(t, nearest, pinned)
	if err != nil {
		return base{}, err
	}
	index := back.base
	if !back.undone && nearest < index {
		if index, err = s.orNearest(t, nearest, index, pinned); err != nil {
			return base{}, err
		}
	}
	if back.undone || t.fitAt(index).isMatch() || !t.versions[index-1].Exists() {
		return base{index: index, doubtful: back.undone}, nil
	}
	has, err := s.hasMostOf(t, index)
	return base{index: index, doubtful: !has}, err
}

// newerOrigin returns the nearest version of a copy that was updated apart from the others, as single headers are. Such a
// copy has several changes from after the pin. One alone may be a pick, or the revert of a change that it never had.
func (s *search) newerOrigin(t *track, pinned int) (none drift.File, err error) {
	const fewestChanges = 3
	nearest, changes := t.nearest(t.last()), 0
	for i := nearest; i > pinned; i-- {
		if has, err := s.has(t, i, pinned); err != nil {
			return none, err
		} else if has {
			changes++
		}
		if changes == fewestChanges {
			return t.versions[nearest].File, nil
		}
	}
	return none, nil
}

// hasMostOf reports whether the copy shows the change that made a version, or part of it and is the nearer for that.
func (s *search) hasMostOf(t *track, i int) (bool, error) {
	shows := func(state evidence.State, before, after fit) bool {
		return state == evidence.Present || (state == evidence.Partly && after.isNearerThan(before))
	}
	state, err := s.ask(t, i-1, i)
	if err == nil && state == evidence.Partly {
		texts, err := textsOf(s.contentOf(t, i-1), s.contentOf(t, i), s.ourContent(t))
		if texts != nil && plainlyLacksPart(texts[0], texts[1], texts[2]) {
			return false, err
		}
	}
	if err != nil || shows(state, t.fitAt(i-1), t.fitAt(i)) {
		return err == nil, err
	}
	state, beneath, err := s.askBeneath(t, i-1, i, i)
	if beneath == nil || err != nil {
		return false, err
	}
	versions, err := textsOf(s.contentOf(t, i-1), s.contentOf(t, i))
	if versions == nil {
		return false, err
	}
	if state == evidence.Unclear && onlyRespaces(versions[0], versions[1]) {
		if !t.versions[i-2].Exists() {
			return true, nil
		}
		return s.hasMostOf(t, i-1) // Our own lines there need none of that, so the change before it decides.
	}
	ours := text{path: t.Name, content: beneath}
	return shows(state, ours.fitTo(versions[0]), ours.fitTo(versions[1])), nil
}

// plainlyLacksPart reports whether no edit of ours explains what a copy lacks of a change: the rest would merge in
// cleanly, or the copy has just the new version's lines in another order.
func plainlyLacksPart(before, after, ours []byte) bool {
	merged, conflicts, err := merge.Merge(before, ours, after, merge.Labels{})
	mergesIn := err == nil && conflicts == 0 && !bytes.Equal(merged, ours)
	return mergesIn || evidence.Distance(after, ours) == 0
}

// onlyRespaces reports whether two texts differ only in the spaces between the words and signs of lines without a string.
func onlyRespaces(before, after []byte) bool {
	return slices.EqualFunc(strings.Split(string(before), "\n"), strings.Split(string(after), "\n"), func(a, b string) bool {
		indent := func(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
		return a == b || (!strings.ContainsAny(a, "\"'`") && indent(a) == indent(b) && slices.Equal(wordOrSign.FindAllString(a, -1), wordOrSign.FindAllString(b, -1)))
	})
}

// orNearest returns the nearest version if the copy lacks the changes since, taken together, and otherwise the one found.
func (s *search) orNearest(t *track, nearest, found, pinned int) (int, error) {
	if t.fitAt(nearest) == t.fitAt(found) {
		return found, nil
	}
	state, _, err := s.askBeneath(t, nearest, pinned, pinned)
	// Among many changes, some line is found by chance.
	lacksMany := state == evidence.Partly && pinned-nearest >= reach
	if found < pinned || state == evidence.Absent || lacksMany {
		return nearest, err
	}
	return found, err
}

// lookedBack is what the changes up to a version say of a copy.
type lookedBack struct {
	base   int  // The version before the oldest change that it lacks, or else the one looked back from.
	undone bool // It also lacks a change that our patch seems to undo.
}

// lookBack asks, newest first, for the changes between the versions that have been read.
// A copy can have a later change and lack an earlier one, if it picked the later.
func (s *search) lookBack(t *track, nearest, from int) (lookedBack, error) {
	found := lookedBack{base: from}
	for i := from; i > max(0, nearest-reach); i-- {
		lacks, err := s.lacks(t, i, from)
		if lacks && err == nil {
			found.undone, err = s.isUndone(t, i, nearest, from)
		}
		if err != nil || found.undone {
			return found, err
		}
		if lacks {
			found.base = i - 1
		}
	}
	return found, nil
}

// isUndone reports whether a change that the copy lacks seems to have been taken, and then patched out: another of our
// files has its part of that commit, and this one has edits of its own at those lines, and a later change.
func (s *search) isUndone(t *track, i, nearest, last int) (bool, error) {
	commit := t.versions[i].since
	hasItsPart := func(other *track) bool {
		made := other.at(commit)
		return other != t && other.versions[made].since == commit && made > 1 && other.nearest(other.last()) >= made
	}
	if i == last || !slices.ContainsFunc(t.line.tracks, hasItsPart) || !s.conflicts(t, i-1, i) {
		return false, nil
	}
	for later := i + 1; later <= last; later++ {
		if has, err := s.has(t, later, nearest); has || err != nil {
			return has, err
		}
	}
	return false, nil
}

// findReverted is the one place where the newer version is taken in doubt. If a copy may have a change from after
// the pin which upstream has since taken back, then the pin's version would make that change our patch for ever.
func (s *search) findReverted(l *line, pin int, possible [][]int, found *Origin) error {
	newer := make([][]int, len(l.tracks))
	var needed []drift.File
	for i, t := range l.tracks {
		pinned := t.versions[t.at(pin)].File
		if _, isOlder := found.Bases[t.Name]; isOlder || !pinned.IsRegular() || t.fitAt(t.at(pin)).isMatch() {
			continue
		}
		newer[i] = t.newerCandidates(t.at(pin), possible[i])
		if len(newer[i]) > 0 {
			needed = append(needed, pinned, t.versions[t.lastPresent()].File)
		}
	}
	if err := object.Prefetch(s.Side.Upstream, needed); err != nil {
		return err
	}
	bases := make([]int, len(l.tracks))
	err := parallel.Each(len(l.tracks), func(i int) (err error) {
		bases[i], err = s.newestReverted(l.tracks[i], l.tracks[i].at(pin), newer[i], possible[i])
		return err
	})
	for i, t := range l.tracks {
		if bases[i] > 0 {
			found.Bases[t.Name] = t.versions[bases[i]].File
			found.Doubtful = slices.DeleteFunc(found.Doubtful, func(name string) bool { return name == t.Name })
		}
	}
	return err
}

// lastPresent returns the tip's version or, if upstream has renamed or deleted the file, the one before.
func (t *track) lastPresent() int {
	if last := t.last(); last == 0 || t.versions[last].Exists() {
		return last
	}
	return t.last() - 1
}

// newerCandidates returns the versions between the pin's and the tip's that a copy may stem from, in order.
// The next one is always among them, because an edit of ours on its lines makes it look further than it is.
func (t *track) newerCandidates(pinned int, possible []int) []int {
	candidates := slices.Clone(possible)
	if t.canAsk(pinned + 1) {
		candidates = append(candidates, pinned+1)
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(v int) bool { return v <= pinned || v >= t.lastPresent() })
}

// newestReverted returns the newest of some versions whose changes the copy may have, and the tip has not, or 0.
func (s *search) newestReverted(t *track, pinned int, newer, possible []int) (int, error) {
	for _, v := range slices.Backward(newer) {
		isLikely := slices.Contains(possible, v) || t.fitAt(v).isNearerThan(t.fitAt(pinned))
		atTip, err := s.askOf(t, pinned, v, s.contentOf(t, t.lastPresent()))
		if err != nil {
			return 0, err
		}
		// A change that is partly there has mostly just been built upon.
		isTakenBack := atTip == evidence.Absent
		if t.fitAt(v).isMatch() {
			isTakenBack = atTip.LacksSome()
		}
		if !isTakenBack {
			continue
		}
		ours, err := s.ask(t, pinned, v)
		if err != nil {
			return 0, err
		}
		if !isLikely && !ours.HasSome() {
			continue // An edit of ours beside the change makes that version further, and only the change's own lines outweigh that.
		}
		// Where a sync from the pin conflicts, a person sees both sides anyway.
		if ours != evidence.Absent && !s.conflicts(t, pinned, t.lastPresent()) {
			return v, nil
		}
	}
	return 0, nil
}

// keepRecorded leaves a row its base where another would excuse a change that is waiting: upstream's
// tip has the change from the one to the other, and nothing shows that the copy does.
// Going back can do that too, if upstream has reverted something.
func (s *search) keepRecorded(found *Origin) error {
	if len(s.Recorded) == 0 {
		return nil
	}
	pin, err := s.Side.Source.Commit(found.ID)
	if err != nil {
		return err
	}
	var moves []*track
	var files []drift.File
	for _, c := range s.copies {
		recorded, hasRow := s.Recorded[c.Name]
		next, isOlder := found.Bases[c.Name]
		if !isOlder {
			if next, err = pin.File(c.Source); err != nil {
				return err
			}
		}
		if nextFit, _ := c.fitOf(next); hasRow && recorded != next && nextFit.likeness != equal {
			moves = append(moves, &track{copied: c, versions: []version{{File: recorded}, {File: next}, {File: c.Upstream}}})
			files = append(files, recorded, next, c.Upstream)
		}
	}
	if err := object.Prefetch(s.Side.Upstream, files); err != nil && !object.IsUnreadable(err) {
		return err
	}
	excuses := make([]bool, len(moves))
	err = parallel.Each(len(moves), func(i int) (err error) {
		excuses[i], err = s.excusesChange(moves[i])
		return err
	})
	for i, t := range moves {
		if excuses[i] {
			found.Bases[t.Name] = s.Recorded[t.Name]
		}
	}
	return err
}

// excusesChange is given a track of three versions: the recorded base, the new one, and the tip's.
func (s *search) excusesChange(t *track) (bool, error) {
	const recorded, next, tip = 0, 1, 2
	// A mirror's row shows that the copy once was its base, which outweighs a guess.
	wasMirror := t.Row != nil && t.Row.Kind == baseline.Mirror && t.versions[recorded].IsRegular() && t.versions[next].IsRegular()
	switch {
	case wasMirror:
		state, err := s.ask(t, recorded, next)
		return state != evidence.Present, err
	case !t.versions[next].Exists():
		return true, nil // Without a base, the copy would pass for our own once upstream deletes the file.
	case t.versions[recorded] == t.versions[tip]:
		return false, nil // Nothing is waiting.
	case !t.versions[recorded].Exists():
		return !t.isRelated(next), nil // A file that was taken for our own may turn out to be a copy.
	}
	if state, err := s.ask(t, recorded, next); err != nil || state == evidence.Present {
		return false, err
	}
	state, err := s.askOf(t, recorded, next, s.contentOf(t, tip))
	return state != evidence.Absent, err
}
