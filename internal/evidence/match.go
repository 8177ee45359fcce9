package evidence

import (
	"bytes"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// weight is how much it says that two files share a line.
type weight uint8

const (
	blank       weight = iota
	boilerplate        // Punctuation, or only words that all code has: "}", "return nil".
	distinctive        // It has a word of its own.
)

var boilerplateWords = func() map[string]bool {
	words := make(map[string]bool)
	for word := range strings.FieldsSeq(`0 1 begin break case catch continue default do done else end endif err error esac
		except false False fi finally if nil None null NULL nullptr pass return then true True try`) {
		words[word] = true
	}
	return words
}()

func isWordRune(r rune) bool {
	digit, lower, upper := '0' <= r && r <= '9', 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z'
	return digit || lower || upper || r == '_' || r >= 0x80
}

func isSeparator(r rune) bool { return !isWordRune(r) }

func words(line []byte) [][]byte { return bytes.FieldsFunc(line, isSeparator) }

func weigh(line []byte) weight {
	for word := range bytes.FieldsFuncSeq(line, isSeparator) {
		if !boilerplateWords[string(word)] {
			return distinctive
		}
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return blank
	}
	return boilerplate
}

// reader numbers the lines of the files that are to be compared. Lines that
// differ only in white space have different ids, and the same key.
type reader struct {
	splitter merge.Splitter
	keys     map[string]int32
	keyOf    []int32  // By id.
	starts   []string // By id, for quoting.
	weights  []weight // By key.
}

// file is a text with the key of each line.
type file struct {
	merge.Text
	reader *reader
	keys   []int32
	counts []int32 // By key.
	last   []int32 // By key, the last line that has it. Only a copy needs it; see lineOf.
	// gaps caches, for each stretch of a copy, its last comparison. The next version of a file mostly has the same lines there.
	gaps map[merge.Span]comparedGap
}

type comparedGap struct {
	keys  []int32
	edits []merge.Edit
}

func (r *reader) readAll(contents ...[]byte) (files []*file, err error) {
	files = make([]*file, len(contents))
	for i, content := range contents {
		if files[i], err = r.read(content); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r *reader) read(content []byte) (*file, error) {
	text, err := r.splitter.Split(content)
	if err != nil {
		return nil, err
	}
	f := &file{Text: text, reader: r, keys: make([]int32, len(text.IDs))}
	for i, id := range text.IDs {
		if int(id) == len(r.keyOf) {
			r.keyOf = append(r.keyOf, r.keyFor(text.Line(i)))
			r.starts = append(r.starts, startOf(text.Line(i)))
		}
		f.keys[i] = r.keyOf[id]
	}
	f.counts = make([]int32, len(r.weights))
	for _, key := range f.keys {
		f.counts[key]++
	}
	return f, nil
}

// lineOf returns the last line with a key that the file has.
func (f *file) lineOf(key int32) int {
	if f.last == nil {
		f.last = make([]int32, len(f.counts))
		for i, key := range f.keys {
			f.last[key] = int32(i)
		}
	}
	return int(f.last[key])
}

// squeeze returns text without its white space.
func squeeze(text []byte) []byte {
	squeezed := make([]byte, 0, len(text))
	for _, b := range text {
		if !strings.ContainsRune(" \t\r\n\f\v", rune(b)) {
			squeezed = append(squeezed, b)
		}
	}
	return squeezed
}

func (r *reader) keyFor(line []byte) int32 {
	squeezed := squeeze(line)
	key, known := r.keys[string(squeezed)]
	if !known {
		if r.keys == nil {
			r.keys = make(map[string]int32)
		}
		key = int32(len(r.weights))
		r.keys[string(squeezed)] = key
		r.weights = append(r.weights, weigh(line))
	}
	return key
}

func (f *file) len() int { return len(f.keys) }

func (f *file) whole() []byte { return f.Bytes(merge.Span{End: f.len()}) }

func (f *file) weight(line int) weight { return f.reader.weights[f.keys[line]] }

// count is how many lines have a key, which may be of a file that was read later.
func (f *file) count(key int32) int {
	if int(key) >= len(f.counts) {
		return 0
	}
	return int(f.counts[key])
}

// heaviest is the greatest weight among some lines.
func (f *file) heaviest(s merge.Span) weight {
	most := blank
	for i := s.Start; i < s.End; i++ {
		most = max(most, f.weight(i))
	}
	return most
}

// nowhere is the partner of a line that has none.
const nowhere = -1

// matched is an upstream file whose lines are paired with the copy's. Unlike a
// diff, the pairs may cross, so a block that we moved is still found.
type matched struct {
	*file
	copy     *file
	inCopy   []int32 // For each line, its partner in the copy.
	fromCopy []int32 // For each line of the copy, its partner here.
	// runs are the stretches of the copy that this file has too, line for line.
	runs      []merge.Span
	runLength []int32 // For each line of the copy, that of its run.
}

// match pairs the lines that each file has once, then their equal neighbours,
// and then what a diff finds in the gaps that are left.
func match(f, copy *file) *matched {
	unpaired := []int32{nowhere}
	m := &matched{
		file: f, copy: copy, runLength: make([]int32, copy.len()),
		inCopy: slices.Repeat(unpaired, f.len()), fromCopy: slices.Repeat(unpaired, copy.len()),
	}
	for i, key := range f.keys {
		if m.isLandmark(i) {
			m.pair(i, copy.lineOf(key))
		}
	}
	for i := range f.len() {
		if at := m.at(i - 1); i == 0 || at != nowhere {
			m.pairIfEqual(i, at+1)
		}
	}
	for i := f.len() - 1; i >= 0; i-- {
		if at := m.at(i + 1); at != nowhere {
			m.pairIfEqual(i, at-1)
		}
	}
	m.fillGaps(func(gap merge.Span) merge.Span { return m.unpairedFrom(m.at(gap.Start-1) + 1) })
	m.fillGaps(func(gap merge.Span) merge.Span { return m.unpairedUpTo(m.at(gap.End)) })
	m.measureRuns()
	return m
}

// measureRuns finds the pairs that stand in a row. A shared start or end of the file counts as one more.
func (m *matched) measureRuns() {
	for start := 0; start < m.len(); {
		end := start + 1
		if at := m.at(start); at != nowhere {
			for end < m.len() && m.at(end) == m.at(end-1)+1 {
				end++
			}
			m.addRun(merge.Span{Start: start, End: end})
		}
		start = end
	}
}

func (m *matched) addRun(lines merge.Span) {
	at := m.at(lines.Start)
	run := merge.Span{Start: at, End: at + lines.Len()}
	if lines.Start == 0 && run.Start == 0 {
		run.Start--
	}
	if lines.End == m.len() && run.End == m.copy.len() {
		run.End++
	}
	m.runs = append(m.runs, run)
	for i := range lines.Len() {
		m.runLength[at+i] = int32(run.Len())
	}
}

// isLandmark reports a distinctive line that this file and the copy each have once.
func (m *matched) isLandmark(line int) bool {
	key := m.keys[line]
	return m.weight(line) == distinctive && m.count(key) == 1 && m.copy.count(key) == 1
}

// at returns a line's partner. Just outside the file is just outside the copy.
func (m *matched) at(line int) int {
	switch {
	case line < 0:
		return -1
	case line >= m.len():
		return m.copy.len()
	}
	return int(m.inCopy[line])
}

func (m *matched) pair(line, at int) { m.inCopy[line], m.fromCopy[at] = int32(at), int32(line) }

func (m *matched) pairIfEqual(line, at int) {
	if at < 0 || at >= m.copy.len() {
		return
	}
	if m.inCopy[line] == nowhere && m.fromCopy[at] == nowhere && m.keys[line] == m.copy.keys[at] {
		m.pair(line, at)
	}
}

func (m *matched) unpairedFrom(start int) merge.Span {
	end := start
	for end < m.copy.len() && m.fromCopy[end] == nowhere {
		end++
	}
	return merge.Span{Start: start, End: end}
}

func (m *matched) unpairedUpTo(end int) merge.Span {
	start := end
	for start > 0 && m.fromCopy[start-1] == nowhere {
		start--
	}
	return merge.Span{Start: start, End: end}
}

// fillGaps compares each run of unpaired lines with the copy's lines that face it.
func (m *matched) fillGaps(facing func(gap merge.Span) merge.Span) {
	for start := 0; start < m.len(); start++ {
		gap := merge.Span{Start: start, End: start}
		for gap.End < m.len() && m.inCopy[gap.End] == nowhere {
			gap.End++
		}
		if gap.Len() > 0 {
			m.fill(gap, facing(gap))
		}
		start = gap.End
	}
}

func (m *matched) fill(gap, facing merge.Span) {
	if facing.Len() == 0 {
		return
	}
	keys, compared := m.keys[gap.Start:gap.End], m.copy.gaps[facing]
	if !slices.Equal(keys, compared.keys) {
		edits := merge.ComparePart(keys, m.copy.keys[facing.Start:facing.End], m.len()+m.copy.len())
		compared = comparedGap{slices.Clone(keys), append(edits, merge.Edit{Old: merge.Span{Start: gap.Len()}})}
		if m.copy.gaps == nil {
			m.copy.gaps = map[merge.Span]comparedGap{}
		}
		m.copy.gaps[facing] = compared
	}
	i, j := 0, 0
	for _, e := range compared.edits {
		for ; i < e.Old.Start; i, j = i+1, j+1 {
			m.pair(gap.Start+i, facing.Start+j)
		}
		i, j = e.Old.End, e.New.End
	}
}
