package infer

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
)

// Pair is a missing copy, and the file of ours that is like it.
type Pair struct {
	Old, New string
	Alone    bool // It is enough for a map. Otherwise it only adds to the case for a folder.
}

// Move is a file or a folder that we hold under another name, as a further map.
type Move struct {
	drift.Map
	Parent int    // The map that must exclude it. The moves count on from the config's maps.
	Old    string // Where that map puts it.
	Folder bool
	Files  int // The copies that it joins with their originals.
}

// Layout is the moves, and where they put upstream's files.
type Layout struct {
	Moves []Move
	Names map[string]string // The new downstream path of each file that moves, by the old.
}

// Moves turns pairs into maps: one for a folder that moved as a whole, and one for each other file.
// Paths is every file of upstream's that the maps fit, and every file of ours that could be a copy.
func Moves(existing []drift.Map, paths []drift.Path, pairs []Pair) Layout {
	m := &mover{maps: slices.Clone(existing), theirs: map[string]*placed{}, ours: map[string]bool{}, pairs: pairs}
	owners := NewOwners(existing)
	for i := range paths {
		if p := &paths[i]; p.Upstream.Exists() {
			file := &placed{old: p.Name, name: p.Name, source: p.Source, owner: owners.Of(p.Name, p.Source)}
			m.theirs[p.Name] = file
			m.files = append(m.files, file)
		}
		if paths[i].Downstream.Exists() {
			m.ours[paths[i].Name] = true
		}
	}
	for m.moveBestFolder() {
	}
	for _, pair := range m.openPairs() {
		if file := m.theirs[pair.Old]; pair.Alone {
			m.add(Move{Map: drift.Map{From: file.source, To: pair.New}, Parent: file.owner, Old: file.name}, []*placed{file})
		}
	}
	layout := Layout{Moves: m.moves, Names: map[string]string{}}
	for _, file := range m.files {
		if file.name != file.old {
			layout.Names[file.old] = file.name
		}
	}
	return layout
}

// Owners finds the map behind a path.
type Owners struct {
	maps []drift.Map
	byTo map[string][]int
}

// NewOwners indexes some maps.
func NewOwners(all []drift.Map) Owners {
	o := Owners{all, map[string][]int{}}
	for i := range all {
		o.byTo[all[i].To] = append(o.byTo[all[i].To], i)
	}
	return o
}

// Of returns the innermost map that puts an upstream path at a downstream one, or -1 unless that is a map of a folder.
func (o Owners) Of(name, source string) int {
	for to := name; ; to = object.Parent(to) {
		rest, _ := object.Below(name, to)
		i := slices.IndexFunc(o.byTo[to], func(i int) bool { return object.Join(o.maps[i].From, rest) == source })
		switch {
		case i >= 0 && rest != "":
			return o.byTo[to][i]
		case i >= 0, to == "":
			return -1
		}
	}
}

// placed is an upstream file, under the downstream name that the moves so far give it.
type placed struct {
	old, name, source string
	owner             int
}

type mover struct {
	maps   []drift.Map
	files  []*placed
	theirs map[string]*placed // By old name.
	ours   map[string]bool
	pairs  []Pair
	moves  []Move
}

// openPairs returns those of which no move has joined either file, and which the config can name.
func (m *mover) openPairs() []Pair {
	taken := map[string]bool{}
	for _, file := range m.files {
		taken[file.name] = true
	}
	return slices.DeleteFunc(slices.Clone(m.pairs), func(pair Pair) bool {
		file := m.theirs[pair.Old]
		return file.owner < 0 || m.ours[file.name] || taken[pair.New] || !utf8.ValidString(file.source+"/"+pair.New)
	})
}

func (m *mover) add(move Move, files []*placed) {
	for _, file := range files {
		rest, _ := object.Below(file.name, move.Old)
		file.name, file.owner = object.Join(move.To, rest), len(m.maps)
		if m.ours[file.name] {
			move.Files++
		}
	}
	m.maps = append(m.maps, move.Map)
	m.moves = append(m.moves, move)
}

// moveBestFolder maps one folder that has moved as a whole, and reports whether it found one. Each pair votes for
// the folders above its two paths, as far up as their names agree. A move needs half of the files that leave the folder.
func (m *mover) moveBestFolder() bool {
	const fewestFiles = 2
	votes, leaving, convincing := map[change]int{}, map[string]int{}, map[change]*placed{}
	for _, pair := range m.openPairs() {
		file := m.theirs[pair.Old]
		for folder := object.Parent(file.name); folder != ""; folder = object.Parent(folder) {
			leaving[folder]++
		}
		for old, now := file.name, pair.New; now != "" && path.Base(old) == path.Base(now); {
			old, now = object.Parent(old), object.Parent(now)
			votes[change{old, now}]++
			if pair.Alone {
				convincing[change{old, now}] = file
			}
		}
	}
	maps.DeleteFunc(votes, func(c change, count int) bool { return convincing[c] == nil || 2*count < leaving[c.old] })
	return slices.ContainsFunc(ranked(votes, fewestFiles), func(c change) bool { return m.moveFolder(c, convincing[c].owner) })
}

// moveFolder reports whether a map can move the folder and leave all else as it is.
func (m *mover) moveFolder(c change, owner int) bool {
	parent := m.maps[owner]
	rest, _ := object.Below(c.old, parent.To)
	if !object.Within(c.old, parent.To) || rest == "" {
		return false
	}
	var files []*placed
	staying := map[string]bool{}
	for _, file := range m.files {
		switch {
		case file.owner == owner && object.Within(file.name, c.old):
			files = append(files, file)
		case c.new != parent.To && object.Within(file.name, c.new):
			return false // The new map would take this file from its own.
		default:
			staying[file.name] = true
		}
	}
	isInTheWay := func(file *placed) bool {
		below, _ := object.Below(file.name, c.old)
		return m.ours[file.name] || staying[object.Join(c.new, below)]
	}
	moved, ok := partOf(parent, rest)
	if !ok || slices.ContainsFunc(files, isInTheWay) {
		return false
	}
	moved.To = c.new
	m.add(Move{Map: moved, Parent: owner, Old: c.old, Folder: true}, files)
	return true
}

// partOf returns the map that takes just the same files from one folder of another, if its globs allow one.
func partOf(whole drift.Map, folder string) (part drift.Map, ok bool) {
	part = drift.Map{From: object.Join(whole.From, folder), OnlyExisting: whole.OnlyExisting}
	include, includesFit := globsBelow(whole.Include, folder)
	exclude, excludesFit := globsBelow(whole.Exclude, folder)
	if !slices.Contains(include, "**") {
		part.Include = include
	}
	part.Exclude = exclude
	return part, includesFit && excludesFit && len(whole.IncludeFrom) == 0
}

// globsBelow rewrites globs to start in a folder.
func globsBelow(patterns []string, folder string) (below []string, ok bool) {
	for _, pattern := range patterns {
		set := glob.SetOf(pattern)
		rest, isInside := strings.CutPrefix(pattern, glob.Literal(folder)+"/")
		switch {
		case set.Covers(folder):
			below = append(below, "**")
		case isInside:
			below = append(below, rest)
		case strings.HasPrefix(pattern, "**/") && strings.Count(pattern, "/") == 1:
			below = append(below, pattern)
		case set.MayCoverBelow(folder):
			return nil, false
		}
	}
	return below, true
}
