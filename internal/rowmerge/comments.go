package rowmerge

import (
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// withComments merges three files whose rows are the same by now, so that only people's comments differ.
func withComments(name string, base, ours, theirs []byte) []byte {
	merged, conflicts, err := merge.Merge(base, ours, theirs, merge.Labels{})
	if err == nil && conflicts == 0 && haveSameRows(name, merged, ours) {
		return merged
	}
	return KeepComments(ours, theirs, base)
}

// haveSameRows is false where a comment has come between a reason and its row, say.
func haveSameRows(name string, a, b []byte) bool {
	x, errX := baseline.Parse(name, a)
	y, errY := baseline.Parse(name, b)
	return errX == nil && errY == nil && len(baseline.Differences(x, y)) == 0
}

// KeepComments returns a baseline with those comments of another text added at its end that neither it nor a known text has.
func KeepComments(content, other []byte, known ...[]byte) []byte {
	seen := map[string]bool{}
	for _, text := range append(known, content) {
		for _, comment := range comments(text) {
			seen[comment] = true
		}
	}
	text, savedAs, _ := encoding.Decode(content)
	newline := encoding.Newline(text)
	kept := string(text)
	for _, comment := range comments(other) {
		if !seen[comment] {
			// The words in front keep it from being read as a reason or a pin.
			kept = strings.TrimRight(kept, "\r\n") + newline + "# Kept from a merge: " + strings.TrimSpace(comment[1:]) + newline
		}
	}
	return savedAs.Encode([]byte(kept))
}

func comments(content []byte) (lines []string) {
	text, _, _ := encoding.Decode(content)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); len(line) > 1 && line[0] == '#' {
			lines = append(lines, line)
		}
	}
	return lines
}
