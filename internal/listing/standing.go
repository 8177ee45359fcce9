package listing

import (
	"io"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/text/escape"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/upkeep"
)

// Status prints where an upstream's copies stand.
func (p *Printer) Status(s *upkeep.Standing) {
	p.Linef("%s (%s)", s.Scope.Name, gitrepo.Redact(s.Scope.URL))
	if s.Baseline.TwoColumn() {
		p.Linef("  pin         none: the baseline has two columns (driftgate refresh --upgrade)")
	} else {
		p.Linef("  pin         %s", object.Short(s.Baseline.Pin()))
	}
	p.Linef("  newest      %s (%s)", object.Short(s.Commit), s.Ref)
	switch files := quote.Count(len(s.Waiting), "file"); {
	case len(s.Waiting) == 0:
		p.Linef("  behind      by nothing in scope")
	case s.NoHistory != nil:
		p.Linef("  behind      in %s; the commits cannot be listed: %s", files, report.Cause(s.NoHistory))
	default:
		p.Linef("  behind      by %s in %s (driftgate log, driftgate sync)", quote.Count(len(s.Commits), "commit"), files)
	}
	p.Linef("  rows        %s", describeKinds(countKinds(s.Baseline)))
	if s.Red > 0 {
		p.Linef("  red         %s (driftgate check)", quote.Count(s.Red, "path"))
	}
	if len(s.Unreviewed) > 0 {
		p.Linef("  unreviewed  %s (driftgate diff, driftgate record)", quote.List(s.Unreviewed))
	}
	for _, row := range s.Expiring {
		if s.Expired(&row) {
			p.Linef("  expired     %s after %s: %s", escape.Path(row.Path), row.Deferral.Until, row.Reason)
		} else {
			p.Linef("  expires     %s after %s: %s", escape.Path(row.Path), row.Deferral.Until, row.Reason)
		}
	}
}

// Log prints the commits that are not carried.
func (p *Printer) Log(s *upkeep.Standing) {
	if len(s.Commits) == 0 {
		p.Linef("%s: no commit up to %s (%s) is waiting.", s.Scope.Name, object.Short(s.Commit), s.Ref)
		return
	}
	p.Linef("%s: %s not carried, up to %s:", s.Scope.Name, quote.Count(len(s.Commits), "commit"), s.Ref)
	for _, commit := range s.Commits {
		p.Linef("%s %s %s (%s)", object.Short(commit.ID), commit.Date.Format(time.DateOnly), commit.Subject, commit.Author)
		p.Linef("    in %s", quote.List(commit.Paths))
	}
}

type jsonList[Upstream any] struct {
	Schema    int        `json:"schema"`
	Error     *string    `json:"error"`
	Upstreams []Upstream `json:"upstreams"`
}

type jsonPosition struct {
	Name   string  `json:"name"`
	URL    string  `json:"url"`
	Pin    *string `json:"pin"`
	Ref    string  `json:"ref"`
	Commit string  `json:"commit"`
}

func position(s *upkeep.Standing) jsonPosition {
	at := jsonPosition{Name: s.Scope.Name, URL: gitrepo.Redact(s.Scope.URL), Ref: s.Ref, Commit: s.Commit.String()}
	if !s.Baseline.TwoColumn() {
		at.Pin = new(s.Baseline.Pin().String())
	}
	return at
}

type jsonStatus struct {
	jsonPosition
	Behind struct {
		Commits *int `json:"commits"`
		Files   int  `json:"files"`
	} `json:"behind"`
	Kinds      map[baseline.Kind]int `json:"kinds"`
	Red        int                   `json:"red"`
	Unreviewed []string              `json:"unreviewed"`
	Expiring   []jsonDeferral        `json:"expiring"`
}

type jsonDeferral struct {
	Path   string `json:"path"`
	Until  string `json:"until"`
	Reason string `json:"reason"`
}

// StatusJSON writes the status as one document.
func StatusJSON(out io.Writer, all []upkeep.Standing) error {
	document := jsonList[jsonStatus]{Schema: 1}
	for i := range all {
		s := &all[i]
		status := jsonStatus{jsonPosition: position(s), Kinds: countKinds(s.Baseline), Red: s.Red, Unreviewed: exact(s.Unreviewed), Expiring: []jsonDeferral{}}
		if status.Behind.Files = len(s.Waiting); s.NoHistory == nil {
			status.Behind.Commits = new(len(s.Commits))
		}
		for _, row := range s.Expiring {
			status.Expiring = append(status.Expiring, jsonDeferral{escape.Exact(row.Path), row.Deferral.Until, row.Reason})
		}
		document.Upstreams = append(document.Upstreams, status)
	}
	return escape.WriteJSON(out, document)
}

type jsonLog struct {
	jsonPosition
	Commits []jsonCommit `json:"commits"`
}

type jsonCommit struct {
	ID      string    `json:"id"`
	Date    time.Time `json:"date"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	Paths   []string  `json:"paths"`
}

// LogJSON writes the log as one document.
func LogJSON(out io.Writer, all []upkeep.Standing) error {
	document := jsonList[jsonLog]{Schema: 1}
	for i := range all {
		log := jsonLog{position(&all[i]), []jsonCommit{}}
		for _, commit := range all[i].Commits {
			log.Commits = append(log.Commits, jsonCommit{commit.ID.String(), commit.Date, commit.Author, commit.Subject, exact(commit.Paths)})
		}
		document.Upstreams = append(document.Upstreams, log)
	}
	return escape.WriteJSON(out, document)
}
