package transform

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Words renames whole identifiers, all at once: no new name is renamed again, so two can swap.
func Words(names map[string]string) (Step, error) {
	if len(names) == 0 {
		return Step{}, errors.New(`words needs a name to change, as in words = { old = "new" }`)
	}
	for _, old := range slices.Sorted(maps.Keys(names)) {
		for _, name := range []string{old, names[old]} {
			if !IsWord(name) {
				return Step{}, fmt.Errorf(`words: %s is not one identifier of letters, digits and "_"; use replace for other text`, quote(name))
			}
		}
	}
	return Step{newRenaming(maps.Clone(names))}, nil
}

// IsWordByte reports whether b can be part of an identifier. Every byte beyond ASCII can, so that
// no name ends at an accent, in any encoding. Baselines rely on this, so it must never change.
func IsWordByte(b byte) bool {
	switch {
	case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9':
		return true
	default:
		return b == '_' || b >= 0x80
	}
}

// IsWord reports whether text is one identifier.
func IsWord(text string) bool {
	return text != "" && !slices.ContainsFunc([]byte(text), func(b byte) bool { return !IsWordByte(b) })
}

// WordsIn yields the start and the end of each identifier. A byte-order mark is no part of the first.
func WordsIn(content []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		if hasPrefix(content, byteOrderMark) {
			start = len(byteOrderMark)
		}
		for start < len(content) {
			end := start
			for end < len(content) && IsWordByte(content[end]) {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}

type renaming struct {
	names map[string]string // The new by the old.
	// lengths has, for each first byte, a bit for the length of each old name. It spares most words the look-up.
	lengths [256]uint64
}

func newRenaming(names map[string]string) *renaming {
	r := &renaming{names: names}
	for old := range names {
		r.lengths[old[0]] |= 1 << (len(old) % 64)
	}
	return r
}

func (r *renaming) apply(content []byte) []byte {
	var out []byte
	copied := 0
	for start, end := range WordsIn(content) {
		if r.lengths[content[start]]&(1<<((end-start)%64)) == 0 {
			continue
		}
		if name, isRenamed := r.names[string(content[start:end])]; isRenamed {
			out = append(append(out, content[copied:start]...), name...)
			copied = end
		}
	}
	if copied == 0 {
		return content
	}
	return append(out, content[copied:]...)
}

// undo leaves a new name that stands for several old ones.
func (r *renaming) undo(content []byte) ([]byte, bool) {
	back := map[string]string{}
	for old, name := range r.names {
		if _, isShared := back[name]; isShared {
			old = name
		}
		back[name] = old
	}
	return newRenaming(back).apply(content), true
}

func (r *renaming) String() string {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(r.names)) {
		pairs = append(pairs, quote(old)+" to "+quote(r.names[old]))
	}
	return "words " + strings.Join(pairs, ", ")
}
