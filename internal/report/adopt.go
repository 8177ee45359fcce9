package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Adopted prints what init or an upgrade found, what needs a look, what it wrote, and what to run.
func (p *Printer) Adopted(result adopt.Result) {
	var next []Step
	for i := range result.Upstreams {
		a := &result.Upstreams[i]
		p.adopted(a)
		for _, step := range stepsAfterInit(a) {
			if !slices.Contains(next, step) {
				next = append(next, step)
			}
		}
	}
	if len(result.Files) > 0 {
		p.Linef("Wrote %s. Commit that, and run driftgate check in CI.", listFiles(result.Files))
	}
	if result.LoginLeftOut {
		p.Linef("The URL's login is not in the config. Give it to a git credential helper.")
	}
	p.next(next...)
}

func listFiles(files []worktree.File) string {
	return quote.List(each(files, func(file worktree.File) string { return file.Path }))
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
	p.maps(a)
	if holdsNothing(a) {
		p.Linef("We hold none of its %s yet.", quote.Count(a.Gate.Counts.UpstreamOnly, "file"))
	} else {
		p.Linef("Files: %s.", describeKinds(countKinds(a.Baseline)))
	}
	p.untracked(a)
	p.ownership(a)
	p.originCaveats(a)
	if a.Inferred != nil {
		p.proposal(a.Inferred)
	}
	if holdsNothing(a) {
		return
	}
	if len(a.GuessedPatterns) > 0 {
		p.Linef("Its releases seem to be tagged as %s. If not, change tag_pattern in %s.", quote.List(a.GuessedPatterns), drift.ConfigFile)
	}
	for _, step := range a.Unproved {
		p.Linef("%s: %s.", quote.Path(step.Path), step.Detail())
	}
	p.onlyModes(a.Baseline)
	p.remarks(a)
	p.redAfterAdoption(a)
	p.scopeWarnings(a)
}

// holdsNothing reports whether the copy is yet to be made.
func holdsNothing(a *adopt.Adopted) bool {
	counts := a.Gate.Counts
	return counts.Same+counts.Differs == 0 && counts.UpstreamOnly > 0 && a.Gate.Errors() == counts.UpstreamOnly
}

func hasOlderCopies(a *adopt.Adopted) bool { return a.Origin != nil && len(a.Origin.Bases) > 0 }

func reviewSteps() []Step {
	return []Step{{"See how the unreviewed files differ from upstream", "driftgate diff"}, {"Say why each one does", `driftgate record PATH --reason "why"`}}
}

// catchUp brings the files that are older than the pin up to it, and no further.
func catchUp(a *adopt.Adopted) Step {
	command := "driftgate sync" + nameFlag(a)
	if pin := a.Baseline.PinAsRef(); pin != "" && a.Tip != a.Commit {
		command += " --ref " + quote.LogArgument(pin)
	}
	return Step{"Update the files that are behind first, or a reason would excuse what they lack", command}
}

// stepsToGreen is what scan and import suggest: the commands that make several new copies green at their pins.
func stepsToGreen(all []*adopt.Adopted) (steps []Step) {
	unreviewed := 0
	for _, a := range all {
		unreviewed += countKinds(a.Baseline)[baseline.Unreviewed]
		if hasOlderCopies(a) {
			steps = append(steps, catchUp(a))
		}
	}
	if unreviewed > 0 {
		steps = append(steps, reviewSteps()...)
	}
	return steps
}

// stepsAfterInit is what init suggests for one new copy.
func stepsAfterInit(a *adopt.Adopted) (steps []Step) {
	sync := "driftgate sync" + nameFlag(a)
	if holdsNothing(a) {
		return []Step{{"Copy them in", sync}}
	}
	if hasOlderCopies(a) {
		steps = append(steps, catchUp(a))
	}
	if a.InferWouldHelp {
		steps = append(steps, Step{"Some differences follow a pattern; see the rules for them", "driftgate infer"})
	}
	needsReasons := countKinds(a.Baseline)[baseline.Unreviewed] > 0 && !a.Scope.AllowsEdits()
	if needsReasons || len(a.Doubtful) > 0 {
		steps = append(steps, reviewSteps()...)
	}
	isNewestRelease := a.Follows != "" && a.Newest.Tag == a.Release.Tag
	if a.Tip != a.Commit && !isNewestRelease {
		steps = append(steps, Step{"Upstream has moved on to " + cmp.Or(a.Newest.Version, object.Short(a.Tip)) + "; update to it", sync})
	}
	return steps
}

func nameFlag(a *adopt.Adopted) string { return " --name " + quote.LogArgument(a.Scope.Name) }

func (p *Printer) scopeWarnings(a *adopt.Adopted) {
	counts := a.Gate.Counts
	shared := counts.Same + counts.Differs
	// The maps point at the copy if we hold more of upstream's files there than under other names.
	isInPlace := shared > len(a.Steps)
	if counts.DownstreamOnly > 2*shared && !isInPlace {
		p.Linef("Most files in the scope (%d) are only ours. If the copy has its own directory, undo what init wrote and run it again with --to DIR, from the root.", counts.DownstreamOnly)
	}
	if counts.UpstreamOnly > shared && !slices.ContainsFunc(a.Scope.Maps, func(m drift.Map) bool { return m.OnlyExisting }) {
		p.Linef("Most of upstream's files (%d) are absent here. If you do not want them, undo what init wrote and run it again with --only-existing.", counts.UpstreamOnly)
	}
}

// redAfterAdoption prints the gate's errors, less those that a line above has explained.
// That includes a file which a first init suspects to be renamed: record, the usual advice, would refuse it.
func (p *Printer) redAfterAdoption(a *adopt.Adopted) {
	hasRenames := a.OldPin.IsZero() && slices.ContainsFunc(a.Steps, func(step mirror.Step) bool { return step.Open })
	isExplained := func(f gate.Finding) bool {
		switch categoryOf(f) {
		case weMoved:
			return hasRenames
		case held:
			return slices.Contains(a.Doubtful, f.Path)
		case upstreamMoved:
			if hasOlderCopies(a) {
				_, isOlder := a.Origin.Bases[f.Path]
				return isOlder
			}
		default:
		}
		return false
	}
	p.unexplainedErrors(a.Gate, isExplained, aFew, "driftgate check --pinned")
}

// ownership tells which files the upstream took from others, and which it left alone.
func (p *Printer) ownership(a *adopt.Adopted) {
	if len(a.Unrelated) > 0 {
		p.Linef("The map excludes %s that upstream never had: %s. If one is a renamed copy, give it a map of its own.", quote.Count(len(a.Unrelated), "file"), few(a.Unrelated))
	}
	if len(a.Contested) > 0 {
		p.Linef("The map excludes %s that an earlier upstream has too: %s.", quote.Count(len(a.Contested), "file"), few(a.Contested))
	}
	for _, taken := range a.TakenOver {
		p.Linef("It takes over %s from %s: %s.", quote.Count(len(taken.Paths), "file"), quote.Path(taken.From), few(taken.Paths))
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
		p.Linef("Only the mode differs in %s.", few(paths))
	}
}

// remarks lists what init has to say of single rows. A redo lists all, since a row may have lost something.
func (p *Printer) remarks(a *adopt.Adopted) {
	for i, step := range a.Steps {
		if i == aFew && a.OldPin.IsZero() {
			p.Linef("The same goes for %s, which driftgate check lists.", quote.Count(len(a.Steps)-aFew, "more file"))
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

// describeKinds counts files by how they stand to upstream's: "62 unmodified, 10 unreviewed".
func describeKinds(kinds map[baseline.Kind]int) string {
	words := map[baseline.Kind]string{
		baseline.Mirror: "unmodified", baseline.Patch: "patched", baseline.Local: "only ours",
		baseline.Header: "with another header", baseline.Whitespace: "with other whitespace",
	}
	var terms []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		term := fmt.Sprintf("%d %s", kinds[kind], cmp.Or(words[kind], string(kind)))
		if kind == baseline.Mirror {
			terms = slices.Insert(terms, 0, term)
		} else {
			terms = append(terms, term)
		}
	}
	return cmp.Or(strings.Join(terms, ", "), "none")
}

// maps says where init found the copy's originals.
func (p *Printer) maps(a *adopt.Adopted) {
	if !a.Layout.IsWorkedOut {
		return
	}
	for i, m := range a.Scope.Maps {
		if i == aFew {
			p.Linef("  and %s", quote.Count(len(a.Scope.Maps)-i, "more map"))
			return
		}
		p.Linef("  %s comes from upstream's %s", quote.Path(cmp.Or(m.To, "the root")), quote.Path(cmp.Or(m.From, "root")))
	}
}

// untracked says what the gate does not see of the files at the copy's place.
func (p *Printer) untracked(a *adopt.Adopted) {
	layout := &a.Layout
	if newer := layout.Newer; newer.Path != "" {
		p.Linef("The copy seems newer than all that this upstream has: %s says %s, and upstream's newest says %s. If the project has moved, use its new URL; otherwise what it added since counts as our patches.",
			quote.Path(newer.Path), quote.Always(newer.Ours), quote.Always(newer.Theirs))
	}
	for _, name := range layout.Amalgamations {
		p.Linef("%s is an amalgamation of several of upstream's files, so no map brings it all their fixes. To gate it whole, add an [[upstream.generate]] table that builds it.", quote.Path(name))
	}
	if len(layout.Minified) > 0 {
		p.Linef("Minified, and not gated: %s. If that is built from this upstream, add an [[upstream.generate]] table that builds it.", few(layout.Minified))
	}
	if len(layout.Restored) > 0 {
		p.Linef("Upstream had deleted these before the pin, so they are ours now: %s.", few(layout.Restored))
	}
	named := slices.Concat(layout.Amalgamations, layout.Minified, layout.Restored)
	if own := slices.DeleteFunc(slices.Clone(layout.Own), func(name string) bool { return slices.Contains(named, name) }); len(own) > 0 {
		p.Linef("Not gated, since no original was found: %s. If one is vendored, give it a map in %s.", few(own), drift.ConfigFile)
	}
	var strays []string
	for _, pair := range layout.Strays {
		strays = append(strays, pair.Ours+" (from "+pair.Theirs+")")
	}
	switch {
	case len(strays) == 0:
	case layout.IsWorkedOut:
		p.Linef("These seem to be copies too, in other places, and are not gated: %s. If they are part of this copy, undo what init wrote and give a PATH that holds them all. Otherwise adopt each place with its PATH and a --name.", few(strays))
	default:
		p.Linef("These come from elsewhere in upstream, and no fix would reach them: %s. Give them a map, or undo what init wrote and run it without --from.", few(strays))
	}
}
