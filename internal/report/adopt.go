package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/quote"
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
	if a.Origin != nil {
		p.origin(a.Scope.Name, a.Origin)
	} else {
		p.Linef("%s is pinned to %s.", a.Scope.Name, object.Short(a.Commit))
	}
	kinds, counts := countKinds(a.Baseline), a.Gate.Counts
	if counts.Same+counts.Differs == 0 && counts.UpstreamOnly > 0 && a.Gate.Errors() == counts.UpstreamOnly {
		p.Linef("The downstream holds none of its %s yet. Import them with driftgate sync.", quote.Count(counts.UpstreamOnly, "file"))
		return
	}
	p.Linef("Rows: %s.", describeKinds(kinds))
	p.errors(&a.Gate)
	if counts.DownstreamOnly > 2*(counts.Same+counts.Differs) {
		p.Linef("Most files in the scope (%d) are only ours. If the copy is in a folder, delete what init wrote and run it again with --to FOLDER, from the root.", counts.DownstreamOnly)
	}
	if counts.UpstreamOnly > counts.Same+counts.Differs && !slices.ContainsFunc(a.Scope.Maps, func(m drift.Map) bool { return m.OnlyExisting }) {
		p.Linef("Most of upstream's files (%d) are absent here. If they are no concern, delete what init wrote and run it again with --only-existing.", counts.UpstreamOnly)
	}
	if kinds[baseline.Unreviewed] > 0 {
		p.Linef("Look at the unreviewed files with driftgate diff, and explain each with driftgate record PATH --reason \"why\".")
	}
	if a.Tip != a.Commit {
		p.Linef("Upstream has moved on to %s: driftgate log shows whether that concerns our files, and driftgate sync carries it.", object.Short(a.Tip))
	}
}

func (p *Printer) origin(name string, found *origin.Origin) {
	p.Linef("%s was copied from %s.", name, describeCommit(found.LogEntry))
	if found.Method == origin.Lines {
		p.Linef("That is a guess, by the lines of %s: no file is untouched. If you know better, use --at.", quote.Count(found.Shared, "shared file"))
	} else {
		p.Linef("%d of %s %s.", found.Matched, quote.Count(found.Shared, "shared file"), found.Method)
	}
	if found.SideBranch {
		p.Linef("That commit is not on the first-parent line of the tracked ref. If it was never merged, a sync will stop and list what it would drop.")
	}
	if len(found.Ties) == 0 {
		return
	}
	const most = 10
	p.Linef("Other candidates tie with it. To pin one, delete the baseline and run driftgate init --at COMMIT:")
	for _, tie := range found.Ties[:min(len(found.Ties), most)] {
		p.Linef("  %s", describeCommit(tie))
	}
	if len(found.Ties) > most {
		p.Linef("  and %d more", len(found.Ties)-most)
	}
}

func describeCommit(commit gitrepo.LogEntry) string {
	return fmt.Sprintf("%s (%s, %s)", object.Short(commit.ID), commit.Date.Format(time.DateOnly), commit.Subject)
}

func countKinds(rows *baseline.Baseline) map[baseline.Kind]int {
	kinds := map[baseline.Kind]int{}
	for row := range rows.Rows("") {
		kinds[row.Kind]++
	}
	return kinds
}

func describeKinds(kinds map[baseline.Kind]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		parts = append(parts, fmt.Sprintf("%d %s", kinds[kind], kind))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
