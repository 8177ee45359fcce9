package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// describeStates counts some commits by state: "2 open, 1 carried".
func describeStates(commits []changes.Commit) string {
	return strings.Join(counted(changes.States(), changes.Count(commits)), ", ")
}

// Day returns a commit's date, or "" for one that upstream has lost.
func Day(commit *changes.Commit) string {
	if commit.Date.IsZero() {
		return ""
	}
	return commit.Date.Format(time.DateOnly)
}

// logHeadline follows the upstream's name. The ref is as the format shows it.
func logHeadline(l *inspect.Listing, ref string) string {
	nothingWaits := fmt.Sprintf("no commit up to %s (%s) is waiting", object.Short(l.Commit), ref)
	switch {
	case !l.HasHistory():
		return "it has no history; driftgate diff --incoming shows what waits."
	case l.Named && len(l.Judged) == 0:
		return "none of those commits changes our files."
	case l.Named:
		return describeStates(l.Judged) + "."
	case len(l.Judged) == 0:
		return nothingWaits + "."
	case len(l.Listed) == 0:
		return nothingWaits + "; " + describeStates(l.Judged) + "."
	}
	return fmt.Sprintf("%s up to %s: %s.", quote.Count(len(l.Judged), "commit"), ref, describeStates(l.Judged))
}

var stateStyles = map[changes.State]style{
	changes.Open: red, changes.Partly: yellow, changes.Unclear: yellow, changes.Carried: green, changes.Declined: dim,
}

// Log prints upstream's commits with their states.
func (p *Printer) Log(all []inspect.Listing) {
	for i := range all {
		l := &all[i]
		p.Linef("%s: %s", l.Scope.Name, logHeadline(l, l.Ref))
		for n := range l.Listed {
			p.logCommit(&l.Listed[n])
		}
		if len(l.Listed) < len(l.Judged) {
			p.line(paint(dim, "driftgate log --all lists the carried and declined ones too."))
		}
	}
}

func (p *Printer) logCommit(c *changes.Commit) {
	title := fmt.Sprintf("%s %s (%s)", Day(c), c.Subject, c.Author)
	if c.Date.IsZero() {
		title = c.Subject
	}
	p.line(unpainted(object.Short(c.ID)+" "), paint(stateStyles[c.State], fmt.Sprintf("%-8s", c.State)), unpainted(" "+title))
	if len(c.Files) > 0 {
		p.Linef("    in %s", quote.List(c.OurPaths()))
	}
	p.indented("    ", paint(dim, "why: "+c.Evidence))
}

// LogMarkdown writes a table of commits for each upstream.
func LogMarkdown(out io.Writer, all []inspect.Listing) error {
	var page strings.Builder
	for i := range all {
		l := &all[i]
		fmt.Fprintf(&page, "**Upstream** %s: %s\n\n", span(l.Scope.Name), logHeadline(l, span(l.Ref)))
		if len(l.Listed) == 0 {
			continue
		}
		page.WriteString("| commit | date | state | subject | evidence |\n|---|---|---|---|---|\n")
		for n := range l.Listed {
			c := &l.Listed[n]
			fmt.Fprintf(&page, "| %s | %s | %s | %s | %s |\n", cellSpan(object.Short(c.ID)), Day(c), c.State,
				cellSpan(quote.Clip(c.Subject, longestText)), cellSpan(quote.Clip(c.Evidence, longestText)))
		}
		page.WriteString("\n")
	}
	_, err := io.WriteString(out, page.String())
	return err
}

type jsonLog struct {
	jsonPosition
	Commits []jsonLogCommit       `json:"commits"`
	States  map[changes.State]int `json:"states"`
}

type jsonLogCommit struct {
	ID       string        `json:"id"`
	Date     time.Time     `json:"date"`
	Author   string        `json:"author"`
	Subject  string        `json:"subject"`
	Paths    []string      `json:"paths"`
	State    changes.State `json:"state"`
	Evidence string        `json:"evidence"`
	Files    []jsonLogFile `json:"files"`
}

type jsonLogFile struct {
	Path     string        `json:"path"`
	State    changes.State `json:"state"`
	Evidence string        `json:"evidence"`
}

// LogJSON writes the log as one document.
func LogJSON(out io.Writer, all []inspect.Listing) error {
	document := jsonList[jsonLog]{Schema: 1}
	for _, l := range all {
		log := jsonLog{position(l.Side), []jsonLogCommit{}, changes.Count(l.Judged)}
		for _, c := range l.Listed {
			files := each(c.Files, func(f changes.File) jsonLogFile { return jsonLogFile{quote.Exact(f.Path), f.State, f.Evidence} })
			log.Commits = append(log.Commits, jsonLogCommit{c.ID.String(), c.Date, c.Author, c.Subject, each(c.OurPaths(), quote.Exact), c.State, c.Evidence, files})
		}
		document.Upstreams = append(document.Upstreams, log)
	}
	return quote.WriteJSON(out, document)
}
