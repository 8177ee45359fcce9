package sbom

import (
	"cmp"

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
		BOMRef: "advisory:" + u.Name + ":" + a.ID, ID: a.ID, Description: a.Summary, Analysis: analysis(a),
		Affects:    &[]cdx.Affects{{Ref: reference(u.Name)}},
		Properties: &[]cdx.Property{{Name: "driftgate:state", Value: string(a.State)}},
	}
	if command != "" {
		v.Recommendation = "Run " + command
	}
	var aliases []cdx.VulnerabilityReference
	for _, alias := range a.Aliases {
		aliases = append(aliases, cdx.VulnerabilityReference{ID: alias, Source: &cdx.Source{Name: "OSV"}})
	}
	if len(aliases) > 0 {
		v.References = &aliases
	}
	return v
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
