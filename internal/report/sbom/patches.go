package sbom

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// patches returns one for each file that differs from the component's commit, recorded or not.
func patches(copies *task.Judged) (*[]cdx.Patch, error) {
	var all []cdx.Patch
	var held []drift.Path
	var places []int
	for _, p := range copies.Compared.Paths {
		issues := issuesOf(&p, copies.Side.Scope.Patches().Reasons(p.Name))
		if len(issues) == 0 {
			continue
		}
		all = append(all, cdx.Patch{Type: cdx.PatchTypeUnofficial, Resolves: &issues})
		if p.Downstream.Exists() && p.HasOriginal() {
			// The diff must start at the commit that the document names, even where the row is behind it.
			p.Row = &baseline.Row{Path: p.Name, Upstream: p.Upstream, Downstream: p.Downstream, Kind: baseline.Patch}
			held, places = append(held, p), append(places, len(all)-1)
		}
	}
	if err := copies.Side.PrefetchMerges(held); err != nil || len(all) == 0 {
		return nil, err
	}
	for i := range held {
		delta, err := inspect.LocalPatch(&copies.Side.Input, &held[i])
		if err != nil {
			return nil, err
		}
		all[places[i]].Diff = &cdx.Diff{Text: unified(&held[i], delta)}
	}
	return &all, nil
}

// issuesOf returns why a file is not upstream's own: each patch file, and what its row says of the rest.
func issuesOf(p *drift.Path, patchFiles []string) (issues []cdx.Issue) {
	for _, reason := range patchFiles {
		issues = append(issues, cdx.Issue{Type: cdx.IssueTypeEnhancement, ID: quote.Exact(p.Name), Name: "patch-file", Description: quote.Exact(git.Redact(reason))})
	}
	if p.Expected != p.Downstream {
		issues = append(issues, issue(p))
	}
	return issues
}

func issue(p *drift.Path) cdx.Issue {
	row := p.Recorded()
	kind, reason := string(row.Kind), cmp.Or(quote.Exact(row.Reason), "No reason is recorded.")
	switch {
	case p.Severity == drift.Error:
		// The row's reason excuses another state of the file.
		kind, reason = string(p.Finding), "The baseline does not account for this difference."
	case row.Kind == baseline.Mirror:
		kind = "unrecorded"
	case row.Kind == baseline.Generated:
		reason = cmp.Or(quote.Exact(row.Reason), "A command generates it from upstream's files.")
	}
	return cdx.Issue{Type: cdx.IssueTypeEnhancement, ID: quote.Exact(p.Name), Name: kind, Description: git.Redact(reason)}
}

func unified(p *drift.Path, delta threeway.Delta) *cdx.AttachedText {
	var text string
	if delta.Note != "" {
		text = delta.Note + "\n" // A patch program passes over what stands above the header.
	}
	if len(delta.Hunks) > 0 {
		before := "/dev/null"
		if p.Upstream.Exists() {
			before = quote.Path("a/" + p.Name)
		}
		text += "--- " + before + "\n+++ " + quote.Path("b/"+p.Name) + "\n" + strings.Join(delta.Hunks, "")
	}
	if redacted := git.Redact(text); redacted != text {
		text = "A URL's login or token is left out, so this diff is not exact.\n" + redacted
	}
	if !utf8.ValidString(text) {
		return &cdx.AttachedText{ContentType: "text/x-diff", Encoding: "base64", Content: base64.StdEncoding.EncodeToString([]byte(text))}
	}
	return &cdx.AttachedText{ContentType: "text/x-diff", Content: text}
}
