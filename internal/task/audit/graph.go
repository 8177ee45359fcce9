package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/workspace"
)

// graph is an upstream's commits, on every branch. It is held in
// memory, so that the commits of a whole database can be looked up without git.
type graph struct {
	side    *workspace.Side
	commits []*history.Commit
	index   map[object.ID]int
	reached map[object.ID]commitSet
	tags    map[string]object.ID
	tagsOf  map[object.ID][]string
	// renumbers holds, by upstream's path, whether a change to a file such as version.h is only to its numbers.
	renumbers map[edit]bool
}

// commitSet has a bit for each commit, by its index.
type commitSet []uint64

func (s commitSet) has(i int) bool { return i/64 < len(s) && s[i/64]&(1<<(i%64)) != 0 }

func readGraph(side *workspace.Side) (*graph, error) {
	src := side.Source
	if src.NeedCommits() != nil {
		return nil, fmt.Errorf("an audit finds fixes by their commits, and this upstream %w; audit the other upstreams with --name", source.ErrNoHistory)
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
	h := &graph{side: side, index: map[object.ID]int{}, reached: map[object.ID]commitSet{}, renumbers: map[edit]bool{}}
	if err := h.add(history.Query{From: append(tips, side.Commit, side.Baseline.Pin())}); err != nil {
		return nil, err
	}
	return h, h.readTags()
}

func (h *graph) add(query history.Query) error {
	commits, err := h.side.Log(query)
	for _, commit := range commits {
		if _, known := h.index[commit.ID]; !known {
			h.index[commit.ID], h.commits = len(h.commits), append(h.commits, commit)
		}
	}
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
	id, _ := object.ParseID(strings.ToLower(text))
	_, known := h.index[id]
	return known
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
	case object.FormatOf(id) != h.side.Upstream.Format:
		return object.ID{}, nil
	}
	// It may be on no branch, as the commit of a pull request is, or be the id of a tag.
	commit, err := h.side.Source.Commit(id)
	if errors.Is(err, git.ErrNoRevision) {
		return object.ID{}, nil
	} else if err != nil {
		return object.ID{}, err
	}
	return commit.ID, h.add(history.Query{From: []object.ID{commit.ID}, Not: []object.ID{h.side.Commit}})
}

func (h *graph) startingWith(prefix string) (only object.ID) {
	const shortest = 7
	if len(prefix) < shortest {
		return only
	}
	for i := range h.commits {
		if id := h.commits[i].ID; strings.HasPrefix(id.String(), prefix) {
			if !only.IsZero() {
				return object.ID{}
			}
			only = id
		}
	}
	return only
}

func (h *graph) entry(id object.ID) *history.Commit { return h.commits[h.index[id]] }

// reach returns some commits and all their ancestors. The zero ID, the start of history, has none.
func (h *graph) reach(tips ...object.ID) commitSet {
	set := make(commitSet, len(h.commits)/64+1)
	for pending := slices.Clone(tips); len(pending) > 0; {
		i, known := h.index[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		if known && !set.has(i) {
			set[i/64] |= 1 << (i % 64)
			pending = append(pending, h.commits[i].Parents...)
		}
	}
	return set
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
	before, after := h.snapshots(id)
	return object.Changed(before, after, nil)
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

// name is what people call a commit.
func (h *graph) name(id object.ID) string {
	if tags := h.tagsOf[id]; len(tags) > 0 {
		return tags[0] + " (" + object.Short(id) + ")"
	}
	return object.Short(id)
}
