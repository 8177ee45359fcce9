package evidence

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Tally counts the telling lines of a change by what they say about the copy.
// The zero Tally has seen none.
type Tally struct {
	counts   [signCount]int
	examples [signCount]example
}

// example is a clause that shows a sign. Of two, the one about the weightier line is kept.
type example struct {
	clause string
	weight weight
}

// Fact returns the tally of something that has no lines, such as a mode. The
// clause follows "our copy", and the state is not Partly.
func Fact(state State, clause string) (t Tally) {
	s := [...]sign{Unclear: unknown, Absent: lacking, Present: found}[state]
	t.counts[s], t.examples[s] = 1, example{clause, stock}
	return t
}

// Add counts the lines of another tally too.
func (t *Tally) Add(other Tally) {
	for s, count := range other.counts {
		if count > 0 && t.wants(sign(s), other.examples[s].weight) {
			t.examples[s] = other.examples[s]
		}
		t.counts[s] += count
	}
}

func (t Tally) wants(s sign, w weight) bool { return t.counts[s] == 0 || w > t.examples[s].weight }

func (t Tally) there() int { return t.counts[found] + t.counts[rewritten] }

// State is what the lines say together. Those that upstream took back, or that
// the copy is too old for, count only where no others do.
func (t Tally) State() State {
	switch {
	case t.there() > 0 && t.counts[lacking]+t.counts[unknown] == 0:
		return Present
	case t.there() > 0:
		return Partly
	case t.counts[lacking]+t.counts[undone] > 0:
		return Absent
	case t.counts[unknown] > 0:
		return Unclear
	case t.counts[neverHad] > 0:
		return Absent
	case t.counts[outlived] > 0:
		return Present
	}
	return Unclear
}

// IsAdapted reports a change that is Partly there in the way of a backport:
// nothing is plainly left out, and the copy has its own version of a few lines.
func (t Tally) IsAdapted() bool {
	return t.State() == Partly && t.counts[lacking] == 0 && t.there() >= 2*t.counts[unknown]
}

// IsUndone reports that the copy lacks some lines which upstream later took back.
func (t Tally) IsUndone() bool { return t.counts[undone]+t.counts[outlived] > 0 }

// IsVacuous reports a change that is Absent only because it removes lines which the copy seems never to have had.
func (t Tally) IsVacuous() bool {
	return t.State() == Absent && t.counts[lacking]+t.counts[undone] == 0
}

// Why is a sentence that quotes a line for each side of the state.
func (t Tally) Why() string {
	switch t.State() {
	case Present:
		return "our copy " + t.clause(found, rewritten, outlived)
	case Partly:
		return fmt.Sprintf("our copy %s, but %s", t.clause(found, rewritten), t.clause(lacking, unknown))
	case Absent:
		return "our copy " + t.clause(lacking, undone, neverHad)
	}
	return "our copy " + t.clause(unknown)
}

// clause returns the example of the first sign that has one.
func (t Tally) clause(signs ...sign) string {
	for _, s := range signs {
		if t.counts[s] > 0 {
			return t.examples[s].clause
		}
	}
	return "has other white space there"
}

// clauses says, by sign, how a line is quoted.
type clauses [signCount]string

var addedClauses = clauses{
	found:     "has %s",
	lacking:   "lacks %s",
	unknown:   "differs where upstream has %s",
	rewritten: "has what upstream later made of %s",
	undone:    "lacks %s, which upstream later took back",
	outlived:  "is as upstream was after taking back %s",
}

var removedClauses = clauses{
	found:     "no longer has %s",
	lacking:   "still has %s",
	unknown:   "differs where upstream removed %s",
	rewritten: "has what upstream later made of the place of %s",
	undone:    "still has %s, which upstream later put back",
	outlived:  "is as upstream was after putting back %s",
	neverHad:  "is older than the line %s, which it removes",
}

func (c *change) tally(f finding) (t Tally) {
	t.count(f.added, &addedClauses, c.after.Lines(f.New), c.copy.reader)
	t.count(f.removed, &removedClauses, c.before.Lines(f.Old), c.copy.reader)
	return t
}

// count adds the signs of the lines with those ids.
func (t *Tally) count(signs []sign, clauses *clauses, ids []int32, r *reader) {
	for i, s := range signs {
		if s == silent {
			continue
		}
		if w := r.weights[r.keyOf[ids[i]]]; t.wants(s, w) {
			t.examples[s] = example{fmt.Sprintf(clauses[s], quoteLine(r.starts[ids[i]])), w}
		}
		t.counts[s]++
	}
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
	if line = strings.Join(strings.Fields(line), " "); line == "" {
		return "a blank line"
	}
	if runes := []rune(line); len(runes) > longestQuote {
		line = string(runes[:longestQuote]) + "..."
	}
	return strconv.Quote(line)
}
