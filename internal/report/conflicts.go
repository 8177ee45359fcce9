package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Without --verbose, a command shows this many proposals, and this many lines of each of their texts.
const (
	mostProposals     = 3
	mostProposedLines = 8
)

// proposals shows each proposed text, below the two that it combines.
func (p *Printer) proposals(step *mirror.Step) {
	for _, proposal := range step.Proposals {
		if !p.Verbose && p.proposalsShown == mostProposals {
			return
		}
		p.proposalsShown++
		p.Linef("         proposed at line %d:", proposal.Line)
		p.proposalPart("ours", proposal.Ours, dim)
		p.proposalPart("upstream", proposal.Theirs, dim)
		if proposal.Text == proposal.Theirs {
			p.line(paint(green, fmt.Sprintf("%17s (the same as upstream's)", "proposed")))
		} else {
			p.proposalPart("proposed", proposal.Text, green)
		}
	}
}

func (p *Printer) proposalPart(name, text string, colour style) {
	if text == "" {
		p.line(paint(colour, fmt.Sprintf("%17s (no lines)", name)))
		return
	}
	lines := quote.BlockLines(text)
	for i, line := range lines {
		if !p.Verbose && i == mostProposedLines {
			p.line(paint(colour, fmt.Sprintf("%17s (%s; --verbose shows them)", "", quote.Count(len(lines)-i, "more line"))))
			return
		}
		p.write(p.coloured(colour, fmt.Sprintf("%17s | ", name)+line))
		name = ""
	}
}

// otherProposals counts the proposals of a plan that were not shown.
func (p *Printer) otherProposals(plan *mirror.Plan, shown int) {
	all := 0
	for i := range plan.Steps {
		all += len(plan.Steps[i].Proposals)
	}
	if all > shown {
		p.Linef("Not shown: %s. Run this again with --verbose to see them all.", quote.Count(all-shown, "proposal"))
	}
}

// isOrdinaryConflict reports whether a step is resolved like any git conflict, by editing and git add.
// Such a step gets no advice of its own, since howToResolve gives it once. The first cause with advice decides.
func isOrdinaryConflict(step *mirror.Step) bool {
	for _, c := range step.Causes {
		if _, advice := step.Subject().Words(c); advice != "" {
			_, isOfLines := c.(cause.Conflicts)
			return (isOfLines && step.Sides != nil) || c == cause.NoStagedResolution
		}
	}
	return false
}

// howToResolve ends a sync or a pick that has left conflicts in git's index.
func (p *Printer) howToResolve(result *upkeep.Result) {
	ordinary, others, hasProposals := false, false, false
	for _, u := range result.Upstreams {
		for _, step := range u.Plan.Open() {
			ordinary = ordinary || isOrdinaryConflict(&step)
			others = others || !isOrdinaryConflict(&step)
			hasProposals = hasProposals || len(step.Proposals) > 0
		}
	}
	switch {
	case others && !ordinary:
		p.Linef("Nothing is committed. Take each step marked next, and run driftgate sync --continue.")
	case hasProposals:
		p.Linef("Nothing is committed. Resolve each conflict or check its proposal, git add it, and run driftgate sync --continue.")
	default:
		p.Linef("Nothing is committed. Resolve each conflict, git add it, and run driftgate sync --continue.")
	}
	p.Linef("To undo it all: driftgate sync --abort")
}

// Aborted prints what sync --abort did.
func (p *Printer) Aborted(result *upkeep.Aborted) {
	for _, edit := range result.Discarded {
		p.Linef("Your version of %s is discarded. For some weeks, git show %s still prints it.", quote.LogPath(edit.Path), edit.File.Blob)
	}
	for _, words := range result.Dropped {
		p.Linef("%s", droppedWords(words))
	}
	if len(result.Upstreams) > 0 {
		p.Linef("Undid the sync of %s: the baseline and %s are as they were.", strings.Join(result.Upstreams, ", "), quote.Count(len(result.Restored), "file"))
	}
}

func droppedWords(words worktree.Words) string {
	return fmt.Sprintf("The row of %s no longer says %s, which was of the synced file.", quote.LogPath(words.Path), quote.Always(words.Text))
}

// AbortedJSON writes an abort as the document of a sync, which has only notes.
func AbortedJSON(out io.Writer, result *upkeep.Aborted, failure error) error {
	document := upkeep.Result{Written: len(result.Upstreams) > 0}
	for _, edit := range result.Discarded {
		document.Notes = append(document.Notes, fmt.Sprintf("Your version of %s is the blob %s.", quote.Path(edit.Path), edit.File.Blob))
	}
	for _, words := range result.Dropped {
		document.Notes = append(document.Notes, droppedWords(words))
	}
	return writeSync(out, &document, true, failure)
}
