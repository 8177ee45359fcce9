package object

import "slices"

// Changed returns the paths of the files that differ between two snapshots, in
// order. It skips equal subtrees, and enters only the folders that enter accepts.
func Changed(before, after Snapshot, enter func(folder string) bool) ([]string, error) {
	var paths []string
	equal := func(folder string) bool {
		a, errA := before.Entry(folder)
		b, errB := after.Entry(folder)
		return errA == nil && errB == nil && a == b
	}
	differs := func(folder string) bool { return (enter == nil || enter(folder)) && !equal(folder) }
	a, b := Walk(before, "", "", differs), Walk(after, "", "", differs)
	for moreA, moreB := a.Next(), b.Next(); moreA || moreB; {
		switch order := slices.Compare(a.Path, b.Path); {
		case !moreB || moreA && order < 0:
			paths, moreA = append(paths, string(a.Path)), a.Next()
		case !moreA || order > 0:
			paths, moreB = append(paths, string(b.Path)), b.Next()
		default:
			if a.File != b.File {
				paths = append(paths, string(a.Path))
			}
			moreA, moreB = a.Next(), b.Next()
		}
	}
	if err := a.Err(); err != nil {
		return nil, err
	}
	return paths, b.Err()
}
