package drift

import (
	"bytes"
	"slices"

	"github.com/driftgate/driftgate/baseline"
)

// visitor is given a path, and its row or nil. The streams that hold the path have here set.
type visitor func(path string, row *baseline.Row) error

// joiner holds the streams of a join. Only those of the maps around a path are open at it, however many there are in all.
type joiner struct {
	open  []*stream // In their turns.
	ahead []*stream // By their first paths, which are still to come.
	visit visitor
}

// join calls visit once for each path that a stream or a row has, in byte order.
// It passes over the rows that do not start with prefix.
func join(streams []*stream, rows *baseline.Baseline, prefix string, visit visitor) error {
	j := joiner{visit: visit}
	for i, s := range streams {
		if err := s.advance(); err != nil {
			return err
		}
		s.turn = i
		if !s.done {
			j.ahead = append(j.ahead, s)
		}
	}
	slices.SortFunc(j.ahead, func(a, b *stream) int { return bytes.Compare(a.Path, b.Path) })
	for row := range rows.Rows(prefix) {
		if err := j.visitBefore(row); err != nil {
			return err
		}
		if err := j.visitAt(row.Path, row); err != nil {
			return err
		}
	}
	return j.visitBefore(nil)
}

// visitBefore visits the paths of the streams that come before a row's, or all that are left if row is nil.
func (j *joiner) visitBefore(row *baseline.Row) error {
	for {
		first := j.earliest()
		switch {
		case first == nil:
			return nil
		case row != nil && string(first.Path) >= row.Path:
			return nil
		}
		if err := j.visitAt(string(first.Path), nil); err != nil {
			return err
		}
	}
}

// earliest returns the stream whose path comes first, or nil if all have ended.
func (j *joiner) earliest() (first *stream) {
	if len(j.ahead) > 0 {
		first = j.ahead[0]
	}
	for _, s := range j.open {
		if first == nil || bytes.Compare(s.Path, first.Path) < 0 {
			first = s
		}
	}
	return first
}

// visitAt visits one path, and moves the streams that hold it on.
func (j *joiner) visitAt(path string, row *baseline.Row) error {
	j.openAt(path)
	for _, s := range j.open {
		s.here = string(s.Path) == path
	}
	if err := j.visit(path, row); err != nil {
		return err
	}
	someEnded := false
	for _, s := range j.open {
		if !s.here {
			continue
		}
		if err := s.advance(); err != nil {
			return err
		}
		someEnded = someEnded || s.done
	}
	if someEnded {
		j.open = slices.DeleteFunc(j.open, func(s *stream) bool { return s.done })
	}
	return nil
}

// openAt opens the streams that start with a path.
func (j *joiner) openAt(path string) {
	for len(j.ahead) > 0 && string(j.ahead[0].Path) == path {
		at, _ := slices.BinarySearchFunc(j.open, j.ahead[0].turn, func(s *stream, turn int) int { return s.turn - turn })
		j.open, j.ahead = slices.Insert(j.open, at, j.ahead[0]), j.ahead[1:]
	}
}
