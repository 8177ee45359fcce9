package commits

import (
	"errors"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// This file tells old files, which a bulk record must not accept, from new work of ours.

func (h planHistory) Former(edits []mirror.Edit) (former []string, err error) {
	side := h.side
	var paths, deleted []string
	for _, edit := range edits {
		if edit.New.Ours.Exists() {
			paths = append(paths, edit.New.Path)
		} else {
			deleted = append(deleted, edit.New.Path)
		}
	}
	former, err = lateComers(side, deleted)
	if err != nil || len(paths) == 0 {
		return former, err
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit mirror.Edit) bool { return !edit.New.Ours.Exists() })
	ours, err := ourVersions(side, paths)
	if err != nil {
		return nil, err
	}
	earlier, since := map[string][]drift.File{}, map[string][]drift.File{}
	for _, edit := range edits {
		earlier[edit.New.Path], since[edit.New.Path] = splitAtRecord(ours[edit.New.Path], edit)
	}
	theirs, err := theirVersions(side, edits, since)
	if err != nil {
		return append(former, paths...), nil //nolint:nilerr // Nothing shows that any of them is new work.
	}
	var own []rename.End
	for _, edit := range edits {
		path := edit.New.Path
		isOld := func(version drift.File) bool {
			isSame := func(old drift.File) bool { return old.Blob == version.Blob }
			return version.Exists() && !isSame(edit.Old.Ours) && slices.ContainsFunc(slices.Concat(earlier[path], theirs[edit.Source]), isSame)
		}
		isNewlyOurs := !edit.New.Base.Exists() && edit.Old.IsVacant()
		switch {
		case slices.ContainsFunc(since[path], isOld), isNewlyOurs && len(theirs[edit.Source]) > 0:
			former = append(former, path)
		case !edit.New.Base.Exists() && (isNewlyOurs || edit.Old.Kind == baseline.Unreviewed):
			own = append(own, rename.End{Name: path, Source: path, File: edit.New.Ours})
		}
	}
	renamed, err := underNewNames(side, own)
	return append(former, renamed...), err
}

// splitAtRecord divides the committed versions of a copy at the recorded one. Those since then end in the edit itself,
// which builds on them. If the recorded copy was never committed, only the last version can be the edit.
func splitAtRecord(versions []drift.File, edit mirror.Edit) (earlier, since []drift.File) {
	for i, version := range slices.Backward(versions) {
		if version.Blob == edit.Old.Ours.Blob {
			return versions[:i], slices.Concat(versions[i+1:], []drift.File{edit.New.Ours})
		}
	}
	return versions[:max(0, len(versions)-1)], []drift.File{edit.New.Ours}
}

// underNewNames returns those of some new files that resemble a copy which we once held at another path.
func underNewNames(side *workspace.Side, arrived []rename.End) (renamed []string, err error) {
	if len(arrived) == 0 || side.Workspace.Head.ID.IsZero() {
		return nil, nil
	}
	gone, err := goneFiles(side)
	if err != nil {
		return nil, err
	}
	gone = rename.Plausible(arrived, gone)
	var sources []string
	for _, end := range gone {
		sources = append(sources, end.Source)
	}
	theirs, err := upstreamVersions(side, sources)
	if err != nil {
		return nil, err
	}
	gone = slices.DeleteFunc(gone, func(end rename.End) bool { return len(theirs[end.Source]) == 0 && !side.HasRivalOriginal(end.Name) })
	// One old file can have several new names, and a pairing gives it only one.
	for {
		pairs, err := rename.Similar(side.Downstream, gone, arrived)
		if len(pairs) == 0 || err != nil {
			return renamed, err
		}
		for _, j := range pairs {
			renamed = append(renamed, arrived[j].Name)
		}
		arrived = slices.DeleteFunc(arrived, func(end rename.End) bool { return slices.Contains(renamed, end.Name) })
	}
}

// goneFiles returns each file that our commits or our working tree have deleted from the maps, as it last was.
func goneFiles(side *workspace.Side) (gone []rename.End, err error) {
	w, places := side.Workspace, side.Scope.Copies()
	changes, err := history.DiffByPath(w.Head.Snapshot, side.Downstream, places)
	if err != nil {
		return nil, err
	}
	commits, err := w.Repo.Log(history.Query{From: []object.ID{w.Head.ID}, Paths: places, Walk: history.FirstParents, Changes: true})
	for _, commit := range commits {
		changes = append(changes, commit.Changes...)
	}
	for _, change := range changes {
		if change.After.Exists() {
			continue
		}
		for _, source := range side.Scope.SourcesOf(change.Path) {
			gone = append(gone, rename.End{Name: change.Path, Source: source, File: change.Before})
		}
	}
	return gone, err
}

// lateComers returns those of some deleted copies that the rest of their folder once did without, as before the sync which added them.
func lateComers(side *workspace.Side, deleted []string) (late []string, err error) {
	w := side.Workspace
	if len(deleted) == 0 || w.Head.ID.IsZero() {
		return nil, nil
	}
	pasts, err := history.Files(w.Repo, history.Query{From: []object.ID{w.Head.ID}, Paths: deleted, Walk: history.FirstParents}, history.Bounds{})
	if err != nil {
		return nil, err
	}
	for _, path := range deleted {
		past := pasts[path]
		if len(past) == 0 {
			continue
		}
		before, err := history.Before(w.Repo, past[len(past)-1].Commit)
		if err != nil {
			return nil, err
		}
		rest := object.Parent(path)
		for ; rest != ""; rest = object.Parent(rest) {
			if left, err := side.Downstream.Entry(rest); err != nil || left.Exists() {
				break
			}
		}
		folder, folderErr := before.Entry(rest)
		rows, rowsErr := before.File(side.Scope.Baseline)
		if err := errors.Join(folderErr, rowsErr); err != nil {
			return nil, err
		}
		if folder.Exists() && rows.Exists() {
			late = append(late, path)
		}
	}
	return late, nil
}

// ourVersions returns what our commits have had at some paths, oldest first.
func ourVersions(side *workspace.Side, paths []string) (map[string][]drift.File, error) {
	w := side.Workspace
	if w.Head.ID.IsZero() {
		return map[string][]drift.File{}, nil
	}
	return versionsIn(w.Repo, w.Head.ID, paths)
}

// theirVersions returns what upstream has had at the originals of some edits, oldest first.
// It leaves out those where it cannot have had any of some versions of our copy.
func theirVersions(side *workspace.Side, edits []mirror.Edit, ours map[string][]drift.File) (map[string][]drift.File, error) {
	if err := side.Source.Reach(side.Commit); err != nil {
		return nil, err
	}
	var sources []string
	mayHold := func(version drift.File) bool { return side.Source.MayHold(version.Blob) }
	for _, edit := range edits {
		if edit.Old.IsVacant() || slices.ContainsFunc(ours[edit.New.Path], mayHold) {
			sources = append(sources, edit.Source)
		}
	}
	return upstreamVersions(side, sources)
}

// upstreamVersions returns what upstream has had at some paths, oldest first.
func upstreamVersions(side *workspace.Side, sources []string) (map[string][]drift.File, error) {
	switch {
	case len(sources) == 0:
		return map[string][]drift.File{}, nil
	case side.Scope.SameRepository:
		return ourVersions(side, sources)
	}
	return versionsIn(side.Source, side.Commit, sources)
}

func versionsIn(past history.History, tip object.ID, paths []string) (map[string][]drift.File, error) {
	query := history.Query{From: []object.ID{tip}, Paths: paths, Walk: history.FirstParents, StandIns: history.TaggedReleases | history.PinnedReleases}
	pasts, err := history.Files(past, query, history.Bounds{})
	versions := map[string][]drift.File{}
	for path, changes := range pasts {
		for _, change := range slices.Backward(changes) {
			versions[path] = append(versions[path], change.After)
		}
	}
	return versions, err
}
