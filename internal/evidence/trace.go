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
	line := newTimeline(t.copy, t.runs, t.Pin)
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
	atPin   *file                   // Nil until that version has been seen.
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
		if t.seen == t.Pin {
			t.atPin = m.file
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
			if s.added[i].sign.isWanting() {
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
