package source

import (
	"bytes"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/version"
)

// LeftBehind returns, by upstream's path at the old pin, what only the old pin's branch has changed in scope and the new pin lacks.
// Each is a change that leads from the old pin's file without it to that file. Version numbers and release notes do not count.
//
// It goes edit by edit, since one file often has a new version number, a backport, and a fix that only the old branch got.
func LeftBehind(source Source, move Move) (map[string]threeway.Change, error) {
	from, err := source.Commit(move.From)
	if err != nil {
		return nil, err
	}
	f, changes, err := forkOf(source, from, move)
	if err != nil {
		return nil, err
	}
	lost := map[string]threeway.Change{}
	changes = slices.DeleteFunc(changes, func(c history.Change) bool { return version.IsNotes(c.Path) })
	paths, err := f.pathsOf(changes, from.Snapshot)
	if err != nil {
		return nil, err
	}
	b := &backports{fork: f, from: from.ID, folders: move.Folders}
	for i, change := range changes {
		backported := sync.OnceValues(func() (map[string]bool, error) { return b.linesIn(change.Path, paths[i]) })
		pinned := from.BlobOf(change.Path, change.After)
		without, err := f.withoutLost(threeway.Change{Before: f.base.BlobOf(change.Path, change.Before), After: pinned}, paths[i], backported)
		if err != nil {
			return nil, err
		}
		if without.File != pinned.File {
			lost[change.Path] = threeway.Change{Before: without, After: pinned}
		}
	}
	return lost, nil
}

// pathsOf returns the name that each changed file has on the branch, and readies their versions.
func (f fork) pathsOf(changes []history.Change, from object.Snapshot) (paths []string, err error) {
	var files []object.File
	var renames []history.Change
	for _, change := range changes {
		now, err := f.to.File(change.Path)
		if err == nil && !now.Exists() && change.After.Exists() && renames == nil {
			renames, err = history.Diff(from, f.to.Snapshot)
		}
		if err != nil {
			return nil, err
		}
		path := change.Path
		if i := slices.IndexFunc(renames, func(c history.Change) bool { return c.RenamedFrom == path }); i >= 0 {
			path, now = renames[i].Path, renames[i].After
		}
		paths, files = append(paths, path), append(files, change.Before, change.After, now)
	}
	return paths, object.Prefetch(f.to.Snapshot, files)
}

// withoutLost returns a change's result without the edits that the branch's file at a path lacks.
func (f fork) withoutLost(change threeway.Change, path string, backported func() (map[string]bool, error)) (object.Blob, error) {
	now, err := f.to.BlobAt(path)
	switch {
	case err != nil, now.File == change.After.File:
		return change.After, err
	case !change.Before.Exists() && now.Exists():
		return change.After, nil // Both branches have added it, and the new one has gone on with it.
	case !change.Before.IsRegular(), !change.After.IsRegular():
		return change.Before, nil
	}
	texts, err := object.Texts(change.Before, change.After, now)
	if texts == nil {
		if kept, keepsErr := f.keeps(history.Change{Path: path, Before: change.Before.File, After: change.After.File}); kept || keepsErr != nil {
			return change.After, keepsErr
		}
		return change.Before, unlessTooLarge(err)
	}
	var splitter merge.Splitter
	old, oldErr := splitter.Split(texts[0])
	pinned, pinnedErr := splitter.Split(texts[1])
	if oldErr != nil || pinnedErr != nil {
		return change.Before, nil //nolint:nilerr // Too large a file proves nothing.
	}

	p := editSearch{fork: f, path: path, old: texts[0], now: texts[2], oldLines: lineSet(texts[0]), branchLines: lineSet(texts[2])}
	var without []byte
	done := 0
	for _, edit := range merge.Compare(old.IDs, pinned.IDs) {
		removed, added := old.Bytes(edit.Old), pinned.Bytes(edit.New)
		if version.OnlyMarksRelease(string(removed), string(added)) {
			continue
		}
		alone := slices.Concat(old.Bytes(merge.Span{End: edit.Old.Start}), added, old.Bytes(merge.Span{Start: edit.Old.End, End: len(old.IDs)}))
		has, err := p.branchHas(added, alone)
		if err == nil && !has {
			has, err = isOfBackports(changedLines(removed, added), backported)
		}
		if err != nil {
			return change.After, err
		}
		if !has {
			without = slices.Concat(without, pinned.Bytes(merge.Span{Start: done, End: edit.New.Start}), removed)
			done = edit.New.End
		}
	}
	return change.After.With(change.After.Mode, slices.Concat([]byte{}, without, pinned.Bytes(merge.Span{Start: done, End: len(pinned.IDs)}))), nil
}

// isOfBackports reports whether only backports have changed an edit's lines. It is false for an edit
// that only moves lines or changes punctuation, since no line then shows which commit made it.
func isOfBackports(lines []string, backported func() (map[string]bool, error)) (bool, error) {
	isBackported, err := backported()
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !isBackported[line] }), err
}

func unlessTooLarge(err error) error {
	if evidence.IsTooLarge(err) {
		return nil
	}
	return err
}

// editSearch looks for the old branch's edits of one file on the new branch.
type editSearch struct {
	fork
	path        string
	old, now    []byte // Where the branches part, and at the new pin.
	oldLines    map[string]bool
	branchLines map[string]bool
	hasReadPast bool // branchLines holds those of the earlier versions too.
}

// branchHas reports whether the branch has an edit, or had it and built on it. Alone is the old file with only that edit.
// An edit with lines of its own goes by those, since a backport is often fitted to other surroundings.
func (p *editSearch) branchHas(added, alone []byte) (bool, error) {
	own := slices.DeleteFunc(linesOf(added), func(line string) bool { return p.oldLines[line] })
	if len(own) == 0 {
		answer, _ := evidence.Of(p.old, alone, p.now) // Its only error is for a file that was too large to split.
		return !answer.State.LacksSome(), nil
	}
	if hasMost(p.branchLines, own) || p.hasReadPast {
		return hasMost(p.branchLines, own), nil
	}
	p.hasReadPast = true
	versions, err := p.versionsSinceBase(p.path)
	if err != nil {
		return false, err
	}
	for _, file := range versions {
		content, err := p.to.Content(file)
		if err := unlessTooLarge(err); err != nil {
			return false, err
		}
		for _, line := range linesOf(content) {
			p.branchLines[line] = true
		}
	}
	return hasMost(p.branchLines, own), nil
}

// hasMost reports whether two thirds of some lines are known. It weighs them by length,
// so that a short, common line cannot stand in for a longer one that is missing.
func hasMost(known map[string]bool, lines []string) bool {
	found, all := 0, 0
	for _, line := range lines {
		all += len(line)
		if known[line] {
			found += len(line)
		}
	}
	return 3*found >= 2*all
}

// linesOf returns the lines that say something, without their spaces.
func linesOf(text []byte) (lines []string) {
	for line := range bytes.Lines(text) {
		line = bytes.Join(bytes.Fields(line), nil)
		if len(bytes.Trim(line, "{}();,/*")) > 0 {
			lines = append(lines, string(line))
		}
	}
	return lines
}

func lineSet(text []byte) map[string]bool {
	set := map[string]bool{}
	for _, line := range linesOf(text) {
		set[line] = true
	}
	return set
}
