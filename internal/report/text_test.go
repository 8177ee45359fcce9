package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/threeway"
)

func TestPipedLinesAreStable(t *testing.T) {
	up, down := gittest.Pair(t)
	commit := up.Commit(gittest.Files{"src/a.c": "new\n", "src/b.c": "ported\n"})
	down.Commit(gittest.Files{"lib/b.c": "ported\n"})
	run := checked(t, Check, down)
	want := fmt.Sprintf("DRIFT\tlib/a.c\tdiffers\t%s\tupstream-changed\nWARN\tlib/b.c\tsame\t%s\toutdated-row\n"+
		"DIVERGENCE: 3 shared, 1 same, 2 differ (0 licence-header only, 2 code); 0 downstream-only, 1 upstream-only\n"+
		"DRIFT-GATE: FAIL (1 of 4 paths drifted, 1 warning; %s against core %s at main)\n", up.Blob("src/a.c"), up.Blob("src/b.c"), run.Snapshot, commit[:12])
	if got := rendered(t, "text", run); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	run.ShellForm, run.Terminal, run.Colour = true, true, true
	if got, want := rendered(t, "text", run), strings.Replace(want, "\tupstream-changed", "", 1); got != want {
		t.Errorf("in the shell gate's form got:\n%swant:\n%s", got, want)
	}
}

func TestSelfTestShowsEachControl(t *testing.T) {
	_, down := gittest.Pair(t)
	says(t, rendered(t, "text", checked(t, SelfTest, down)), "control 1: red as required (", "control 7: red as required (",
		"control 11: red as required (exhaustive: an upstream edit was caught in 4 paths)\nDIVERGENCE:", "DRIFT-GATE: PASS (", "SELF-TEST: PASS (14 planted faults caught")
	replace(down, drift.ConfigFile, `ref = "main"`, "ref = \"main\"\nwatch = [\"README\"]")
	says(t, rendered(t, "text", checked(t, SelfTest, down)), "control 8: broken (", "DRIFT-GATE: NOT_RUN (", "SELF-TEST: FAIL (")
}

func TestEachGroupEndsWithItsCommand(t *testing.T) {
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/a.c": "new\n"})
	down.Write(gittest.Files{"lib/my file.c": "ours\n", "lib/p.c": up.Read("src/p.c")})
	replace(down, drift.DefaultBaseline, "# Divergence: We have no use for it.\n", "", "lib/a.c", "-gone.c\t"+up.Blob("README")+"\nlib/a.c")
	run := checked(t, Check, down)
	run.Terminal = true
	terminal := rendered(t, "text", run)
	says(t, terminal,
		"Upstream has changed (1)\n    lib/a.c", "driftgate diff --incoming\n", "driftgate sync\n", "driftgate refresh\n\n",
		"Our copy has changed (1)", `driftgate record 'lib/my file.c' --reason "..."`+"\n\n",
		`driftgate record lib/o.c --reason "..."`, "driftgate record lib/p.c --kind mirror\n", "driftgate record ./-gone.c --forget\n", "DRIFT-GATE: FAIL (5 of 6 paths")

	var findings strings.Builder
	must(t, Print(&findings, false, func(p *Printer) { p.errors(&run.Upstreams[0]) }))
	if before, _, _ := strings.Cut(terminal, "Files: "); findings.String() != before {
		t.Errorf("Findings wrote:\n%swant:\n%s", findings.String(), before)
	}
	run.Upstreams[0].TwoColumn = true
	if got := rendered(t, "text", run); strings.Contains(got, "driftgate record") || !strings.Contains(got, "driftgate refresh --upgrade") {
		t.Errorf("a two-column baseline is given commands that refuse it:\n%s", got)
	}
}

func TestHunksAreColouredBySign(t *testing.T) {
	var out strings.Builder
	delta := threeway.Delta{Note: "a mode", Hunks: []string{"@@ -1 +1 @@\n-a\x1b[2J\n+b\n"}}
	must(t, Print(&out, true, func(p *Printer) { p.delta("", delta) }))
	says(t, out.String(), "(a mode)", "\x1b[31m-a\\033[2J\x1b[0m\n\x1b[32m+b\x1b[0m\n")
}

func TestReviewInText(t *testing.T) {
	run := reviewed(t)
	const sum = "3 files changed upstream = 1 mirrored + 1 recorded + 1 unexplained\n"
	says(t, rendered(t, "text", run), "COMMIT\t", "CHANGE\tlib/a.c\tmirrored\nCHANGE\tlib/b.c\trecorded\n\treason: Breaks our ABI", "\t+int skipped;\n",
		"CHANGE\tlib/p.c\tunexplained\n", "\t+int fix;\n", "OUTCOMES: "+sum, "WEAKENED\t", "ADDED\tlib/b.c\tpatch\t", "DRIFT\tlib/p.c\t", "DRIFT-GATE: FAIL (")
	run.Terminal = true
	says(t, rendered(t, "text", run), "The pin moves", sum, "unexplained  lib/p.c", "+int fix;", "recorded  lib/b.c", "The gate is weaker", "driftgate record lib/p.c --reason")
}

func TestALargeFileHasItsOwnAdvice(t *testing.T) {
	for kind, want := range map[drift.Kind]string{
		drift.UpstreamChanged: `driftgate sync --ours big.sql --reason "..."`,
		drift.PremiseFailed:   "Delete any keeps= cell",
	} {
		says(t, fmt.Sprint(Steps(&gate.Upstream{}, gate.Finding{Path: "big.sql", Kind: kind, Cause: gate.TooLarge})), want)
	}
}
