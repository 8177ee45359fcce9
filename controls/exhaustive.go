package controls

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Exhaustive plants an upstream edit in every path in scope, and returns a control for each.
// The edits share a few scratch commits, so the cost grows only with the number of paths.
func Exhaustive(compare Comparator, in drift.Input) ([]Control, error) {
	if err := checkArguments(compare, in); err != nil {
		return nil, err
	}
	in.All, in.Only, in.AllowEmpty = true, "", true // A planted file can replace the folder of another map.
	real, err := compare(in)
	if err != nil {
		return nil, err
	}
	var controls []Control
	single := bench{compare: compare, in: in, real: real}
	for i := range real.Paths {
		if p := &real.Paths[i]; p.InScope() && !p.HasOriginal() { // Its fault goes into an input, which other outputs share.
			f := watchFault(p.Name)
			f.name, f.story = "exhaustive", "upstream edited it"
			control, err := single.try(f)
			if err != nil {
				return nil, fmt.Errorf("exhaustive control: %w", err)
			}
			controls = append(controls, control)
		}
	}
	left := slices.DeleteFunc(real.Paths, func(p drift.Path) bool { return !p.HasOriginal() || !followsSource(&in, &p) })
	for len(left) > 0 {
		var batch []drift.Path
		batch, left = compatible(left)
		done, err := editAll(compare, in, batch)
		if err != nil {
			return nil, fmt.Errorf("exhaustive control: %w", err)
		}
		controls = append(controls, done...)
	}
	return controls, nil
}

// compatible splits off the paths that one tree can hold together: none lies below another, and no two share a source.
func compatible(paths []drift.Path) (batch, left []drift.Path) {
	names, sources := layout{}, layout{}
	for _, p := range paths {
		if names.fits(p.Name) && sources.fits(p.Source) {
			names.add(p.Name)
			sources.add(p.Source)
			batch = append(batch, p)
		} else {
			left = append(left, p)
		}
	}
	return batch, left
}

// layout holds true for files, and false for the folders above them.
type layout map[string]bool

func (l layout) fits(path string) bool {
	_, taken := l[path]
	for folder := object.Parent(path); folder != "" && !taken; folder = object.Parent(folder) {
		taken = l[folder]
	}
	return !taken
}

func (l layout) add(path string) {
	l[path] = true
	for folder := object.Parent(path); folder != ""; folder = object.Parent(folder) {
		l[folder] = false
	}
}

func editAll(compare Comparator, in drift.Input, paths []drift.Path) ([]Control, error) {
	var real, made []drift.Path
	for _, p := range paths {
		if needsScratch(&p) {
			made = append(made, p)
		} else {
			real = append(real, p)
		}
	}
	in, err := makeGreen(in, made, baseline.Mirror)
	if err != nil {
		return nil, err
	}
	paths = slices.Concat(real, made)
	before, err := errorsByPath(compare, in)
	if err != nil {
		return nil, err
	}
	edits := make([]object.Edit, len(paths))
	for i := range paths {
		edits[i] = plantedEdit(&in, &paths[i])
	}
	if in.Upstream, err = in.Upstream.With(edits...); err != nil {
		return nil, err
	}
	after, err := errorsByPath(compare, in)
	if err != nil {
		return nil, err
	}
	controls := make([]Control, len(paths))
	for i, p := range paths {
		want := findingAfterEdit(&p)
		controls[i] = Control{Name: "exhaustive", Path: p.Name, Result: Red, Detail: "upstream edited it: " + string(want)}
		if before[p.Name] != "" || after[p.Name] != want {
			controls[i].Result = Broken
			controls[i].Detail = fmt.Sprintf("upstream edited %s, and it did not go from green to %s", quote.Path(p.Name), want)
		}
	}
	return controls, nil
}

func errorsByPath(compare Comparator, in drift.Input) (map[string]drift.Kind, error) {
	in.All = false
	result, err := compare(in)
	kinds := map[string]drift.Kind{}
	for _, p := range result.Paths {
		if p.Severity == drift.Error {
			kinds[p.Name] = p.Finding
		}
	}
	return kinds, err
}
