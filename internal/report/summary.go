package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/needs"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/scan"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// The sentences that several formats share.

const exhaustiveControl = "exhaustive"

// aFew is how many things a sentence names, where it need not name them all.
const aFew = 5

// few names the first paths, and counts the rest.
func few(paths []string) string {
	if len(paths) <= aFew {
		return shortList(paths)
	}
	return fmt.Sprintf("%s and %d more", shortList(paths[:aFew]), len(paths)-aFew)
}

// shortList is [quote.List], but names a long directory that all paths share only once, as in dir/{a.c, b.c}.
func shortList(paths []string) string {
	const worthSaving = 80 // Characters.
	if len(paths) < 2 {
		return quote.List(paths)
	}
	directory := scan.CommonFolder(paths)
	if len(directory)*(len(paths)-1) < worthSaving {
		return quote.List(paths)
	}
	names := each(paths, func(path string) string { return strings.TrimPrefix(path, directory+"/") })
	return quote.Path(directory) + "/{" + quote.List(names) + "}"
}

func short(commit string) string { return commit[:min(len(commit), 12)] }

// counted returns "2 open" for each of the words that has a count, in their order.
func counted[Word ~string](words []Word, counts map[Word]int) (terms []string) {
	for _, word := range words {
		if counts[word] > 0 {
			terms = append(terms, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return terms
}

// tally says how many paths are red. A review can find two things wrong with one path.
func tally(upstreams ...gate.Upstream) string {
	var red, paths, warnings int
	for _, u := range upstreams {
		seen := map[string]bool{}
		for _, f := range u.Findings {
			if f.Severity == drift.Error {
				seen[f.Path] = true
			} else {
				warnings++
			}
		}
		red, paths = red+len(seen), paths+u.Counts.Paths
	}
	text := fmt.Sprintf("%d of %d paths drifted", red, paths)
	if warnings > 0 {
		text += ", " + quote.Count(warnings, "warning")
	}
	return text
}

// isItself reports whether an upstream's originals are in the downstream, and so have no commit.
func isItself(u *gate.Upstream) bool { return u.Commit != "" && strings.Trim(u.Commit, "0") == "" }

// compared names the snapshot and each upstream commit.
func compared(run *Run) string {
	var commits []string
	for _, u := range run.Upstreams {
		commit := u.Name + " " + short(u.Commit)
		if u.Ref != "" && !strings.HasPrefix(u.Commit, u.Ref) {
			commit += " at " + u.Ref
		}
		if isItself(&u) {
			commit = u.Name + " in the same repository"
		}
		commits = append(commits, commit)
	}
	return run.Snapshot + " against " + strings.Join(commits, ", ")
}

// checkDetail is what stands in brackets after the real check's verdict.
func checkDetail(run *Run) string {
	if run.checked() == gate.NotRun {
		return run.cause()
	}
	return quote.LogLine(tally(run.Upstreams...) + "; " + compared(run))
}

// fileCounts gives the counts of [divergence] in plain words.
func fileCounts(u *gate.Upstream) string {
	c := u.Counts
	words := []string{"identical", "different", "only ours", "only upstream's"}
	counts := map[string]int{words[0]: c.Same, words[1]: c.Differs, words[2]: c.DownstreamOnly, words[3]: c.UpstreamOnly}
	return cmp.Or(strings.Join(counted(words, counts), ", "), "none")
}

// divergence is the stable text of a DIVERGENCE line.
func divergence(u *gate.Upstream) string {
	c := u.Counts
	return fmt.Sprintf("%d shared, %d same, %d differ (%d licence-header only, %d code); %d downstream-only, %d upstream-only",
		c.Same+c.Differs, c.Same, c.Differs, u.HeaderOnly, c.Differs-u.HeaderOnly, c.DownstreamOnly, c.UpstreamOnly)
}

func controlTally(upstreams ...gate.Upstream) string {
	ended := map[controls.Result]int{}
	for _, u := range upstreams {
		for _, c := range u.Controls {
			ended[c.Result]++
		}
	}
	red := quote.Count(ended[controls.Red], "planted fault") + " caught"
	others := counted([]controls.Result{controls.NotApplicable, controls.Broken}, ended)
	return strings.Join(append([]string{red}, others...), ", ")
}

// foldedControls returns the controls with the red exhaustive ones as one, which comes last.
func foldedControls(u *gate.Upstream) (folded []controls.Control) {
	red := 0
	for _, c := range u.Controls {
		if c.Name == exhaustiveControl && c.Result == controls.Red {
			red++
		} else {
			folded = append(folded, c)
		}
	}
	if red > 0 {
		folded = append(folded, controls.Control{Name: exhaustiveControl, Result: controls.Red,
			Detail: "exhaustive: an upstream edit was caught in " + quote.Count(red, "path")})
	}
	return folded
}

// controlOutcome words a control's result for a person.
func controlOutcome(c controls.Control) string {
	if c.Result == controls.Red {
		return "caught"
	}
	return string(c.Result)
}

// splitUntouched returns the upstreams that have something to show and, in a review of several, one sentence for all the others.
func splitUntouched(run *Run, name func(string) string) (shown []*gate.Upstream, sentence string) {
	var names []string
	warnings := 0
	for i := range run.Upstreams {
		u := &run.Upstreams[i]
		if len(run.Upstreams) == 1 || run.checked() == gate.NotRun || !isUntouched(u, run.Audits[u.Name]) {
			shown = append(shown, u)
			continue
		}
		names = append(names, name(u.Name))
		warnings += len(u.Findings)
	}
	if len(names) == 0 {
		return shown, ""
	}
	sentence = "Nothing to review in " + quote.Count(len(names), "upstream")
	if warnings > 0 {
		sentence += ", with " + quote.Count(warnings, "earlier warning")
	}
	if len(names) > longestList {
		names = append(names[:longestList], "and others")
	}
	return shown, sentence + ": " + strings.Join(names, ", ") + "."
}

// isUntouched reports whether a review has nothing to say of an upstream but the warnings that its base had.
func isUntouched(u *gate.Upstream, a *review.Audit) bool {
	if a == nil || a.Adoption || a.OldPin != a.NewPin {
		return false
	}
	news := len(a.Changes) + len(a.LeftOut) + len(a.Relicensed) + len(a.Weakenings) + len(a.Added) + len(a.GivenUp) + len(a.Replaced) +
		len(a.Declined) + len(a.Unreviewed) + len(a.Frozen) + len(a.Commits) + len(a.Picks) + len(a.BaseMoved)
	return news == 0 && !slices.ContainsFunc(u.Findings, func(f gate.Finding) bool {
		return f.Severity == drift.Error || (f.Kind != drift.Unreviewed && !slices.Contains(a.Inherited, f.Path))
	})
}

// outcomeSum shows that every upstream change has one outcome.
func outcomeSum(audit *review.Audit) string {
	if len(audit.Changes) == 0 {
		return "0 files changed upstream"
	}
	counts := map[review.Outcome]int{}
	for _, change := range audit.Changes {
		counts[change.Outcome]++
	}
	terms := counted([]review.Outcome{review.Mirrored, review.Merged, review.Regenerated, review.HandMerged, review.Recorded, review.Behind, review.Unexplained}, counts)
	return quote.Count(len(audit.Changes), "file") + " changed upstream = " + strings.Join(terms, " + ")
}

// routine reports whether a change is proven to be in our copy.
func routine(change review.Change) bool {
	return change.Outcome == review.Mirrored || change.Outcome == review.Merged
}

// splitChanges returns the changes that need a look, the worst first, and the routine ones.
func splitChanges(audit *review.Audit) (doubtful, carried []review.Change) {
	for _, change := range audit.Changes {
		if routine(change) {
			carried = append(carried, change)
		} else {
			doubtful = append(doubtful, change)
		}
	}
	order := []review.Outcome{review.Unexplained, review.Behind, review.HandMerged, review.Regenerated, review.Recorded}
	slices.SortStableFunc(doubtful, func(a, b review.Change) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
	return doubtful, carried
}

// whyNeeded says what needs a file that a change leaves out.
func whyNeeded(need needs.Need) string {
	what, _ := cause.Subject{}.Words(cause.Needed{Need: need})
	return what
}

// pinMove says what a change does to the pin.
func pinMove(audit *review.Audit, mark func(string) string) string {
	from, to := named(audit.OldRelease.Version, audit.OldPin, mark), named(audit.NewRelease.Version, audit.NewPin, mark)
	switch {
	case audit.Adoption:
		return "This change adopts the upstream at " + to + "."
	case audit.OldPin == audit.NewPin:
		return "The pin stays at " + to + "."
	}
	return "The pin moves from " + from + " to " + to + "."
}

func pickSentence(pick review.Pick) string {
	if len(pick.Doubts) == 0 {
		return "confirmed: the edit is that commit, whole, and nothing more"
	}
	return "not confirmed"
}

func declinedIn(note baseline.Declined, show func(string) string) string {
	if note.Source == "" {
		return ""
	}
	return " in " + show(note.Source)
}

// named returns a commit after its version, if it has one: "1.6.58 (0123456789ab)". Mark formats each part, as code in Markdown.
func named(version string, commit object.ID, mark func(string) string) string {
	if version == "" {
		return mark(object.Short(commit))
	}
	return mark(quote.LogLine(version)) + " (" + mark(object.Short(commit)) + ")"
}

func unmarked(text string) string { return text }
