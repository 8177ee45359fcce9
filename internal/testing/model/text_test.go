package model

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A family is a file under all the names that either side gives it.
type family string

// A mark is a line that occurs in one family only, and once: f1_up7 is upstream's, and f1_our8 is ours.
type mark string

// A place is the function in which a mark stands.
type place string

const absent place = ""

func (m mark) family() family {
	name, _, _ := strings.Cut(string(m), "_")
	return family(name)
}

func (m mark) line() string { return "\t" + string(m) + "();" }

func (p place) String() string {
	if p == absent {
		return "absent"
	}
	return "in " + string(p)
}

// markCall matches a mark's line after its indent, with or without the argument that a transform adds.
const markCall = `(f\d+_(?:up|our)\d+)\((?:ctx)?\);$`

var (
	markLine     = regexp.MustCompile(`^\s+` + markCall)
	functionLine = regexp.MustCompile(`^int (f\d+_part\d+)\(void\)$`)
)

// markOn returns a line's mark, or "".
func markOn(line string) mark {
	if found := markLine.FindStringSubmatch(line); found != nil {
		return mark(found[1])
	}
	return ""
}

// licence heads every file, and is most of a short one.
func licence() (lines []string) {
	for n := range 14 {
		lines = append(lines, fmt.Sprintf("// Line %d of the usual long licence that every file has.", n))
	}
	return lines
}

func function(name place, body ...mark) []string {
	lines := []string{"", "int " + string(name) + "(void)", "{"}
	for _, m := range body {
		lines = append(lines, m.line())
	}
	return append(lines, "\tfinish_"+string(name)+"();", "\treturn "+string(name)+"_status;", "}")
}

// source is what the oracle reads from a file. It is never changed.
type source struct {
	lines      []string
	functions  []place
	marks      []mark
	places     map[mark]place
	doubled    []mark
	conflicted bool
	disputed   map[mark]bool // Those between conflict markers.
}

func parse(content string) *source {
	s := &source{lines: strings.Split(strings.TrimSuffix(content, "\n"), "\n"), places: map[mark]place{}, disputed: map[mark]bool{}}
	current, depth := place("the header"), 0
	for _, line := range s.lines {
		switch {
		case strings.HasPrefix(line, "<<<<<<<"):
			s.conflicted, depth = true, depth+1
		case strings.HasPrefix(line, ">>>>>>>"):
			depth--
		case functionLine.MatchString(line):
			current = place(functionLine.FindStringSubmatch(line)[1])
			s.functions = append(s.functions, current)
		case markLine.MatchString(line):
			m := markOn(line)
			if s.places[m] == absent {
				s.marks = append(s.marks, m)
			} else {
				s.doubled = append(s.doubled, m)
			}
			s.places[m], s.disputed[m] = current, s.disputed[m] || depth > 0
		}
	}
	return s
}

func join(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// text returns the content, which is empty for a file that does not exist.
func (s *source) text() string {
	if s == nil {
		return ""
	}
	return join(s.lines)
}

// at returns where a mark is. A nil source is a file that does not exist.
func (s *source) at(m mark) place {
	if s == nil {
		return absent
	}
	return s.places[m]
}

func (s *source) belongsTo(f family) bool {
	return s != nil && slices.ContainsFunc(s.functions, func(p place) bool { return mark(p).family() == f })
}

func (s *source) family() family {
	if s == nil || len(s.functions) == 0 {
		return ""
	}
	return mark(s.functions[0]).family()
}

// with returns the content once a mark is in another place, at random among that function's marks.
func (s *source) with(m mark, to place, random *rand.Rand) string {
	lines := slices.DeleteFunc(slices.Clone(s.lines), func(line string) bool { return markOn(line) == m })
	if to == absent {
		return join(lines)
	}
	first := min(slices.Index(lines, "int "+string(to)+"(void)")+2, len(lines))
	last := first
	for last < len(lines) && markLine.MatchString(lines[last]) {
		last++
	}
	line, finish := m.line(), "finish_"+string(to)
	if last < len(lines) && strings.Contains(lines[last], finish) {
		line = strings.Replace(lines[last], finish, string(m), 1) // In the style of its neighbour.
	}
	return join(slices.Insert(lines, first+random.IntN(last-first+1), line))
}

// withLast returns the content once a whole function has moved to the end.
func (s *source) withLast(name place) string {
	start := max(slices.Index(s.lines, "int "+string(name)+"(void)")-1, 0)
	end := start + slices.Index(s.lines[start:], "}") + 1
	return join(slices.Concat(s.lines[:start], s.lines[end:], s.lines[start:end]))
}

// resolved returns the content without conflict markers, and with the chosen sides of each conflict.
func (s *source) resolved(keepOurs, keepTheirs bool) string {
	var lines []string
	keep, seen := true, map[mark]bool{}
	for _, line := range s.lines {
		switch {
		case strings.HasPrefix(line, "<<<<<<<"):
			keep = keepOurs
		case line == "=======":
			keep = keepTheirs
		case strings.HasPrefix(line, ">>>>>>>"):
			keep = true
		case seen[markOn(line)]:
		case keep:
			lines, seen[markOn(line)] = append(lines, line), markLine.MatchString(line)
		}
	}
	return join(lines)
}

// An edit adds, removes or moves one mark.
type edit struct {
	mark     mark
	from, to place
}

func (e edit) String() string {
	switch {
	case e.from == absent:
		return fmt.Sprintf("add %s %s", e.mark, e.to)
	case e.to == absent:
		return fmt.Sprintf("remove %s %s", e.mark, e.from)
	}
	return fmt.Sprintf("move %s from %s to %s", e.mark, string(e.from), string(e.to))
}

// randomEdit uses the fresh mark if it adds one.
func (s *source) randomEdit(fresh mark, random *rand.Rand) edit {
	to, kind := pick(random, s.functions), random.IntN(10)
	if kind < 5 || len(s.marks) == 0 {
		return edit{fresh, absent, to}
	}
	m := pick(random, s.marks)
	if kind < 8 || to == s.at(m) {
		to = absent
	}
	return edit{m, s.at(m), to}
}

// pick returns the zero value for an empty list.
func pick[T any](random *rand.Rand, list []T) (chosen T) {
	if len(list) > 0 {
		chosen = list[random.IntN(len(list))]
	}
	return chosen
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
