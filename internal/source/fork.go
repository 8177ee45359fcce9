package source

import (
	"bytes"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// Fork is two commits of an upstream, and the one at which their histories part.
type Fork struct {
	History History
	Base    git.Commit
	Left    git.Commit // The one that a pin leaves.
	Taken   git.Commit // The one that it goes to.
}

// presence is whether a version of a file has a change.
type presence int

const (
	absent  presence = iota
	unclear          // The version has something else in that place.
	present
)

// mostVersions bounds the search for an earlier version of a file that had a change.
const mostVersions = 200

// FirstDropped returns the first of some files whose change from Base to Left
// is not proved to be in Taken, or "" if all are.
func (f *Fork) FirstDropped(paths []string) (string, error) {
	var changes []fileChange
	var toRead []object.File
	for _, path := range paths {
		before, errBefore := f.Base.File(path)
		after, errAfter := f.Left.File(path)
		taken, errTaken := f.Taken.File(path)
		switch err := errors.Join(errBefore, errAfter, errTaken); {
		case err != nil, taken == before:
			return path, err
		case taken != after:
			changes, toRead = append(changes, fileChange{path, before, after, taken}), append(toRead, before, after, taken)
		}
	}
	if err := object.Prefetch(f.Taken.Snapshot, toRead); err != nil {
		return "", err
	}
	for _, change := range changes {
		if kept, err := f.keeps(change); err != nil || !kept {
			return change.path, err
		}
	}
	return "", nil
}

// fileChange is one file in Base, Left and Taken.
type fileChange struct {
	path                 string
	before, after, taken object.File
}

// keeps also accepts a change that Taken's history had and then built on, just as if Left were its ancestor.
func (f *Fork) keeps(change fileChange) (bool, error) {
	if now, err := f.presenceIn(change.taken, change); err != nil || now != unclear {
		return now == present, err
	}
	versions, err := f.versionsSinceBase(change.path)
	if err != nil {
		return false, err
	}
	for _, version := range versions {
		if then, err := f.presenceIn(version, change); err != nil || then == present {
			return then == present, err
		}
	}
	return false, nil
}

// versionsSinceBase returns what a file has been on the way to Taken, oldest first, ready to read.
func (f *Fork) versionsSinceBase(path string) ([]object.File, error) {
	commits, err := f.History.Log(git.LogQuery{From: []object.ID{f.Taken.ID}, Not: []object.ID{f.Base.ID}, Paths: []string{path}})
	if err != nil {
		return nil, err
	}
	slices.Reverse(commits)
	versions := make([]object.File, min(len(commits), mostVersions))
	for i := range versions {
		snapshot := f.Taken.Snapshot
		snapshot.Root = commits[i].Tree
		if versions[i], err = snapshot.File(path); err != nil {
			return nil, err
		}
	}
	return versions, object.Prefetch(f.Taken.Snapshot, versions)
}

func (f *Fork) presenceIn(version object.File, change fileChange) (presence, error) {
	before, after := change.before, change.after
	switch {
	case version == after:
		return present, nil
	case !before.IsRegular(), !after.IsRegular(), !version.IsRegular():
		return unclear, nil
	case before.Mode != after.Mode && version.Mode != after.Mode:
		return absent, nil
	case before.Blob == after.Blob, version.Blob == after.Blob:
		return present, nil
	}
	var contents [3][]byte
	for i, file := range []object.File{before, after, version} {
		content, err := f.Taken.Content(file)
		if errors.Is(err, object.ErrTooLarge) || merge.IsBinary(content) {
			return unclear, nil
		} else if err != nil {
			return unclear, err
		}
		contents[i] = content
	}
	return presenceInText(contents[0], contents[1], contents[2]), nil
}

func presenceInText(before, after, version []byte) presence {
	merged, conflicts, err := merge.Merge(before, version, after, merge.Labels{})
	isClean := err == nil && conflicts == 0
	if isClean && bytes.Equal(merged, version) {
		return present
	}
	switch answer, _ := evidence.Of(before, after, version); { // Too large a file gets no exact answer.
	case answer.Exact:
		return present
	case isClean:
		return absent
	}
	return unclear
}
