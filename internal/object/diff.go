package object

import (
	"cmp"
	"slices"
)

// Difference is a file that two snapshots do not agree on.
type Difference struct {
	Path          string
	Before, After File
}

// Differences returns the files that differ between two snapshots, in order. It skips equal subtrees.
func Differences(before, after Snapshot) ([]Difference, error) {
	return DifferencesIn(before, after, nil)
}

// Changed returns the paths of the [Differences] in the folders that enter accepts, or in all if it is nil.
func Changed(before, after Snapshot, enter func(folder string) bool) (paths []string, err error) {
	all, err := DifferencesIn(before, after, enter)
	for _, difference := range all {
		paths = append(paths, difference.Path)
	}
	return paths, err
}

// DifferencesIn is [Differences] in the folders that enter accepts.
func DifferencesIn(before, after Snapshot, enter func(folder string) bool) (all []Difference, err error) {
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
			all = append(all, Difference{Path: string(a.Path), Before: a.File})
			moreA = a.Next()
		case order > 0:
			all = append(all, Difference{Path: string(b.Path), After: b.File})
			moreB = b.Next()
		default:
			if a.File != b.File {
				all = append(all, Difference{string(a.Path), a.File, b.File})
			}
			moreA, moreB = a.Next(), b.Next()
		}
	}
	return all, cmp.Or(a.Err(), b.Err())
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
