package infer

import (
	"bytes"

	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/transform"
)

// IsNamesake reports whether our file shares only its name with theirs, as a build file of our own does.
// A wrong yes would keep fixes from a copy, so a short file, and an excerpt or a reformatted copy, is none.
func IsNamesake(path string, theirs, ours []byte) bool {
	const fewestTheirs, fewestOurs, mostPercent = 12, 3, 20
	if bytes.Equal(theirs, ours) || hasOneShape(theirs, ours) {
		return false
	}
	a, b := phrasesOf(path, theirs), phrasesOf(path, ours)
	return len(a) >= fewestTheirs && len(b) >= fewestOurs && 100*shared(a, b) < mostPercent*min(len(a), len(b))
}

// phrasesOf returns each pair of neighbouring words below the leading comments, which no layout changes.
func phrasesOf(path string, content []byte) map[[2]string]bool {
	body := lookalike.Body(path, content)
	phrases, previous := map[[2]string]bool{}, ""
	for start, end := range transform.WordsIn(body) {
		word := string(body[start:end])
		if previous != "" {
			phrases[[2]string{previous, word}] = true
		}
		previous = word
	}
	return phrases
}

func shared(a, b map[[2]string]bool) (count int) {
	for phrase := range a {
		if b[phrase] {
			count++
		}
	}
	return count
}

// hasOneShape reports whether most lines agree but for their words, as in a table with other values.
func hasOneShape(theirs, ours []byte) bool {
	edits, ok := compare(withoutWords(theirs), withoutWords(ours))
	return !ok || 4*size(edits) < len(splitLines(theirs))+len(splitLines(ours))
}

func withoutWords(content []byte) (shape []byte) {
	for _, b := range content {
		if !transform.IsWordByte(b) && b != '\r' {
			shape = append(shape, b)
		}
	}
	return shape
}

// IsCopy reports whether half of the phrases of two files agree. It sees through
// renamed identifiers and other line endings, which leave no line equal.
func IsCopy(path string, theirs, ours []byte) bool {
	a, b := phrasesOf(path, theirs), phrasesOf(path, ours)
	return min(len(a), len(b)) >= fewestPhrases && 2*shared(a, b) >= max(len(a), len(b))
}

// fewestPhrases is what a file needs before its likeness to another says anything.
const fewestPhrases = 8

// IsDistinctive reports whether a file says enough to be known again under another name.
func IsDistinctive(path string, content []byte) bool {
	return len(phrasesOf(path, content)) >= fewestPhrases
}
