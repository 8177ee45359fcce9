package main

import (
	"github.com/rs/zerolog"
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/task/audit"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/report/sbom"
	"github.com/driftgate/driftgate/internal/workspace"
)

func (s *session) sbomCommand() *cli.Command {
	return &cli.Command{
		Name:  "sbom",
		Usage: "print each upstream's commit, licence and patches as CycloneDX",
		Description: "Describes the copies against the baseline's pin, unless --ref names another commit.\n\n" +
			examples("driftgate sbom > copies.cdx.json", "driftgate sbom --rev v1.2.0", "driftgate sbom --osv all.zip"),
		Flags: append(snapshotFlags(), listFlag("osv", "add the advisories in `FILE|DIR|ZIP` as vulnerabilities, as driftgate audit rates them")),
		Action: func(c *cli.Context) error {
			var audited *audit.Report
			if c.IsSet("osv") { // A bill of materials never asks the API.
				result, err := s.audit(c)
				if err != nil {
					return err
				}
				if err := result.Cause(); err != nil {
					return err
				}
				audited = &result
			}
			options := s.workspaceOptions(c)
			options.Pinned = options.Pinned || options.Ref == ""
			return reading(c, options, func(w *workspace.Workspace) error {
				taken, err := sbom.TakeInventory(w)
				if err != nil {
					return err
				}
				if taken.Verdict != gate.Pass {
					zerolog.Ctx(c.Context).Warn().Msg("the baseline does not account for every file that the SBOM describes; driftgate check --pinned lists them")
				}
				return sbom.Write(s.stdout, taken, audited, version())
			})
		},
	}
}
