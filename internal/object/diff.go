package object

import "cmp"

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
func DifferencesIn(before, after Snapshot, enter func(folder string) bool) ([]Difference, error) {
	d := differ{before: before, after: after, enter: enter}
	err := d.folder("", 0, before.Root, after.Root)
	return d.found, err
}

// differ goes through two snapshots side by side, within the limits of a walk.
type differ struct {
	before, after Snapshot
	enter         func(folder string) bool
	found         []Difference
	seen          int
}

func (d *differ) folder(path string, depth int, before, after ID) error {
	if before == after || (d.enter != nil && !d.enter(path)) {
		return nil
	}
	left, err := readFolder(d.before, before, path, depth)
	if err != nil {
		return err
	}
	right, err := readFolder(d.after, after, path, depth)
	if err != nil {
		return err
	}
	var a, b Entry
	for hasA, hasB := NextEntry(&left, &a), NextEntry(&right, &b); hasA || hasB; {
		d.seen++
		if d.seen > MaxPaths {
			return ErrTooManyPaths
		}
		var was, is Entry
		switch order := compareEntries(&a, &b); {
		case !hasB, hasA && order < 0:
			was = a
			hasA = NextEntry(&left, &a)
		case !hasA, order > 0:
			is = b
			hasB = NextEntry(&right, &b)
		default:
			was, is = a, b
			hasA, hasB = NextEntry(&left, &a), NextEntry(&right, &b)
		}
		if was.File == is.File {
			continue
		}
		name := Join(path, cmp.Or(was.Name, is.Name))
		if cmp.Or(was.Mode, is.Mode) != Folder {
			d.found = append(d.found, Difference{name, was.File, is.File})
		} else if err := d.folder(name, depth+1, was.Blob, is.Blob); err != nil {
			return err
		}
	}
	return nil
}
