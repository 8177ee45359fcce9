package merge

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// table is a long file of few distinct lines, which upstream edits all over and we edit in one place.
type table struct {
	name         string
	lines, kinds int
	every        int  // upstream edits one line in so many
	resizes      bool // its edits also add and remove lines
	block        int  // it also adds so many lines near the start, and removes as many near the end
	movesRare    bool // it also moves the only line that occurs once
}

var tables = []table{
	{name: "bytes", lines: 100_000, kinds: 256, every: 25},
	{name: "dense edits", lines: 100_000, kinds: 256, every: 4},
	{name: "digits", lines: 100_000, kinds: 10, every: 25, resizes: true},
	{name: "bits", lines: 100_000, kinds: 2, every: 15, resizes: true},
	{name: "moved block", lines: 100_000, kinds: 256, every: 25, block: 20_000},
	{name: "moved block of bits", lines: 100_000, kinds: 2, every: 100, block: 20_000},
	{name: "moved rare line", lines: 100_000, kinds: 256, every: 25, movesRare: true},
}

func (c table) versions() (base, ours, theirs, merged []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	entries := func(count int) (lines []string) {
		for range count {
			lines = append(lines, fmt.Sprintf("%d,\n", random.IntN(c.kinds)))
		}
		return lines
	}
	edited := func(lines []string) (result []string) {
		for chunk := range slices.Chunk(lines, c.every) {
			count := 1
			if c.resizes {
				count = random.IntN(3)
			}
			result = append(append(result, entries(count)...), chunk[1:]...)
		}
		return result
	}
	// Upstream leaves the lines around our edit alone.
	above, before, after, below := entries(c.lines/2), entries(40), entries(40), entries(c.lines/2)
	newAbove, newBelow := slices.Concat(entries(c.block), edited(above)), edited(below[c.block:])
	if c.movesRare {
		above, newBelow = append([]string{"rare\n"}, above...), append(newBelow, "rare\n")
	}
	entry, ourEntry := entries(1), []string{"OURS,\n"}
	return join(slices.Concat(above, before, entry, after, below)), join(slices.Concat(above, before, ourEntry, after, below)),
		join(slices.Concat(newAbove, before, entry, after, newBelow)), join(slices.Concat(newAbove, before, ourEntry, after, newBelow))
}

func TestLongTablesMergeCleanly(t *testing.T) {
	t.Parallel()
	for _, c := range tables {
		t.Run(c.name, func(t *testing.T) {
			base, ours, theirs, want := c.versions()
			if got, conflicts := mustMerge(t, base, ours, theirs); conflicts > 0 || !bytes.Equal(got, want) {
				t.Errorf("%d conflicts; has both sides' edits: %v", conflicts, bytes.Equal(got, want))
			}
		})
	}
}

func TestALongTableMergesAsInGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	base, ours, theirs, _ := tables[0].versions()
	for name, content := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		writeFile(t, dir, name, content)
	}
	want, _ := git(t, dir, "merge-file", "-p", "ours", "base", "theirs")
	if got, _ := mustMerge(t, base, ours, theirs); !bytes.Equal(got, want) {
		t.Error("the merge differs from git's")
	}
}

func BenchmarkTables(b *testing.B) {
	for _, c := range append(tables, table{name: "huge", lines: 8_000_000, kinds: 256, every: 25},
		table{name: "huge and unrelated", lines: 8_000_000, kinds: 256, every: 1}) {
		b.Run(c.name, func(b *testing.B) {
			base, ours, theirs, _ := c.versions()
			for b.Loop() {
				mustMerge(b, base, ours, theirs)
			}
		})
	}
}
