package report

import (
	"io"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/changes"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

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

func position(s *workspace.Side) jsonPosition {
	at := jsonPosition{Name: s.Scope.Name, URL: git.Redact(s.Scope.Location()), Ref: s.Ref, Commit: s.Commit.String()}
	if !s.Baseline.TwoColumn() {
		at.Pin = new(s.Baseline.Pin().String())
	}
	return at
}

type jsonStatus struct {
	jsonPosition
	Version       *string `json:"version"`
	NewestVersion *string `json:"newest_version"`
	Behind        struct {
		Commits *int `json:"commits"`
		Files   int  `json:"files"`
	} `json:"behind"`
	Kinds      map[baseline.Kind]int `json:"kinds"`
	Red        int                   `json:"red"`
	Unreviewed []string              `json:"unreviewed"`
	Expiring   []jsonDeferral        `json:"expiring"`
	States     map[changes.State]int `json:"states"`
}

type jsonDeferral struct {
	Path   string `json:"path"`
	Until  string `json:"until"`
	Reason string `json:"reason"`
}

// StatusJSON writes the status as one document.
func StatusJSON(out io.Writer, all []inspect.UpstreamStatus) error {
	document := jsonList[jsonStatus]{Schema: 1}
	for i := range all {
		s := &all[i]
		status := jsonStatus{jsonPosition: position(s.Side), Kinds: countKinds(s.Baseline), Red: s.Red, Unreviewed: each(s.Unreviewed, quote.Exact), Expiring: []jsonDeferral{}}
		status.Version, status.NewestVersion = versionOrNull(s.Release), versionOrNull(s.Newest)
		status.Behind.Files = len(s.Waiting)
		if s.NoHistory == nil {
			status.Behind.Commits = new(s.Behind)
			status.States = changes.Count(s.Judged)
		}
		for _, row := range s.Expiring {
			status.Expiring = append(status.Expiring, jsonDeferral{quote.Exact(row.Path), row.Deferral.Until, row.Reason})
		}
		document.Upstreams = append(document.Upstreams, status)
	}
	return quote.WriteJSON(out, document)
}
