package drift

import (
	"bytes"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// stream is the files of the downstream, or of one map under their downstream names.
type stream struct {
	*object.Walker
	mount *mount // Nil for the downstream.
	side  string
	here  bool // It stands at the path being visited.
	done  bool
}

// streams returns the upstream streams first: where the downstream has the
// same subtree, it then finds it already read.
func (in *Input) streams() ([]*stream, error) {
	wanted := func(folder string) bool { return in.Only == "" || object.Within(in.Only, folder) }
	var streams []*stream
	for _, m := range in.Scope.claims {
		if !in.Scope.ties(m) || !wanted(m.To) {
			continue
		}
		tree := in.Upstream
		if m.scope != in.Scope {
			if tree = in.Rivals[m.scope.Name].Upstream; tree.Format == 0 {
				return nil, fmt.Errorf("upstream %q shares a folder with %q, but its tree was not given", m.scope.Name, in.Scope.Name)
			}
		}
		if tree.Format != in.Downstream.Format {
			return nil, fmt.Errorf("upstream %q uses %s and the downstream %s, so their blob ids cannot be compared; use repositories of one object format", m.scope.Name, tree.Format, in.Downstream.Format)
		}
		walker := object.Walk(tree, m.From, m.To, func(folder string) bool { return wanted(folder) && m.reaches(folder) })
		streams = append(streams, &stream{Walker: walker, mount: m, side: fmt.Sprintf("upstream %q", m.scope.Name)})
	}
	walker := object.Walk(in.Downstream, "", "", func(folder string) bool { return wanted(folder) && in.Scope.reaches(folder) })
	return append(streams, &stream{Walker: walker, side: "the downstream"}), nil
}

func (s *stream) advance() error {
	s.here, s.done = false, !s.Next()
	if s.done {
		return s.about(s.Err())
	}
	if len(s.Path) == 0 {
		return s.mount.place.Key("to").Errorf("%s is one file, so to must name a file too", quote.Path(s.mount.From))
	}
	return nil
}

func (s *stream) about(err error) error {
	if err != nil {
		return fmt.Errorf("reading %s: %w", s.side, err)
	}
	return nil
}

// Preload reads the trees that [Compare] will need, and enforces the limits on
// their size before anything is built from them. It does not use the baseline,
// so the two can load side by side.
func Preload(in Input) error {
	streams, err := in.streams()
	for _, s := range streams {
		if err == nil {
			err = s.about(s.Drain())
		}
	}
	return err
}

// join calls visit once for each path that a stream or a row has, in byte order.
// The streams that hold the path have here set.
func join(streams []*stream, rows *baseline.Baseline, prefix string, visit func(path string, row *baseline.Row) error) error {
	for _, s := range streams {
		if err := s.advance(); err != nil {
			return err
		}
	}
	// step visits the least path that is not after row's, and reports whether it came before.
	step := func(row *baseline.Row) (before bool, err error) {
		var least []byte
		for _, s := range streams {
			if !s.done && (least == nil || bytes.Compare(s.Path, least) < 0) {
				least = s.Path
			}
		}
		var path string
		switch {
		case least != nil && (row == nil || string(least) < row.Path):
			path, row, before = string(least), nil, true
		case row != nil:
			path = row.Path
		default:
			return false, nil
		}
		for _, s := range streams {
			s.here = !s.done && string(s.Path) == path
		}
		err = visit(path, row)
		for _, s := range streams {
			if s.here && err == nil {
				err = s.advance()
			}
		}
		return before, err
	}
	through := func(row *baseline.Row) error {
		for {
			if before, err := step(row); err != nil || !before {
				return err
			}
		}
	}
	for row := range rows.Rows(prefix) {
		if err := through(row); err != nil {
			return err
		}
	}
	return through(nil)
}
