package evidence

import (
	"regexp"
	"slices"
	"strings"
)

// Rewords reports whether edited still has the patch that patched has against base, with small changes:
// no line that the patch deleted is back, and each that it added and that is gone has a new one like it.
func Rewords(base, patched, edited []byte) bool {
	inBase, inPatched, inEdited := trimmedLines(base), trimmedLines(patched), trimmedLines(edited)
	var written [][]string
	for line, count := range inEdited {
		switch {
		case inBase[line]+inPatched[line] == 0:
			written = append(written, tokens.FindAllString(line, -1))
		case inPatched[line] < min(inBase[line], count):
			return false
		}
	}
	rewords := false
	for line, count := range inPatched {
		if count <= max(inBase[line], inEdited[line]) {
			continue
		}
		old := tokens.FindAllString(line, -1)
		if !slices.ContainsFunc(written, func(now []string) bool { return isRetouched(old, now) }) {
			return false
		}
		rewords = true
	}
	return rewords
}

var tokens = regexp.MustCompile(`[\pL\pN_]+|\S`)

func trimmedLines(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" {
			counts[line]++
		}
	}
	return counts
}

// isRetouched reports whether two lines differ in one stretch of at most a quarter of their tokens.
// That must not be at the start, where a comment's sign or a condition would switch the line off.
func isRetouched(old, now []string) bool {
	start, end, shorter := 0, 0, min(len(old), len(now))
	for start < shorter && old[start] == now[start] {
		start++
	}
	for start+end < shorter && old[len(old)-1-end] == now[len(now)-1-end] {
		end++
	}
	return start > 0 && 8*(start+end) >= 3*(len(old)+len(now))
}
