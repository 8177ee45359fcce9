package survey

import (
	"path"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/scan"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// cover adds the vendor directories to the config's covers key, so that each file in them needs an upstream.
// A file there that is no copy, such as a note or our build file, is added to the ours key. A copy that was
// not adopted is not added, nor is a file that may be one, so the gate is red until a person has settled them.
func (a *adopter) cover(result *Result, found *scan.Result) error {
	covers, _, err := drift.ParseCoverage(a.Config)
	if err != nil {
		return err
	}
	var covered glob.Set
	for _, pattern := range covers {
		_ = covered.Add(pattern) // The config has accepted it.
	}
	// Only what this run has looked at can become ours: a file that was red stays red.
	var places []string
	for _, dir := range found.VendorFolders {
		holdsCopy := slices.ContainsFunc(result.Copies, func(f Found) bool { return !f.Managed && object.Within(f.Paths[0], dir) })
		if holdsCopy && a.isChosen(dir) && !covered.Covers(dir) {
			places = append(places, dir)
			result.Covers = append(result.Covers, glob.Literal(dir))
		}
	}
	for _, f := range result.Copies {
		if f.Adopted != nil && covered.Covers(f.Paths[0]) {
			places = append(places, f.Paths[0])
		}
	}
	if err := a.batch.Cover(result.Covers, nil); err != nil {
		return err
	}
	for _, place := range places {
		if err := a.sortUnowned(place, result, found); err != nil {
			return err
		}
	}
	result.Ours = slices.Compact(slices.Sorted(slices.Values(result.Ours)))
	return a.batch.Cover(nil, result.Ours)
}

// sortUnowned sorts the files at a place that have no owner into ours and the doubtful.
func (a *adopter) sortUnowned(place string, result *Result, found *scan.Result) error {
	files, err := pairing.List(a.Files, place)
	if err != nil {
		return err
	}
	licensed := map[string]bool{}
	for name := range files.Files {
		if dir := object.Parent(name); dir != place && pairing.RoleOf(name) == pairing.Licence {
			licensed[dir] = true
		}
	}
	for _, name := range files.Paths() {
		if !a.Scopes[0].IsUnowned(name) {
			continue
		}
		_, mayBeCopy := slices.BinarySearch(found.Foreign, name)
		switch f := result.copyHolding(name); {
		case f == nil: // A scan takes neither a loose archive nor, without a record, a script for a copy.
			isLicensedScript := path.Ext(name) == ".sh" && licensed[object.Parent(name)]
			mayBeCopy = mayBeCopy || isLicensedScript || a.isBinary(files.Files[name])
		case f.IsOpen():
			// No init would give an owner to what we have put around the copy.
			if object.Parent(name) != f.Paths[0] || !scan.IsWrapping(name) {
				continue
			}
		case !f.Gated:
			result.Ours = append(result.Ours, glob.Literal(f.Paths[0]))
			continue
		case f.Adopted == nil: // This run has not compared it with its upstream.
			mayBeCopy = mayBeCopy || pairing.IsCode(name)
		default:
			mayBeCopy = mayBeCopy || stemsFromUpstream(name, &f.Adopted.Layout)
		}
		if mayBeCopy {
			result.Doubtful = append(result.Doubtful, name)
		} else {
			result.Ours = append(result.Ours, glob.Literal(name))
		}
	}
	return nil
}

// copyHolding returns the innermost copy that holds a file, or nil.
func (r *Result) copyHolding(name string) *Found {
	for i := range slices.Backward(r.Copies) {
		if r.Copies[i].Holds(name) {
			return &r.Copies[i]
		}
	}
	return nil
}

// isBinary is true too of a file that cannot be read.
func (a *adopter) isBinary(file object.File) bool {
	if !file.IsRegular() {
		return false
	}
	content, err := a.Files.Content(file)
	return err != nil || merge.IsBinary(content)
}

func stemsFromUpstream(name string, layout *adopt.Layout) bool {
	isStray := slices.ContainsFunc(layout.Strays, func(pair pairing.Pair) bool { return pair.Ours == name })
	return isStray || slices.Contains(layout.Amalgamations, name) || slices.Contains(layout.Minified, name)
}
