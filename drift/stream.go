package drift

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// stream is the files of the downstream, or of one map under their downstream names.
type stream struct {
	*object.Walker
	of   *compiledMap // Nil for the downstream and the patches.
	side string
	here bool // It stands at the path being visited.
	done bool
	turn int // Its position among the streams. Those at one path move on in this order.

	sources map[string]string // Under a rename: upstream's paths by ours.
}

// streams returns the upstream streams first: where the downstream has the
// same subtree, it then finds it already read.
func (in *Input) streams() ([]*stream, error) {
	if !in.Scope.isCompiled() {
		return nil, ErrNoScope
	}
	if !in.Scope.canTransform() {
		return nil, errNoPatches
	}
	if !object.KnownFormat(in.Upstream.Format) || !object.KnownFormat(in.Downstream.Format) {
		return nil, errors.New("the input needs both snapshots, each with the Format drift.SHA1 or drift.SHA256")
	}
	if err := in.Scope.refuseMisreadPatches(in.Upstream); err != nil {
		return nil, err
	}
	var streams []*stream
	for _, m := range in.comparedMaps() {
		if !in.Scope.needsTreeOf(m) {
			continue
		}
		s, err := in.streamOf(m)
		if err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	if in.Scope.patches != nil {
		// A file that a patch makes is in neither tree if our copy lacks it.
		streams = append(streams, &stream{Walker: object.Walk(in.Scope.patches.Names, "", "", in.enters), side: "the patches"})
	}
	walker := object.Walk(in.Downstream, "", "", func(folder string) bool { return in.enters(folder) && in.Scope.reaches(folder) })
	return append(streams, &stream{Walker: walker, side: "the downstream"}), nil
}

// comparedMaps returns the maps that Only leaves in the comparison, innermost first.
func (in *Input) comparedMaps() []*compiledMap {
	if in.Only == "" {
		return in.Scope.allMaps
	}
	return slices.Collect(in.Scope.index.all.around(in.Only))
}

func (in *Input) streamOf(m *compiledMap) (*stream, error) {
	s, from := &stream{of: m, side: fmt.Sprintf("upstream %q", m.scope.Name)}, m.From
	tree, err := in.upstreamOf(m.scope)
	switch {
	case err != nil:
	case m.generator != nil:
		tree, err = in.outputTree(m, tree)
	case m.renaming != nil:
		tree, s.sources, err = in.renamedTree(m, tree)
		from = m.To
	}
	s.Walker = object.Walk(tree, from, m.To, func(folder string) bool { return in.enters(folder) && m.reaches(folder) })
	return s, err
}

// enters reports whether Only lets the comparison into a downstream folder.
func (in *Input) enters(folder string) bool { return in.Only == "" || object.Within(in.Only, folder) }

// upstreamOf returns the tree of our own upstream, or of one that overlaps it.
func (in *Input) upstreamOf(scope *Scope) (Snapshot, error) {
	tree := in.Upstream
	if scope != in.Scope {
		tree = in.Rivals[scope.Name].Upstream
		if tree.Format == 0 {
			return tree, fmt.Errorf("upstream %q shares a directory with %q, but its tree was not given", scope.Name, in.Scope.Name)
		}
	}
	if tree.Format != in.Downstream.Format {
		return tree, fmt.Errorf("upstream %q uses %s and the downstream %s, so their blob ids cannot be compared; use repositories of one object format", scope.Name, tree.Format, in.Downstream.Format)
	}
	return tree, nil
}

func (s *stream) advance() error {
	s.here, s.done = false, !s.Next()
	if s.done {
		return s.about(s.Err())
	}
	if len(s.Path) == 0 {
		return s.of.place.Key("to").Errorf("%s is one file, so to must name a file too", quote.Path(s.of.From))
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
	in.AllowEmpty = true // The commit may be an older one, and only a comparison gives a verdict.
	streams, err := in.streams()
	if err != nil {
		return err
	}
	for _, s := range streams {
		if err := s.Drain(); err != nil {
			return s.about(err)
		}
	}
	return nil
}
