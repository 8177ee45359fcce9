package threeway

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Delta shows a change of one file to a person.
type Delta struct {
	Hunks []string // In unified format, each with its @@ line.
	Note  string   // What hunks cannot show: a mode, a binary file, a lost merge base.
}

// Empty reports whether nothing changed.
func (d Delta) Empty() bool { return len(d.Hunks) == 0 && d.Note == "" }

// AddNote adds to what the hunks cannot show.
func (d *Delta) AddNote(text string) {
	if d.Note != "" && text != "" {
		d.Note += "; "
	}
	d.Note += text
}

// AddHunks adds hunks, in their order.
func (d *Delta) AddHunks(hunks []merge.Hunk) {
	for _, hunk := range hunks {
		d.Hunks = append(d.Hunks, hunk.Text)
	}
}

// OrNote turns a version that cannot be read into a delta that says so, and is therefore not empty.
func OrNote(d Delta, err error) (Delta, error) {
	if IsUnreadable(err) {
		return Delta{Note: err.Error()}, nil
	}
	return d, err
}

// Diff shows the change.
func (c Change) Diff() (d Delta, err error) {
	before, after := c.Before, c.After
	switch {
	case before.File == after.File:
		return d, nil
	case !before.Exists():
		d.AddNote("a new file")
	case !after.Exists():
		d.AddNote("the file is deleted")
	case before.Mode != after.Mode:
		d.AddNote(c.modeNote())
	}
	if before.Blob == after.Blob {
		return d, nil
	}
	texts, err := object.Texts(before, after)
	switch {
	case err != nil:
		return d, err
	case before.Mode == object.Submodule, after.Mode == object.Submodule:
		d.AddNote(fmt.Sprintf("submodule commit %s becomes %s", object.Short(before.Blob), object.Short(after.Blob)))
	case texts == nil:
		d.AddNote("binary content differs")
	default:
		hunks, err := merge.Diff(texts[0], texts[1])
		if err != nil {
			return d, fmt.Errorf("%s: %w", quote.Path(after.Path), err)
		}
		d.AddHunks(hunks)
	}
	return d, nil
}

func (c Change) modeNote() string {
	return fmt.Sprintf("mode %s becomes %s", c.Before.Mode, c.After.Mode)
}

// Lacking returns the part of the change that a copy does not provably contain.
// An empty result is proof that the change was carried.
func (c Change) Lacking(copied object.Blob) (d Delta, err error) {
	base, changed := c.Before, c.After
	switch {
	case base.File == changed.File, copied.File == changed.File:
		return d, nil
	case !base.Exists() && copied.Exists():
		return Change{copied, changed}.Diff()
	case !base.IsRegular(), !changed.IsRegular(), !copied.IsRegular():
		return c.Diff()
	case base.Mode != changed.Mode && copied.Mode != changed.Mode:
		d.AddNote(c.modeNote())
	}
	if base.Blob == changed.Blob || copied.Blob == changed.Blob {
		return d, nil
	}
	t, err := c.read(copied)
	if t == nil {
		d.AddNote("binary content differs")
		return d, err
	}
	if merge.Markers(t.copied) > merge.Markers(t.after) {
		// Between its markers, a conflict holds all of upstream's lines.
		d.AddNote("our copy holds conflict markers")
	}
	answer, err := evidence.Of(t.before, t.after, t.copied)
	if err != nil {
		return d, fmt.Errorf("%s: %w", quote.Path(changed.Path), err)
	}
	if answer.State == evidence.Present && !answer.Exact {
		d.AddNote("it seems to be there, but not exactly: " + answer.Why)
	}
	d.AddHunks(answer.Lacking)
	d.AddHunks(answer.Unplaced)
	return d, nil
}

// IsIn reports whether a copy provably has the change.
func (c Change) IsIn(copied object.Blob) (bool, error) {
	missing, err := c.Lacking(copied)
	return err == nil && missing.Empty(), err
}

// StateIn is the likely answer where [Change.IsIn] gives the certain one. It may stop a command, and never advances a row.
func (c Change) StateIn(copied object.Blob) (evidence.State, error) {
	switch {
	case c.Before.File == c.After.File, copied.File == c.After.File:
		return evidence.Present, nil
	case copied.File == c.Before.File, !copied.Exists(), !c.After.Exists():
		return evidence.Absent, nil
	}
	var answer evidence.Answer
	t, err := c.read(copied)
	if t != nil {
		answer, err = evidence.Of(t.before, t.after, t.copied)
	}
	if IsUnreadable(err) {
		return evidence.Unclear, nil
	}
	return answer.State, err
}

// Reversed returns the change that undoes this one.
func (c Change) Reversed() Change { return Change{c.After, c.Before} }

// IsResolvedBy reports whether a result has, in their order, all the passages that merge into a copy without a conflict, and nothing around them.
func (c Change) IsResolvedBy(copied, result object.Blob) (bool, error) {
	merged, err := c.Merge(copied, Options{})
	if err != nil || merged.Conflicts == 0 {
		return false, err
	}
	texts, err := object.Texts(merged.Blob, result)
	if texts == nil {
		return false, err
	}
	passages := conflict.Split(string(texts[0]), -1)
	rest, starts := strings.CutPrefix(string(texts[1]), passages[0])
	rest, ends := strings.CutSuffix(rest, passages[len(passages)-1])
	found := starts && ends && len(passages) > 1
	for i := 1; found && i < len(passages)-1; i++ {
		_, rest, found = strings.Cut(rest, passages[i])
	}
	return found, nil
}

var conflict = regexp.MustCompile(`(?ms)^<<<<<<<.*?^>>>>>>>.*?(\n|\z)`)
