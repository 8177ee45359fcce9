package html

import (
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

type commit struct {
	ID       string        `json:"id"`
	Upstream int           `json:"upstream"`
	Date     string        `json:"date"`
	Author   string        `json:"author"`
	Subject  string        `json:"subject"`
	State    changes.State `json:"state"`
	Evidence string        `json:"evidence"`
}

func listCommits(taken *inspect.Inventory) []commit {
	const longest = 1000
	clip := func(text string) string { return quote.Clip(quote.LogLine(text), longest) }
	list := []commit{}
	for upstream, triage := range taken.Triages {
		for i := range triage.Judged {
			c := &triage.Judged[i]
			list = append(list, commit{object.Short(c.ID), upstream, report.Day(c), clip(c.Author), clip(c.Subject), c.State, clip(c.Evidence)})
		}
	}
	return list
}
