package transform

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// Words renames whole identifiers, all at once: no new name is renamed again, so two can swap.
// A pair such as "buf_*" and "hi_buf_*" changes the prefix of every identifier that no other pair names more closely.
func Words(names map[string]string) (Step, error) {
	if len(names) == 0 {
		return Step{}, errors.New(`words needs a name to change, as in words = { old = "new" }`)
	}
	for _, old := range slices.Sorted(maps.Keys(names)) {
		if strings.HasSuffix(old, "*") != strings.HasSuffix(names[old], "*") {
			return Step{}, fmt.Errorf(`words: of %s and %s, only one ends in "*"; to change a prefix, write it on both sides`, quote(old), quote(names[old]))
		}
		for _, name := range []string{old, names[old]} {
			if !IsWord(strings.TrimSuffix(name, "*")) {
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
	// prefixes holds the old names that end in "*", without that, the longest first.
	prefixes []string
}

func newRenaming(names map[string]string) *renaming {
	r := &renaming{names: names}
	for old := range names {
		r.lengths[old[0]] |= 1 << (len(old) % 64)
		if prefix, isPrefix := strings.CutSuffix(old, "*"); isPrefix {
			r.prefixes, r.lengths[old[0]] = append(r.prefixes, prefix), math.MaxUint64
		}
	}
	slices.SortFunc(r.prefixes, func(a, b string) int { return len(b) - len(a) })
	return r
}

func (r *renaming) nameFor(word []byte) (name string, isRenamed bool) {
	name, isRenamed = r.names[string(word)]
	if isRenamed {
		return name, true
	}
	for _, prefix := range r.prefixes {
		if hasPrefix(word, prefix) {
			return strings.TrimSuffix(r.names[prefix+"*"], "*") + string(word[len(prefix):]), true
		}
	}
	return "", false
}

// Unrenamed returns the identifiers that a text has gained, and that a words step leaves alone though it renames
// several that start in the same way. They are likely to need the same change. For any other step there are none.
func (s Step) Unrenamed(before, after []byte) (names []string) {
	const startLength, several = 3, 3
	r, isWords := s.rewrite.(*renaming)
	if !isWords {
		return nil
	}
	startOf := func(name string) string {
		if end := strings.IndexByte(name[1:], '_'); end >= 0 {
			return name[:end+2]
		}
		return name[:min(len(name), startLength)]
	}
	starts, known := map[string]int{}, map[string]bool{}
	for old, name := range r.names {
		starts[startOf(old)]++
		known[old], known[name] = true, true
	}
	for start, end := range WordsIn(before) {
		known[string(before[start:end])] = true
	}
	for start, end := range WordsIn(after) {
		name := string(after[start:end])
		if _, isRenamed := r.nameFor(after[start:end]); !known[name] && !isRenamed && starts[startOf(name)] >= several {
			names, known[name] = append(names, name), true
		}
	}
	return names
}

func (r *renaming) apply(content []byte) []byte {
	var out []byte
	copied := 0
	for start, end := range WordsIn(content) {
		if r.lengths[content[start]]&(1<<((end-start)%64)) == 0 {
			continue
		}
		if name, isRenamed := r.nameFor(content[start:end]); isRenamed {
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
