// Package rename pairs files that are gone with files that have arrived. A pair
// is a likelihood, and never proof: its callers decide what may follow from one.
package rename

import (
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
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
	p := newPairing(gone, arrived)
	p.choose(identical(format.Sum("blob", nil), gone, arrived))
	return p.pairs
}

// Similar also pairs the files that are at least half alike below their leading
// comments, because a shared licence makes short files look the same.
func Similar(files object.Snapshot, gone, arrived []End) (Pairs, error) {
	p := newPairing(gone, arrived)
	p.choose(identical(files.Format.Sum("blob", nil), gone, arrived))
	if len(p.pairs) == min(len(gone), len(arrived)) {
		return p.pairs, nil
	}
	olds, err := bodies(files, gone, p.isPaired)
	if err != nil {
		return nil, err
	}
	news, err := bodies(files, arrived, func(i int) bool { return p.taken[i] })
	p.choose(merge.Similar(olds, news))
	return p.pairs, err
}

type pairing struct {
	gone, arrived []End
	pairs         Pairs
	taken         map[int]bool
}

func newPairing(gone, arrived []End) *pairing {
	return &pairing{gone, arrived, Pairs{}, map[int]bool{}}
}

func (p *pairing) isPaired(gone int) bool {
	_, paired := p.pairs[gone]
	return paired
}

// choose takes the best matches first, and each file once.
func (p *pairing) choose(matches []merge.Match) {
	rank := func(m merge.Match) int { return kinship(p.gone[m.Old], p.arrived[m.New]) }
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

func identical(empty object.ID, gone, arrived []End) (matches []merge.Match) {
	const common = 50
	byBlob := map[object.ID][]int{}
	for i, end := range arrived {
		byBlob[end.File.Blob] = append(byBlob[end.File.Blob], i)
	}
	for i, end := range gone {
		candidates, found := byBlob[end.File.Blob], 0
		// Content that many files share says little, so there the name must agree too.
		needsName := end.File.Blob == empty || len(candidates) >= common
		for _, j := range candidates {
			if needsName && !sameBase(end, arrived[j]) {
				continue
			}
			if found < common && end.File.IsRegular() == arrived[j].File.IsRegular() {
				matches, found = append(matches, merge.Match{Old: i, New: j, Percent: 100}), found+1
			}
		}
	}
	return matches
}

func sameBase(a, b End) bool { return path.Base(a.Source) == path.Base(b.Source) }

// kinship ranks equally good matches: first those of one map, then those that keep their name.
func kinship(a, b End) (score int) {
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
