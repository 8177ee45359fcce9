package evidence

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/text/merge"
)

// Undoing is an edit of a copy, to be held against many upstream changes.
type Undoing struct {
	old, new, upstream []byte
	gone, arrived      map[string]bool // The lines that stand less often, and more often, than both before and upstream.
}

// NewUndoing returns the edit from old to new. Upstream is the file that new claims to have carried:
// where the edit only follows that, it undoes nothing.
func NewUndoing(old, new, upstream []byte) *Undoing {
	u := &Undoing{old: old, new: new, upstream: upstream, gone: map[string]bool{}, arrived: map[string]bool{}}
	ownChanges := lineChanges(upstream, new)
	for line, change := range lineChanges(old, new) {
		if change < 0 && ownChanges[line] < 0 {
			u.gone[line] = true
		} else if change > 0 && ownChanges[line] > 0 {
			u.arrived[line] = true
		}
	}
	return u
}

// lineChanges counts how much more often each line stands in new than in old.
func lineChanges(old, new []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(new) {
		counts[string(bytes.TrimSpace(line))]++
	}
	for line := range bytes.Lines(old) {
		counts[string(bytes.TrimSpace(line))]--
	}
	return counts
}

// Distance counts the lines that only one of two texts has.
func Distance(a, b []byte) (lines int) {
	for _, change := range lineChanges(a, b) {
		lines += max(change, -change)
	}
	return lines
}

// Undoes reports whether the edit takes back the change from before to after, and returns what is then lacking.
// Any edit rewrites lines that some commit once added, so a change counts only if all of it goes,
// all that it added in one place is deleted, or a line that it removed comes back.
func (u *Undoing) Undoes(before, after []byte) (missing []merge.Hunk, undone bool) {
	if merge.IsBinary(before) || merge.IsBinary(after) {
		return nil, bytes.Equal(u.new, before)
	}
	drops, revives := u.opposes(before, after)
	mayOnlyMove := len(before) == len(after) // No count shows that.
	if !drops && !revives && !mayOnlyMove {
		return nil, false
	}
	now, err := Of(before, after, u.new)
	switch {
	case err != nil, now.State == Present:
		return nil, false
	case now.State != Absent && !revives && !u.erasesPassage(before, after):
		return nil, false
	}
	if theirs, err := Of(before, after, u.upstream); err == nil && theirs.State == Absent {
		return nil, false // Upstream has taken it back too.
	}
	earlier, err := Of(before, after, u.old)
	return now.Lacking, err == nil && earlier.State > max(now.State, Absent)
}

// erasesPassage reports whether the edit erases what a change added in one place.
func (u *Undoing) erasesPassage(before, after []byte) bool {
	changes := lineChanges(before, after)
	hunks, _ := merge.Diff(before, after) // The caller has compared them.
	for _, hunk := range hunks {
		added := map[string]bool{}
		for line := range strings.Lines(hunk.Text + " \n") {
			text := strings.TrimSpace(line[1:])
			switch {
			case line[0] == '+' && text != "" && changes[text] > 0:
				added[text] = true
			case line[0] != ' ' || len(added) == 0:
			case u.erases(added):
				return true
			default:
				clear(added)
			}
		}
	}
	return false
}

// erases reports whether the edit deletes all of some lines, and writes none in their place.
func (u *Undoing) erases(added map[string]bool) bool {
	for line := range added {
		if !u.gone[line] {
			return false
		}
	}
	if len(u.arrived) == 0 {
		return true
	}
	// Their place is judged in upstream's latest file, whose later lines would otherwise pass for a rewording.
	var without []byte
	for line := range bytes.Lines(u.upstream) {
		if !added[string(bytes.TrimSpace(line))] {
			without = append(without, line...)
		}
	}
	latest, err := Of(without, u.upstream, u.new)
	return err == nil && latest.State == Absent
}

// opposes reports whether the edit drops a line that a change added, and whether it revives one that the change removed.
func (u *Undoing) opposes(before, after []byte) (drops, revives bool) {
	for line, change := range lineChanges(before, after) {
		switch {
		case change > 0 && u.gone[line]:
			drops = true
		case change < 0 && u.arrived[line] && strings.ContainsFunc(line, unicode.IsLetter):
			revives = true
		}
	}
	return drops, revives
}
