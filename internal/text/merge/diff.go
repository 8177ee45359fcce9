package merge

import (
	"strconv"
	"strings"
)

const contextLines = 3

// Hunk is one hunk of a unified diff. The numbers are those of its header:
// lines count from 1, and an empty range starts at the line before it.
type Hunk struct {
	OldStart, OldLines, NewStart, NewLines int
	// Text is the "@@" header and the lines under it.
	Text string
}

// Diff returns the hunks that turn old into new, with three lines of context.
func Diff(old, new []byte) ([]Hunk, error) {
	texts, err := split(old, new)
	if err != nil {
		return nil, err
	}
	return Hunks(texts[0], texts[1], Compare(texts[0].IDs, texts[1].IDs)), nil
}

// Hunks writes out all the edits that turn old into new.
func Hunks(old, new Text, edits []Edit) []Hunk {
	var hunks []Hunk
	first := 0
	for i, e := range edits {
		// Edits whose context would meet share a hunk.
		if i+1 == len(edits) || edits[i+1].Old.Start-e.Old.End > 2*contextLines {
			hunks = append(hunks, newHunk(old, new, edits[first:i+1]))
			first = i + 1
		}
	}
	return hunks
}

func newHunk(old, new Text, edits []Edit) Hunk {
	first, last := edits[0], edits[len(edits)-1]
	above, below := min(contextLines, first.Old.Start), min(contextLines, len(old.IDs)-last.Old.End)
	from := Span{first.Old.Start - above, last.Old.End + below}
	to := Span{first.New.Start - above, last.New.End + below}

	var out strings.Builder
	out.WriteString("@@ -" + headerRange(from) + " +" + headerRange(to) + " @@\n")
	written := from.Start
	for _, e := range edits {
		writeLines(&out, ' ', old, Span{written, e.Old.Start})
		writeLines(&out, '-', old, e.Old)
		writeLines(&out, '+', new, e.New)
		written = e.Old.End
	}
	writeLines(&out, ' ', old, Span{written, from.End})
	return Hunk{headerStart(from), from.Len(), headerStart(to), to.Len(), out.String()}
}

func headerStart(s Span) int {
	if s.Len() == 0 {
		return s.Start
	}
	return s.Start + 1
}

func headerRange(s Span) string {
	start := strconv.Itoa(headerStart(s))
	if s.Len() == 1 {
		return start
	}
	return start + "," + strconv.Itoa(s.Len())
}

func writeLines(out *strings.Builder, sign byte, t Text, s Span) {
	for i := s.Start; i < s.End; i++ {
		out.WriteByte(sign)
		out.Write(t.Line(i))
		if t.newlineAt(i) == "" {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
