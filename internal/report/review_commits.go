package report

import (
	"cmp"
	"fmt"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// pickVerdict is the word for a pick in every format.
func pickVerdict(pick review.Pick) string {
	if len(pick.Doubts) == 0 {
		return "confirmed"
	}
	return "unconfirmed"
}

func pickSentence(pick review.Pick) string {
	if len(pick.Doubts) == 0 {
		return "confirmed: the edit is that commit, whole, and nothing more"
	}
	return "not confirmed"
}

// commitLines writes the picked and the declined commits for scripts.
func (p *Printer) commitLines(audit *review.Audit) {
	for _, pick := range audit.Picks {
		p.columns("PICK", pick.ID, pickVerdict(pick), quote.LogPath(pick.Subject))
		p.pickDoubts("\t", pick)
	}
	for _, note := range audit.Declined {
		p.columns("DECLINED", note.Commit.String(), quote.LogPath(cmp.Or(note.Source, "-")), quote.LogPath(note.Reason))
	}
}

func (p *Printer) commitsForPerson(audit *review.Audit) {
	for _, pick := range audit.Picks {
		p.line(paint(bold, "Picked "+short(pick.ID)), unpainted(" "+quote.Always(pick.Subject)+", "+pickSentence(pick)))
		p.pickDoubts("    ", pick)
		p.line()
	}
	paragraph(p, yellow, "Commits declined", audit.Declined, len(audit.Declined), func(note baseline.Declined) []piece {
		return []piece{unpainted(object.Short(note.Commit) + declinedIn(note, quote.LogPath) + "  "), paint(dim, note.Reason)}
	})
}

func (p *Printer) pickDoubts(indent string, pick review.Pick) {
	for _, doubt := range pick.Doubts {
		p.indented(indent, unpainted("in "+quote.LogPath(doubt.Path)+": "+doubt.Detail))
		p.delta(indent, doubt.Delta)
	}
}

func declinedIn(note baseline.Declined, show func(string) string) string {
	if note.Source == "" {
		return ""
	}
	return " in " + show(note.Source)
}

func commitSections(audit *review.Audit) []section {
	var picks []entry
	for _, pick := range audit.Picks {
		picks = append(picks, entry{text: span(short(pick.ID)) + " " + prose(pick.Subject) + " — **" + pickSentence(pick) + "**\n\n"})
		for _, doubt := range pick.Doubts {
			picks = append(picks, entry{text: "In " + pathSpan(doubt.Path) + ", " + doubt.Detail + ".\n\n", diff: diffBlock(doubt.Delta)})
		}
	}
	return []section{
		{head: fmt.Sprintf("#### Picked commits (%d)\n\n", len(audit.Picks)), entries: picks, tail: "\n"},
		listed("Commits declined", audit.Declined, func(note baseline.Declined) string {
			return span(object.Short(note.Commit)) + declinedIn(note, pathSpan) + ": " + prose(note.Reason)
		}),
	}
}

type jsonPick struct {
	ID        string      `json:"id"`
	Subject   string      `json:"subject"`
	Confirmed bool        `json:"confirmed"`
	Doubts    []jsonDoubt `json:"doubts"`
}

type jsonDoubt struct {
	Path   string   `json:"path"`
	Detail string   `json:"detail"`
	Hunks  []string `json:"hunks"`
}

type jsonDeclined struct {
	ID     string `json:"id"`
	Source string `json:"upstream_path,omitempty"`
	Reason string `json:"reason"`
}

func pickJSON(pick review.Pick) jsonPick {
	return jsonPick{pick.ID, legible(pick.Subject), len(pick.Doubts) == 0, each(pick.Doubts, func(d review.Doubt) jsonDoubt {
		return jsonDoubt{quote.Exact(d.Path), d.Detail, each(d.Delta.Hunks, legible)}
	})}
}

func declinedJSON(note baseline.Declined) jsonDeclined {
	return jsonDeclined{note.Commit.String(), quote.Exact(note.Source), legible(note.Reason)}
}
