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

func newGraph(side *workspace.Side) *graph {
	return &graph{side: side, index: map[object.ID]int{}, reached: map[object.ID]commitSet{}, descendants: map[object.ID]commitSet{},
		changed: map[object.ID][]string{}, renames: map[object.ID]map[string]history.Change{}, renumbers: map[edit]bool{}, lacks: map[object.ID]bool{}, fetched: map[string]bool{}}
}

// openGraph returns an empty graph for an archive.
func openGraph(side *workspace.Side) (*graph, error) {
	g := newGraph(side)
	if side.Scope.Archive != "" && !side.HasHistory() {
		return g, nil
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
	g.tips = slices.Concat(tips, []object.ID{side.Commit, side.Baseline.Pin()})
	return g, nil
}

func (g *graph) read() error {
	if !g.isRead && g.tips != nil {
		g.isRead = true
		if g.err = g.add(history.Query{From: g.tips}); g.err == nil {
			g.err = g.readTags()
		}
	}
	return g.err
}

func (g *graph) add(query history.Query) error {
	commits, err := g.side.Log(query)
	first := len(g.commits)
	for _, commit := range commits {
		if _, known := g.index[commit.ID]; !known {
			g.index[commit.ID] = len(g.commits)
			g.commits = append(g.commits, commit)
			g.parents = append(g.parents, nil)
			g.children = append(g.children, nil)
		}
	}
	for i := first; i < len(g.commits); i++ {
		for _, id := range g.commits[i].Parents {
			if parent, known := g.index[id]; known {
				g.parents[i] = append(g.parents[i], parent)
				g.children[parent] = append(g.children[parent], i)
			}
		}
	}
	clear(g.descendants)
	return err
}

func (g *graph) readTags() error {
	names, err := g.side.Source.Tags()
	slices.Sort(names)
	dated := g.side.Source.DateTags(names)
	g.tags, g.tagsOf = map[string]object.ID{}, map[object.ID][]string{}
	for _, name := range names {
		if tag, isCommit := dated[name]; isCommit {
			g.tags[name] = tag.ID
			g.tagsOf[tag.ID] = append(g.tagsOf[tag.ID], name)
		}
	}
	return err
}

// has reports whether a text is the full id of a commit on some branch or tag.
func (g *graph) has(text string) bool {
	id, isWhole := object.ParseID(text)
	if !isWhole || !g.mayHave(id) || g.read() != nil { // The error stays for the caller of the audit.
		return false
	}
	_, known := g.index[id]
	return known
}

// mayHave is false for a commit that the object store lacks. That spares reading the graph for the records of other projects.
func (g *graph) mayHave(id object.ID) bool {
	upstream := g.side.Upstream
	return g.isRead || (g.tips != nil && object.FormatOf(id) == upstream.Format && upstream.Store.Has(id))
}

// find returns the commit with an id, which may be shortened. It is zero if the upstream has none, or several.
func (g *graph) find(text string) (object.ID, error) {
	text = strings.ToLower(text)
	id, isWhole := object.ParseID(text)
	switch {
	case !isWhole:
		return g.startingWith(text), nil
	case g.has(text):
		return id, nil
	case object.FormatOf(id) != g.side.Upstream.Format, g.lacks[id]:
		return object.ID{}, nil
	}
	// It may be on no branch, as the commit of a pull request is, or be the id of a tag.
	commit, err := g.side.Source.Commit(id)
	if errors.Is(err, git.ErrNoRevision) {
		g.lacks[id] = true
		return object.ID{}, nil
	} else if err != nil {
		return object.ID{}, err
	}
	return commit.ID, g.add(history.Query{From: []object.ID{commit.ID}, Not: []object.ID{g.side.Commit}})
}

func (g *graph) startingWith(prefix string) (found object.ID) {
	const shortest = 7
	if len(prefix) < shortest {
		return found
	}
	first, err := hex.DecodeString(prefix[:2])
	if err != nil {
		return found
	}
	for i := range g.commits {
		if id := g.commits[i].ID; object.Raw(&id)[0] == first[0] && strings.HasPrefix(id.String(), prefix) {
			if !found.IsZero() {
				return object.ID{}
			}
			found = id
		}
	}
	return found
}

func (g *graph) entry(id object.ID) *history.Commit { return g.commits[g.index[id]] }

// reach returns some commits and all their ancestors. The zero ID, the start of history, has none.
func (g *graph) reach(tips ...object.ID) commitSet { return g.walk(g.parents, tips...) }

func (g *graph) walk(edges [][]int, from ...object.ID) commitSet {
	var pending []int
	for _, id := range from {
		if i, known := g.index[id]; known {
			pending = append(pending, i)
		}
	}
	set := make(commitSet, len(g.commits)/64+1)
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

// descends gives the answer of contains, but caches by the ancestor, and so is the cheaper for many commits and one ancestor.
func (g *graph) descends(commit, ancestor object.ID) bool {
	if ancestor.IsZero() {
		return true
	}
	if g.descendants[ancestor] == nil {
		g.descendants[ancestor] = g.walk(g.children, ancestor)
	}
	i, known := g.index[commit]
	return known && g.descendants[ancestor].has(i)
}

// contains reports whether a commit is, or descends from, another. All descend from the zero ID.
func (g *graph) contains(commit, ancestor object.ID) bool {
	if ancestor.IsZero() {
		return true
	}
	if g.reached[commit] == nil {
		g.reached[commit] = g.reach(commit)
	}
	i, known := g.index[ancestor]
	return known && g.reached[commit].has(i)
}

// between lists the changes that lead to a commit and to none of the earlier ones, newest first.
// Merges and first commits are left out: neither is a change of its own.
func (g *graph) between(earlier []object.ID, last object.ID) (commits []object.ID) {
	wanted, unwanted := g.reach(last), g.reach(earlier...)
	for i := range g.commits {
		if wanted.has(i) && !unwanted.has(i) && len(g.commits[i].Parents) == 1 {
			commits = append(commits, g.commits[i].ID)
		}
	}
	return commits
}

// changedPaths lists the upstream paths in which a commit differs from its first parent.
func (g *graph) changedPaths(id object.ID) ([]string, error) {
	if _, known := g.changed[id]; !known {
		before, after := g.snapshots(id)
		paths, err := object.Changed(before, after, nil)
		if err != nil {
			return nil, err
		}
		g.changed[id] = paths
	}
	return slices.Clone(g.changed[id]), nil
}

// renamesIn returns the files that a commit renames, by their new paths.
func (g *graph) renamesIn(id object.ID) (renames map[string]history.Change, err error) {
	if g.renames[id] == nil {
		g.renames[id], err = history.Renames(g.side.Source, g.entry(id))
	}
	return g.renames[id], err
}

// snapshots returns the files of a commit's first parent, and its own.
func (g *graph) snapshots(id object.ID) (before, after object.Snapshot) {
	commit := g.entry(id)
	before = object.Snapshot{Store: commit.Store, Format: commit.Format}
	if len(commit.Parents) > 0 {
		before = g.entry(commit.Parents[0]).Snapshot
	}
	return before, commit.Snapshot
}

// fetch spares a partial clone a round trip for each version of a file. Where it lacks one that is needed, it gets them all.
func (g *graph) fetch(needed ...change) error {
	var paths []string
	var files []object.File
	for _, c := range needed {
		isLacking := func(file object.File) bool { return file.IsRegular() && !g.side.Upstream.Store.Has(file.Blob) }
		if !g.fetched[c.source] && (isLacking(c.before) || isLacking(c.after)) {
			g.fetched[c.source] = true
			paths = append(paths, c.source)
		}
		files = append(files, c.before, c.after)
	}
	if len(paths) > 0 {
		commits, err := g.side.Log(history.Query{From: g.tips, Paths: paths, Walk: history.FullHistory, Changes: true})
		if err != nil {
			return err
		}
		for _, commit := range commits {
			for _, c := range commit.Changes {
				files = append(files, c.After)
			}
		}
	}
	return object.Prefetch(g.side.Upstream, files)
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
func (g *graph) name(id object.ID) string {
	if tags := g.tagsOf[id]; len(tags) > 0 {
		return tags[0] + " (" + object.Short(id) + ")"
	}
	return object.Short(id)
}
