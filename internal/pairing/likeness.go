package pairing

import (
	"bytes"
	"hash/fnv"
	"path"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/transform"
)

// Two files are compared by their lines, without white space and without the comments at the top, where licences stand.
// Short lines agree by chance, so only the long ones count, unless a file has few of those.
const (
	longLine     = 24
	fewLongLines = 8
	fewestLines  = 3 // A file with fewer is equal to another by chance.
)

// blob is a file of either side.
type blob struct {
	object.File
	path     string
	snapshot object.Snapshot
}

func (t Tree) blob(name string) blob { return blob{t.Files[name], name, t.Snapshot} }

func (m *Match) blobs(pair Pair) (ours, theirs blob) {
	return m.ours.blob(pair.Ours), m.theirs.blob(pair.Theirs)
}

// content is nil for a file that cannot be read, which is like no other. A failing store has shown in Matcher.read.
func (b blob) content() []byte {
	content, _ := b.snapshot.Content(b.File)
	return content
}

// text is what is kept of a file's content: sorted sets of hashes.
type text struct {
	lines, longLines []uint64
	size             int
	isBinary         bool
	isMinified       bool
	phrases          []uint64 // Nil until they are needed.
}

// textKey has the extension, which selects the syntax of comments.
type textKey struct {
	id        object.ID
	extension string
}

func (b blob) key() textKey { return textKey{b.Blob, path.Ext(b.path)} }

// textOf is empty for a file that has not been read.
func (m *Matcher) textOf(b blob) *text {
	if t := m.texts[b.key()]; t != nil {
		return t
	}
	return &text{}
}

// read takes in the files that are new to it. It fetches each side's at once.
func (m *Matcher) read(blobs []blob) error {
	var unread []blob
	var ours, theirs []object.File
	var upstream object.Snapshot
	for _, b := range blobs {
		if m.texts[b.key()] != nil {
			continue
		}
		m.texts[b.key()], unread = &text{}, append(unread, b)
		if m.ours.Files[b.path] == b.File {
			ours = append(ours, b.File)
		} else {
			theirs, upstream = append(theirs, b.File), b.snapshot
		}
	}
	if err := object.Prefetch(m.ours.Snapshot, ours); err != nil && !object.IsUnreadable(err) {
		return err
	}
	if err := object.Prefetch(upstream, theirs); err != nil && !object.IsUnreadable(err) {
		return err
	}
	return parallel.Each(len(unread), func(i int) error {
		b := unread[i]
		content, err := b.snapshot.Content(b.File)
		if object.IsUnreadable(err) {
			*m.texts[b.key()] = text{isBinary: true, size: object.MaxContent}
			return nil
		}
		*m.texts[b.key()] = newText(b.path, content)
		return err
	})
}

func newText(name string, content []byte) text {
	const longestAverageLine = 300
	t := text{size: len(content), isBinary: merge.IsBinary(content)}
	if t.isBinary {
		return t
	}
	t.isMinified = len(content) > longestAverageLine*(bytes.Count(content, []byte("\n"))+1)
	var squeezed []byte
	for line := range bytes.Lines(bodyOf(name, content)) {
		squeezed = squeezed[:0]
		for _, b := range line {
			if b > ' ' {
				squeezed = append(squeezed, b)
			}
		}
		if !slices.ContainsFunc(squeezed, transform.IsWordByte) {
			continue
		}
		hash := hashOf(squeezed)
		t.lines = append(t.lines, hash)
		if len(squeezed) >= longLine {
			t.longLines = append(t.longLines, hash)
		}
	}
	t.lines, t.longLines = asSet(t.lines), asSet(t.longLines)
	return t
}

func bodyOf(name string, content []byte) []byte {
	if body := lookalike.Body(name, content); len(body) > 0 && !IsPaperwork(name) {
		return body
	}
	return content
}

func hashOf(content []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(content) // It never fails.
	return hash.Sum64()
}

func asSet(hashes []uint64) []uint64 {
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// overlap is the sizes of two sets and of what they share.
type overlap struct{ shared, smaller, larger int }

func overlapOf(a, b []uint64) overlap {
	o := overlap{smaller: min(len(a), len(b)), larger: max(len(a), len(b))}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, o.shared = a[1:], b[1:], o.shared+1
		}
	}
	return o
}

// reaches reports whether the sets share so many items, which are so many percent of the smaller set and of the larger.
func (o overlap) reaches(items, ofSmaller, ofLarger int) bool {
	return o.shared >= items && 100*o.shared >= ofSmaller*o.smaller && 100*o.shared >= ofLarger*o.larger
}

func (o overlap) likeness() float64 {
	return 2 * float64(o.shared) / float64(max(o.smaller+o.larger, 1))
}

// compare says how like two files are, and whether that shows a copy wherever they stand. The less their names agree, the more it asks.
func (m *Matcher) compare(ours, theirs blob) (likeness float64, isCopy bool) {
	a, b := m.textOf(ours), m.textOf(theirs)
	hasSameStem, hasRelatedName := slices.Contains(stemsFor(ours.path), stemOf(theirs.path)), haveRelatedNames(ours.path, theirs.path)
	if ours.Blob == theirs.Blob {
		const fewestBytes = 64
		isDistinctive := len(a.lines) >= fewestLines || (a.size >= fewestBytes && (a.isBinary || a.isMinified))
		return 1, isDistinctive || (hasSameStem && a.size > 0)
	}
	all, long := overlapOf(a.lines, b.lines), overlapOf(a.longLines, b.longLines)
	switch isShort := long.smaller < fewLongLines; {
	case isChore(ours.path):
		isCopy = all.reaches(1, 50, 30)
	case isShort && hasSameStem:
		isCopy = all.reaches(1, 60, 40)
	case isShort:
		isCopy = all.reaches(6, 70, 55)
	case hasSameStem:
		isCopy = long.reaches(4, 25, 3)
	case hasRelatedName:
		isCopy = long.reaches(4, 35, 20)
	default:
		isCopy = long.reaches(6, 50, 35)
	}
	if isCopy || !hasSameStem || !IsCode(ours.path) || a.isMinified != b.isMinified {
		return all.likeness(), isCopy
	}
	// Another layout, or a prefix on every name, leaves few lines equal.
	phrases := overlapOf(m.phrasesOf(ours), m.phrasesOf(theirs))
	return max(all.likeness(), phrases.likeness()/2), phrases.reaches(8, 50, 45)
}

// compareInPlace is compare for a file that stands where a copy would, and so is one unless its content says otherwise.
// That holds only for code if the place is mostly ours.
func (m *Matcher) compareInPlace(ours, theirs blob, isAmongOurs bool) (likeness float64, isCopy bool) {
	if ours.Blob == theirs.Blob || !ours.IsRegular() || !theirs.IsRegular() {
		return 1, true
	}
	lines := overlapOf(m.textOf(ours).lines, m.textOf(theirs).lines)
	if isChore(ours.path) || (isAmongOurs && !IsCode(ours.path)) {
		return lines.likeness(), lines.reaches(1, 50, 20)
	}
	return lines.likeness(), !IsNamesake(ours.path, theirs.content(), ours.content())
}

func (m *Matcher) phrasesOf(b blob) []uint64 {
	t := m.textOf(b)
	if t.phrases == nil && !t.isBinary {
		t.phrases = phrasesOf(b.path, b.content())
	}
	return t.phrases
}

// phrasesOf returns each pair of neighbouring words below the leading comments, which no layout changes.
func phrasesOf(name string, content []byte) (phrases []uint64) {
	body := lookalike.Body(name, content)
	var previous uint64
	for start, end := range transform.WordsIn(body) {
		word := hashOf(body[start:end])
		if previous != 0 {
			phrases = append(phrases, previous*31+word)
		}
		previous = word
	}
	return asSet(phrases)
}

// IsNamesake reports whether our file shares only its name with theirs, as a build file of our own does.
// A wrong yes would keep fixes from a copy, so a short file, and an excerpt or a reformatted copy, is none.
func IsNamesake(name string, theirs, ours []byte) bool {
	const fewestTheirs, fewestOurs, mostPercent = 12, 3, 20
	if bytes.Equal(theirs, ours) || merge.IsBinary(theirs) || merge.IsBinary(ours) {
		return false
	}
	a, b := phrasesOf(name, theirs), phrasesOf(name, ours)
	return len(a) >= fewestTheirs && len(b) >= fewestOurs && !overlapOf(a, b).reaches(0, mostPercent, 0) && !hasOneShape(theirs, ours)
}

// hasOneShape reports whether most lines agree but for their words, as in a table with other values.
func hasOneShape(theirs, ours []byte) bool {
	var splitter merge.Splitter
	old, oldErr := splitter.Split(withoutWords(theirs))
	now, nowErr := splitter.Split(withoutWords(ours))
	if oldErr != nil || nowErr != nil {
		return true // They are too large to tell.
	}
	differing := 0
	for _, edit := range merge.Compare(old.IDs, now.IDs) {
		differing += edit.Old.Len() + edit.New.Len()
	}
	return 4*differing < len(old.IDs)+len(now.IDs)
}

func withoutWords(content []byte) (shape []byte) {
	for _, b := range content {
		if !transform.IsWordByte(b) && b != '\r' {
			shape = append(shape, b)
		}
	}
	return shape
}
