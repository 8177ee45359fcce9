package upkeep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/mirror"
)

// narrowToPick leaves only the pick in the draft's commit, since that bears another author's name.
// Rows, files and notes of ours that are not committed yet stay so. What cannot be kept apart is an error.
func (j *job) narrowToPick(d *draft) error {
	u := j.result.Upstreams[0]
	pending, rows := u.pending, cmp.Or(u.Plan.Baseline, u.Baseline)
	if err := j.refuseOtherUpstreamWork(d); err != nil || d.isEmpty {
		return err
	}
	for _, edit := range d.own {
		// The record of a resolution may have rewritten a patch.
		if edit.Path != pending.Baseline && !slices.Contains(pending.Written(edit.Path), edit.File) {
			return j.pick.refuse(edit.Path, "changes that are not committed yet")
		}
	}
	if pending.Committed == pending.Rows {
		return nil
	}
	paths, err := j.pickedPaths(d)
	if err != nil {
		return err
	}
	d.earlier = slices.DeleteFunc(d.earlier, func(edit object.Edit) bool { return !slices.Contains(paths, edit.Path) })

	var records []baseline.Record
	for _, path := range paths {
		records = append(records, rows.Record(path))
	}
	isOfPick := func(note baseline.Declined) bool {
		return j.pick.has(note.Commit) || slices.ContainsFunc(records, func(r baseline.Record) bool { return r.AllReasons().HasDecline(note.Commit) })
	}
	notes := slices.DeleteFunc(rows.Declined(), func(note baseline.Declined) bool {
		return !isOfPick(note) && !slices.Contains(pending.Committed.Declined(), note)
	})
	for _, note := range pending.Committed.Declined() {
		if !isOfPick(note) && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	narrowed, _ := pending.Committed.WithRecords(records...)
	narrowed = narrowed.WithDeclined(notes)
	if baseline.SayTheSame(narrowed, rows) {
		return nil
	}
	committed, err := j.w.Head.File(pending.Baseline)
	if err != nil {
		return err
	}
	edit := j.w.Head.Put(pending.Baseline, committed.Mode, narrowed.Bytes())
	d.own = slices.DeleteFunc(d.own, func(own object.Edit) bool { return own.Path == edit.Path })
	d.rows, d.earlier = narrowed, append(d.earlier, edit)
	d.isEmpty = len(d.changes) == 0 && u.Plan.Baseline == nil && edit.File == committed
	return nil
}

// refuseOtherUpstreamWork stops at a sync or another pick that waits for its commit.
// A pick that has nothing to add lets that wait, and gets an empty draft.
func (j *job) refuseOtherUpstreamWork(d *draft) error {
	u := j.result.Upstreams[0]
	pending, committed := u.pending, commits.PicksIn(u.pending.Committed)
	isOurs := func(pick string) bool {
		return slices.ContainsFunc(j.pick.commits, func(c commits.Commit) bool { return object.Short(c.ID) == pick })
	}
	var other string
	waitsToo := false
	for _, path := range pending.Paths {
		for _, pick := range pending.Rows.Record(path).Why().Picks() {
			switch {
			case slices.Contains(committed, pick):
			case isOurs(pick):
				waitsToo = true
			default:
				other = cmp.Or(other, path)
			}
		}
	}
	if pending.MovesPin() {
		other = cmp.Or(other, pending.Baseline)
	}
	if other == "" {
		return nil
	}
	if u.Plan.Baseline == nil && len(d.changes) == 0 && !waitsToo {
		d.isEmpty = true
		return nil
	}
	return j.pick.refuse(other, "a sync or another pick that is not committed yet")
}

// pickedPaths returns the files that the pick concerns, be they written now or by an earlier run.
// It refuses one that has an edit of ours beside the pick. The resolution of a conflict is none.
func (j *job) pickedPaths(d *draft) ([]string, error) {
	u := j.result.Upstreams[0]
	in := u.Input
	in.Baseline, in.Downstream.Root, in.Unmerged = u.pending.Committed, j.w.Head.Root, nil
	ontoHead, err := mirror.Pick(in, mirror.Move{Format: j.checkout.Formatter()}, commits.Plain(j.pick.commits), j.pick.reason)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, step := range slices.Concat(ontoHead.Steps, u.Plan.Steps) {
		paths = append(paths, step.Path, cmp.Or(step.From, step.Path))
	}
	for _, path := range u.pending.Paths {
		if slices.ContainsFunc(commits.IDs(j.pick.commits), u.Baseline.Record(path).Why().HasPick) {
			paths = append(paths, path)
		}
	}
	if len(j.pick.commits) > 1 {
		// Their commit is the user's own, and later ones may have built on a resolution.
		paths = append(paths, u.pending.Noted()...)
		return slices.Compact(slices.Sorted(slices.Values(paths))), nil
	}
	files := d.files()
	for _, step := range ontoHead.Steps {
		wanted := step.File
		if !step.Writes {
			if wanted, err = j.w.Head.File(step.Path); err != nil {
				return nil, err
			}
		}
		if file, isCommitted := files[step.Path]; isCommitted && !step.Open && file != wanted {
			return nil, j.pick.refuse(step.Path, "an edit of ours")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

func (p *picking) has(commit object.ID) bool { return slices.Contains(commits.IDs(p.commits), commit) }

func (p *picking) refuse(path, holds string) error {
	return fmt.Errorf("%s holds %s, and that is no part of %s; commit it first, or leave out --commit", quote.Path(path), holds, &p.commits[0])
}

// message gives several commits one message, which is the user's own.
// Our copy has each of them, since record accepts no resolution that lacks its pick.
func (p *picking) message() git.Message {
	if len(p.commits) == 1 {
		return pickMessage(&p.commits[0])
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Pick %d upstream commits\n", len(p.commits))
	for i := range p.commits {
		c := &p.commits[i]
		fmt.Fprintf(&text, "\n* %s (%s)\n%s\n", defused(c.Subject), defused(c.Message.Author.Name), pickTrailer(c.ID))
	}
	return git.Message{Text: text.String()}
}

// pickMessage keeps the author and the message, and names the commit as git cherry-pick -x does.
func pickMessage(c *commits.Commit) git.Message {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(c.Message.Text)) {
		for part := range strings.SplitAfterSeq(strings.TrimRight(line, "\r\n"), "\t") {
			words, hadTab := strings.CutSuffix(part, "\t")
			if text.WriteString(defused(words)); hadTab {
				text.WriteByte('\t')
			}
		}
		text.WriteByte('\n')
	}
	fmt.Fprintf(&text, "\n%s\n", pickTrailer(c.ID))
	return git.Message{Text: text.String(), Author: c.Message.Author}
}

func pickTrailer(id object.ID) string { return "(cherry picked from commit " + id.String() + ")" }
