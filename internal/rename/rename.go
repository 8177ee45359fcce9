// Package rename pairs files that are gone with files that have arrived. A pair
// is a likelihood, and never proof: its callers decide what may follow from one. Start with [Similar].
package rename

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// End is a file under one of its two names.
type End struct {
	Name   string // In the downstream, where it has a place there.
	Source string // In the upstream.
	File   object.File
}

// Pairs holds the index of an arrived file, by that of the gone one.
type Pairs map[int]int

// Identical pairs the files whose content is the same. It reads nothing.
func Identical(format object.Format, gone, arrived []End) Pairs {
	return pairIdentical(format, gone, arrived).pairs
}

// Similar also pairs the files that are at least half alike below their leading
// comments, because a shared licence makes short files look the same, and those that have only grown.
func Similar(files object.Snapshot, gone, arrived []End) (Pairs, error) {
	p := pairIdentical(files.Format, gone, arrived)
	if len(p.pairs) == min(len(gone), len(arrived)) {
		return p.pairs, nil
	}
	olds, err := bodies(files, gone, p.isPaired)
	if err != nil {
		return nil, err
	}
	news, err := bodies(files, arrived, func(i int) bool { return p.taken[i] })
	p.choose(merge.Similar(olds, news))
	p.choose(p.grown(olds, news))
	return p.pairs, err
}

// grown matches the files that keep their stem and most of their lines, however much has been added to them.
func (p *pairing) grown(olds, news [][]byte) (matches []merge.Match) {
	const fewest = 10
	byStem := map[string][]int{}
	for j, end := range p.arrived {
		if p.taken[j] {
			continue
		}
		stem := stemOf(end.Source)
		if slices.Contains([]string{"__init__", "index", "mod", "init"}, stem) { // A module has become a package.
			stem = path.Base(path.Dir(end.Source))
		}
		byStem[stem+path.Ext(end.Source)] = append(byStem[stem+path.Ext(end.Source)], j)
	}
	for i, end := range p.gone {
		namesakes := byStem[path.Base(end.Source)]
		if p.isPaired(i) || len(namesakes) != 1 {
			continue
		}
		if lines := LongLines(olds[i]); len(lines) >= fewest && HasMost(news[namesakes[0]], lines) {
			matches = append(matches, merge.Match{Old: i, New: namesakes[0]})
		}
	}
	return matches
}

// Parts finds the arrived files that have a gone one's code: most of their longer lines are from it, or they have most of its
// and nothing is left at its path. It returns the index of the gone file, by that of each part.
func Parts(files object.Snapshot, gone, arrived []End) (map[int]int, error) {
	if len(gone) == 0 || len(arrived) == 0 {
		return map[int]int{}, nil
	}
	all, err := bodies(files, slices.Concat(gone, arrived), func(int) bool { return false })
	holders, sizes := map[string][]int{}, make([]int, len(gone))
	for i, body := range all[:len(gone)] {
		for line := range LongLines(body) {
			holders[line] = append(holders[line], i)
			sizes[i]++
		}
	}
	const several = 3
	wholes := map[int]int{}
	for j, body := range all[len(gone):] {
		lines, shared := LongLines(body), make([]int, len(gone))
		for line := range lines {
			for _, i := range holders[line] {
				shared[i]++
			}
		}
		most := slices.Max(shared)
		i := slices.Index(shared, most)
		left, _ := files.File(gone[i].Source)
		if most >= several && (2*most > len(lines) || (2*most > sizes[i] && !left.Exists())) {
			wholes[j] = i
		}
	}
	return wholes, err
}

// LongLines returns the lines that say more than a brace or a "break;", without the space around them.
func LongLines(text []byte) map[string]bool {
	const shortest = 8
	lines := make(map[string]bool, min(bytes.Count(text, []byte("\n")), 1<<16))
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); len(line) >= shortest {
			lines[line] = true
		}
	}
	return lines
}

// HasMost reports whether a text has more than half of some [LongLines].
func HasMost(text []byte, lines map[string]bool) bool {
	shared := 0
	for line := range LongLines(text) {
		if lines[line] {
			shared++
		}
	}
	return 2*shared > len(lines)
}

type pairing struct {
	gone, arrived []End
	pairs         Pairs
	taken         map[int]bool
}

func (p *pairing) isPaired(gone int) bool {
	_, paired := p.pairs[gone]
	return paired
}

// choose takes the best matches first, and each file once.
func (p *pairing) choose(matches []merge.Match) {
	rank := func(m merge.Match) int { return tieBreak(p.gone[m.Old], p.arrived[m.New]) }
	slices.SortStableFunc(matches, func(a, b merge.Match) int {
		if a.Percent != b.Percent {
			return b.Percent - a.Percent
		}
		return rank(b) - rank(a)
	})
	for _, match := range matches {
		if !p.isPaired(match.Old) && !p.taken[match.New] {
			p.pairs[match.Old], p.taken[match.New] = match.New, true
		}
	}
}

// pairIdentical starts a pairing with the files whose content is the same.
func pairIdentical(format object.Format, gone, arrived []End) *pairing {
	const common = 50
	empty := format.Sum("blob", nil)
	var matches []merge.Match
	byBlob := map[object.ID][]int{}
	for i, end := range arrived {
		byBlob[end.File.Blob] = append(byBlob[end.File.Blob], i)
	}
	for i, end := range gone {
		if end.File.Blob == empty {
			continue // Two empty files have nothing in common, not even under one name such as __init__.py.
		}
		candidates, found := byBlob[end.File.Blob], 0
		// Content that many files share says little, so there the name must agree too.
		needsName := len(candidates) >= common
		for _, j := range candidates {
			if needsName && !sameBase(end, arrived[j]) {
				continue
			}
			if found < common && end.File.IsRegular() == arrived[j].File.IsRegular() {
				matches = append(matches, merge.Match{Old: i, New: j, Percent: 100})
				found++
			}
		}
	}
	p := &pairing{gone, arrived, Pairs{}, map[int]bool{}}
	p.choose(matches)
	return p
}

func sameBase(a, b End) bool { return path.Base(a.Source) == path.Base(b.Source) }

// tieBreak ranks equally good matches: first those of one map, then those that keep their name.
func tieBreak(a, b End) (score int) {
	fromA, toA := Roots(a.Source, a.Name)
	fromB, toB := Roots(b.Source, b.Name)
	if fromA == fromB && toA == toB {
		score += 2
	}
	if sameBase(a, b) {
		score++
	}
	return score
}

// Roots returns what is left of two paths without their common ending.
func Roots(a, b string) (string, string) {
	for a != "" && b != "" && path.Base(a) == path.Base(b) {
		a, b = object.Parent(a), object.Parent(b)
	}
	return a, b
}

const (
	largest = 8 << 20
	// mostByExtension bounds what is read, and in a partial clone fetched, for files that share only their kind.
	mostByExtension = 500
)

// Plausible returns those of many files that are worth reading as the new name of a gone one:
// any with the same content or stem, or in a folder of that name, as when a module becomes a package;
// and those with the same extension unless there are hundreds.
func Plausible(gone, many []End) []End {
	blobs, stems, extensions := map[object.ID]bool{}, map[string]bool{}, map[string]bool{}
	for _, end := range gone {
		blobs[end.File.Blob], stems[stemOf(end.Source)], extensions[path.Ext(end.Source)] = true, true, true
	}
	var likely, possible []End
	for _, end := range many {
		switch {
		case blobs[end.File.Blob], stems[stemOf(end.Source)], stems[path.Base(path.Dir(end.Source))]:
			likely = append(likely, end)
		case extensions[path.Ext(end.Source)]:
			possible = append(possible, end)
		}
	}
	if len(possible) > mostByExtension {
		return likely
	}
	return append(likely, possible...)
}

// stemOf returns a file's name without its extension, which a copy often changes: x.c becomes x.cpp or x.h.
func stemOf(name string) string {
	name = path.Base(name)
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}

// HasBody reports whether a file holds more than leading comments and space. Without, it could be any file.
func HasBody(files object.Snapshot, end End) (bool, error) {
	if !end.File.IsRegular() {
		return true, nil
	}
	const head = 64 << 10
	content, err := object.Beginning(files, end.File, head)
	return len(bytes.TrimSpace(lookalike.Body(end.Source, content))) > 0, err
}

// bodies returns each file without its leading comments. It leaves nil for one that is skipped, or cannot be read.
func bodies(files object.Snapshot, ends []End, skip func(int) bool) ([][]byte, error) {
	var wanted []object.File
	for i, end := range ends {
		if !skip(i) {
			wanted = append(wanted, end.File)
		}
	}
	_ = object.Prefetch(files, wanted) // A file that cannot be had is no rename, and its own step says why.
	contents := make([][]byte, len(ends))
	return contents, parallel.Each(len(ends), func(i int) error {
		if skip(i) || !ends[i].File.IsRegular() {
			return nil
		}
		content, err := files.Store.Blob(ends[i].File.Blob, largest)
		if object.IsUnreadable(err) {
			return nil
		}
		contents[i] = lookalike.Body(ends[i].Source, content)
		return err
	})
}
