package sbom

import (
	"cmp"
	"net/url"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/internal/task/audit"
)

func vulnerabilities(audited *audit.Report) *[]cdx.Vulnerability {
	all := []cdx.Vulnerability{}
	for i := range audited.Upstreams {
		u := &audited.Upstreams[i]
		for j := range u.Advisories {
			a := &u.Advisories[j]
			all = append(all, vulnerability(u, a, audited.FixCommand(u, a)))
		}
	}
	return &all
}

func vulnerability(u *audit.Upstream, a *audit.Advisory, command string) cdx.Vulnerability {
	v := cdx.Vulnerability{
		BOMRef: "advisory:" + u.Name + ":" + a.ID, ID: a.ID, Description: a.Summary, Analysis: analysis(a), Source: sourceOf(a.ID),
		Affects:    &[]cdx.Affects{{Ref: reference(u.Name)}},
		Properties: &[]cdx.Property{{Name: "driftgate:state", Value: string(a.State)}},
	}
	if command != "" {
		v.Recommendation = "Run " + command
	}
	if a.Severity > 0 {
		v.Ratings = &[]cdx.VulnerabilityRating{{Severity: cdx.Severity(a.Severity.String())}}
	}
	var aliases []cdx.VulnerabilityReference
	for _, alias := range a.Aliases {
		aliases = append(aliases, cdx.VulnerabilityReference{ID: alias, Source: sourceOf(alias)})
	}
	if len(aliases) > 0 {
		v.References = &aliases
	}
	return v
}

// AdvisoryURL returns an advisory's page.
func AdvisoryURL(id string) string { return "https://osv.dev/vulnerability/" + url.PathEscape(id) }

// sourceOf uses Dependency-Track's names, since that looks a vulnerability up by its source and its id.
func sourceOf(id string) *cdx.Source {
	name := "OSV"
	switch {
	case strings.HasPrefix(id, "CVE-"):
		name = "NVD"
	case strings.HasPrefix(id, "GHSA-"):
		name = "GITHUB"
	}
	return &cdx.Source{Name: name, URL: AdvisoryURL(id)}
}

// analysis keeps the state of an accepted advisory: a person's reason does not say that the flaw is gone.
func analysis(a *audit.Advisory) *cdx.VulnerabilityAnalysis {
	found := &cdx.VulnerabilityAnalysis{Detail: a.Evidence}
	switch cmp.Or(a.Unaccepted, a.State) {
	case audit.Fixed:
		found.State = cdx.IASResolved
	case audit.NotAffected:
		found.State, found.Justification = cdx.IASNotAffected, cdx.IAJCodeNotPresent
	case audit.Affected:
		found.State = cdx.IASExploitable
	default:
		found.State = cdx.IASInTriage
	}
	if a.State == audit.Accepted {
		found.Response = &[]cdx.ImpactAnalysisResponse{cdx.IARWillNotFix}
	}
	return found
}
