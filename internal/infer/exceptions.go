package infer

import (
	"bytes"
	"slices"
)

// withExceptions saves a name that changed in hundreds of lines and stayed in a few of the
// same files, as in #include "name.h". It returns the name as it is if that takes too many literals.
func (s *study) withExceptions(name renamed) renamed {
	const mostExceptions, linesPerException = 4, 20
	excepted := renamed{change: name.change, effects: slices.Clone(name.effects)}
	uses := name.usesOfNew()
	// The files that gain come first. For the others, no further literal is worth it.
	slices.SortStableFunc(excepted.effects, func(a, b effect) int { return b.explained - a.explained })
	for i, e := range excepted.effects {
		most := mostExceptions
		if e.explained == 0 {
			most = len(excepted.exceptions)
		}
		if e.spoiled == 0 || e.Role == Unread || e.spoiled > max(mostExceptions, e.explained/4) {
			continue
		}
		if more, ok := name.exceptionsIn(e.text, uses, excepted.exceptions, most); ok {
			excepted.exceptions, excepted.effects[i].spoiled = more, 0
		}
	}
	excepted.reach = s.narrow(excepted.effects)
	if excepted.explained-name.explained < linesPerException*len(excepted.exceptions) {
		return name
	}
	return excepted
}

// usesOfNew returns our lines that have the new name, which no exception may touch.
func (r *renamed) usesOfNew() (lines []byte) {
	for _, e := range r.effects {
		for line := range bytes.Lines(e.Ours) {
			if bytes.Contains(line, []byte(r.new)) {
				lines = append(lines, line...)
			}
		}
	}
	return lines
}

// exceptionsIn adds to some literals those that put back each line of a file which the rename spoils.
func (r *renamed) exceptionsIn(t *text, uses []byte, known []change, most int) (all []change, ok bool) {
	apply := rewriting(r.asWords())
	all, ok = slices.Clone(known), true
	t.eachLine(func(line, partner []byte) {
		if !ok || !bytes.Contains(line, []byte(r.old)) || !isKept(line, partner) {
			return
		}
		after := apply(line)
		for _, c := range all {
			after = bytes.ReplaceAll(after, []byte(c.old), []byte(c.new))
		}
		if !bytes.Equal(after, line) {
			c, found := wayBack(tokenise(after), tokenise(line), uses)
			all = append(all, c)
			ok = found && len(all) <= most
		}
	})
	return all, ok
}

// wayBack returns the shortest literal that turns a spoiled line back, and that none of our uses of the new name has.
func wayBack(spoiled, line tokens, uses []byte) (change, bool) {
	const mostContext = 8
	edit := middle(spoiled, line)
	for context := 2; context <= mostContext; context += 2 {
		for left := 0; left <= context; left += 2 {
			c, fits := widened(spoiled, line, edit, left, context-left)
			if fits && !bytes.Contains(uses, []byte(c.old)) {
				return c, true
			}
		}
	}
	return change{}, false
}
