package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// Adopted prints what init or an upgrade wrote, and what to do next.
func (p *Printer) Adopted(result adopt.Result) {
	for i := range result.Upstreams {
		p.adopted(&result.Upstreams[i])
	}
	var paths []string
	for _, file := range result.Files {
		paths = append(paths, file.Path)
	}
	if len(paths) > 0 {
		p.Linef("Wrote %s. Commit that, and run driftgate check in CI.", quote.List(paths))
	}
	if result.LoginLeftOut {
		p.Linef("The URL's login is not in the config. Give it to a git credential helper.")
	}
}

// Upgraded is Adopted for an upgrade, which may have found nothing to do.
func (p *Printer) Upgraded(result adopt.Result) {
	p.Adopted(result)
	if len(result.Upstreams) == 0 {
		p.Linef("No baseline has two columns, so there is nothing to upgrade.")
	}
}

func (p *Printer) adopted(a *adopt.Adopted) {
	p.origin(a)
	p.layout(a)
	p.ownership(a)
	if a.Inferred != nil {
		p.proposal(a.Inferred)
	}
	kinds, counts := countKinds(a.Baseline), a.Gate.Counts
	if counts.Same+counts.Differs == 0 && counts.UpstreamOnly > 0 && a.Gate.Errors() == counts.UpstreamOnly {
		p.Linef("The downstream holds none of its %s yet. Import them with driftgate sync.", quote.Count(counts.UpstreamOnly, "file"))
		return
	}
	p.Linef("Rows: %s.", describeKinds(kinds))
	if len(a.GuessedPatterns) > 0 {
		p.Linef("Its releases seem to be tagged as %s. If not, change tag_pattern in %s.", quote.List(a.GuessedPatterns), drift.ConfigFile)
	}
	for _, step := range a.Unproved {
		p.Linef("%s: %s.", quote.Path(step.Path), step.Detail())
	}
	p.onlyModes(a.Baseline)
	p.remarks(a)
	p.errors(withoutOurRenames(a))
	p.adviceAfterAdoption(a, kinds[baseline.Unreviewed])
}

func hasOlderCopies(a *adopt.Adopted) bool { return a.Origin != nil && len(a.Origin.Bases) > 0 }

func (p *Printer) explainUnreviewed(someAreBehind bool) {
	p.Linef(`Look at the unreviewed files with driftgate diff, and explain each with driftgate record PATH --reason "why".`)
	if someAreBehind {
		p.Linef("Sync those that are behind first: a reason would also excuse the changes that they lack.")
	}
}

func (p *Printer) adviceAfterAdoption(a *adopt.Adopted, unreviewed int) {
	counts := a.Gate.Counts
	if isMostlyOurs := counts.DownstreamOnly > 2*(counts.Same+counts.Differs); isMostlyOurs && !isInPlace(a) {
		p.Linef("Most files in the scope (%d) are only ours. If the copy is in a folder, undo what init wrote and run it again with --to FOLDER, from the root.", counts.DownstreamOnly)
	}
	if counts.UpstreamOnly > counts.Same+counts.Differs && !slices.ContainsFunc(a.Scope.Maps, func(m drift.Map) bool { return m.OnlyExisting }) {
		p.Linef("Most of upstream's files (%d) are absent here. If they are no concern, undo what init wrote and run it again with --only-existing.", counts.UpstreamOnly)
	}
	if a.InferWouldHelp {
		p.Linef("Some differences follow a pattern: driftgate infer shows the config that explains them, and --write applies it.")
	}
	if unreviewed > 0 && !a.Scope.AllowsEdits() {
		p.explainUnreviewed(hasOlderCopies(a))
	}
	isNewestRelease := a.Follows != "" && a.Newest.Tag == a.Release.Tag
	if a.Tip != a.Commit && !isNewestRelease {
		p.Linef("Upstream has moved on to %s: driftgate log shows whether that concerns our files, and driftgate sync carries it.", named(a.Newest.Version, a.Tip, unmarked))
	}
}

// withoutOurRenames returns the gate's result, less the copies that a first init takes for renamed.
// Their remarks say what to do, and the usual advice, to record them, would be refused.
func withoutOurRenames(a *adopt.Adopted) *gate.Upstream {
	judged := a.Gate
	if a.OldPin.IsZero() && slices.ContainsFunc(a.Steps, func(step mirror.Step) bool { return step.Open }) {
		judged.Findings = slices.DeleteFunc(slices.Clone(judged.Findings), func(f gate.Finding) bool { return troubleOf(f) == weMoved })
	}
	return &judged
}

// isInPlace reports whether the maps point at the copy: we hold more of upstream's files there than under other names.
func isInPlace(a *adopt.Adopted) bool {
	return a.Gate.Counts.Same+a.Gate.Counts.Differs > len(a.Steps)
}

// ownership tells which files the upstream took from others, and which it left alone.
func (p *Printer) ownership(a *adopt.Adopted) {
	if len(a.Unrelated) > 0 {
		p.Linef("The map excludes %s that upstream never had: %s. If one is a renamed copy, give it a map of its own.", quote.Count(len(a.Unrelated), "file"), quote.List(a.Unrelated))
	}
	if len(a.Contested) > 0 {
		p.Linef("The map excludes %s that an earlier upstream has too: %s.", quote.Count(len(a.Contested), "file"), quote.List(a.Contested))
	}
	for _, taken := range a.TakenOver {
		p.Linef("It takes over %s from %s: %s.", quote.Count(len(taken.Paths), "row"), quote.Path(taken.From), quote.List(taken.Paths))
	}
}

func (p *Printer) onlyModes(rows *baseline.Baseline) {
	var paths []string
	for row := range rows.Rows("") {
		if row.Kind == baseline.Unreviewed && len(row.Record().Reasons.About(baseline.AboutMode)) > 0 {
			paths = append(paths, row.Path)
		}
	}
	if len(paths) > 0 {
		p.Linef("Only the mode differs in %s.", quote.List(paths))
	}
}

// remarks lists what init has to say of single rows. A redo lists all, since a row may have lost something.
func (p *Printer) remarks(a *adopt.Adopted) {
	const most = 20
	for i, step := range a.Steps {
		if i == most && a.OldPin.IsZero() {
			p.Linef("The same goes for %s, which driftgate check lists.", quote.Count(len(a.Steps)-most, "more file"))
			return
		}
		if step.Next() == "" {
			p.Linef("%s: %s.", quote.Path(step.Path), step.Detail())
		} else {
			p.Linef("%s: %s; %s", quote.Path(step.Path), step.Detail(), step.Next())
		}
	}
}

func countKinds(rows *baseline.Baseline) map[baseline.Kind]int {
	kinds := map[baseline.Kind]int{}
	for row := range rows.Rows("") {
		if record := row.Record(); record.Hold() != "" {
			kinds[record.Kind]++
		} else {
			kinds[row.Kind]++
		}
	}
	return kinds
}

func describeKinds(kinds map[baseline.Kind]int) string {
	return cmp.Or(strings.Join(counted(slices.Sorted(maps.Keys(kinds)), kinds), ", "), "none")
}
