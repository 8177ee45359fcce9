package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/openvex/go-vex/pkg/vex"

	"github.com/driftgate/driftgate/internal/report/sbom"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// writeOpenVEX writes a statement for each advisory. The format cannot say that an audit is incomplete, so such a one gets no document.
func writeOpenVEX(out io.Writer, run *AuditRun) error {
	if !run.IsComplete() {
		return nil
	}
	document := vex.VEX{
		Metadata: vex.Metadata{Context: vex.ContextLocator(), Author: "driftgate", Tooling: "driftgate " + run.Version,
			Timestamp: new(run.Time.UTC().Truncate(time.Second)), Version: 1},
		Statements: []vex.Statement{},
	}
	for i := range run.Upstreams {
		u := &run.Upstreams[i]
		for j := range u.Advisories {
			document.Statements = append(document.Statements, vexStatement(run, u, &u.Advisories[j]))
		}
	}
	if len(document.Statements) == 0 {
		document.Statements = append(document.Statements, placeholderStatement(run))
	}
	unnamed, err := json.Marshal(&document)
	if err != nil {
		return err
	}
	document.ID = fmt.Sprintf("%s/public/vex-%x", vex.PublicNamespace, sha256.Sum256(unnamed))
	var encoded bytes.Buffer
	if err := document.ToJSON(&encoded); err != nil {
		return err
	}
	_, err = out.Write(quote.JSON(encoded.Bytes()))
	return err
}

// placeholderStatement is for an audit without advisories, since the schema wants a statement. Its name matches no scanner's finding.
func placeholderStatement(run *AuditRun) vex.Statement {
	return vex.Statement{
		Vulnerability: vex.Vulnerability{Name: "NONE"}, Status: vex.StatusNotAffected,
		Products:        each(run.Upstreams, func(u audit.Upstream) vex.Product { return vexProduct(run, &u) }),
		ImpactStatement: "No advisory about these copies was found in " + quote.Count(run.Records, "record") + ".",
	}
}

// vexProduct is what we ship, or else our copy, named by its files.
// What it was copied from is only a part of it, since a backport says nothing of others' copies.
func vexProduct(run *AuditRun, u *audit.Upstream) vex.Product {
	origins := append([]string{sbom.PackageURL(u.Name, u.Pin.String(), u.URL)}, u.Releases...)
	return vex.Product{
		Component:     vex.Component{ID: cmp.Or(run.Product, "pkg:generic/vendored/"+url.PathEscape(u.Name)+"@"+u.Files)},
		Subcomponents: each(origins, func(id string) vex.Subcomponent { return vex.Subcomponent{Component: vex.Component{ID: id}} }),
	}
}

func vexStatement(run *AuditRun, u *audit.Upstream, a *audit.Advisory) vex.Statement {
	name := func(id string) vex.VulnerabilityID { return vex.VulnerabilityID(id) }
	statement := vex.Statement{
		Vulnerability: vex.Vulnerability{Name: name(a.ID), Description: a.Summary, Aliases: each(slices.Compact(slices.Sorted(slices.Values(a.Aliases))), name)},
		Products:      []vex.Product{vexProduct(run, u)},
		StatusNotes:   a.Evidence,
	}
	// A person's reason may be that the flaw is harmless, or that the risk is taken. Only the first would be not_affected, and we cannot tell.
	switch cmp.Or(a.Unaccepted, a.State) {
	case audit.Fixed:
		statement.Status = vex.StatusFixed
	case audit.NotAffected:
		statement.Status, statement.Justification = vex.StatusNotAffected, vex.VulnerableCodeNotPresent
	case audit.Affected:
		statement.Status, statement.ActionStatement = vex.StatusAffected, vexAction(run, u, a)
	default:
		statement.Status = vex.StatusUnderInvestigation
	}
	return statement
}

func vexAction(run *AuditRun, u *audit.Upstream, a *audit.Advisory) string {
	switch command := run.FixCommand(u, a); {
	case a.State == audit.Accepted:
		return "Accepted: " + a.Reason
	case command != "":
		return "Run " + command
	}
	return "No fix is known."
}
