package baseline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Declined is an upstream commit whose change we do not want. It changes no verdict.
type Declined struct {
	Commit ID
	Source string // If set, only its change to this upstream path is declined.
	Reason string
}

// Accepted is a security advisory that a person has judged. It changes no verdict of the gate.
type Accepted struct {
	Advisory string
	Until    string // The last day that it holds, as YYYY-MM-DD; "" for no end.
	Files    string // Identifies our files as they were judged.
	Reason   string
}

const (
	declinedKey = "declined-commit:"
	acceptedKey = "accepted-advisory:"
)

// Declined returns the declined commits, in the order of the file.
func (b *Baseline) Declined() []Declined { return slices.Clone(b.declined) }

// WithDeclined returns the baseline with these declined commits, and no others.
func (b *Baseline) WithDeclined(all []Declined) *Baseline {
	next := *b
	next.declined = slices.Clone(all)
	return &next
}

// Accepted returns the accepted advisories, in the order of the file.
func (b *Baseline) Accepted() []Accepted { return slices.Clone(b.accepted) }

// WithAccepted returns the baseline with these accepted advisories, and no others.
func (b *Baseline) WithAccepted(all []Accepted) *Baseline {
	next := *b
	next.accepted = slices.Clone(all)
	return &next
}

// note is what a comment can hold beside the rows.
type note interface {
	comparable
	line() string
}

// notes are the stored notes of one kind, and their lines.
type notes[Note note] struct {
	values []Note
	lines  []span
}

func (n *notes[Note]) add(value Note, line span) {
	n.values, n.lines = append(n.values, value), append(n.lines, line)
}

// splices turn the stored notes into the wanted ones. New ones follow the last that is stored, or else the head.
func (n *notes[Note]) splices(d *document, wanted []Note) (splices []splice) {
	end := max(d.pinLine.end, d.transformsLine.end)
	isWanted, isStored := map[Note]bool{}, map[Note]bool{}
	for _, value := range wanted {
		isWanted[value] = true
	}
	for i, value := range n.values {
		isStored[value], end = true, n.lines[i].end
		if !isWanted[value] {
			splices = append(splices, d.removal(n.lines[i]))
		}
	}
	for _, value := range wanted {
		if !isStored[value] {
			isStored[value] = true
			splices = append(splices, splice{span: span{end, end}, lines: []string{value.line()}})
		}
	}
	return splices
}

func (d Declined) line() string {
	return "# " + declinedKey + " " + d.Commit.String() + valueCell("path", d.Source) + valueCell("reason", d.Reason)
}

func (a Accepted) line() string {
	return "# " + acceptedKey + " " + quote.Path(a.Advisory) + valueCell("until", a.Until) + valueCell("files", a.Files) + valueCell("reason", a.Reason)
}

func parseDeclined(text string) (Declined, error) {
	subject, values, err := parseNote(text, "path", "reason")
	if err != nil {
		return Declined{}, err
	}
	commit, ok := object.ParseID(subject)
	if !ok {
		return Declined{}, fmt.Errorf("%s is not a full commit id; check that tabs separate the cells, or delete the line and let driftgate decline write it", quote.Path(subject))
	}
	return Declined{Commit: commit, Source: values["path"], Reason: values["reason"]}, nil
}

func parseAccepted(text string) (Accepted, error) {
	advisory, values, err := parseNote(text, "until", "files", "reason")
	if err != nil {
		return Accepted{}, err
	}
	if err := checkUntilCell(values["until"]); err != nil {
		return Accepted{}, err
	}
	return Accepted{Advisory: advisory, Until: values["until"], Files: values["files"], Reason: values["reason"]}, nil
}

// parseNote reads what a note is about, and its key=value cells.
func parseNote(text string, keys ...string) (subject string, values map[string]string, err error) {
	cells := splitCells(text)
	if len(cells) == 0 {
		return "", nil, errors.New("the note is empty; delete the line")
	}
	if values, err = parseValues(cells[1:], keys); err != nil {
		return "", nil, err
	}
	if values["reason"] == "" {
		return "", nil, errors.New("the note has no reason; add a tab and reason=TEXT, or delete the line")
	}
	subject, err = unquote(cells[0])
	return subject, values, err
}
