package underway

import (
	"bytes"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/baseline"
)

// change is what one round did to the baseline.
type change struct {
	before, after *baseline.Baseline
	paths         []string // Of the rows that differ.
}

func (s *Sync) changeOf(round Round) (c change, err error) {
	if c.before, err = baseline.Parse(s.Baseline, round.Before); err != nil {
		return c, err
	}
	if c.after, err = baseline.Parse(s.Baseline, round.After); err != nil {
		return c, err
	}
	for row := range c.before.Rows("") {
		if other, _ := c.after.Row(row.Path); other != *row {
			c.paths = append(c.paths, row.Path)
		}
	}
	for row := range c.after.Rows("") {
		if _, listed := c.before.Row(row.Path); !listed {
			c.paths = append(c.paths, row.Path)
		}
	}
	return c, nil
}

// showsIn reports whether a baseline has something that a round wrote. One that cannot be read may have.
func (s *Sync) showsIn(content []byte) bool {
	rows, err := baseline.Parse(s.Baseline, content)
	return err != nil || slices.ContainsFunc(s.Rounds, func(round Round) bool {
		if bytes.Equal(content, round.Before) {
			return false
		}
		c, err := s.changeOf(round)
		if err != nil || bytes.Equal(content, round.After) {
			return err == nil
		}
		pinShows := rows.Pin() != c.before.Pin() && rows.Pin() == c.after.Pin()
		return pinShows || slices.ContainsFunc(c.paths, func(path string) bool { return RowText(rows, path) == RowText(c.after, path) })
	})
}

// Interrupted reports whether the last command ended before it wrote the baseline.
func (s *Sync) Interrupted(content []byte) bool {
	last := s.Rounds[len(s.Rounds)-1]
	return !last.IsRecord && bytes.Equal(content, last.Before) && !bytes.Equal(content, last.After)
}

// Undo returns a baseline without what the sync did, and with all that was recorded before it or beside it.
func (s *Sync) Undo(content []byte) ([]byte, error) {
	for _, round := range slices.Backward(s.Rounds) {
		switch {
		case bytes.Equal(content, round.Before):
		case bytes.Equal(content, round.After) && !round.IsRecord:
			content = round.Before
		default:
			rows, err := s.undoRound(content, round)
			if err != nil {
				return nil, err
			}
			content = rows.Bytes()
		}
	}
	return content, nil
}

func (s *Sync) undoRound(content []byte, round Round) (*baseline.Baseline, error) {
	rows, err := baseline.Parse(s.Baseline, content)
	if err != nil {
		return nil, err
	}
	c, err := s.changeOf(round)
	if err != nil {
		return nil, err
	}
	if notes := c.undoNotes(rows.Declined()); !slices.Equal(notes, rows.Declined()) {
		rows = rows.WithDeclined(notes)
	}
	if round.IsRecord {
		return rows, nil // The round that made the conflict restores its row.
	}
	var set []baseline.Row
	var remove []string
	for _, path := range slices.AppendSeq(c.paths, maps.Keys(s.Copies)) {
		old, wasListed := c.before.Row(path)
		now, listed := rows.Row(path)
		switch {
		case !wasListed && listed:
			remove = append(remove, path)
		case wasListed && old != now:
			set = append(set, s.withLaterReason(old, now, c.after))
		}
	}
	return rows.With(set, remove).WithHead(c.before.Pin(), c.before.Transforms()).WithArchive(c.before.Archive()), nil
}

// withLaterReason keeps the words that a person has since found for a divergence which is older than the sync.
func (s *Sync) withLaterReason(old, now baseline.Row, synced *baseline.Baseline) baseline.Row {
	written, _ := synced.Row(old.Path)
	wasConflict := s.Copies[old.Path] != nil && s.Copies[old.Path].Conflict != nil
	own := baseline.ParseReasons(now.Reason).Own()
	if !wasConflict && old.Kind == now.Kind && len(own) > 0 && !slices.Equal(own, baseline.ParseReasons(written.Reason).Own()) {
		old.Reason = own.With(baseline.ParseReasons(old.Reason).OfCommits()...).String()
	}
	return old
}

// undoNotes takes out the declined commits that the round added, and puts back those that it dropped.
func (c *change) undoNotes(notes []baseline.Declined) []baseline.Declined {
	before, after := c.before.Declined(), c.after.Declined()
	notes = slices.DeleteFunc(notes, func(note baseline.Declined) bool {
		return slices.Contains(after, note) && !slices.Contains(before, note)
	})
	for _, note := range before {
		if !slices.Contains(after, note) && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
