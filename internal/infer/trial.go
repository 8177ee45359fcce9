package infer

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
)

// effect is what a rule would do to one file.
type effect struct {
	*text
	explained int // The lines that come closer to ours, less those that go further away.
	broken    int // The equal lines that it would change.
}

// mustExclude reports whether the rule's paths must leave the file out.
func (e effect) mustExclude() bool { return e.broken > 0 || e.explained < 0 }

// probe measures the effect of a rule on a file.
type probe func(t *text, apply rewriter) effect

// trial measures a rule on each file, and returns the effects on those that it would change.
func trial(texts []*text, apply rewriter, try probe) []effect {
	effects := make([]effect, len(texts))
	each(texts, func(i int, t *text) {
		switch t.Role {
		case Unread:
			effects[i].broken = 1
		case Veto:
			effects[i] = try(t, apply)
			effects[i].explained = min(effects[i].explained, 0)
		case Evidence:
			effects[i] = try(t, apply)
		}
		effects[i].text = t
	})
	return slices.DeleteFunc(effects, func(e effect) bool { return e.explained == 0 && e.broken == 0 })
}

// byLine is the probe for a rule that works within lines, and only in those that hold the needle.
func byLine(needle string) probe {
	sought := []byte(needle)
	return func(t *text, apply rewriter) effect {
		e := effect{text: t}
		if !bytes.Contains(t.Theirs, sought) {
			return e
		}
		t.eachLine(func(line, partner []byte) {
			if bytes.Contains(line, sought) {
				e.note(line, apply(line), partner)
			}
		})
		return e
	}
}

func (e *effect) note(line, after, partner []byte) {
	switch {
	case bytes.Equal(line, after):
	case isKept(line, partner):
		e.broken++
	case e.added[string(after)]:
		e.explained++ // Wherever it stands: a rewritten import is sorted anew.
	case partner != nil:
		e.explained += cmp.Compare(distance(line, partner), distance(after, partner))
	}
}

func total(effects []effect) (explained, broken int) {
	for _, e := range effects {
		explained, broken = explained+max(e.explained, 0), broken+e.broken
	}
	return explained, broken
}

func filesExplained(effects []effect) int {
	files := map[*text]bool{}
	for _, e := range effects {
		if e.explained > 0 {
			files[e.text] = true
		}
	}
	return len(files)
}

// isOurRule is false for a rule that only describes how upstream itself has changed. Such a rule would rewrite
// upstream's fix away, or spread a backport, in every later version. Either it has nothing left to match at the pin, or the lines
// that it makes are those of another version of the file in which it explains the most.
func isOurRule(effects []effect, apply rewriter) bool {
	matchesPin := func(e effect) bool {
		if e.Pinned == nil {
			return e.explained > 0
		}
		return !bytes.Equal(apply(e.Pinned), e.Pinned)
	}
	if !slices.ContainsFunc(effects, matchesPin) {
		return false
	}
	best := slices.MaxFunc(effects, func(a, b effect) int { return a.explained - b.explained })
	made, old := 0, 0
	for line := range bytes.Lines(best.Theirs) {
		if after := apply(line); !bytes.Equal(after, line) {
			made++
			if best.onceHad(after) {
				old++
			}
		}
	}
	return 2*old < made || made == 0
}

// onceHad reports whether one of upstream's other versions has a line.
func (t *text) onceHad(line []byte) bool {
	if t.past == nil && t.Others != nil {
		t.past = map[string]bool{}
		for _, version := range t.Others() {
			for old := range bytes.Lines(version) {
				t.past[string(bytes.TrimSpace(old))] = true
			}
		}
	}
	return t.past[string(bytes.TrimSpace(line))]
}

// The share of a text's changes, in percent, that its rule must explain.
const (
	mostOccurrences = 75
	someOccurrences = 50
)

// isRuleAmong is false where our copies keep a text so much more often than they change it that
// the change is a patch, and where the coverage leaves out too many of the changes.
func (r coverage) isRuleAmong(effects []effect, percent int) bool {
	const keptPerChanged = 4
	changed, kept := total(effects)
	return r.explained > 0 && kept <= keptPerChanged*r.explained && 100*r.explained >= percent*changed
}

// change is a text of theirs, and what we have in its place.
type change struct{ old, new string }

func (c change) compare(other change) int {
	return cmp.Or(cmp.Compare(c.old, other.old), cmp.Compare(c.new, other.new))
}

// countVotes counts the changes that each file nominates.
func countVotes(texts []*text, nominate func(t *text) []change) map[change]int {
	nominated := make([][]change, len(texts))
	each(texts, func(i int, t *text) { nominated[i] = nominate(t) })
	votes := map[change]int{}
	for _, changes := range nominated {
		for _, c := range changes {
			votes[c]++
		}
	}
	return votes
}

// ranked returns the changes that have enough votes, with the most first.
func ranked(votes map[change]int, enough int) []change {
	changes := slices.DeleteFunc(slices.Collect(maps.Keys(votes)), func(c change) bool { return votes[c] < enough })
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(votes[b]-votes[a], a.compare(b)) })
	return changes
}

func (s *search) findLineEndings() {
	for _, style := range []string{"lf", "crlf"} {
		rule := Rule{Kind: LineEndings, Transform: drift.Transform{EOL: style}}
		apply := rewriting(rule.Transform)
		if !slices.ContainsFunc(s.texts, func(t *text) bool { return t.isEvidence() && byEndings(t, apply).explained > 0 }) {
			continue
		}
		found := s.narrow(trial(s.texts, apply, byEndings))
		rule.Transform = found.limit(rule.Transform)
		if found.explained >= several {
			s.accept(rule, byEndings)
		}
	}
}

// byEndings is the probe for line endings, which explain a file only if all of our lines have them.
func byEndings(t *text, apply rewriter) effect {
	changed := len(apply(t.Theirs)) - len(t.Theirs)
	changed = max(changed, -changed)
	switch {
	case changed == 0, !bytes.Contains(t.Ours, []byte("\n")):
		return effect{}
	case bytes.Equal(apply(t.Ours), t.Ours):
		return effect{explained: changed}
	}
	return effect{broken: changed}
}
