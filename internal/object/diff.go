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
	differs := func(folder string) bool {
		wanted := enter == nil || enter(folder)
		return wanted && !equal(folder)
	}
	a, b := Walk(before, "", "", differs), Walk(after, "", "", differs)
	for moreA, moreB := a.Next(), b.Next(); moreA || moreB; {
		switch order := walkOrder(a, b, moreA, moreB); {
		case order < 0:
			paths, moreA = append(paths, string(a.Path)), a.Next()
		case order > 0:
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

// walkOrder compares the paths at which two walks stand. One that has ended comes last.
func walkOrder(a, b *Walker, moreA, moreB bool) int {
	switch {
	case !moreB:
		return -1
	case !moreA:
		return 1
	}
	return slices.Compare(a.Path, b.Path)
}
