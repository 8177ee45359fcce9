package balance

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
)

// This file recognises a declined commit by its lines, under whatever id and in whatever file they come.
//
// Only telling lines count: those that are long enough, that the commit did not just move, and that none of our files
// had before. In the commit's own file, most of one edit is enough, since a release branch may get only that one.
// In another file it takes most of what the commit added to a file, or a block.

// Declined is what a declined commit does to one file.
type Declined struct {
	Change
	Paths []string // Where we hold that file.
}

// Copy is one of our files, before and after.
type Copy struct {
	Change
	Path, From string // From is its earlier path, if it had another.
}

// Arrival is a declined commit, or a part of it, in a copy that did not have it.
type Arrival struct {
	Commit, Copy int    // Their positions in the arguments.
	Line         string // An added one that shows it, if there is any.
}

// passage is some telling lines that a declined commit adds to one file, or deletes from it.
type passage struct {
	commit    int
	paths     []string // If there are any, it counts only in those copies.
	lines     []string
	isDeleted bool
}

// FindDeclined returns each commit that arrives in a copy, in the order of the copies.
// Others yields the rest of our files. They are read only to see whether a line that arrives is a common one.
func FindDeclined(commits [][]Declined, copies []Copy, others iter.Seq[object.Blob]) ([]Arrival, error) {
	passages, err := passagesOf(commits)
	if err != nil || len(passages) == 0 {
		return nil, err
	}
	watched := map[string]bool{}
	for _, p := range passages {
		for _, line := range p.lines {
			watched[line] = true
		}
	}
	shifts := make([]shift, len(copies))
	err = parallel.Each(len(copies), func(i int) (err error) {
		shifts[i], err = shiftOf(copies[i].Change, watched)
		return unlessUnreadable(err)
	})
	if err != nil {
		return nil, err
	}
	common := map[string]bool{}
	for _, s := range shifts {
		for line := range s.had {
			common[line] = true
		}
	}
	found := arrivals(passages, copies, shifts, common)
	if len(found) == 0 {
		return nil, nil
	}
	for other := range others {
		texts, _ := object.Texts(other) // What cannot be read makes no line common.
		known := len(common)
		for _, line := range linesOf(slices.Concat(texts...)) {
			if watched[line] {
				common[line] = true
			}
		}
		if len(common) == known {
			continue
		}
		if found = arrivals(passages, copies, shifts, common); len(found) == 0 {
			break
		}
	}
	return found, nil
}

// shift says which of the watched lines a copy had, and which it has. A copy that goes has no say about single lines.
type shift struct {
	had, has map[string]bool
	isGone   bool
}

func shiftOf(c Change, watched map[string]bool) (shift, error) {
	texts, err := object.Texts(c.Before, c.After)
	if texts == nil {
		return shift{}, err
	}
	among := func(text []byte) map[string]bool {
		set := map[string]bool{}
		for _, line := range linesOf(text) {
			if watched[line] {
				set[line] = true
			}
		}
		return set
	}
	return shift{among(texts[0]), among(texts[1]), !c.After.Exists()}, nil
}

func arrivals(passages []passage, copies []Copy, shifts []shift, common map[string]bool) (found []Arrival) {
	remaining := map[string]bool{} // A line that only moves to another file is not deleted.
	for _, s := range shifts {
		maps.Copy(remaining, s.has)
	}
	for i, s := range shifts {
		if s.isGone || len(s.had)+len(s.has) == 0 {
			continue
		}
		comes := func(line string) bool { return s.has[line] && !common[line] }
		goes := func(line string) bool { return s.had[line] && !remaining[line] }
		isFound := map[int]bool{}
		for _, p := range passages {
			applies := p.paths == nil || slices.Contains(p.paths, copies[i].Path) || slices.Contains(p.paths, copies[i].From)
			switch {
			case !applies, isFound[p.commit]:
			case p.isDeleted && p.isShown(goes):
				found, isFound[p.commit] = append(found, Arrival{Commit: p.commit, Copy: i}), true
			case !p.isDeleted && p.isShown(comes):
				line := p.lines[slices.IndexFunc(p.lines, comes)]
				found, isFound[p.commit] = append(found, Arrival{p.commit, i, line}), true
			}
		}
	}
	return found
}

// isShown reports whether enough of the passage's lines pass a test.
func (p *passage) isShown(test func(line string) bool) bool {
	const block = 3 // So many telling lines do not come together by chance.
	shown := 0
	for _, line := range p.lines {
		if test(line) {
			shown++
		}
	}
	return shown >= block || 2*shown > len(p.lines)
}

// passagesOf lists the additions first, since they have a line to show.
func passagesOf(commits [][]Declined) ([]passage, error) {
	var additions, deletions []passage
	for commit, files := range commits {
		before, after := make([][]byte, len(files)), make([][]byte, len(files))
		for i, f := range files {
			texts, err := object.Texts(f.Before, f.After)
			if err = unlessUnreadable(err); err != nil {
				return nil, err
			}
			if texts != nil {
				before[i], after[i] = texts[0], texts[1]
			}
		}
		inBefore, inAfter := countLines(linesOf(bytes.Join(before, []byte("\n")))), countLines(linesOf(bytes.Join(after, []byte("\n"))))
		for i, f := range files {
			lines := linesOf(after[i])
			edits, err := editsOf(linesOf(before[i]), lines)
			if err = unlessUnreadable(err); err != nil {
				return nil, err
			}
			additions = append(additions, passage{commit: commit, lines: telling(lines, inBefore)})
			for _, e := range edits {
				additions = append(additions, passage{commit: commit, paths: f.Paths, lines: telling(e.added, inBefore)})
				if len(e.added) == 0 {
					deletions = append(deletions, passage{commit, f.Paths, telling(e.removed, inAfter), true})
				}
			}
		}
	}
	return slices.DeleteFunc(append(additions, deletions...), func(p passage) bool { return len(p.lines) == 0 }), nil
}

// telling returns those of some lines that say enough and are not among the known ones, each once.
func telling(lines []string, known map[string]int) (found []string) {
	seen := map[string]bool{}
	for _, line := range lines {
		if known[line] > 0 || seen[line] {
			continue
		}
		seen[line] = true
		if !isImport(line) && isDistinctive(wordsOf(line)) {
			found = append(found, line)
		}
	}
	return found
}
