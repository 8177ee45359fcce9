package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// proposals shows each proposed text, below the two that it combines.
func (p *Printer) proposals(step *mirror.Step) {
	for _, proposal := range step.Proposals {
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
	for _, line := range quote.BlockLines(text) {
		p.write(p.coloured(colour, fmt.Sprintf("%17s | ", name)+line))
		name = ""
	}
}

// howToSettle ends a sync or a pick that has left conflicts in git's index.
func (p *Printer) howToSettle() {
	p.Linef("Nothing is committed. Resolve each conflict, or check its proposal; git status lists them, and git mergetool works.")
	p.Linef("Then git add it, and run driftgate sync --continue. To undo it all: driftgate sync --abort.")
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
