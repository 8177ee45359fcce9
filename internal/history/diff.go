package history

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
)

// Diff compares two trees, and pairs the renames. The files that keep their path come first,
// then those that are deleted or renamed, then the new ones.
func Diff(before, after object.Snapshot) ([]Change, error) {
	changes, err := DiffByPath(before, after, nil)
	if err != nil {
		return nil, err
	}
	files := after
	files.Store = object.Either(after.Store, before.Store)
	renames, err := splitChanges(changes).pair(files)
	if err != nil {
		return nil, err
	}
	byOldPath, isRenamed := map[string]Change{}, map[string]bool{}
	for _, renamed := range renames {
		byOldPath[renamed.RenamedFrom], isRenamed[renamed.Path] = renamed, true
	}
	var edited, gone, added []Change
	for _, change := range changes {
		switch renamed, found := byOldPath[change.Path]; {
		case found:
			gone = append(gone, renamed)
		case !change.After.Exists():
			gone = append(gone, change)
		case change.Before.Exists():
			edited = append(edited, change)
		case !isRenamed[change.Path]:
			added = append(added, change)
		}
	}
	return slices.Concat(edited, gone, added), nil
}

// DiffByPath compares two trees path by path, as [History.Log] does, and reads no blob.
// If there are paths, it looks only at those files and directories.
func DiffByPath(before, after object.Snapshot, paths []string) ([]Change, error) {
	concerns := func(string) bool { return true }
	if len(paths) > 0 {
		concerns = object.NewPlaces(paths).Overlap
	}
	differences, err := object.DifferencesIn(before, after, concerns)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, d := range differences {
		if concerns(d.Path) {
			changes = append(changes, Change{Path: d.Path, Before: d.Before, After: d.After})
		}
	}
	return changes, nil
}

// Renames returns the files that a listed commit renames anywhere in the repository, by their new paths.
func Renames(h History, c *Commit) (map[string]Change, error) {
	before, err := Before(h, c)
	if err != nil {
		return nil, err
	}
	changes, err := Diff(before, c.Snapshot)
	if err != nil {
		return nil, err
	}
	renames := map[string]Change{}
	for _, change := range changes {
		if change.RenamedFrom != "" {
			change.Commit = c
			renames[change.Path] = change
		}
	}
	return renames, nil
}

// renameCandidates is the files that a set of changes deletes and adds.
type renameCandidates struct{ deleted, added []rename.End }

func splitChanges(changes []Change) (c renameCandidates) {
	for _, change := range changes {
		switch {
		case !change.After.Exists():
			c.deleted = append(c.deleted, rename.End{Source: change.Path, File: change.Before})
		case !change.Before.Exists():
			c.added = append(c.added, rename.End{Source: change.Path, File: change.After})
		}
	}
	return c
}

// pair is the one place where a deletion and an addition become a rename. It returns those by their new paths.
func (c renameCandidates) pair(files object.Snapshot) (map[string]Change, error) {
	pairs, err := rename.Similar(files, c.deleted, c.added)
	if err != nil {
		return nil, err
	}
	renames := make(map[string]Change, len(pairs))
	for i, j := range pairs {
		from, to := c.deleted[i], c.added[j]
		renames[to.Source] = Change{Path: to.Source, RenamedFrom: from.Source, Before: from.File, After: to.File}
	}
	return renames, nil
}

// toRead returns the files that pair will read, which is none if equal content settles everything.
func (c renameCandidates) toRead(format object.Format) (files []object.File) {
	if len(rename.Identical(format, c.deleted, c.added)) == min(len(c.deleted), len(c.added)) {
		return nil
	}
	for _, end := range slices.Concat(c.deleted, c.added) {
		files = append(files, end.File)
	}
	return files
}
