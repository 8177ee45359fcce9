package audit

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
)

// isNotesIn reports whether a commit's change to an upstream file only tells of a release, and has no part in a fix.
// The name cannot settle that for version.py, which may hold a number or a parser.
func (h *graph) isNotesIn(commit object.ID, source string) bool {
	if !isVersionCode(source) {
		return isNotes(source)
	}
	key := edit{commit, source}
	if _, known := h.renumbers[key]; !known {
		h.renumbers[key] = h.onlyRenumbers(commit, source)
	}
	return h.renumbers[key]
}

// isAsideIn reports a change that comes along with a fix: to notes, documents and tests.
func (h *graph) isAsideIn(commit object.ID, source string) bool {
	return isDocumentOrTest(source) || h.isNotesIn(commit, source)
}

// onlyRenumbers is false for a file that cannot be compared, so that the audit asks for its change.
func (h *graph) onlyRenumbers(commit object.ID, source string) bool {
	read := func(snapshot object.Snapshot) ([]byte, error) {
		file, err := snapshot.File(source)
		if err != nil || !file.IsRegular() {
			return nil, err
		}
		return snapshot.Content(file)
	}
	parent, child := h.snapshots(commit)
	before, beforeErr := read(parent)
	after, afterErr := read(child)
	hunks, err := merge.Diff(before, after)
	return errors.Join(beforeErr, afterErr, err) == nil && all(hunks, func(hunk merge.Hunk) bool {
		return slices.Equal(withoutVersions(hunk, "-"), withoutVersions(hunk, "+"))
	})
}

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bv?\d[\w.+-]*`) })

// withoutVersions returns a hunk's lines of one sign, less the numbers of versions. A line without a letter is an entry in a list of those.
func withoutVersions(hunk merge.Hunk, sign string) (rest []string) {
	for line := range strings.Lines(hunk.Text) {
		line, isChanged := strings.CutPrefix(line, sign)
		if !isChanged || !strings.ContainsFunc(line, unicode.IsLetter) {
			continue
		}
		if tellsOfVersion(line) {
			line = versionNumber().ReplaceAllString(line, "")
		}
		rest = append(rest, line)
	}
	return rest
}
