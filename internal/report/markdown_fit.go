package report

import (
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// section is a part of a Markdown report. It is shortened by whole entries, so that no fence or fold is left open.
type section struct {
	head, tail string
	entries    []entry
	routine    bool // It gets only the room that the others leave.
	shown      int
}

type entry struct {
	text     string
	diff     string
	showDiff bool
}

const (
	moreNote = "\n_Cut: %d more._\n"
	cutNote  = "> **Cut to fit.** Entries left out: %d. Diffs left out: %d. `--format json` has them all.\n"
	// The room that a note's numbers may take.
	digits = 20
)

// fit returns the heading and as much of the sections as fits in limit bytes.
//
// The room is handed out in four passes. Entries get up to half of it, with the sections taking turns so
// that each is seen. The diffs of those entries come next, then more entries, and last the routine sections.
func fit(heading string, sections []section, limit int) string {
	room := limit - len(heading) - len(cutNote) - digits
	if room < 0 {
		title, _, _ := strings.Cut(heading, "\n")
		title += " (cut to fit)\n"
		if len(title) <= limit {
			return title
		}
		return strings.TrimSuffix(quote.Clip(title, max(limit, 0)), "…")
	}
	forDiffs := room - room/2 // Held back, so that a long list cannot crowd out every diff.
	room = forDiffs + takeTurns(sections, room/2, false)
	for _, s := range sections {
		for i := range s.shown {
			if e := &s.entries[i]; len(e.diff) <= room {
				e.showDiff, room = true, room-len(e.diff)
			}
		}
	}
	room = takeTurns(sections, room, false)
	takeTurns(sections, room, true)
	return heading + render(sections)
}

// takeTurns shows one more entry of each section in turn, and returns the room that is left.
func takeTurns(sections []section, room int, routine bool) int {
	for grew := true; grew; {
		grew = false
		for i := range sections {
			s := &sections[i]
			// The first entry of a routine section is not held back, so that its heading and count always show.
			heldBack := s.routine && !routine && s.shown > 0
			if heldBack || s.shown == len(s.entries) {
				continue
			}
			cost := len(s.entries[s.shown].text)
			if s.shown == 0 {
				cost += len(s.head) + len(s.tail) + len(moreNote) + digits
			}
			if cost <= room {
				s.shown, room, grew = s.shown+1, room-cost, true
			}
		}
	}
	return room
}

func render(sections []section) string {
	var out strings.Builder
	var cutEntries, cutDiffs int
	for _, s := range sections {
		cutEntries += len(s.entries) - s.shown
		if s.shown == 0 {
			continue
		}
		out.WriteString(s.head)
		for _, e := range s.entries[:s.shown] {
			out.WriteString(e.text)
			if e.showDiff {
				out.WriteString(e.diff)
			} else if e.diff != "" {
				cutDiffs++
			}
		}
		if s.shown < len(s.entries) {
			fmt.Fprintf(&out, moreNote, len(s.entries)-s.shown)
		}
		out.WriteString(s.tail)
	}
	if cutEntries+cutDiffs > 0 {
		fmt.Fprintf(&out, cutNote, cutEntries, cutDiffs)
	}
	return out.String()
}
