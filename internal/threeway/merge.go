// Package threeway holds a change of one file against a third version of it, usually our copy.
// [Change.Merge] is the one merge of a file, and [Change.Lacking] the one proof that a copy has a change.
//
// It deals with whole files: absent ones, modes, symlinks, binary content and line endings.
// The lines are left to the packages merge and evidence.
package threeway

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/internal/evidence"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Change leads from one version of a file to another. Either may be absent.
type Change struct{ Before, After object.Blob }

// Refusal says why a merge has no result at all, not even one with markers.
type Refusal int

// The refusals. The zero Refusal is none.
const (
	BothAdded     Refusal = iota + 1
	TheyDeleted           // And we have changed it.
	WeDeleted             // And they have changed it.
	NotRegular            // Both changed it, and it is a symlink or a submodule on one side.
	Binary                // Both changed it.
	LosesKeptText         // The result would lack [Options.Keep].
)

// Doubt says why a merge is a conflict although git would call it clean.
type Doubt int

// The doubts. The zero Doubt is none.
const (
	DeletedLineSurvives Doubt = iota + 1 // They deleted a line that we have moved.
	MovedLineReturns                     // They moved a line that we have moved or deleted.
	NewLinesDouble                       // We have their new lines already, in another place.
	KeyRepeats                           // Both added one key to a data file, in different places.
	NoLongerParses                       // All three sides are JSON, YAML or TOML, and the result is not.
)

// Options says what becomes of conflicts. The zero value marks them in git's default style.
type Options struct {
	merge.Options
	Keep string // A text that a result without markers must contain.
	// Markers, if set, returns their style and size. It is asked only if there are some to write.
	Markers func() (merge.Style, int, error)
}

// Merged is the result of a merge.
type Merged struct {
	object.Blob     // With markers or proposals, if there are any. Absent after a refusal.
	Conflicts   int // How many stand between markers.
	Proposals   []merge.Proposal
	Doubt       Doubt
	Refusal     Refusal
}

// IsClean reports whether nobody has to look at the result.
func (m Merged) IsClean() bool { return m.Refusal == 0 && m.Conflicts == 0 && len(m.Proposals) == 0 }

// IsUnreadable reports whether an error stops only the work on one file: a version is gone, or too large.
func IsUnreadable(err error) bool { return errors.Is(err, object.ErrGone) || evidence.IsTooLarge(err) }

// Merge brings the change into a copy.
func (c Change) Merge(copied object.Blob, options Options) (Merged, error) {
	result, err := c.mergeFile(copied, options)
	if err != nil || !result.IsClean() || options.Keep == "" {
		return result, err
	}
	texts, err := object.Texts(result.Blob)
	if err != nil {
		return Merged{}, err
	}
	if texts == nil || !bytes.Contains(texts[0], []byte(options.Keep)) {
		return Merged{Refusal: LosesKeptText}, nil
	}
	return result, nil
}

// Gives reports whether result is exactly what a clean merge of the change into a copy makes.
func (c Change) Gives(copied object.Blob, result object.File) (bool, error) {
	merged, err := c.Merge(copied, Options{})
	return err == nil && merged.IsClean() && merged.File == result, err
}

// mergeFile reads no content unless both sides have changed it.
func (c Change) mergeFile(copied object.Blob, options Options) (result Merged, err error) {
	base, changed := c.Before, c.After
	switch {
	case copied.File == base.File:
		return Merged{Blob: changed}, nil
	case base.File == changed.File, copied.File == changed.File:
		return Merged{Blob: copied}, nil
	case !base.Exists():
		return Merged{Refusal: BothAdded}, nil
	case !changed.Exists():
		return Merged{Refusal: TheyDeleted}, nil
	case !copied.Exists():
		return Merged{Refusal: WeDeleted}, nil
	case !base.IsRegular(), !changed.IsRegular(), !copied.IsRegular():
		return Merged{Refusal: NotRegular}, nil
	case copied.Blob == base.Blob:
		result.Blob = changed
	case changed.Blob == base.Blob, copied.Blob == changed.Blob:
		result.Blob = copied
	default:
		t, err := c.read(copied)
		if t == nil {
			return Merged{Refusal: Binary}, err
		}
		lines, doubt, err := t.mergeInStyle(options)
		if err != nil {
			return Merged{}, fmt.Errorf("%s: %w", quote.Path(copied.Path), err)
		}
		result = Merged{Blob: copied.With(copied.Mode, lines.Content), Conflicts: lines.Conflicts, Proposals: lines.Proposals, Doubt: doubt}
	}
	result.Mode = copied.Mode
	if copied.Mode == base.Mode {
		result.Mode = changed.Mode
	}
	return result, nil
}

// texts is a change and a copy, all with the copy's line endings.
type texts struct {
	name                  string
	before, after, copied []byte
}

// read returns nil if one of the three is not text.
func (c Change) read(copied object.Blob) (*texts, error) {
	all, err := object.Texts(c.After, copied, c.Before)
	if all == nil {
		return nil, err
	}
	t := &texts{name: copied.Path, copied: all[1]}
	t.before, t.after = MatchEndings(all[2], all[0], t.copied)
	return t, nil
}

// mergeInStyle merges again, in the user's style, if the first merge has markers.
func (t *texts) mergeInStyle(options Options) (merge.Merged, Doubt, error) {
	result, doubt, err := t.merge(options)
	if err != nil || result.Conflicts == 0 || options.Markers == nil {
		return result, doubt, err
	}
	plain := options.Options
	if options.Style, options.Size, err = options.Markers(); err != nil || options.Options == plain {
		return result, doubt, err
	}
	return t.merge(options)
}

// merge is git's merge of lines, made stricter in two ways.
//
// Git calls a merge clean whenever the two sides' edits do not touch. That can still double a line or
// revive one, where either side has moved code, or break a data file, so such lines get markers too. And proposals
// stand only where the file would pass that same test, and keep its text: otherwise all its conflicts get markers.
func (t *texts) merge(options Options) (merge.Merged, Doubt, error) {
	result, err := merge.With(t.before, t.copied, t.after, options.Options)
	switch {
	case err != nil:
		return result, 0, err
	case len(result.Proposals) == 0 && result.Conflicts == 0:
		return t.markDoubts(result.Content, options.Labels)
	case len(result.Proposals) == 0:
		return result, 0, nil
	}
	isSound := bytes.Contains(result.Content, []byte(options.Keep))
	if isSound && result.Conflicts == 0 {
		doubted, _, err := t.markDoubts(result.Content, options.Labels)
		if err != nil {
			return result, 0, err
		}
		isSound = doubted.Conflicts == 0 && !merge.RepeatsNewLine(t.before, t.copied, t.after, result.Content)
	}
	if isSound {
		return result, 0, nil
	}
	options.Propose = false
	return t.merge(options)
}

// markDoubts makes a conflict of what a clean merge has got wrong.
func (t *texts) markDoubts(content []byte, labels merge.Labels) (result merge.Merged, doubt Doubt, err error) {
	doubts, err := evidence.DoubtsOf(t.before, t.after, t.copied, content)
	switch {
	case err != nil:
	case len(doubts.Survivors) > 0:
		doubt = DeletedLineSurvives
		result.Content, result.Conflicts, err = merge.Dispute(content, withoutLines(content, doubts.Survivors), labels, doubts.Survivors)
	case len(doubts.Arrivals) > 0:
		doubt = MovedLineReturns
		result.Content, result.Conflicts, err = merge.Dispute(t.copied, content, labels, slices.Concat(doubts.Arrivals, doubts.Doubled))
	case len(doubts.Doubled) > 0:
		doubt = NewLinesDouble
		result.Content, result.Conflicts, err = merge.Dispute(t.copied, content, labels, doubts.Doubled)
	default:
		var lines []string
		if doubt, lines = t.brokenData(content); doubt == 0 {
			return merge.Merged{Content: content}, 0, nil
		}
		result.Content, result.Conflicts, err = merge.Dispute(t.copied, content, labels, lines)
	}
	return result, doubt, err
}

func withoutLines(content []byte, lines []string) (rest []byte) {
	for line := range bytes.Lines(content) {
		if !slices.Contains(lines, string(line)) {
			rest = append(rest, line...)
		}
	}
	return rest
}

// MatchEndings gives two versions the line endings of a copy that was converted as a whole. Otherwise every line would conflict.
func MatchEndings(before, after, copied []byte) (newBefore, newAfter []byte) {
	lf, crlf := []byte("\n"), []byte("\r\n")
	allCRLF := func(text []byte) bool {
		return bytes.Contains(text, crlf) && bytes.Count(text, crlf) == bytes.Count(text, lf)
	}
	allLF := func(text []byte) bool { return bytes.Contains(text, lf) && !bytes.Contains(text, crlf) }
	switch {
	case allCRLF(copied) && allLF(before) && allLF(after):
		return bytes.ReplaceAll(before, lf, crlf), bytes.ReplaceAll(after, lf, crlf)
	case allLF(copied) && allCRLF(before) && allCRLF(after):
		return bytes.ReplaceAll(before, crlf, lf), bytes.ReplaceAll(after, crlf, lf)
	}
	return before, after
}

// Sides is the three versions of a conflict, as git's index holds them. One may be absent.
type Sides struct{ Base, Ours, Theirs object.Blob }

// Sides returns the versions for git's index, or nil if one cannot be had or is a submodule.
func (c Change) Sides(copied object.Blob) (*Sides, error) {
	if slices.Contains([]object.Mode{c.Before.Mode, c.After.Mode, copied.Mode}, object.Submodule) {
		return nil, nil //nolint:nilnil // The conflict then has no sides.
	}
	switch t, err := c.read(copied); {
	case IsUnreadable(err), err == nil && t == nil && !c.Before.Fetch():
		return nil, nil //nolint:nilnil // The same.
	case err != nil:
		return nil, err
	case t == nil:
		return &Sides{c.Before, copied, c.After}, nil
	default:
		return &Sides{c.Before.With(c.Before.Mode, t.before), copied.With(copied.Mode, t.copied), c.After.With(c.After.Mode, t.after)}, nil
	}
}
