package controls

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// victim is a green path, and a private copy of the input in which it is green.
type victim struct {
	drift.Path
	in drift.Input
}

func (v *victim) editUpstream(edit object.Edit) (err error) {
	v.in.Upstream, err = v.in.Upstream.With(edit)
	return err
}

// removeOriginal also removes those of the maps further out, which would take its place.
func (v *victim) removeOriginal() error {
	for _, source := range append(v.in.Scope.SourcesOf(v.Name), v.Source) {
		if err := v.editUpstream(object.Edit{Path: source}); err != nil {
			return err
		}
	}
	return nil
}

func (v *victim) editDownstream(edit object.Edit) (err error) {
	v.in.Downstream, err = v.in.Downstream.With(edit)
	return err
}

func (v *victim) editRow(change func(*baseline.Row)) {
	row := v.Recorded()
	change(&row)
	v.Row, v.in.Baseline = &row, v.in.Baseline.With([]baseline.Row{row}, nil)
}

// candidates returns the paths in scope that the real run showed, plain mirrors first.
func (b *bench) candidates(yield func(*drift.Path) bool) {
	b.suitable(func(*drift.Path) bool { return true })(yield)
}

// suitable returns the candidates that pass a test. The test comes first, since followsSource costs more.
func (b *bench) suitable(suits func(*drift.Path) bool) iter.Seq[*drift.Path] {
	return func(yield func(*drift.Path) bool) {
		for _, list := range [][]drift.Path{b.real.Samples, b.real.Paths} {
			for i := range list {
				if p := &list[i]; suits(p) && followsSource(&b.in, p) && !yield(p) {
					return
				}
			}
		}
	}
}

// followsSource reports whether an edit of upstream's file at a path's source reaches the path.
func followsSource(in *drift.Input, p *drift.Path) bool {
	return p.InScope() && slices.Contains(in.Scope.Places(p.Source), p.Name)
}

func (b *bench) mirrored() (*victim, error) {
	return b.pick(baseline.Mirror, func(p *drift.Path) bool { return p.State() == drift.Same && p.Finding == "" })
}

func (b *bench) diverged() (*victim, error) {
	return b.pick(baseline.Patch, func(p *drift.Path) bool {
		// A mode alone will not do: the two-column rule does not consult the row where the blobs are equal.
		return p.Expected.Blob != p.Downstream.Blob && p.Severity != drift.Error && p.Row != nil && p.Row.Upstream.Blob == p.Upstream.Blob
	})
}

// pick returns the first real victim that suits, or else makes one of the given kind.
func (b *bench) pick(kind baseline.Kind, suits func(*drift.Path) bool) (*victim, error) {
	for p := range b.suitable(suits) {
		if p.Upstream.IsRegular() && p.Patches() == nil {
			return &victim{*p, b.in}, nil
		}
	}
	for p := range b.candidates {
		return b.scratchVictim(*p, kind)
	}
	return nil, b.noVictim()
}

// noVictim breaks a control, unless all that is in scope is generated. The generators' own controls then stand for it.
func (b *bench) noVictim() error {
	if len(b.in.Scope.Generators) == 0 || b.hasRowOfMap() {
		return errNoVictim
	}
	return &outcomeError{NotApplicable, "every file in scope is generated"}
}

// hasRowOfMap goes by the rows, since a comparison that is blind to a map would show none of its paths either.
func (b *bench) hasRowOfMap() bool {
	for row := range b.in.Baseline.Rows("") {
		if b.in.Scope.DerivationOf(row.Path).HasOriginal() {
			return len(b.in.Scope.Maps) > 0
		}
	}
	return false
}

var errNoVictim = &outcomeError{Broken, "no path is in scope, so there is nothing to plant a fault in; check the maps in " + drift.ConfigFile}

// scratchVictim returns a victim at a real path, with scratch content and a row of the given kind.
func (b *bench) scratchVictim(p drift.Path, kind baseline.Kind) (*victim, error) {
	paths := []drift.Path{p}
	in, err := makeGreen(b.in, paths, kind)
	return &victim{paths[0], in}, err
}

// makeGreen gives the paths scratch content on both sides, and rows of the given kind that fit it.
func makeGreen(in drift.Input, paths []drift.Path, kind baseline.Kind) (drift.Input, error) {
	var theirs, ours []object.Edit
	var rows []baseline.Row
	var err error
	if slices.ContainsFunc(paths, func(p drift.Path) bool { return p.Patches() != nil }) {
		if in, err = withoutPatches(in); err != nil {
			return in, err
		}
	}
	for i := range paths {
		p, row := &paths[i], baseline.Row{Path: paths[i].Name, Kind: kind}
		content := scratch("a green victim")
		theirs = append(theirs, in.Upstream.Put(p.Source, object.Regular, content))
		content = in.Scope.Transform(p.Name, content)
		if kind == baseline.Patch {
			content, row.Reason = slices.Concat(content, []byte(scratchPatchText)), "A control's scratch divergence."
		}
		ours = append(ours, in.Downstream.Put(p.Name, object.Regular, content))
		row.Upstream, row.Downstream = theirs[i].File, ours[i].File
		p.Upstream, p.Downstream, p.Row = row.Upstream, row.Downstream, &row
		rows = append(rows, row)
	}
	in.Baseline = in.Baseline.With(rows, nil)
	if in.Upstream, err = in.Upstream.With(theirs...); err != nil {
		return in, err
	}
	in.Downstream, err = in.Downstream.With(ours...)
	return in, err
}

// vacant returns a path in scope that neither side holds: a new name beside a
// real file, or, where the maps admit no new name, a real one emptied in memory.
func (b *bench) vacant() (*victim, error) {
	ruledOut := false
	for p := range b.candidates {
		if !b.in.Scope.Admits(p.Name, p.Source) {
			ruledOut = true
			continue
		}
		v := &victim{drift.Path{Name: sibling(p.Name), Source: sibling(p.Source)}, b.in}
		if !b.in.Scope.Admits(v.Name, v.Source) {
			v.Name, v.Source = p.Name, p.Source
		}
		var err error
		if v.in, err = withoutPatches(v.in); err != nil {
			return nil, err
		}
		v.in.Baseline = v.in.Baseline.With(nil, []string{v.Name})
		return v, errors.Join(v.removeOriginal(), v.editDownstream(object.Edit{Path: v.Name}))
	}
	if ruledOut {
		return nil, &outcomeError{NotApplicable, "only_existing keeps upstream's new files out of the scope"}
	}
	return nil, b.noVictim()
}

func sibling(name string) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + "-driftgate-control" + extension
}

func (b *bench) watched(name string) (*victim, error) {
	p, err := b.look(b.in, name)
	switch {
	case err != nil:
		return nil, err
	case !p.InScope():
		return nil, &outcomeError{Broken, fmt.Sprintf("the watched %s is not a file in the scope, so no change to it can be seen; fix the maps or watch in %s", quote.Path(name), drift.ConfigFile)}
	case !p.HasOriginal():
		return b.generated(p)
	case needsScratch(&p):
		return b.scratchVictim(p, baseline.Mirror)
	}
	return &victim{p, b.in}, nil
}

// needsScratch reports whether a path cannot be a victim as it is: it is red already, or its patches would not fit a planted edit.
func needsScratch(p *drift.Path) bool {
	return p.Severity == drift.Error || p.Patches() != nil
}

// withoutPatches serves a victim with scratch content, to which no patch would apply.
func withoutPatches(in drift.Input) (_ drift.Input, err error) {
	in.Scope, err = in.Scope.WithPatches(drift.Snapshot{})
	return in, err
}
