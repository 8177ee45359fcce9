package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/rename"
)

// File is the past of one file, through its renames.
type File struct {
	Names   []Name   // Oldest first.
	Changes []Change // Parents first.
}

// Name is a path that a file has had.
type Name struct {
	Path string
	// ReusedBy is the commit that put another file there, after this one had moved away. It may be nil.
	ReusedBy *Commit
}

// Path returns the file's newest name.
func (f *File) Path() string { return f.Names[len(f.Names)-1].Path }

// walk is the one walker of files' pasts: a listing of commits, and the renames found in them so far.
// [Files] and [Follow] differ only in where they look for those.
type walk struct {
	commits []*Commit                       // Parents first, with their Changes.
	renames map[object.ID]map[string]Change // Of the commits that were searched, by the new path.
}

// assignChanges assigns each change to a file, tells visit of it, and returns the file that was last seen at each path.
//
// It goes from the oldest commit to the newest, and a change belongs to the file that was last seen at its path.
// A rename takes that file to the new path. The old path keeps it too, since a branch that began before
// the rename may still change it there, until a new file is added at that path.
// A file that is deleted and added again stays the same file. One that takes the code of another begins
// a past of its own, with the other's names as its earlier ones.
func (w *walk) assignChanges(visit func(*File, *Commit)) map[string]*File {
	byPath := map[string]*File{}
	for _, commit := range w.commits {
		for _, change := range w.changesOf(commit) {
			old := change.OldPath()
			if change.PinnedAs != "" && byPath[old] == nil {
				later := cmp.Or(byPath[change.PinnedAs], &File{Names: []Name{{Path: change.PinnedAs}}})
				later.Names = slices.Insert(later.Names, 0, Name{Path: old})
				byPath[old], byPath[change.PinnedAs] = later, later
			}
			file := byPath[old]
			if file != nil && !change.Before.Exists() && file.Path() != old {
				file.noteReuse(old, commit)
				file = nil
			}
			if file == nil {
				file = &File{Names: append(namesAt(change.TakenFrom, byPath), Name{Path: old})}
			}
			if change.RenamedFrom != "" {
				file.Names = slices.DeleteFunc(file.Names, func(n Name) bool { return n.Path == change.Path })
				file.Names = append(file.Names, Name{Path: change.Path})
			}
			file.Changes = append(file.Changes, change)
			byPath[old], byPath[change.Path] = file, file
			visit(file, commit)
		}
	}
	return byPath
}

// namesAt returns the names of the file that was last seen at a path, up to that one. There are none for "".
func namesAt(path string, byPath map[string]*File) (names []Name) {
	if path == "" {
		return nil
	}
	if file := byPath[path]; file != nil {
		at := slices.IndexFunc(file.Names, func(n Name) bool { return n.Path == path })
		names = slices.Clone(file.Names[:at])
	}
	return append(names, Name{Path: path})
}

func (f *File) noteReuse(path string, by *Commit) {
	for i := range f.Names {
		if f.Names[i].Path == path {
			f.Names[i].ReusedBy = by
		}
	}
}

// changesOf returns a commit's changes, with the two halves of each known rename as one.
func (w *walk) changesOf(commit *Commit) []Change {
	renames := w.renames[commit.ID]
	if len(renames) == 0 {
		return commit.Changes
	}
	movedAway := map[string]bool{}
	for _, renamed := range renames {
		movedAway[renamed.RenamedFrom] = true
	}
	var changes []Change
	for _, change := range commit.Changes {
		if renamed, found := renames[change.Path]; found {
			renamed.Commit = commit
			changes = append(changes, renamed)
		} else if !movedAway[change.Path] {
			changes = append(changes, change)
		}
	}
	return changes
}

// Bounds limits the work of [Files].
type Bounds struct {
	// Renames is how many of the commits that added the files are searched for earlier names. Each costs a
	// comparison of whole trees. With none, a file's past is that of its path.
	Renames int
	// Changes, if set, is how many of each file's latest changes are wanted.
	Changes int
}

// Files returns the changes to each file of the query's Paths, newest first.
//
// Where a commit adds one of the files, it may only have renamed it, from anywhere in the repository.
// The old path then joins the query, and the commits are listed again. So a chain of renames costs
// one listing for each link, however many files have moved.
func Files(h History, query Query, bounds Bounds) (map[string][]Change, error) {
	paths := query.Paths
	if len(paths) == 0 {
		return map[string][]Change{}, nil
	}
	query.Changes, query.Paths = true, slices.Clone(paths)
	w := walk{renames: map[object.ID]map[string]Change{}}
	for {
		var err error
		if w.commits, err = h.Log(query); err != nil {
			return nil, err
		}
		slices.Reverse(w.commits)
		pasts := w.pastsOf(paths, bounds.Changes)
		oldPaths, err := w.searchAdditions(h, pasts, bounds.Renames)
		if err != nil {
			return nil, err
		}
		if len(oldPaths) == 0 {
			return pasts, nil
		}
		query.Paths = append(query.Paths, oldPaths...)
	}
}

// OneFile is [Files] for a single path.
func OneFile(h History, path string, query Query, bounds Bounds) ([]Change, error) {
	query.Paths = []string{path}
	pasts, err := Files(h, query, bounds)
	return pasts[path], err
}

func (w *walk) pastsOf(paths []string, most int) map[string][]Change {
	byPath := w.assignChanges(func(*File, *Commit) {})
	pasts := map[string][]Change{}
	for _, path := range paths {
		file := byPath[path]
		if file == nil {
			continue
		}
		changes := slices.Clone(file.Changes)
		slices.Reverse(changes)
		if most > 0 {
			changes = changes[:min(most, len(changes))]
		}
		pasts[path] = changes
	}
	return pasts
}

// searchAdditions looks for renames in the commits that add the files, newest first,
// until most commits have been searched in all. It returns the old paths that it finds.
func (w *walk) searchAdditions(h History, pasts map[string][]Change, most int) (oldPaths []string, err error) {
	added := map[*Commit][]string{}
	for _, changes := range pasts {
		for _, change := range changes {
			if !change.Before.Exists() && len(change.Commit.Parents) > 0 {
				added[change.Commit] = append(added[change.Commit], change.Path)
			}
		}
	}
	for _, commit := range slices.Backward(w.commits) {
		_, wasSearched := w.renames[commit.ID]
		if wasSearched || len(added[commit]) == 0 || len(w.renames) >= most {
			continue
		}
		renames, err := Renames(h, commit)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(renames, func(path string, _ Change) bool { return !slices.Contains(added[commit], path) })
		w.renames[commit.ID] = renames
		for _, renamed := range renames {
			oldPaths = append(oldPaths, renamed.RenamedFrom)
		}
	}
	return oldPaths, nil
}

// Follow returns the whole past, within a listing, of each file that the asked commits change.
// The listing has parents first, and its Changes. Renames are found only among those.
func Follow(commits []*Commit, isAsked func(*Commit) bool) ([]*File, error) {
	w := walk{commits: commits, renames: map[object.ID]map[string]Change{}}
	if err := w.pairLinkedRenames(isAsked); err != nil {
		return nil, err
	}
	var files []*File
	isListed := map[*File]bool{}
	w.assignChanges(func(file *File, commit *Commit) {
		if isAsked(commit) && !isListed[file] {
			isListed[file] = true
			files = append(files, file)
		}
	})
	return files, nil
}

// candidateCommit is a commit with the files that it deletes and adds, among which there may be renames.
type candidateCommit struct {
	commit *Commit
	renameCandidates
}

// pairLinkedRenames finds the renames that lead to or from a file that an asked commit changes.
//
// Pairing reads files, so it is done only where it can matter. A round takes the commits that delete or add
// a wanted path. The other end of each rename in them is then wanted too, which may bring more commits
// into the next round.
func (w *walk) pairLinkedRenames(isAsked func(*Commit) bool) error {
	wanted := map[string]bool{}
	var waiting []candidateCommit
	for _, commit := range w.commits {
		if isAsked(commit) {
			for _, change := range commit.Changes {
				wanted[change.Path] = true
			}
		}
		if c := splitChanges(commit.Changes); len(c.deleted) > 0 && len(c.added) > 0 {
			waiting = append(waiting, candidateCommit{commit, c})
		}
	}
	isWanted := func(end rename.End) bool { return wanted[end.Source] }
	for {
		var round, later []candidateCommit
		for _, r := range waiting {
			if slices.ContainsFunc(r.deleted, isWanted) || slices.ContainsFunc(r.added, isWanted) {
				round = append(round, r)
			} else {
				later = append(later, r)
			}
		}
		if len(round) == 0 {
			return nil
		}
		found, err := pairAll(round)
		if err != nil {
			return err
		}
		for i, renames := range found {
			w.renames[round[i].commit.ID] = renames
			for path, renamed := range renames {
				either := wanted[path] || wanted[renamed.RenamedFrom]
				wanted[path], wanted[renamed.RenamedFrom] = either, either
			}
		}
		waiting = later
	}
}

// pairAll returns the renames of each commit. A partial clone fetches the files for all of them at once.
func pairAll(round []candidateCommit) ([]map[string]Change, error) {
	store := round[0].commit.Snapshot
	var toRead []object.File
	for _, r := range round {
		toRead = append(toRead, r.toRead(store.Format)...)
	}
	if err := object.Prefetch(store, toRead); err != nil {
		return nil, err
	}
	found := make([]map[string]Change, len(round))
	err := parallel.Each(len(round), func(i int) (err error) {
		found[i], err = round[i].pair(store)
		return err
	})
	return found, err
}
