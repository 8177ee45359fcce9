package patch

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// hunk is one @@ line with the lines below it. They stay a part of the patch's text, so a large patch is held once.
type hunk struct {
	start              int // The index of its first old line.
	oldLines, newLines int
	leading, trailing  int // Its lines of context.
	body               string
}

// The first character of a line in a hunk.
const context, removed, added = ' ', '-', '+'

// splitLine takes a line of a hunk apart. Editors and mailers drop the space before a blank line or a tab.
func splitLine(line string) (op byte, text string) {
	if line == "\n" || line == "\r\n" || line[0] == '\t' {
		return context, line
	}
	return line[0], line[1:]
}

// lines yields each line as the file has it, with what the hunk does to it.
func (h *hunk) lines() iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		at := 0
		for line := range strings.Lines(h.body) {
			at += len(line)
			op, text := splitLine(line)
			if strings.HasPrefix(h.body[at:], `\`) { // No newline at end of file.
				text = strings.TrimSuffix(text, "\n")
			}
			if op != '\\' && !yield(op, text) {
				return
			}
		}
	}
}

// reversed returns the hunk that undoes this one, but for its place.
func (h hunk) reversed() hunk {
	var body strings.Builder
	for line := range strings.Lines(h.body) {
		switch line[0] {
		case added:
			fmt.Fprintf(&body, "%c%s", removed, line[1:])
		case removed:
			fmt.Fprintf(&body, "%c%s", added, line[1:])
		default:
			body.WriteString(line)
		}
	}
	h.oldLines, h.newLines, h.body = h.newLines, h.oldLines, body.String()
	return h
}

// replacement is a hunk made ready for one file.
type replacement struct {
	old, new          []string
	start             int
	leading, trailing int
	// Less context on one side than on the other means that the file ended there.
	atStart, atEnd bool
}

func (h *hunk) replacement(addCR bool) replacement {
	r := replacement{old: make([]string, 0, h.oldLines), new: make([]string, 0, h.newLines), start: h.start, leading: h.leading, trailing: h.trailing}
	r.atStart = h.start <= 0 && h.leading < h.trailing
	r.atEnd = h.trailing == 0 && h.leading > 0
	for op, text := range h.lines() {
		if addCR {
			text = strings.Replace(text, "\n", "\r\n", 1)
		}
		if op != added {
			r.old = append(r.old, text)
		}
		if op != removed {
			r.new = append(r.new, text)
		}
	}
	return r
}

// places yields where the old lines stand, from first on, and the nearest to the expected place first.
func (r replacement) places(lines []string, first, expected int) iter.Seq[int] {
	last, reach := len(lines)-len(r.old), len(lines)
	switch {
	case r.atStart:
		expected, reach = 0, 0
	case r.atEnd:
		expected, reach = last, 0
	case len(r.old) == 0:
		reach = 0 // Nothing could show another place.
	default:
		expected = min(max(expected, 0), len(lines))
	}
	return func(yield func(int) bool) {
		goesOn := func(at int) bool {
			fits := at >= first && at <= last && slices.Equal(lines[at:at+len(r.old)], r.old)
			return !fits || yield(at)
		}
		for distance := 0; distance <= reach; distance++ {
			if !goesOn(expected+distance) || (distance > 0 && !goesOn(expected-distance)) {
				return
			}
		}
	}
}

// find returns the hunk as it fits some lines, and where, or else -1. The hunks before it have moved by shift, and end at first.
func (r replacement) find(lines []string, first, shift int, fuzz leeway) (replacement, int) {
	for at := range r.places(lines, first, r.start+shift) {
		return r, at
	}
	for ignored := 1; ignored <= 2 && fuzz != noFuzz; ignored++ {
		loose := r.without(ignored)
		if len(loose.old) == 0 {
			break
		}
		switch found := slices.Collect(loose.places(lines, first, loose.start+shift)); {
		case len(found) == 0:
		case len(found) == 1, fuzz == anyFuzz, found[0] == loose.start+shift:
			return loose, found[0]
		default:
			return r, -1
		}
	}
	return r, -1
}

// without drops outer lines of context. The side that has fewer loses them last.
func (r replacement) without(ignored int) replacement {
	kept := max(r.leading, r.trailing, ignored) - ignored
	head, tail := max(r.leading-kept, 0), max(r.trailing-kept, 0)
	r.atStart, r.atEnd = r.atStart && r.leading < kept, r.atEnd && kept > 0
	r.old, r.new, r.start = r.old[head:len(r.old)-tail], r.new[head:len(r.new)-tail], r.start+head
	return r
}
