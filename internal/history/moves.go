package history

import (
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/rename"
)

// Copies says which of a repository's files have copies somewhere else.
type Copies struct {
	Pin      object.ID              // The version that they stand at. It may be zero.
	IsHeld   func(path string) bool // There is a copy of it.
	IsMapped func(path string) bool // There is a place for a copy, which may be vacant.
}

// LogThroughMoves is [History.Log] with Changes, which also follows each copied file out of the query's Paths,
// to wherever it went or came from. [Follow] joins the ends.
//
// Where a commit deletes or adds such a file, its whole tree is searched for the other end. That path joins the
// query, and the commits are listed again. So a chain of moves costs one listing for each link, however many files move.
func LogThroughMoves(h History, query Query, copies Copies) ([]*Commit, error) {
	query.Changes = true
	s := moveSearch{
		history: h, copies: copies, given: object.NewPlaces(query.Paths), paths: slices.Clone(query.Paths),
		held: map[string]bool{}, followed: map[string]bool{}, takenFrom: map[string]string{}, pinnedAs: map[string]string{}, searched: map[end]bool{},
	}
	span, isQuery, err := s.spanOf(query)
	if err != nil {
		return nil, err
	}
	commits, err := s.follow(span)
	if err == nil && !isQuery {
		query.Paths = s.paths
		commits, err = h.Log(query)
	}
	for _, commit := range commits {
		for i := range commit.Changes {
			if change := &commit.Changes[i]; !change.Before.Exists() {
				change.TakenFrom = s.takenFrom[change.Path]
			} else {
				change.PinnedAs = s.pinnedAs[change.Path]
			}
		}
	}
	return commits, err
}

// moveSearch is the search for where the copied files have been.
type moveSearch struct {
	history   History
	copies    Copies
	given     object.Places     // The query's paths.
	paths     []string          // Those, and the ones found outside them.
	held      map[string]bool   // The answers of IsHeld so far.
	followed  map[string]bool   // The other names of copied files.
	takenFrom map[string]string // By its path, the gone file whose code a new one has. See [Change.TakenFrom].
	pinnedAs  map[string]string // See [Change.PinnedAs]. It is "" for a path that was searched in vain.
	searched  map[end]bool
}

// end is a file that comes or goes. A merge repeats those of its branch, and so needs no search of its own.
type end struct {
	path          string
	before, after object.File
}

// spanOf returns a query for all commits between the pin and those that another one lists, since a file may
// have moved before a range begins, or on the pin's own branch. Mostly it is that very query.
func (s *moveSearch) spanOf(query Query) (span Query, isQuery bool, err error) {
	pin := s.copies.Pin
	if pin.IsZero() || query.After == pin {
		return query, true, nil
	}
	if slices.Equal(query.Not, []object.ID{pin}) && len(query.From) == 1 {
		if isAhead, err := s.history.IsAncestor(pin, query.From[0]); isAhead || err != nil {
			return query, true, err
		}
	}
	return Query{From: []object.ID{pin}, Including: slices.Concat(query.From, query.Not), After: pin, Walk: EveryCommit, Order: Topological, Changes: true}, false, nil
}

// follow lists the commits until no file leads to a further path.
func (s *moveSearch) follow(query Query) ([]*Commit, error) {
	for {
		query.Paths = s.paths
		commits, err := s.history.Log(query)
		if err != nil {
			return nil, err
		}
		for known := -1; known < len(s.followed) && s.mayLeadAway(commits); {
			known = len(s.followed)
			if err := s.search(commits, query); err != nil {
				return nil, err
			}
		}
		if err := s.searchOldBranches(commits, query); err != nil {
			return nil, err
		}
		if err := s.searchStubs(commits, query); err != nil {
			return nil, err
		}
		if len(s.paths) == len(query.Paths) {
			return commits, nil
		}
	}
}

// mayLeadAway reports whether a search could find a further path. It cannot if the listing is of the whole
// repository, and the maps cover each file that it adds.
func (s *moveSearch) mayLeadAway(commits []*Commit) bool {
	isStray := func(c Change) bool { return !c.Before.Exists() && !s.copies.IsMapped(c.Path) }
	return !s.given.Hold("") || slices.ContainsFunc(commits, func(c *Commit) bool { return slices.ContainsFunc(c.Changes, isStray) })
}

func (s *moveSearch) isFollowed(path string) bool { return s.followed[path] || s.isHeld(path) }

func (s *moveSearch) isHeld(path string) bool {
	if _, isKnown := s.held[path]; !isKnown {
		s.held[path] = s.copies.IsHeld(path)
	}
	return s.held[path]
}

// note follows a further path.
func (s *moveSearch) note(path string) {
	if !s.followed[path] && !s.given.Hold(path) {
		s.paths = append(s.paths, path)
	}
	s.followed[path] = true
}

// search finds the other ends of the followed files that the commits delete or add.
func (s *moveSearch) search(commits []*Commit, query Query) error {
	var round []candidateCommit
	var sought [][]Change
	for _, commit := range slices.Backward(commits) {
		changes := s.unsearched(commit)
		if len(changes) == 0 {
			continue
		}
		r, err := s.candidatesIn(commit, splitChanges(changes))
		if err != nil {
			return err
		}
		round = append(round, r)
		sought = append(sought, changes)
	}
	if len(round) == 0 {
		return nil
	}
	renames, err := pairAll(round)
	if err != nil {
		return err
	}
	var vanished []rename.End
	for i, r := range round {
		left, err := s.followSought(r, sought[i], renames[i])
		if err != nil {
			return err
		}
		vanished = append(vanished, left...)
	}
	return s.searchArrivals(vanished, tipsOf(commits, query))
}

// unsearched returns the changes in which a followed file comes or goes, each for the first commit that has it.
func (s *moveSearch) unsearched(commit *Commit) (changes []Change) {
	for _, change := range commit.Changes {
		e := end{change.Path, change.Before, change.After}
		isEdit := change.Before.Exists() && change.After.Exists()
		if !isEdit && len(commit.Parents) > 0 && !s.searched[e] && s.isFollowed(change.Path) {
			s.searched[e] = true
			changes = append(changes, change)
		}
	}
	return changes
}

// candidatesIn returns what a commit deletes and adds anywhere, if it could pair with one of some ends, or compete with one for a pair.
func (s *moveSearch) candidatesIn(commit *Commit, ends renameCandidates) (candidateCommit, error) {
	before, err := Before(s.history, commit)
	if err != nil {
		return candidateCommit{}, err
	}
	changes, err := DiffByPath(before, commit.Snapshot, nil)
	if err != nil {
		return candidateCommit{}, err
	}
	all, sought := splitChanges(changes), slices.Concat(ends.deleted, ends.added)
	return candidateCommit{commit, renameCandidates{rename.Plausible(sought, all.deleted), rename.Plausible(sought, all.added)}}, nil
}

// followSought follows the sought files through one commit's renames and splits. It returns the deleted ones that lead nowhere.
func (s *moveSearch) followSought(r candidateCommit, sought []Change, renames map[string]Change) ([]rename.End, error) {
	isSought, hasMoved := map[string]bool{}, map[string]bool{}
	for _, change := range sought {
		isSought[change.Path] = true
	}
	var unclaimed []rename.End
	for _, added := range r.added {
		switch renamed, isRename := renames[added.Source]; {
		case !isRename && !s.copies.IsMapped(added.Source):
			unclaimed = append(unclaimed, added)
		case !isRename:
		case isSought[renamed.RenamedFrom], isSought[renamed.Path]:
			s.note(renamed.RenamedFrom)
			s.note(renamed.Path)
			hasMoved[renamed.RenamedFrom] = true
		}
	}
	gone := splitChanges(sought).deleted
	wholes, err := rename.Parts(r.commit.Snapshot, gone, unclaimed)
	for j, part := range unclaimed {
		if i, isPart := wholes[j]; isPart {
			s.note(part.Source)
			s.takenFrom[part.Source], hasMoved[gone[i].Source] = gone[i].Source, true
		}
	}
	return slices.DeleteFunc(gone, func(e rename.End) bool { return hasMoved[e.Source] }), err
}

// searchStubs is for a move that leaves a stub behind, such as a module that only imports the new one.
func (s *moveSearch) searchStubs(commits []*Commit, query Query) error {
	if s.copies.Pin.IsZero() || !s.mayLeadAway(commits) {
		return nil
	}
	var edits []Change // From the first version of each file to its last.
	var versions []object.File
	at := map[string]int{}
	for _, commit := range slices.Backward(commits) {
		for _, change := range commit.Changes {
			if i, isKnown := at[change.Path]; isKnown {
				edits[i].After = change.After
			} else if s.isFollowed(change.Path) {
				at[change.Path], edits = len(edits), append(edits, change)
			}
		}
	}
	edits = slices.DeleteFunc(edits, func(c Change) bool {
		return !c.Before.IsRegular() || !c.After.IsRegular() || s.searched[end{c.Path, c.Before, c.After}]
	})
	if len(edits) == 0 {
		return nil
	}
	for _, c := range edits {
		s.searched[end{c.Path, c.Before, c.After}] = true
		versions = append(versions, c.Before, c.After)
	}
	files := commits[0].Snapshot
	if err := object.Prefetch(files, versions); err != nil {
		return err
	}
	const stubSize = 2 << 10
	var hollowed []rename.End
	for _, c := range edits {
		// A file that cannot be read is no stub, and whoever judges its change says why.
		stub, err := files.Store.Blob(c.After.Blob, stubSize)
		if err != nil {
			continue
		}
		if before, _ := object.Beginning(files, c.Before, 2*stubSize); len(before) > 2*len(stub) {
			hollowed = append(hollowed, rename.End{Source: c.Path, File: c.Before})
		}
	}
	return s.searchArrivals(hollowed, tipsOf(commits, query))
}

// searchArrivals is for a move in two commits, of which one adds the file and the other deletes it.
// Like a sync, it looks among all that has arrived since the pin.
func (s *moveSearch) searchArrivals(vanished []rename.End, tips []object.ID) error {
	if len(vanished) == 0 || s.copies.Pin.IsZero() {
		return nil
	}
	pin, err := s.history.Commit(s.copies.Pin)
	if err != nil {
		return err
	}
	for _, id := range tips {
		tip, err := s.history.Commit(id)
		if err != nil {
			return err
		}
		changes, err := DiffByPath(pin.Snapshot, tip.Snapshot, nil)
		if err != nil {
			return err
		}
		arrived := slices.DeleteFunc(splitChanges(changes).added, func(e rename.End) bool { return s.followed[e.Source] || s.copies.IsMapped(e.Source) })
		arrived = rename.Plausible(vanished, arrived)
		pairs, err := rename.Similar(tip.Snapshot, vanished, arrived)
		if err != nil {
			return err
		}
		for i, gone := range vanished {
			if j, isPaired := pairs[i]; isPaired {
				s.note(arrived[j].Source)
				s.takenFrom[arrived[j].Source] = gone.Source
			}
		}
	}
	return nil
}

// tipsOf returns the commits at which a query starts, without those that are in the history of a listed one.
func tipsOf(commits []*Commit, query Query) (tips []object.ID) {
	isBelow := map[object.ID]bool{}
	for _, commit := range commits {
		for _, parent := range commit.Parents {
			isBelow[parent] = true
		}
	}
	for _, id := range slices.Concat(query.From, query.Including) {
		if !isBelow[id] {
			tips = append(tips, id)
			isBelow[id] = true
		}
	}
	return tips
}
