package merge

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	openMarker   = '<'
	baseMarker   = '|'
	middleMarker = '='
	closeMarker  = '>'

	defaultSize  = 7
	smallestSize = 4 // Three would be Python's prompt.
)

// knownLabel matches what git checkout -m puts on a marker, and what a sync does: an upstream's name and a commit.
var knownLabel = regexp.MustCompile(`^ (ours|base|theirs|.+ [0-9a-f]{12})$`)

// Markers counts the lines that open or close a conflict, or its base. A row of
// equals signs is not counted, because it also underlines headings.
func Markers(content []byte) int {
	count := 0
	for line := range bytes.Lines(content) {
		if isMarker(line) {
			count++
		}
	}
	return count
}

func isMarker(line []byte) bool {
	sign := line[0]
	if sign != openMarker && sign != baseMarker && sign != closeMarker {
		return false
	}
	rest := bytes.TrimLeft(line, string(sign))
	switch size, label := len(line)-len(rest), bytes.TrimRight(rest, "\r\n"); {
	case size != defaultSize:
		// Under conflict-marker-size, only their labels tell markers from ornament.
		return size >= smallestSize && knownLabel.Match(label)
	case len(label) == 0:
		return sign != baseMarker
	default:
		return label[0] == ' '
	}
}

func (t threeWay) appendConflict(out []byte, o outcome, labels Labels) []byte {
	newline, size := t.markerNewline(o), labels.Size
	if size < smallestSize {
		size = defaultSize
	}
	mark := func(sign byte, label string) {
		out = append(out, bytes.Repeat([]byte{sign}, size)...)
		if label != "" {
			// The rest of a label with a line break would pass for content.
			out = append(append(out, ' '), strings.ReplaceAll(label, "\n", " ")...)
		}
		out = append(out, newline...)
	}
	mark(openMarker, labels.Ours)
	out = appendWholeLines(out, t.ours.Bytes(o.ours), newline)
	if o.choice == conflictWithBase {
		mark(baseMarker, "base")
		out = appendWholeLines(out, o.text, newline)
	}
	mark(middleMarker, "")
	out = appendWholeLines(out, t.theirs.Bytes(o.theirs), newline)
	mark(closeMarker, labels.Theirs)
	return out
}

func appendWholeLines(out, lines []byte, newline string) []byte {
	out = append(out, lines...)
	if len(lines) > 0 && lines[len(lines)-1] != '\n' {
		out = append(out, newline...)
	}
	return out
}

// markerNewline follows git: CRLF if the base starts with it and neither side
// has a bare LF just above the conflict.
func (t threeWay) markerNewline(o outcome) string {
	if t.base.newlineAt(0) == "\r\n" &&
		t.ours.newlineAt(max(o.ours.Start-1, 0)) != "\n" &&
		t.theirs.newlineAt(max(o.theirs.Start-1, 0)) != "\n" {
		return "\r\n"
	}
	return "\n"
}

// newlineAt returns the ending of line i, or "" if there is none.
func (t Text) newlineAt(i int) string {
	switch {
	case i >= len(t.IDs):
		return ""
	case bytes.HasSuffix(t.Line(i), []byte("\r\n")):
		return "\r\n"
	case bytes.HasSuffix(t.Line(i), []byte("\n")):
		return "\n"
	}
	return ""
}

// Dispute puts markers around each edit from ours to merged that adds or removes one of the blocks, and counts them.
func Dispute(ours, merged []byte, labels Labels, blocks []string) (marked []byte, conflicts int, err error) {
	texts, err := split(ours, merged)
	if err != nil {
		return nil, 0, err
	}
	t := threeWay{base: texts[0], ours: texts[0], theirs: texts[1]}
	marked = rewriteEdits(t.ours, t.theirs, func(out []byte, e Edit) []byte {
		added := t.theirs.Bytes(e.New)
		both := slices.Concat(t.ours.Bytes(e.Old), added)
		if !slices.ContainsFunc(blocks, func(block string) bool { return sharesWords(both, []byte(block)) }) {
			return append(out, added...)
		}
		conflicts++
		return t.appendConflict(out, outcome{ours: e.Old, theirs: e.New, choice: conflict}, labels)
	})
	if conflicts == 0 {
		// This diff has cut the blocks differently from the caller's. To be safe, the whole file is the conflict.
		return t.appendConflict(nil, outcome{ours: Span{0, len(t.ours.IDs)}, theirs: Span{0, len(t.theirs.IDs)}, choice: conflict}, labels), 1, nil
	}
	return marked, conflicts, nil
}

// sharesWords reports whether text has a line of block that is more than punctuation.
func sharesWords(text, block []byte) bool {
	for line := range bytes.Lines(block) {
		if hasWord(line) && bytes.Contains(text, line) {
			return true
		}
	}
	return false
}

// Select returns old with only those of the edits towards new that keep accepts.
func Select(old, new []byte, keep func(removed, added []byte) bool) ([]byte, error) {
	texts, err := split(old, new)
	if err != nil {
		return nil, err
	}
	return rewriteEdits(texts[0], texts[1], func(out []byte, e Edit) []byte {
		removed, added := texts[0].Bytes(e.Old), texts[1].Bytes(e.New)
		if keep(removed, added) {
			return append(out, added...)
		}
		return append(out, removed...)
	}), nil
}

// rewriteEdits returns the lines that two texts share, with what write appends for each edit between them.
func rewriteEdits(old, new Text, write func(out []byte, e Edit) []byte) (out []byte) {
	written := 0
	for _, e := range Compare(old.IDs, new.IDs) {
		out = write(append(out, old.Bytes(Span{written, e.Old.Start})...), e)
		written = e.Old.End
	}
	return append(out, old.Bytes(Span{written, len(old.IDs)})...)
}
