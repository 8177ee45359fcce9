package audit

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/workspace"
)

// graph is an upstream's commits, on every branch. It is held in
// memory, so that the commits of a whole database can be looked up without git. It is read when it is first needed.
type graph struct {
	side    *workspace.Side
	commits []*history.Commit
	index   map[object.ID]int
	tips    []object.ID
	isRead  bool
	err     error              // Why it could not be.
	lacks   map[object.ID]bool // The commits that upstream was asked for in vain.
	fetched map[string]bool    // The paths of which all versions were asked for.
	// parents and children hold indexes, by a commit's index.
	parents, children    [][]int
	reached, descendants map[object.ID]commitSet
	changed              map[object.ID][]string
	renames              map[object.ID]map[string]history.Change
	tags                 map[string]object.ID
	tagsOf               map[object.ID][]string
	// renumbers holds, by upstream's path, whether a change to a file such as version.h is only to its numbers.
	renumbers map[edit]bool
}

// commitSet has a bit for each commit, by its index.
type commitSet []uint64

func (s commitSet) has(i int) bool { return i/64 < len(s) && s[i/64]&(1<<(i%64)) != 0 }

// openGraph returns an empty graph for an archive.
func openGraph(side *workspace.Side) (*graph, error) {
	h := &graph{side: side, index: map[object.ID]int{}, reached: map[object.ID]commitSet{}, descendants: map[object.ID]commitSet{},
		changed: map[object.ID][]string{}, renames: map[object.ID]map[string]history.Change{}, renumbers: map[edit]bool{}, lacks: map[object.ID]bool{}, fetched: map[string]bool{}}
	if side.Scope.Archive != "" && !side.HasHistory() {
		return h, nil
	}
	src := side.Source
	if err := src.NeedCommits(); err != nil {
		return nil, fmt.Errorf("no advisory is about our own code, and %w", err)
	}
	tips, err := src.Everything()
	if err != nil {
		return nil, err
	}
	if src.IsShallow() {
		return nil, fmt.Errorf("an audit looks for the advisories' commits in the upstream's history, and %s is a shallow clone; run git fetch --unshallow there", side.Source)
	}
	if _, err := side.Source.Commit(side.Baseline.Pin()); err != nil {
		return nil, fmt.Errorf("the pin: %w", err)
	}
	h.tips = slices.Concat(tips, []object.ID{side.Commit, side.Baseline.Pin()})
	return h, nil
}

func (h *graph) read() error {
	if !h.isRead && h.tips != nil {
		h.isRead = true
		if h.err = h.add(history.Query{From: h.tips}); h.err == nil {
			h.err = h.readTags()
		}
	}
	return h.err
}

func (h *graph) add(query history.Query) error {
	commits, err := h.side.Log(query)
	first := len(h.commits)
	for _, commit := range commits {
		if _, known := h.index[commit.ID]; !known {
			h.index[commit.ID], h.commits = len(h.commits), append(h.commits, commit)
			h.parents, h.children = append(h.parents, nil), append(h.children, nil)
		}
	}
	for i := first; i < len(h.commits); i++ {
		for _, id := range h.commits[i].Parents {
			if parent, known := h.index[id]; known {
				h.parents[i], h.children[parent] = append(h.parents[i], parent), append(h.children[parent], i)
			}
		}
	}
	clear(h.descendants)
	return err
}

func (h *graph) readTags() error {
	names, err := h.side.Source.Tags()
	slices.Sort(names)
	dated := h.side.Source.DateTags(names)
	h.tags, h.tagsOf = map[string]object.ID{}, map[object.ID][]string{}
	for _, name := range names {
		if tag, isCommit := dated[name]; isCommit {
			h.tags[name], h.tagsOf[tag.ID] = tag.ID, append(h.tagsOf[tag.ID], name)
		}
	}
	return err
}

// has reports whether a text is the full id of a commit on some branch or tag.
func (h *graph) has(text string) bool {
	id, isWhole := object.ParseID(text)
	if !isWhole || !h.mayHave(id) || h.read() != nil { // The error stays for the caller of the audit.
		return false
	}
	_, known := h.index[id]
	return known
}

// mayHave spares reading the graph for the records of other projects.
func (h *graph) mayHave(id object.ID) bool {
	upstream := h.side.Upstream
	return h.isRead || h.tips != nil && object.FormatOf(id) == upstream.Format && upstream.Store.Has(id)
}

// find returns the commit with an id, which may be shortened. It is zero if the upstream has none, or several.
func (h *graph) find(text string) (object.ID, error) {
	text = strings.ToLower(text)
	id, isWhole := object.ParseID(text)
	switch {
	case !isWhole:
		return h.startingWith(text), nil
	case h.has(text):
		return id, nil
	case object.FormatOf(id) != h.side.Upstream.Format, h.lacks[id]:
		return object.ID{}, nil
	}
	// It may be on no branch, as the commit of a pull request is, or be the id of a tag.
	commit, err := h.side.Source.Commit(id)
	if errors.Is(err, git.ErrNoRevision) {
		h.lacks[id] = true
		return object.ID{}, nil
	} else if err != nil {
		return object.ID{}, err
	}
	return commit.ID, h.add(history.Query{From: []object.ID{commit.ID}, Not: []object.ID{h.side.Commit}})
}

func (h *graph) startingWith(prefix string) (found object.ID) {
	const shortest = 7
	if len(prefix) < shortest {
		return found
	}
	first, err := hex.DecodeString(prefix[:2])
	if err != nil {
		return found
	}
	for i := range h.commits {
		if id := h.commits[i].ID; object.Raw(&id)[0] == first[0] && strings.HasPrefix(id.String(), prefix) {
			if !found.IsZero() {
				return object.ID{}
			}
			found = id
		}
	}
	return found
}

func (h *graph) entry(id object.ID) *history.Commit { return h.commits[h.index[id]] }

// reach returns some commits and all their ancestors. The zero ID, the start of history, has none.
func (h *graph) reach(tips ...object.ID) commitSet { return h.walk(h.parents, tips...) }

func (h *graph) walk(edges [][]int, from ...object.ID) commitSet {
	var pending []int
	for _, id := range from {
		if i, known := h.index[id]; known {
			pending = append(pending, i)
		}
	}
	set := make(commitSet, len(h.commits)/64+1)
	for len(pending) > 0 {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !set.has(i) {
			set[i/64] |= 1 << (i % 64)
			pending = append(pending, edges[i]...)
		}
	}
	return set
}

// descends is contains for asking about many commits and one ancestor.
func (h *graph) descends(commit, ancestor object.ID) bool {
	if ancestor.IsZero() {
		return true
	}
	if h.descendants[ancestor] == nil {
		h.descendants[ancestor] = h.walk(h.children, ancestor)
	}
	i, known := h.index[commit]
	return known && h.descendants[ancestor].has(i)
}

// contains reports whether a commit is, or descends from, another. All descend from the zero ID.
func (h *graph) contains(commit, ancestor object.ID) bool {
	if ancestor.IsZero() {
		return true
	}
	if h.reached[commit] == nil {
		h.reached[commit] = h.reach(commit)
	}
	i, known := h.index[ancestor]
	return known && h.reached[commit].has(i)
}

// between lists the changes that lead to a commit and to none of the earlier ones, newest first.
// Merges and first commits are left out: neither is a change of its own.
func (h *graph) between(earlier []object.ID, last object.ID) (commits []object.ID) {
	wanted, unwanted := h.reach(last), h.reach(earlier...)
	for i := range h.commits {
		if wanted.has(i) && !unwanted.has(i) && len(h.commits[i].Parents) == 1 {
			commits = append(commits, h.commits[i].ID)
		}
	}
	return commits
}

// changedPaths lists the upstream paths in which a commit differs from its first parent.
func (h *graph) changedPaths(id object.ID) ([]string, error) {
	if _, known := h.changed[id]; !known {
		before, after := h.snapshots(id)
		paths, err := object.Changed(before, after, nil)
		if err != nil {
			return nil, err
		}
		h.changed[id] = paths
	}
	return slices.Clone(h.changed[id]), nil
}

// renamesIn returns the files that a commit renames, by their new paths.
func (h *graph) renamesIn(id object.ID) (renames map[string]history.Change, err error) {
	if h.renames[id] == nil {
		h.renames[id], err = history.Renames(h.side.Source, h.entry(id))
	}
	return h.renames[id], err
}

// snapshots returns the files of a commit's first parent, and its own.
func (h *graph) snapshots(id object.ID) (before, after object.Snapshot) {
	commit := h.entry(id)
	before = object.Snapshot{Store: commit.Store, Format: commit.Format}
	if len(commit.Parents) > 0 {
		before = h.entry(commit.Parents[0]).Snapshot
	}
	return before, commit.Snapshot
}

// fetch spares a partial clone a round trip for each version of a file. Where it lacks one that is needed, it gets them all.
func (h *graph) fetch(needed ...change) error {
	var paths []string
	var files []object.File
	for _, c := range needed {
		isLacking := func(file object.File) bool { return file.IsRegular() && !h.side.Upstream.Store.Has(file.Blob) }
		if !h.fetched[c.source] && (isLacking(c.before) || isLacking(c.after)) {
			h.fetched[c.source], paths = true, append(paths, c.source)
		}
		files = append(files, c.before, c.after)
	}
	if len(paths) > 0 {
		commits, err := h.side.Log(history.Query{From: h.tips, Paths: paths, Walk: history.FullHistory, Changes: true})
		if err != nil {
			return err
		}
		for _, commit := range commits {
			for _, c := range commit.Changes {
				files = append(files, c.After)
			}
		}
	}
	return object.Prefetch(h.side.Upstream, files)
}

// change is two versions of an upstream file.
type change struct {
	source        string
	before, after object.File
}

func changeBetween(earlier, later object.Snapshot, source string) (c change, err error) {
	c.source = source
	if c.before, err = earlier.File(source); err == nil {
		c.after, err = later.File(source)
	}
	return c, err
}

// name is what people call a commit.
func (h *graph) name(id object.ID) string {
	if tags := h.tagsOf[id]; len(tags) > 0 {
		return tags[0] + " (" + object.Short(id) + ")"
	}
	return object.Short(id)
}
