package drift

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

// OutputID is what the row of a generated file has in place of upstream's blob. Like a submodule's id, it has no content.
//
// It starts with a hash of upstream's inputs. Then comes one of the recipe: the command, and the files of ours that it
// may read. It ends with a mark that says whether a run of the command has given the row's bytes, or someone only says so.
// Older releases wrote a hash of the inputs alone. That starts the same, so it counts as a claim with any recipe.
type OutputID File

const (
	recipeBytes = 5
	claimedMark = "\xc1\xa1\x3d"
	provedMark  = "\x60\x0d\x60"
)

func (id OutputID) parts() (inputs, recipe []byte, mark string) {
	if !File(id).Exists() {
		return nil, make([]byte, recipeBytes), ""
	}
	raw := object.Raw(&id.Blob)
	markAt := len(raw) - len(provedMark)
	return raw[:markAt-recipeBytes], raw[markAt-recipeBytes : markAt], string(raw[markAt:])
}

func outputID(inputs, recipe []byte, mark string) File {
	return File{Blob: object.FromBytes(slices.Concat(inputs, recipe, []byte(mark))), Mode: object.Submodule}
}

// IsProved reports whether the generator has been seen to make the row's file.
func (id OutputID) IsProved() bool {
	_, _, mark := id.parts()
	return mark == provedMark && id.Mode == object.Submodule
}

// HasRecipe is false for the id of an older release.
func (id OutputID) HasRecipe() bool {
	_, _, mark := id.parts()
	return mark == provedMark || mark == claimedMark
}

// Proved returns the id with the mark of a proof.
func (id OutputID) Proved() File {
	inputs, recipe, _ := id.parts()
	return outputID(inputs, recipe, provedMark)
}

// Claimed returns the id without a proof.
func (id OutputID) Claimed() File {
	inputs, recipe, _ := id.parts()
	return outputID(inputs, recipe, claimedMark)
}

// HasInputsOf reports whether two ids stand for the same files of upstream's.
func (id OutputID) HasInputsOf(other File) bool {
	inputs, _, _ := id.parts()
	others, _, _ := OutputID(other).parts()
	return bytes.Equal(inputs, others)
}

// AsIn returns the id as a row has it, if that row accounts for it. Otherwise it stays as it is.
func (id OutputID) AsIn(row *baseline.Row) File {
	if row == nil || row.Upstream.Mode != object.Submodule || !id.HasInputsOf(row.Upstream) {
		return File(id)
	}
	recorded := OutputID(row.Upstream)
	ignoresRecipe := row.Kind == baseline.Deferred || row.Kind == baseline.Omitted || !recorded.HasRecipe()
	if ignoresRecipe || recorded.Claimed() == id.Claimed() {
		return row.Upstream
	}
	return File(id)
}

// OutputID returns the id, as yet without a proof, of what a generator of the scope makes of the input's two snapshots.
func (in *Input) OutputID(g *Generator) (OutputID, error) {
	inputs, err := g.InputFiles(in.Upstream)
	if err != nil {
		return OutputID{}, err
	}
	return g.idOf(in.Scope, inputs, in.Downstream)
}

func (g *Generator) idOf(scope *Scope, inputs []Edit, downstream Snapshot) (OutputID, error) {
	var listing []byte
	ours := g.NamedFiles()
	for _, input := range inputs {
		listing = fmt.Appendf(listing, "%s %s\t%s\x00", input.File.Mode, input.File.Blob, input.Path)
		ours = append(ours, scope.Places(input.Path)...)
	}
	slices.Sort(ours)
	recipe := fmt.Appendf(nil, "%q\n", g.Run)
	for _, name := range slices.Compact(ours) {
		file, err := downstream.File(name)
		if err != nil {
			return OutputID{}, fmt.Errorf("reading the downstream: %w", err)
		}
		if file.Exists() && !slices.Contains(g.Outputs, name) && !scope.isReserved(name) {
			recipe = fmt.Appendf(recipe, "%s %s\x00", file.Mode, file.Blob) // Without its name, so that the folder can move.
		}
	}
	ofInputs, _, _ := OutputID{Blob: downstream.Format.Sum("inputs", listing)}.parts()
	ofRecipe := downstream.Format.Sum("recipe", recipe)
	return OutputID(outputID(ofInputs, object.Raw(&ofRecipe)[:recipeBytes], claimedMark)), nil
}

// NamedFiles returns each argument of the command, and each word in one, that could be a downstream path.
func (g *Generator) NamedFiles() (paths []string) {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`;|&<>()=,", r) }
	for _, argument := range g.Run {
		for _, word := range append(strings.FieldsFunc(argument, separates), argument) {
			if name := path.Clean(word); object.ValidPath(name) && !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}
