package balance

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/transform"
)

// The versions of a file that a ledger counts. An image is what today's transforms make of upstream's file.
const (
	oldUpstream = iota
	newUpstream
	oldImage
	newImage
	oldCopy
	newCopy
	versions
)

// ledger says how often each version of one file has each line.
type ledger struct {
	*File
	rules  []transform.Rule
	texts  [versions][]byte
	lines  [versions][]string
	counts map[string][versions]int32
}

// newLedger returns nil if a version is not text.
func newLedger(f *File, rules []transform.Rule) (*ledger, error) {
	texts, err := object.Texts(f.Upstream.Before, f.Upstream.After, f.Ours.Before, f.Ours.After)
	if texts == nil {
		return nil, err
	}
	l := &ledger{File: f, rules: rules, counts: map[string][versions]int32{}}
	l.texts = [versions][]byte{texts[0], texts[1], l.image(f.Upstream.Before, texts[0]), l.image(f.Upstream.After, texts[1]), texts[2], texts[3]}
	for version, text := range l.texts {
		l.lines[version] = linesOf(text)
		for _, line := range l.lines[version] {
			counts := l.counts[line]
			counts[version]++
			l.counts[line] = counts
		}
	}
	return l, nil
}

func (l *ledger) image(file object.Blob, text []byte) []byte {
	if !file.IsRegular() {
		return text
	}
	return apply(l.rules, text)
}

func apply(rules []transform.Rule, text []byte) []byte {
	for _, rule := range rules {
		text = rule.Apply(text)
	}
	return text
}

// linesOf returns the lines that say something, without the space around them.
func linesOf(text []byte) []string {
	lines := make([]string, 0, bytes.Count(text, []byte("\n"))+1)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.ContainsFunc(line, isWordCharacter) {
			lines = append(lines, line)
		}
	}
	return lines
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// where returns the lines of one version whose counts pass a test, each once.
func (l *ledger) where(version int, test func(n [versions]int32) bool) (lines []string) {
	seen := map[string]bool{}
	for _, line := range l.lines[version] {
		if test(l.counts[line]) && !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	return lines
}

// weighLines finds the lines that are wholly on the wrong side. It goes by presence and
// not by number, since both sides may add or delete another instance of a common line.
func (l *ledger) weighLines(hasNewRules bool) (found []Finding) {
	if l.ByHand && !l.IsProposal {
		return nil
	}
	add := func(kind Kind, lines []string, excuse func() map[string]bool) {
		if len(lines) == 0 {
			return
		}
		excused := excuse()
		if lines = slices.DeleteFunc(lines, func(line string) bool { return excused[line] }); len(lines) > 0 {
			found = append(found, Finding{Path: l.Path, Kind: kind, Lines: lines})
		}
	}
	picked := func() map[string]bool { return l.touchedBy(l.Picked) }
	unwanted := func() map[string]bool {
		if l.Patched == nil {
			return l.touchedBy(l.Declined)
		}
		return l.touchedBy(append(slices.Clone(l.Declined), Change{l.Upstream.After, *l.Patched}))
	}
	survivors := l.where(newCopy, func(n [versions]int32) bool {
		// A copy that lacks a transform has upstream's line as upstream wrote it.
		isRawLeftover := n[newUpstream] == 0 && n[oldUpstream] > 0 && n[oldCopy] <= n[oldUpstream]
		isLeftover := n[oldImage] > 0 && n[oldCopy] <= n[oldImage]
		return n[newImage] == 0 && (isLeftover || isRawLeftover)
	})
	if l.IsProposal {
		add(Survived, survivors, unwanted) // It may reword any line of either side, but not keep one that upstream has deleted.
		return found
	}
	add(Lost, l.where(oldCopy, func(n [versions]int32) bool { return n[oldUpstream]+n[oldImage]+n[newCopy] == 0 }), picked)
	if !l.Ours.Before.Exists() && !l.Ours.After.Exists() {
		return found // We omit the file.
	}
	if l.Ours.Before.Exists() {
		add(Restored, l.where(newCopy, func(n [versions]int32) bool {
			wasOffered := n[oldImage] > 0 && (n[oldUpstream] > 0 || !hasNewRules) // What a new rule writes, we never had.
			return wasOffered && n[oldCopy] == 0 && n[newImage] <= n[oldImage]
		}), picked)
	}
	add(Missed, l.where(newImage, func(n [versions]int32) bool { return n[oldImage]+n[newCopy] == 0 }), unwanted)
	add(Survived, survivors, unwanted)
	return found
}

// weighEdits is stricter than weighLines, and also sees a line that we have moved, doubled or deleted once.
// An edit of ours shows against both upstream's file and its image. It must show again afterwards, or in upstream's change.
func (l *ledger) weighEdits() (found []Finding, err error) {
	var diffs [4]edit
	for i, pair := range [...][2]int{{oldUpstream, oldCopy}, {oldImage, oldCopy}, {newUpstream, newCopy}, {oldUpstream, newUpstream}} {
		edits, err := editsOf(l.lines[pair[0]], l.lines[pair[1]])
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			diffs[i].added, diffs[i].removed = append(diffs[i].added, e.added...), append(diffs[i].removed, e.removed...)
		}
	}
	add := func(kind Kind, side func(edit) []string) {
		fromRaw, fromImage := countLines(side(diffs[0])), countLines(side(diffs[1]))
		stay, taken := countLines(side(diffs[2])), countLines(side(diffs[3]))
		lines := slices.DeleteFunc(side(diffs[0]), func(line string) bool { return min(fromRaw[line], fromImage[line]) <= stay[line]+taken[line] })
		if len(lines) > 0 && len(found) == 0 {
			found = append(found, Finding{Path: l.Path, Kind: kind, Lines: lines})
		}
	}
	add(Lost, func(e edit) []string { return e.added })
	add(Restored, func(e edit) []string { return e.removed })
	return found, nil
}

// touchedBy returns the lines that some changes add or delete, raw and transformed. What cannot be read touches none.
func (l *ledger) touchedBy(changes []Change) map[string]bool {
	touched := map[string]bool{}
	for _, change := range changes {
		texts, _ := object.Texts(change.Before, change.After)
		if texts == nil {
			continue
		}
		before, after := l.image(change.Before, texts[0]), l.image(change.After, texts[1])
		for _, pair := range [][2][]byte{{before, after}, {before, texts[1]}} {
			surplus := map[string]int{}
			for _, line := range linesOf(pair[0]) {
				surplus[line]++
			}
			for _, line := range linesOf(pair[1]) {
				surplus[line]--
			}
			for line, count := range surplus {
				touched[line] = touched[line] || count != 0
			}
		}
	}
	return touched
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordCharacter(r) })
}
