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
	var hunks []Hunk
	for _, group := range groupByContext(compare(texts[0].ids, texts[1].ids, searchBudget)) {
		hunks = append(hunks, newHunk(texts[0], texts[1], group))
	}
	return hunks, nil
}

// groupByContext puts edits whose context would meet into one group.
func groupByContext(edits []edit) [][]edit {
	var groups [][]edit
	first := 0
	for i, e := range edits {
		if i+1 == len(edits) || edits[i+1].old.start-e.old.end > 2*contextLines {
			groups = append(groups, edits[first:i+1])
			first = i + 1
		}
	}
	return groups
}

func newHunk(old, new text, edits []edit) Hunk {
	first, last := edits[0], edits[len(edits)-1]
	above, below := min(contextLines, first.old.start), min(contextLines, len(old.ids)-last.old.end)
	from := span{first.old.start - above, last.old.end + below}
	to := span{first.new.start - above, last.new.end + below}

	var out strings.Builder
	out.WriteString("@@ -" + headerRange(from) + " +" + headerRange(to) + " @@\n")
	written := from.start
	for _, e := range edits {
		writeLines(&out, ' ', old, span{written, e.old.start})
		writeLines(&out, '-', old, e.old)
		writeLines(&out, '+', new, e.new)
		written = e.old.end
	}
	writeLines(&out, ' ', old, span{written, from.end})
	return Hunk{headerStart(from), from.len(), headerStart(to), to.len(), out.String()}
}

func headerStart(s span) int {
	if s.len() == 0 {
		return s.start
	}
	return s.start + 1
}

func headerRange(s span) string {
	start := strconv.Itoa(headerStart(s))
	if s.len() == 1 {
		return start
	}
	return start + "," + strconv.Itoa(s.len())
}

func writeLines(out *strings.Builder, sign byte, t text, s span) {
	for i := s.start; i < s.end; i++ {
		out.WriteByte(sign)
		out.Write(t.line(i))
		if t.newlineAt(i) == "" {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
