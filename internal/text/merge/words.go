package merge

import (
	"bytes"
	"slices"
)

// change is one side's edit of the base, as fine as its words allow.
type change struct {
	old   Span // In bytes of the base.
	was   []byte
	text  []byte
	whole bool // It removes or adds only whole lines.
}

func (c change) insertsLines() bool { return c.whole && len(c.was) == 0 }

func (c change) addsLines() bool {
	return c.whole && lineCount(c.text) > lineCount(c.was)
}

func lineCount(text []byte) (count int) {
	for range bytes.Lines(text) {
		count++
	}
	return count
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isWordByte includes all that is not ASCII, so that no character is cut in two.
func isWordByte(c byte) bool { return c == '_' || c >= 0x80 || hasWord([]byte{c}) }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// tokens cuts text into words, runs of blanks, line endings and single marks. A number with dots is one word.
func tokens(text []byte) (all []string) {
	for start := 0; start < len(text); {
		end := start + 1
		for end < len(text) && continuesToken(text, start, end) {
			end++
		}
		all, start = append(all, string(text[start:end])), end
	}
	return all
}

func continuesToken(text []byte, start, at int) bool {
	switch first := text[start]; {
	case isBlank(first):
		return isBlank(text[at])
	case first == '\r':
		return at == start+1 && text[at] == '\n'
	case !isWordByte(first):
		return false
	case text[at] == '.':
		return isDigit(text[at-1]) && at+1 < len(text) && isDigit(text[at+1])
	}
	return isWordByte(text[at])
}

// solid returns the tokens that are not white space.
func solid(text []byte) []string {
	return slices.DeleteFunc(tokens(text), func(token string) bool { return bytes.TrimSpace([]byte(token)) == nil })
}

// bag counts the solid tokens of a text.
type bag struct {
	counts map[string]int
	size   int
}

func bagOf(text []byte) bag {
	b := bag{counts: map[string]int{}}
	for _, token := range solid(text) {
		b.counts[token]++
		b.size++
	}
	return b
}

// likeness is the percentage of their tokens that two texts share.
func (b bag) likeness(other bag) int {
	shared := 0
	for token, count := range b.counts {
		shared += min(count, other.counts[token])
	}
	return 200 * shared / max(b.size+other.size, 1)
}

// wordChanges compares a piece of the base, which starts at offset, with what a side made of it.
func wordChanges(offset int, was, text []byte) (changes []change) {
	known := map[string]int32{}
	number := func(text []byte) (ids []int32, offsets []int) {
		offsets = []int{0}
		for i, token := range tokens(text) {
			if _, seen := known[token]; !seen {
				known[token] = int32(len(known))
			}
			ids, offsets = append(ids, known[token]), append(offsets, offsets[i]+len(token))
		}
		return ids, offsets
	}
	oldIDs, oldAt := number(was)
	newIDs, newAt := number(text)
	const budget = 1 << 20
	for _, e := range compare(oldIDs, newIDs, budget) {
		old := Span{oldAt[e.Old.Start], oldAt[e.Old.End]}
		changes = append(changes, change{old: old.MovedBy(offset), was: was[old.Start:old.End], text: text[newAt[e.New.Start]:newAt[e.New.End]]})
	}
	return changes
}

// changesByLine compares each old line with the new one that it became. Lines that became none change whole.
func changesByLine(base, side Text, e Edit) (changes []change) {
	from := anchor{e.Old.Start, e.New.Start}
	for _, to := range append(pairLines(base, side, e), anchor{e.Old.End, e.New.End}) {
		if to != from {
			old := Span{int(base.offsets[from.a]), int(base.offsets[to.a])}
			changes = append(changes, change{old, base.Bytes(Span{from.a, to.a}), side.Bytes(Span{from.b, to.b}), true})
		}
		if to.a < e.Old.End {
			changes = append(changes, wordChanges(int(base.offsets[to.a]), base.Line(to.a), side.Line(to.b))...)
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	return changes
}

// changesAcrossLines serves an edit that has joined, split or refilled lines, and kept most of their words.
func changesAcrossLines(base, side Text, e Edit) []change {
	const alike = 75
	was, text := base.Bytes(e.Old), side.Bytes(e.New)
	if bagOf(was).likeness(bagOf(text)) < alike {
		return changesByLine(base, side, e)
	}
	return wordChanges(int(base.offsets[e.Old.Start]), was, text)
}

// pairLines returns the old and new lines of an edit that are most alike, in order.
func pairLines(base, side Text, e Edit) (pairs []anchor) {
	const alike, mostPairs = 50, 1 << 16
	rows, columns := e.Old.Len(), e.New.Len()
	if int64(rows)*int64(columns) > mostPairs {
		return nil
	}
	news := make([]bag, columns)
	for j := range news {
		news[j] = bagOf(side.Line(e.New.Start + j))
	}
	// best holds the highest sum of likenesses among the lines from each two on.
	best := make([][]int, rows+1)
	best[rows] = make([]int, columns+1)
	for i := rows - 1; i >= 0; i-- {
		best[i] = make([]int, columns+1)
		old := bagOf(base.Line(e.Old.Start + i))
		for j := columns - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1])
			if likeness := old.likeness(news[j]); likeness >= alike {
				best[i][j] = max(best[i][j], best[i+1][j+1]+likeness)
			}
		}
	}
	for i, j := 0, 0; best[i][j] > 0; {
		switch best[i][j] {
		case best[i][j+1]:
			j++
		case best[i+1][j]:
			i++
		default:
			pairs = append(pairs, anchor{e.Old.Start + i, e.New.Start + j})
			i, j = i+1, j+1
		}
	}
	return pairs
}
