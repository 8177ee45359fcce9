package survey

import (
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/scan"
)

// cover makes each file in the vendor folders need an owner. What lies there now and is no copy, such as a note or our build file,
// goes into ours by its name. A copy that is left does not, nor does a file that others have signed,
// so the gate is red until a person has settled them.
func (a *adopter) cover(result *Result, found *scan.Result) error {
	covers, _, err := drift.ParseCoverage(a.Config)
	if err != nil {
		return err
	}
	var covered glob.Set
	for _, pattern := range covers {
		_ = covered.Add(pattern) // The config has accepted it.
	}
	// Only what this run has looked at is excused: a file that was red stays red.
	var places []string
	for _, folder := range found.VendorFolders {
		holdsCopy := slices.ContainsFunc(result.Copies, func(f Found) bool { return !f.Managed && object.Within(f.Paths[0], folder) })
		if holdsCopy && a.isChosen(folder) && !covered.Covers(folder) {
			places, result.Covers = append(places, folder), append(result.Covers, glob.Literal(folder))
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
		files := object.Walk(a.Files, place, place, nil)
		for files.Next() {
			if name := string(files.Path); a.Scopes[0].IsUnowned(name) {
				result.excuse(name, found)
			}
		}
		if err := files.Err(); err != nil {
			return err
		}
	}
	result.Ours = slices.Compact(slices.Sorted(slices.Values(result.Ours)))
	return a.batch.Cover(nil, result.Ours)
}

func (r *Result) excuse(name string, found *scan.Result) {
	excuse := excuseFor(name, r.Copies)
	if _, isForeign := slices.BinarySearch(found.Foreign, name); isForeign && slices.Contains(excuse, glob.Literal(name)) {
		r.Doubtful = append(r.Doubtful, name)
	} else {
		r.Ours = append(r.Ours, excuse...)
	}
}

// excuseFor returns the glob that excuses a file without an owner, unless the innermost copy around it is open,
// or the file is built from that copy's upstream.
func excuseFor(name string, copies []Found) []string {
	for _, f := range slices.Backward(copies) {
		switch {
		case !f.Holds(name):
		case f.IsOpen(), f.Adopted != nil && slices.Contains(slices.Concat(f.Adopted.Layout.Amalgamations, f.Adopted.Layout.Minified), name):
			return nil
		case f.Gated:
			return []string{glob.Literal(name)}
		default:
			return []string{glob.Literal(f.Paths[0])}
		}
	}
	return []string{glob.Literal(name)}
}
