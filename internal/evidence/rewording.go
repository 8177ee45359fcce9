package evidence

import (
	"bytes"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Rewords reports whether the edit from patched to edited only rewrites the patch that patched has
// against base: each line of the patch that goes has a new one in its place, and no line of base comes back.
func Rewords(base, patched, edited []byte) bool {
	inBase := map[string]bool{}
	for line := range bytes.Lines(base) {
		inBase[string(bytes.TrimSpace(line))] = true
	}
	count := func(text []byte) (novel, known int) {
		for line := range bytes.Lines(text) {
			switch {
			case !bytes.ContainsFunc(line, unicode.IsLetter):
			case inBase[string(bytes.TrimSpace(line))]:
				known++
			default:
				novel++
			}
		}
		return novel, known
	}
	rewords, loses := false, false
	_, err := merge.Select(patched, edited, func(removed, added []byte) bool {
		gone, _ := count(removed)
		written, revived := count(added)
		rewords = rewords || gone > 0
		loses = loses || revived > 0 || written < gone
		return true
	})
	return err == nil && rewords && !loses
}
