package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// Generator is a command that makes files of ours from files of upstream's, and the [Derivation] of those.
// No comparison runs it. In a row, upstream's file is an [OutputID].
type Generator struct {
	Inputs  []string `toml:"inputs"`  // Globs of upstream paths.
	Outputs []string `toml:"outputs"` // Downstream paths.
	Run     []string `toml:"run"`

	inputs glob.Set
}

// InputFiles returns the generator's inputs in an upstream snapshot, in order.
func (g *Generator) InputFiles(upstream Snapshot) ([]Edit, error) { return g.inputs.Files(upstream) }

// Reads reports whether an upstream path is one of the generator's inputs.
func (g *Generator) Reads(source string) bool { return g.inputs.Covers(source) }

// compile gives each output a map of its own, so that it has one owner like any other file.
func (g *Generator) compile(scope *Scope, at tomlfile.Place) error {
	switch {
	case len(g.Inputs) == 0:
		return at.Errorf(`generate needs the upstream files that the command reads, such as inputs = ["include/**"]`)
	case len(g.Outputs) == 0:
		return at.Errorf(`generate needs the files that the command writes, such as outputs = ["deps/x/all.h"]`)
	case len(g.Run) == 0 || g.Run[0] == "":
		return at.Key("run").Errorf(`generate needs a command, such as run = ["sh", "tools/join.sh"]`)
	}
	if err := filePaths(g.Outputs); err != nil {
		return at.Key("outputs").Errorf("outputs: %w", err)
	}
	for _, output := range g.Outputs {
		if strings.Contains(output, "*") {
			return at.Key("outputs").Errorf("outputs takes no glob such as %s; name each file", quote.Always(output))
		}
		if scope.GeneratorOf(output) != nil {
			return at.Key("outputs").Errorf("%s is an output twice; keep one", quote.Path(output))
		}
		m := &compiledMap{Map: &Map{From: "inputs of " + output, To: output}, scope: scope, place: at, includesAll: true, generator: g}
		scope.ownMaps, scope.derivations[output] = append(scope.ownMaps, m), g
	}
	return addGlobs(&g.inputs, g.Inputs, at, "inputs")
}

// GeneratorOf returns the generator that writes a downstream path, or nil.
func (s *Scope) GeneratorOf(path string) *Generator {
	generator, _ := s.derivations[path].(*Generator)
	return generator
}

// OutputsOf returns the generated files that an upstream path is an input of.
func (s *Scope) OutputsOf(source string) (outputs []string) {
	for i := range s.Generators {
		if generator := &s.Generators[i]; generator.Reads(source) {
			outputs = append(outputs, generator.Outputs...)
		}
	}
	return outputs
}

// Expected implements [Derivation]. No file equals the id of the inputs, so only its row can vouch for an output.
func (*Generator) Expected(inputs Blob) (Blob, error) { return inputs, nil }

// MergeSide implements [Derivation].
func (*Generator) MergeSide(inputs Blob) (Blob, error) { return inputs, nil }

// Sources implements [Derivation].
func (g *Generator) Sources(_ *Path, upstream Snapshot) ([]Edit, error) {
	return g.InputFiles(upstream)
}

// HasOriginal implements [Derivation].
func (*Generator) HasOriginal() bool { return false }

// Patches implements [Derivation].
func (*Generator) Patches() []*patch.File { return nil }

// isVerbatim goes by the row, since no comparison runs the command.
func (*Generator) isVerbatim(p *Path) bool {
	record := p.Record()
	return record.Kind == baseline.Generated && record.Deferred == nil && record.Ours == p.Downstream
}

func (*Generator) reads(*Path) (theirs, ours bool) { return false, false }

func (*Generator) admits(*Input, *Path, baseline.Kind) (bool, error) { return true, nil }

// outputTree returns what upstream has for a generated file: its [OutputID], which moves when anything that it is made from does.
func (in *Input) outputTree(m *compiledMap, upstream Snapshot) (Snapshot, error) {
	inputs, err := m.generator.InputFiles(upstream)
	if err != nil {
		return upstream, fmt.Errorf("reading upstream %q: %w", m.scope.Name, err)
	}
	if in.Only == "" && !in.AllowEmpty && m.scope == in.Scope {
		if err := m.refuseIdleInputs(inputs); err != nil {
			return upstream, err
		}
	}
	id, err := m.generator.idOf(m.scope, inputs, in.Downstream)
	if err != nil {
		return upstream, err
	}
	return Snapshot{Format: upstream.Format}.With(Edit{Path: m.From, File: File(id)})
}

// refuseIdleInputs keeps a mistyped glob from leaving an input unwatched.
func (m *compiledMap) refuseIdleInputs(inputs []Edit) error {
	for _, pattern := range m.generator.Inputs {
		var set glob.Set
		if set.Add(pattern) != nil || !slices.ContainsFunc(inputs, func(input Edit) bool { return set.Covers(input.Path) }) {
			return m.place.Key("inputs").Errorf("the input %s matches no file of the upstream; write it from upstream's root, or remove it", quote.Always(pattern))
		}
	}
	return nil
}
