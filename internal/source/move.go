package source

import (
	"bytes"
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// Move is a pin on its way from one version to another.
type Move struct {
	From        object.ID
	FromRelease baseline.Archive // If the old pin is an archive.
	To          history.Commit
	Folders     []string               // The upstream paths that the scope starts from.
	InScope     func(path string) bool // For an upstream file below those.
}

// MoveKind says how the two ends of a move stand to each other.
type MoveKind int

// The kinds of move. Only the first two are known to lose nothing.
const (
	Forwards     MoveKind = iota // The new pin comes after the old one, or two archives have no order.
	Harmless                     // It does not, but is proved to have all of the old one's changes in scope.
	DropsChanges                 // That proof fails.
	CommitGone                   // Upstream no longer has the old commit, so there is nothing to go by.
	LowerVersion                 // The new archive has a lower version.
	OtherKind                    // Only one of the two is an archive.
)

// MoveVerdict is what a [Move] would lose.
type MoveVerdict struct {
	Kind MoveKind
	From history.Commit // The old pin, unless it is gone.
	Gone error          // Why it cannot be had. An archive that is gone can still be ordered by its version.
	// Tampered is set if it is gone because its address, which names its version, now serves other bytes.
	Tampered bool
	// Dropped is, for DropsChanges, an upstream file for which the proof fails. It is "" if the two share no history.
	Dropped string
}

// lookUpFrom starts a verdict with the old pin, or with why that is gone.
func lookUpFrom(source Source, move Move) (MoveVerdict, error) {
	from, err := source.Pinned(move.From, move.FromRelease)
	if errors.Is(err, git.ErrNoRevision) {
		return MoveVerdict{Gone: err}, nil
	}
	return MoveVerdict{From: from}, err
}

// judgeByVersions is JudgeMove for a source without commits.
func judgeByVersions(source Source, move Move) (MoveVerdict, error) {
	verdict, err := lookUpFrom(source, move)
	switch to := source.Release(move.To.ID); {
	case (to.Version == "") != (move.FromRelease.Version == ""):
		verdict.Kind = OtherKind
	case isLower(to, move.FromRelease):
		verdict.Kind = LowerVersion
	}
	return verdict, err
}

// JudgeMove accepts a move to a descendant. Any other move leaves a branch, as when upstream has rewritten
// its history or we go from one release branch to the next. It is harmless if each change in scope that the old
// pin has made since the two parted is in the new one too, cherry-picked or built upon.
func (g gitSource) JudgeMove(move Move) (MoveVerdict, error) {
	verdict, err := lookUpFrom(g, move)
	if err != nil {
		return verdict, err
	}
	if verdict.Gone != nil {
		verdict.Kind = CommitGone
		return verdict, nil //nolint:nilerr // That is the verdict.
	}
	if forwards, err := g.IsAncestor(verdict.From.ID, move.To.ID); err != nil || forwards {
		return verdict, err
	}
	verdict.Kind = DropsChanges
	f, changes, err := forkOf(g, verdict.From, move)
	if err != nil || f.base.ID.IsZero() {
		return verdict, err
	}
	verdict.Dropped, err = f.firstDropped(changes)
	if err == nil && verdict.Dropped == "" {
		verdict.Kind = Harmless
	}
	return verdict, err
}

// fork is the branch that a pin goes to, from the commit at which it parts from the old pin's.
type fork struct {
	history  history.History
	base, to history.Commit
}

// forkOf also returns what the old pin's branch has changed in scope since. The base is zero if the two share no history.
func forkOf(h history.History, from history.Commit, move Move) (fork, []history.Change, error) {
	id, err := h.MergeBase(from.ID, move.To.ID)
	if err != nil || id.IsZero() {
		return fork{}, nil, err
	}
	base, err := h.Commit(id)
	if err != nil {
		return fork{}, nil, err
	}
	changes, err := history.DiffByPath(base.Snapshot, from.Snapshot, move.Folders)
	changes = slices.DeleteFunc(changes, func(change history.Change) bool { return !move.InScope(change.Path) })
	return fork{h, base, move.To}, changes, err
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

// firstDropped returns the path of the first change that is not proved to be on the branch, or "" if all are.
func (f fork) firstDropped(changes []history.Change) (string, error) {
	var open []history.Change
	var toRead []object.File
	for _, change := range changes {
		now, err := f.to.File(change.Path)
		if err != nil || now == change.Before {
			return change.Path, err
		}
		if now != change.After {
			open = append(open, change)
			toRead = append(toRead, change.Before, change.After, now)
		}
	}
	if err := object.Prefetch(f.to.Snapshot, toRead); err != nil {
		return "", err
	}
	for _, change := range open {
		if kept, err := f.keeps(change); err != nil || !kept {
			return change.Path, err
		}
	}
	return "", nil
}

// keeps reports whether the branch has a change, or has had it and built on it since.
func (f fork) keeps(change history.Change) (bool, error) {
	last, err := f.to.File(change.Path)
	if err != nil {
		return false, err
	}
	if now, err := f.presenceIn(last, change); err != nil || now != unclear {
		return now == present, err
	}
	versions, err := f.versionsSinceBase(change.Path)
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

// versionsSinceBase returns what a file has been on the branch, oldest first, ready to read.
func (f fork) versionsSinceBase(path string) ([]object.File, error) {
	query := history.Query{From: []object.ID{f.to.ID}, Not: []object.ID{f.base.ID}}
	changes, err := history.OneFile(f.history, path, query, history.Bounds{})
	if err != nil {
		return nil, err
	}
	slices.Reverse(changes)
	versions := make([]object.File, min(len(changes), mostVersions))
	for i := range versions {
		versions[i] = changes[i].After
	}
	return versions, object.Prefetch(f.to.Snapshot, versions)
}

func (f fork) presenceIn(version object.File, change history.Change) (presence, error) {
	before, after := change.Before, change.After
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
	texts, err := object.Texts(f.to.BlobOf(change.Path, before), f.to.BlobOf(change.Path, after), f.to.BlobOf(change.Path, version))
	if texts == nil {
		return unclear, unlessTooLarge(err)
	}
	return presenceInText(texts[0], texts[1], texts[2]), nil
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
