package sbom

import (
	"encoding/json"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestAnAuditBecomesVulnerabilities(t *testing.T) {
	_, down := gittest.Pair(t)
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: down.Dir})
	must(t, err)
	defer w.Close()
	taken, err := inspect.TakeInventory(w)
	must(t, err)
	u := audit.Upstream{Name: "core"}
	for _, state := range audit.States() {
		a := audit.Advisory{ID: "TEST-" + string(state), Aliases: []string{"CVE-0-1"}, Finding: audit.Finding{State: state, Evidence: "why"}}
		if state == audit.Accepted {
			a.Unaccepted = audit.Affected
		}
		u.Advisories = append(u.Advisories, a)
	}
	var document strings.Builder
	must(t, Write(&document, taken, &audit.Report{Upstreams: []audit.Upstream{u}}, "1.0.0"))
	validate(t, document.String())
	var bom cdx.BOM
	must(t, json.Unmarshal([]byte(document.String()), &bom))
	var states []string
	for _, v := range *bom.Vulnerabilities {
		if alias := (*v.References)[0]; v.Source.Name != "OSV" || alias.Source.Name != "NVD" {
			t.Errorf("%s is from %v, and its alias from %v", v.ID, v.Source, alias.Source)
		}
		if states = append(states, string(v.Analysis.State)); (*v.Affects)[0].Ref != (*bom.Components)[0].BOMRef {
			t.Errorf("%s affects %v", v.ID, v.Affects)
		}
	}
	if got := strings.Join(states, " "); got != "exploitable in_triage exploitable resolved not_affected" {
		t.Errorf("the states are %s", got)
	}
}
