package evidence

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// Tracing many changes. Two versions cannot tell a copy that lacks a line from one that has taken
// upstream's later rewrite of it. So the tracer reads all of the file's versions, oldest first, and
// matches each with the copy. It keeps only the runs, the stretches of the copy that a version has
// line for line, each with the first and the last version that has it. On the way it judges each
// change from its two versions, and keeps a small site for each edit, so memory does not grow with
// the versions' text. At the end the runs make a timeline, which corrects each site.
//
// Of a change that the pin has, other versions can tell more than the pin's only where the copy differs from that.
// So a stretch of versions is halved until its two ends are alike in those places, and the rest of it is not read.

// History is what became of one upstream file. The zero ID is an empty file.
type History struct {
	Versions []object.ID // Along the main line, oldest first.
	Pin      int         // Which of them the copy is known to have started from, at the earliest.
	Read     func(object.ID) ([]byte, error)
}

// Step is one commit's change to the file.
type Step struct {
	Before, After object.ID
	// Earlier is how many versions came before the change, and Later is the first
	// that came of it. They differ only for a change that never reached the main line.
	Earlier, Later int
	// Passed says that the copy is known to have followed upstream past the
	// change. It decides only where upstream took the change back.
	Passed bool
	// InPin says that the change leads to the pin.
	InPin bool
}

// Trace is [Of] for many changes to one file, with upstream's history as further
// evidence: a change also counts where the copy has what upstream later made of
// it. The tallies are evidence, and never proof.
func Trace(copy []byte, history History, steps []Step) ([]Tally, error) {
	t := tracer{History: history, runs: make(map[merge.Span]lifetime)}
	var err error
	if t.copy, err = new(reader).read(copy); err != nil {
		return nil, err
	}
	if err := t.findOwnPlaces(steps); err != nil {
		return nil, err
	}
	order := make([]int, len(steps))
	for i := range order {
		order[i] = i
	}
	// In step with the versions, nearly every blob is read once.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(steps[a].Later, steps[b].Later) })
	sites := make([][]*site, len(steps))
	for _, n := range order {
		if err := t.advanceTo(steps[n].Later); err != nil {
			return nil, err
		}
		if sites[n], err = t.examine(steps[n]); err != nil {
			return nil, err
		}
		t.due = steps[n].Later
	}
	if err := t.advanceTo(len(t.Versions)); err != nil {
		return nil, err
	}
	line := newTimeline(t.copy, t.runs, t.Pin)
	tallies := make([]Tally, len(steps))
	for n := range steps {
		for _, s := range sites[n] {
			tallies[n].Add(line.reconsider(s, steps[n]))
		}
	}
	return tallies, nil
}

type tracer struct {
	History
	copy    *file
	seen    int                     // How many versions are in runs.
	runs    map[merge.Span]lifetime // The stretches of the copy that some version has.
	missing []*line                 // Added lines that the copy lacks, and upstream still has.
	atPin   *file                   // Nil until that version has been seen.
	recent  []cached

	own       []merge.Span // Where the copy differs from the pin's version, with the lines around.
	skippable int          // Versions from this one on are all read.
	due       int          // The first version that came of the last step. It is read in any case.
	lastForm  []int32      // The form of the last version seen.
}

type cached struct {
	id object.ID
	*matched
}

func (t *tracer) matched(id object.ID) (*matched, error) {
	const kept = 6
	if at := slices.IndexFunc(t.recent, func(c cached) bool { return c.id == id }); at >= 0 {
		return t.recent[at].matched, nil
	}
	content, err := t.Read(id)
	if err != nil {
		return nil, err
	}
	f, err := t.copy.reader.read(content)
	if err != nil {
		return nil, err
	}
	m := match(f, t.copy)
	t.recent = slices.Insert(t.recent[:min(len(t.recent), kept-1)], 0, cached{id, m})
	return m, nil
}

// findOwnPlaces prepares for skipping versions. A change that the pin lacks needs all of those after the pin.
func (t *tracer) findOwnPlaces(steps []Step) error {
	t.skippable = len(t.Versions)
	if slices.ContainsFunc(steps, func(s Step) bool { return !s.InPin }) {
		t.skippable = t.Pin
	}
	if t.skippable == 0 {
		return nil
	}
	pinned, err := t.matched(t.Versions[t.Pin])
	if err != nil {
		return err
	}
	for _, e := range merge.Compare(pinned.keys, t.copy.keys) {
		t.own = append(t.own, merge.Span{Start: max(e.New.Start-near, 0), End: min(e.New.End+near, t.copy.len())})
	}
	return nil
}

// form sums up a version in the places where the copy differs from the pin: which of the copy's lines it has there,
// and its own lines between those. The versions between two with the same form are skipped.
func (t *tracer) form(m *matched) (form []int32) {
	for _, place := range t.own {
		above := nowhere
		for at := place.Start; at < place.End; at++ {
			line := int(m.fromCopy[at])
			if line == nowhere {
				continue
			}
			if above != nowhere && above < line && line-above <= longestPassage {
				form = append(form, m.keys[above+1:line]...)
			}
			form = append(form, int32(-1-at))
			above = line
		}
	}
	return form
}

// advanceTo takes in the versions before end.
func (t *tracer) advanceTo(end int) error {
	for t.seen < end {
		last := end - 1
		switch {
		case t.seen == t.due, t.seen >= t.skippable:
			last = t.seen
		case t.seen <= t.Pin:
			last = min(last, t.Pin)
		}
		if err := t.takeUpTo(last); err != nil {
			return err
		}
	}
	return nil
}

// takeUpTo takes in a version, after those before it that may have another form.
func (t *tracer) takeUpTo(last int) error {
	m, err := t.matched(t.Versions[last])
	if err != nil {
		return err
	}
	var form []int32
	if last <= t.skippable {
		form = t.form(m)
	}
	for t.seen < last && !slices.Equal(form, t.lastForm) {
		if err := t.takeUpTo((t.seen + last) / 2); err != nil {
			return err
		}
	}
	t.seen, t.lastForm = last+1, form
	if last == t.Pin {
		t.atPin = m.file
	}
	for _, run := range m.runs {
		life, known := t.runs[run]
		if !known {
			life.first = last
		}
		life.last = last
		t.runs[run] = life
	}
	t.missing = slices.DeleteFunc(t.missing, func(l *line) bool {
		if m.count(l.key) < l.count {
			l.dropped = last
		}
		return l.dropped != never
	})
	return nil
}

func (t *tracer) examine(step Step) ([]*site, error) {
	before, err := t.matched(step.Before)
	if err != nil {
		return nil, err
	}
	after, err := t.matched(step.After)
	if err != nil {
		return nil, err
	}
	c := newChange(before, after)
	var sites []*site
	for _, f := range c.find(nil) {
		s := c.siteOf(f)
		s.removesNewLines = t.areNewSincePin(before.file, f.Old)
		for i := range s.added {
			if s.added[i].state.isMissingOrUnclear() {
				t.missing = append(t.missing, &s.added[i])
			}
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (t *tracer) areNewSincePin(f *file, s merge.Span) bool {
	if t.atPin == nil {
		return false
	}
	heaviest := f.heaviest(s)
	for i := s.Start; i < s.End; i++ {
		if key := f.keys[i]; f.weight(i) == heaviest && t.atPin.count(key) >= f.count(key) {
			return false
		}
	}
	return true
}

// site is what is remembered of an edit until all versions have been seen.
type site struct {
	// passage is the copy's lines from the landmark above the edit to the one below.
	passage merge.Span
	// How long the runs of the two versions are that have the whole passage; 0 for none.
	before, after   int
	removed, added  []line
	removesNewLines bool // The pin's version had none of the lines that it removes.
	isDistinctive   bool // One of its lines is.
}

// line is an added or removed line.
type line struct {
	id, key int32
	state   lineState
	at      int        // Its partner in the copy.
	gap     merge.Span // For a missing line, the copy's lines from the one above it to the one below.
	count   int        // How many lines like it the changed file has.
	isNew   bool       // It is distinctive, and the file had none like it.
	dropped int        // The first later version that has fewer.
}

const never = 1 << 30

func (c *change) siteOf(f finding) *site {
	s := &site{passage: c.facing(c.after.widen(f.New, c.after.isLandmark))}
	s.isDistinctive = max(c.before.heaviest(f.Old), c.after.heaviest(f.New)) == distinctive
	s.before, s.after = longestAround(c.before.runs, s.passage), longestAround(c.after.runs, s.passage)
	for i, state := range f.removed {
		if n := f.Old.Start + i; state != lineIgnored {
			s.removed = append(s.removed, line{id: c.before.IDs[n], state: state, at: c.before.at(n)})
		}
	}
	var gap merge.Span
	var isRewrapped bool
	for i, state := range f.added {
		n := f.New.Start + i
		if i == 0 || c.isPaired(n-1) || c.isPaired(n) {
			lines := c.after.widen(merge.Span{Start: n, End: n + 1}, c.isPaired)
			gap = c.facing(lines)
			isRewrapped = !c.isPaired(n) && c.isRewrapped(lines, gap)
		}
		if isRewrapped && state == lineUnclear {
			state = linePresent
		}
		if key := c.after.keys[n]; state != lineIgnored {
			s.added = append(s.added, line{c.after.IDs[n], key, state, c.after.at(n), gap, c.after.count(key), c.isNew(n), never})
		}
	}
	return s
}

func (c *change) isPaired(line int) bool {
	return c.after.at(line) != nowhere && c.after.weight(line) == distinctive
}

// widen adds to some lines all those up to the nearest fitting line on each side.
func (f *file) widen(s merge.Span, fits func(line int) bool) merge.Span {
	const reach = 2000 // A table may have no such line.
	wide := s
	for wide.Start > 0 && s.Start-wide.Start < reach && !fits(wide.Start-1) {
		wide.Start--
	}
	for wide.End < f.len() && wide.End-s.End < reach && !fits(wide.End) {
		wide.End++
	}
	return wide
}

// facing returns the copy's lines from the partner of the line above s to that of
// the line below, both included. If we moved one past the other, it is the whole copy.
func (c *change) facing(s merge.Span) merge.Span {
	from, to := c.after.at(s.Start-1), c.after.at(s.End)
	isLost := s.Start > 0 && from == nowhere
	if isLost || to <= from {
		return merge.Span{Start: -1, End: c.copy.len() + 1}
	}
	return merge.Span{Start: from, End: to + 1}
}

// isRewrapped reports lines of after that the copy has with other line breaks, as a formatter leaves them.
func (c *change) isRewrapped(lines, facing merge.Span) bool {
	const longest = 200
	if max(lines.Len(), facing.Len()) > longest {
		return false
	}
	ours := c.copy.Bytes(merge.Span{Start: facing.Start + 1, End: facing.End - 1})
	return bytes.Equal(squeeze(ours), squeeze(c.after.Bytes(lines)))
}

func covers(run, passage merge.Span) bool {
	return run.Start <= passage.Start && passage.End <= run.End
}

func longestAround(runs []merge.Span, passage merge.Span) int {
	for _, run := range runs {
		if covers(run, passage) {
			return run.Len()
		}
	}
	return 0
}
