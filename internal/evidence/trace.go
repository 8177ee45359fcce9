package evidence

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// History is what became of one upstream file. The zero ID is an empty file.
type History struct {
	Versions []object.ID // Along the main line, oldest first.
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
	}
	if err := t.advanceTo(len(t.Versions)); err != nil {
		return nil, err
	}
	line := newTimeline(t.copy, t.runs)
	tallies := make([]Tally, len(steps))
	for n := range steps {
		for _, s := range sites[n] {
			tallies[n].Add(line.settle(s, steps[n]))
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
	recent  []cached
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

// advanceTo takes in the versions before end.
func (t *tracer) advanceTo(end int) error {
	for ; t.seen < end; t.seen++ {
		m, err := t.matched(t.Versions[t.seen])
		if err != nil {
			return err
		}
		for _, run := range m.runs {
			life, known := t.runs[run]
			if !known {
				life.first = t.seen
			}
			life.last = t.seen
			t.runs[run] = life
		}
		t.missing = slices.DeleteFunc(t.missing, func(l *line) bool {
			if m.count(l.key) < l.count {
				l.dropped = t.seen
			}
			return l.dropped != never
		})
	}
	return nil
}

// site is what is remembered of an edit until all versions have been seen.
type site struct {
	// passage is the copy's lines from the landmark above the edit to the one below.
	passage merge.Span
	// How long the runs of the two versions are that have the whole passage; 0 for none.
	before, after  int
	removed, added []line
}

// line is an added or removed line.
type line struct {
	id, key int32
	sign    sign
	at      int        // Its partner in the copy.
	gap     merge.Span // For a missing line, the copy's lines from the one above it to the one below.
	count   int        // How many lines like it the changed file has.
	dropped int        // The first later version that has fewer.
}

const never = 1 << 30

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
		for i := range s.added {
			if s.added[i].sign.isWanting() {
				t.missing = append(t.missing, &s.added[i])
			}
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (c *change) siteOf(f finding) *site {
	s := &site{passage: c.around(f.New, c.after.isLandmark)}
	s.before, s.after = longestAround(c.before.runs, s.passage), longestAround(c.after.runs, s.passage)
	for i, sign := range f.removed {
		if n := f.Old.Start + i; sign != silent {
			s.removed = append(s.removed, line{id: c.before.IDs[n], sign: sign, at: c.before.at(n)})
		}
	}
	var gap merge.Span
	for i, sign := range f.added {
		n := f.New.Start + i
		if i == 0 || c.isPaired(n-1) || c.isPaired(n) {
			gap = c.around(merge.Span{Start: n, End: n + 1}, c.isPaired)
		}
		if key := c.after.keys[n]; sign != silent {
			s.added = append(s.added, line{c.after.IDs[n], key, sign, c.after.at(n), gap, c.after.count(key), never})
		}
	}
	return s
}

func (c *change) isPaired(line int) bool {
	return c.after.at(line) != nowhere && c.after.weight(line) == distinctive
}

// around returns the copy's lines from the partner of the nearest fitting line
// above s to that of the nearest below. If we moved one past the other, it is empty.
func (c *change) around(s merge.Span, fits func(line int) bool) merge.Span {
	const reach = 2000 // A table may have no such line.
	above, below := s.Start-1, s.End
	for above >= 0 && s.Start-above < reach && !fits(above) {
		above--
	}
	for below < c.after.len() && below-s.End < reach && !fits(below) {
		below++
	}
	from, to := c.after.at(above), c.after.at(below)
	if isLost := above >= 0 && from == nowhere; isLost || to <= from {
		return merge.Span{}
	}
	return merge.Span{Start: from, End: to + 1}
}

func covers(run, passage merge.Span) bool {
	return passage.Len() > 0 && run.Start <= passage.Start && passage.End <= run.End
}

func longestAround(runs []merge.Span, passage merge.Span) int {
	for _, run := range runs {
		if covers(run, passage) {
			return run.Len()
		}
	}
	return 0
}
