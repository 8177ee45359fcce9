package evidence

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Tally counts the significant lines of a change by what they say about the copy.
// The zero Tally has seen none.
type Tally struct {
	counts   [lineStates]int
	examples [lineStates]example
	weak     int // Of the lines that are there, those that may be so by chance.
	minor    int // Of the missing lines, the comments and those without a word.
}

// example is a clause that shows a state. Of two, the one about the weightier line is kept.
type example struct {
	clause string
	weight weight
}

// Fact returns the tally of something that has no lines, such as a mode. The
// clause follows "our copy", and the state is not Partly.
func Fact(state State, clause string) (t Tally) {
	s := [...]lineState{Unclear: lineUnclear, Absent: lineMissing, Present: linePresent}[state]
	t.counts[s], t.examples[s] = 1, example{clause, boilerplate}
	return t
}

// Add counts the lines of another tally too.
func (t *Tally) Add(other Tally) {
	for s, count := range other.counts {
		if count > 0 && t.prefers(lineState(s), other.examples[s].weight) {
			t.examples[s] = other.examples[s]
		}
		t.counts[s] += count
	}
	t.weak += other.weak
	t.minor += other.minor
}

func (t Tally) prefers(s lineState, w weight) bool {
	return t.counts[s] == 0 || w > t.examples[s].weight
}

func (t Tally) present() int {
	return t.counts[linePresent] + t.counts[lineRewrittenUpstream] + t.counts[lineReplacedUpstream]
}

// reverted counts the lines that upstream took back, or that the copy is too
// old for. They are held against it only where no line is firmly there.
func (t Tally) reverted() int {
	if t.present() > t.weak {
		return 0
	}
	return t.counts[lineRevertedUpstream] + t.counts[linePredatesChange]
}

// State is what the lines say together.
func (t Tally) State() State {
	missing := t.counts[lineMissing] + t.counts[lineUnclear] + t.reverted()
	switch {
	case t.present() > 0 && missing == 0:
		return Present
	case t.present() > t.weak, 2*t.weak > missing:
		return Partly
	case t.counts[lineMissing]+t.counts[lineRevertedUpstream] > 0:
		return Absent
	case t.counts[lineUnclear] > 0:
		return Unclear
	case t.counts[linePredatesChange] > 0:
		return Absent
	case t.counts[lineRevertFollowed] > 0:
		return Present
	}
	return Unclear
}

// IsAdapted reports a change that is Partly there in the way of a backport:
// no code is plainly left out, and only a few lines or comments are not upstream's.
func (t Tally) IsAdapted() bool {
	leftOut := t.counts[lineMissing] - t.minor + t.reverted()
	return t.State() == Partly && leftOut == 0 && t.present() >= 2*(t.counts[lineUnclear]+t.minor)
}

// IsStrong reports that every significant line is there, or exactly what upstream later made of it.
func (t Tally) IsStrong() bool {
	return t.State() == Present && !t.IsUndone() && t.counts[lineReplacedUpstream] == 0
}

// IsUndone reports that the copy lacks some lines which upstream later took back.
func (t Tally) IsUndone() bool {
	return t.counts[lineRevertedUpstream]+t.counts[lineRevertFollowed] > 0
}

// IsVacuous reports a change that is Absent only because it removes lines which the copy seems never to have had.
func (t Tally) IsVacuous() bool {
	return t.State() == Absent && t.counts[lineMissing]+t.counts[lineRevertedUpstream] == 0
}

// Why is a sentence that quotes a line for each side of the state.
func (t Tally) Why() string {
	switch t.State() {
	case Present:
		return "our copy " + t.clause(linePresent, lineRewrittenUpstream, lineReplacedUpstream, lineRevertFollowed)
	case Partly:
		return fmt.Sprintf("our copy %s, but %s", t.clause(linePresent, lineRewrittenUpstream, lineReplacedUpstream), t.clause(lineMissing, lineUnclear, lineRevertedUpstream, linePredatesChange))
	case Absent:
		return "our copy " + t.clause(lineMissing, lineRevertedUpstream, linePredatesChange)
	default:
		return "our copy " + t.clause(lineUnclear)
	}
}

// clause returns the example of the first state that has one. A blank line is none.
func (t Tally) clause(states ...lineState) string {
	for _, s := range states {
		if t.counts[s] > 0 && t.examples[s].weight > blank {
			return t.examples[s].clause
		}
	}
	if states[0] == linePresent {
		return "has the same white space there"
	}
	return "has other white space there"
}

// clauses says, by state, how a line is quoted.
type clauses [lineStates]string

var addedClauses = clauses{
	linePresent:           "has %s",
	lineMissing:           "lacks %s",
	lineUnclear:           "differs where upstream has %s",
	lineRewrittenUpstream: "has what upstream later made of %s",
	lineReplacedUpstream:  "has newer lines of upstream's in place of %s",
	lineRevertedUpstream:  "lacks %s, which upstream later took back or moved",
	lineRevertFollowed:    "is as upstream was after taking back %s",
	linePredatesChange:    "has %s only because it is older than the change that this one undoes",
}

var removedClauses = clauses{
	linePresent:           "no longer has %s",
	lineMissing:           "still has %s",
	lineUnclear:           "differs where upstream removed %s",
	lineRewrittenUpstream: "has what upstream later made of the place of %s",
	lineReplacedUpstream:  "has newer lines of upstream's in place of %s",
	lineRevertedUpstream:  "still has %s, which upstream later put back",
	lineRevertFollowed:    "is as upstream was after putting back %s",
	linePredatesChange:    "is older than the line %s, which it removes",
}

func (c *change) tally(f finding) (t Tally) {
	t.count(f.added, &addedClauses, c.after.Lines(f.New), c.copy.reader)
	t.count(f.removed, &removedClauses, c.before.Lines(f.Old), c.copy.reader)
	return t
}

// count adds the states of the lines with those ids.
func (t *Tally) count(states []lineState, clauses *clauses, ids []int32, r *reader) {
	for i, s := range states {
		if s == lineIgnored {
			continue
		}
		if w := r.weights[r.keyOf[ids[i]]]; t.prefers(s, w) {
			t.examples[s] = example{fmt.Sprintf(clauses[s], quoteLine(r.starts[ids[i]])), w}
		}
		t.counts[s]++
		if s == lineMissing && isMinor(r.starts[ids[i]]) {
			t.minor++
		}
	}
}

// comment matches what is a comment in most languages, and no directive or dereference.
var comment = regexp.MustCompile(`^(/\*|\*/$|(\*|//+|#|--)( |$))`)

func isMinor(line string) bool {
	return !strings.ContainsFunc(line, isWordRune) || comment.MatchString(line)
}

// longestQuote is in characters.
const longestQuote = 60

// startOf returns enough of a line to quote it.
func startOf(line []byte) string {
	line = bytes.TrimSpace(line)
	return string(line[:min(len(line), 4*longestQuote+1)])
}

// quoteLine makes a line short, and safe to print.
func quoteLine(line string) string {
	line = strings.Join(strings.Fields(line), " ")
	if runes := []rune(line); len(runes) > longestQuote {
		line = string(runes[:longestQuote]) + "..."
	}
	return strconv.Quote(line)
}
