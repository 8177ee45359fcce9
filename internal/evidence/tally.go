package evidence

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

// Tally counts the telling lines of a change by what they say about the copy.
type Tally struct {
	Found   int // Added lines that are there, and removed ones that are gone.
	Lacking int // Added lines that are missing, and removed ones that live on.
	Unknown int // Lines in whose place the copy has something else.
	// One example of each, as a clause.
	found, lacking, unknown example
}

// example is a line that shows a sign. The weightiest is the one to quote.
type example struct {
	clause string
	weight weight
}

func (e *example) prefer(other example) {
	if e.clause == "" || other.weight > e.weight {
		*e = other
	}
}

// Add counts the lines of another tally too.
func (t *Tally) Add(other Tally) {
	t.Found += other.Found
	t.Lacking += other.Lacking
	t.Unknown += other.Unknown
	t.found.prefer(other.found)
	t.lacking.prefer(other.lacking)
	t.unknown.prefer(other.unknown)
}

// State is what the lines say together.
func (t Tally) State() State {
	switch {
	case t.Found > 0 && t.Lacking+t.Unknown == 0:
		return Present
	case t.Found > 0:
		return Partly
	case t.Lacking > 0:
		return Absent
	}
	return Unclear
}

// Why is a sentence that quotes a line for each side of the state.
func (t Tally) Why() string {
	switch t.State() {
	case Present:
		return "our copy " + t.found.clause
	case Partly:
		return fmt.Sprintf("our copy %s, but %s", t.found.clause, cmp.Or(t.lacking.clause, t.unknown.clause))
	case Absent:
		return "our copy " + t.lacking.clause
	default:
		return "our copy " + cmp.Or(t.unknown.clause, "has other white space there")
	}
}

// The clauses that quote a line, by its sign.
var (
	addedClauses   = [...]string{found: "has %s", lacking: "lacks %s", unknown: "differs where upstream has %s"}
	removedClauses = [...]string{found: "no longer has %s", lacking: "still has %s", unknown: "differs where upstream removed %s"}
)

func (c *change) tally(f finding) (t Tally) {
	for i, s := range f.added {
		t.count(s, addedClauses[s], c.after.file, f.New.Start+i)
	}
	for i, s := range f.removed {
		t.count(s, removedClauses[s], c.before.file, f.Old.Start+i)
	}
	return t
}

func (t *Tally) count(s sign, clause string, f *file, line int) {
	var shown *example
	switch s {
	case silent:
		return
	case found:
		t.Found++
		shown = &t.found
	case lacking:
		t.Lacking++
		shown = &t.lacking
	case unknown:
		t.Unknown++
		shown = &t.unknown
	}
	if shown.clause == "" || f.weight(line) > shown.weight {
		*shown = example{fmt.Sprintf(clause, quoteLine(f.Line(line))), f.weight(line)}
	}
}

// quoteLine makes a line short, and safe to print.
func quoteLine(line []byte) string {
	const longest = 60
	line = bytes.Join(bytes.Fields(line), []byte(" "))
	if len(line) == 0 {
		return "a blank line"
	}
	if runes := bytes.Runes(line[:min(len(line), 4*longest+1)]); len(runes) > longest {
		return strconv.Quote(string(runes[:longest]) + "...")
	}
	return strconv.Quote(string(line))
}
