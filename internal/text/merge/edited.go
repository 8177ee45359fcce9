package merge

import (
	"bytes"
	"slices"
)

// Dispute puts markers around each edit from ours to merged that adds or removes one of the blocks, and counts them.
func Dispute(ours, merged []byte, labels Labels, blocks []string) (marked []byte, conflicts int, err error) {
	texts, err := split(ours, merged)
	if err != nil {
		return nil, 0, err
	}
	t := threeWay{base: texts[0], ours: texts[0], theirs: texts[1]}
	marked = rewriteEdits(t.ours, t.theirs, func(out []byte, e Edit) []byte {
		added := t.theirs.Bytes(e.New)
		both := slices.Concat(t.ours.Bytes(e.Old), added)
		if !slices.ContainsFunc(blocks, func(block string) bool { return sharesWords(both, []byte(block)) }) {
			return append(out, added...)
		}
		conflicts++
		return t.appendConflict(out, outcome{ours: e.Old, theirs: e.New, choice: conflict}, labels)
	})
	if conflicts == 0 {
		// The two diffs have cut the block differently. It must not pass for that.
		return t.appendConflict(nil, outcome{ours: Span{0, len(t.ours.IDs)}, theirs: Span{0, len(t.theirs.IDs)}, choice: conflict}, labels), 1, nil
	}
	return marked, conflicts, nil
}

// sharesWords reports whether text has a line of block that is more than punctuation.
func sharesWords(text, block []byte) bool {
	for line := range bytes.Lines(block) {
		if hasWord(line) && bytes.Contains(text, line) {
			return true
		}
	}
	return false
}

// Select returns old with only those of the edits towards new that keep accepts.
func Select(old, new []byte, keep func(removed, added []byte) bool) ([]byte, error) {
	texts, err := split(old, new)
	if err != nil {
		return nil, err
	}
	return rewriteEdits(texts[0], texts[1], func(out []byte, e Edit) []byte {
		removed, added := texts[0].Bytes(e.Old), texts[1].Bytes(e.New)
		if keep(removed, added) {
			return append(out, added...)
		}
		return append(out, removed...)
	}), nil
}

// rewriteEdits returns the lines that two texts share, with what write appends for each edit between them.
func rewriteEdits(old, new Text, write func(out []byte, e Edit) []byte) (out []byte) {
	written := 0
	for _, e := range Compare(old.IDs, new.IDs) {
		out = write(append(out, old.Bytes(Span{written, e.Old.Start})...), e)
		written = e.Old.End
	}
	return append(out, old.Bytes(Span{written, len(old.IDs)})...)
}
