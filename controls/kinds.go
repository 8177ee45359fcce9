package controls

import (
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// faultsOfKinds lists the faults for what only some configs have: renames, patches, generators and covers.
func faultsOfKinds(scope *drift.Scope) (faults []fault) {
	if slices.ContainsFunc(scope.Maps, func(m drift.Map) bool { return len(m.Rename) > 0 }) {
		faults = append(faults, fault{name: "upstream-edit-renamed", story: "upstream edited a file that a map renames", ruledOut: never, victim: (*bench).renamed, plant: editUpstream})
	}
	if scope.Patches() != nil {
		faults = append(faults, fault{name: "lost-patch", story: "our copy lost its patches, and its row followed", ruledOut: twoColumn, victim: (*bench).patchedCopy, plant: losePatches})
	}
	for i := range scope.Generators {
		output := func(b *bench) (*victim, error) { return b.watched(scope.Generators[i].Outputs[0]) }
		faults = append(faults,
			fault{name: "generator-input", story: "upstream edited an input of a generated file", ruledOut: twoColumn, victim: output, plant: editInput},
			fault{name: "generated-edit", story: "the downstream edited a generated file", ruledOut: twoColumn, victim: output, plant: editDownstream})
	}
	if covers, _ := scope.Coverage(); len(covers) > 0 {
		faults = append(faults, fault{name: "unowned", story: "a file that no upstream owns was added", ruledOut: never, victim: (*bench).unowned, plant: addUnowned})
	}
	return faults
}

// find returns the first path that suits. The real run lists only some of the mirrors, so those are looked up by their rows.
func (b *bench) find(names iter.Seq[string], suits func(*drift.Path) bool) (*drift.Path, error) {
	for name := range names {
		if p, err := b.look(b.in, name); err != nil || suits(&p) {
			return &p, err
		}
	}
	return nil, nil //nolint:nilnil // None suits.
}

func (b *bench) renamed() (*victim, error) {
	for _, m := range b.in.Scope.Maps {
		renaming, err := glob.NewRenaming(m.Rename)
		if err != nil {
			return nil, err
		}
		p, err := b.find(b.renamedRows(m.To, renaming), func(p *drift.Path) bool { return followsSource(&b.in, p) })
		if err != nil {
			return nil, err
		}
		if p != nil {
			return b.scratchVictim(*p, baseline.Mirror)
		}
	}
	return nil, &outcomeError{NotApplicable, "no row is of a renamed file"}
}

// renamedRows yields the paths in a folder that a rename can give to another name.
func (b *bench) renamedRows(folder string, renaming *glob.Renaming) iter.Seq[string] {
	return func(yield func(string) bool) {
		for row := range b.in.Baseline.Rows(folder) {
			rest, below := object.Below(row.Path, folder)
			origins, _ := renaming.Origins(rest)
			if below && len(origins) > 0 && origins[0] != rest && !yield(row.Path) {
				return
			}
		}
	}
}

// patchedCopy returns a file that its patches change, as a mirror of what they give.
func (b *bench) patchedCopy() (*victim, error) {
	p, err := b.find(slices.Values(b.in.Scope.Patches().Paths()), func(p *drift.Path) bool {
		unpatched, _ := b.in.Theirs(p.Name, p.Upstream) // The comparison has just read it.
		return p.InScope() && !p.Expected.IsUnknown() && !p.TooLarge && p.Expected != unpatched.File
	})
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, &outcomeError{NotApplicable, "no patch applies to a file in scope"}
	}
	v := &victim{*p, b.in}
	expected, err := b.in.Expected(p.Name, p.Upstream)
	if err != nil {
		return nil, err
	}
	v.editRow(func(row *baseline.Row) {
		*row = baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: expected.File, Kind: baseline.Mirror}
	})
	return v, v.editDownstream(expected.Edit(p.Name))
}

// losePatches lets the row excuse the bare file, so that only the patches can give it away.
func losePatches(v *victim) (drift.Kind, error) {
	bare, err := v.in.Theirs(v.Name, v.Upstream)
	if err != nil {
		return "", err
	}
	v.editRow(func(row *baseline.Row) { row.Downstream, row.Kind = bare.File, baseline.Unreviewed })
	v.in.Downstream.Store = object.Either(v.in.Downstream.Store, v.in.Upstream.Store)
	return drift.PremiseFailed, v.editDownstream(bare.Edit(v.Name))
}

// generated returns an output with scratch content, and a row that fits it and the present inputs.
func (b *bench) generated(p drift.Path) (*victim, error) {
	v, edit := &victim{p, b.in}, b.in.Downstream.Put(p.Name, object.Regular, scratch("a green output"))
	id, err := b.in.OutputID(b.in.Scope.GeneratorOf(p.Name))
	if err != nil {
		return nil, err
	}
	v.Upstream, v.Downstream = drift.File(id), edit.File
	v.editRow(func(row *baseline.Row) {
		*row = baseline.Row{Path: p.Name, Upstream: v.Upstream, Downstream: edit.File, Kind: baseline.Generated}
	})
	return v, v.editDownstream(edit)
}

func editInput(v *victim) (drift.Kind, error) {
	inputs, err := v.Derivation.Sources(&v.Path, v.in.Upstream)
	if err != nil {
		return "", err
	}
	if len(inputs) == 0 {
		return "", &outcomeError{Broken, "the generator has no input; fix inputs in " + drift.ConfigFile}
	}
	last := inputs[len(inputs)-1]
	return drift.UpstreamChanged, v.editUpstream(v.in.Upstream.Put(last.Path, object.Regular, scratch("an edit of "+last.File.Blob.String())))
}

// unowned returns a vacant path that covers names, and no map.
func (b *bench) unowned() (*victim, error) {
	covers, _ := b.in.Scope.Coverage()
	for _, pattern := range covers {
		const name = "driftgate-control"
		for _, below := range []string{name, name + path.Ext(pattern), fmt.Sprintf("%s/%[1]s%s", name, path.Ext(pattern))} {
			vacant := object.Join(glob.Root(pattern), below)
			if b.in.Scope.IsUnowned(vacant) {
				v := &victim{drift.Path{Name: vacant}, b.in}
				return v, v.editDownstream(object.Edit{Path: vacant})
			}
		}
	}
	return nil, &outcomeError{NotApplicable, "a new file at the top of covers would have an owner"}
}

func addUnowned(v *victim) (drift.Kind, error) {
	return drift.Unowned, v.editDownstream(v.in.Downstream.Put(v.Name, object.Regular, scratch("pasted code")))
}
