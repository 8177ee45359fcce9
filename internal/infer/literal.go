package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/text/merge"
)

const (
	mostLiterals = 12  // For each call of findLiterals.
	mostTrials   = 150 // For each round. A trial reads every file.
)

// nominator returns the literals that could turn their line into ours.
type nominator func(old, now tokens, isAlone bool) []change

// findLiterals learns replacements of literal text. It takes several rounds, since one rewrite can reveal the next.
func (s *search) findLiterals(nominate nominator) {
	const rounds = 3
	limit := len(s.rules) + mostLiterals
	for range rounds {
		before := len(s.rules)
		s.align()
		s.acceptBest(s.candidates(nominate), limit)
		if len(s.rules) == before || len(s.rules) == limit {
			return
		}
	}
}

// candidate is a literal, with the most that it can explain. A trial can only lower that.
type candidate struct {
	change
	coverage
	score     int
	triedWith int // The number of rules at its last trial, or -1.
}

// compare puts the better first. Of equals, that is the shorter, which fits more of upstream's next
// lines, but a folder keeps its slash, so as not to fit the start of another name.
func (c *candidate) compare(other *candidate) int {
	length := func(c *candidate) int { return len(c.old) - 2*(len(c.old)-len(strings.TrimSuffix(c.old, "/"))) }
	return cmp.Or(other.score-c.score, length(c)-length(other), c.change.compare(other.change))
}

func (s *search) candidates(nominate nominator) (all []*candidate) {
	votes := countVotes(s.texts, func(t *text) (changes []change) {
		t.eachChange(func(old, now tokens, isAlone bool) {
			own := nominate(old, now, isAlone)
			slices.SortFunc(own, change.compare)
			changes = append(changes, slices.Compact(own)...)
		})
		return changes
	})
	for _, c := range ranked(votes, s.enough) {
		all = append(all, &candidate{change: c, score: votes[c], triedWith: -1})
	}
	return all
}

// acceptBest tries the most promising candidate, until one is still the best after its trial.
func (s *search) acceptBest(queue []*candidate, limit int) {
	for trials := 0; len(queue) > 0 && trials < mostTrials && len(s.rules) < limit; {
		best := slices.MinFunc(queue, (*candidate).compare)
		rule := Rule{Kind: Literal, Transform: best.limit(best.asLiteral())}
		if best.triedWith == len(s.rules) {
			s.accept(rule, byLine(best.old))
			best.explained = 0
		} else {
			s.tryLiteral(best, rewriting(rule.Transform))
			trials++
		}
		if best.explained < s.enough {
			queue = slices.DeleteFunc(queue, func(c *candidate) bool { return c == best })
		}
	}
}

func (s *search) tryLiteral(c *candidate, apply rewriter) {
	c.coverage, c.triedWith = coverage{}, len(s.rules)
	effects := trial(s.texts, apply, byLine(c.old))
	if found := s.narrow(effects); found.isRuleAmong(effects, someOccurrences) {
		c.coverage = found
	}
	// Each pattern costs a little, so a literal that holds everywhere beats one that needs paths.
	c.score = min(c.score, c.explained*(4*mostPatterns-c.patterns())/(4*mostPatterns))
}

func (c change) asLiteral() drift.Transform { return drift.Transform{Replace: c.old, With: &c.new} }

// onlyPaths nominates the change of an import path or a URL, from its start.
func onlyPaths(old, now tokens, _ bool) []change {
	edit := middle(old, now)
	start, end := edit.Old.Start, edit.Old.End
	for isInPath(old.at(start - 1)) {
		start--
	}
	for isInPath(old.at(end)) {
		end++
	}
	whole := old.join(start, end)
	isDotted := strings.ContainsAny(whole, ".:") && isImport(old)
	if strings.ContainsAny(whole, " \t(") || !slices.ContainsFunc(old[start:end], isName) {
		return nil
	}
	if !isDotted && !strings.Contains(whole, "/") {
		return nil
	}
	left := edit.Old.Start - start
	rights := []int{0, 1, 2, end - edit.Old.End + 1}
	if module := hostedModule.FindString(whole); len(module) > len(old.join(start, edit.Old.End)) {
		rights = []int{start + len(tokenise([]byte(module))) - edit.Old.End} // Anything shorter would also move its owner's other modules.
	}
	return inContexts(old, now, edit, []int{left, left + 1}, rights)
}

// hostedModule matches the start of an import path such as github.com/owner/module/package.
var hostedModule = regexp.MustCompile(`^(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|golang\.org)/[\w.-]+/[\w.-]+`)

func isInPath(token string) bool {
	return isWord(token) || slices.Contains([]string{"/", ".", "-", ":", "@"}, token)
}

func isImport(line tokens) bool { return startsImport(line.at(slices.IndexFunc(line, isWord))) }

func startsImport(word string) bool {
	return slices.Contains([]string{"import", "from", "package", "use", "using", "namespace"}, word)
}

// anyLiteral nominates what turns the whole line into ours, with a little of what stands around it.
// One of several edits of a line, or an edit beside a new line, is only a part of some larger change.
func anyLiteral(old, now tokens, isAlone bool) (changes []change) {
	if !isAlone {
		return nil
	}
	edits := append(tokenEdits(old, now), middle(old, now))
	for _, edit := range slices.Compact([]merge.Edit{edits[0], edits[len(edits)-1]}) {
		changes = append(changes, inContexts(old, now, edit, []int{0, 1, 2, 3}, []int{0, 1, 2})...)
	}
	line, partner := old.join(0, len(old)), now.join(0, len(now))
	return slices.DeleteFunc(changes, func(c change) bool { return strings.ReplaceAll(line, c.old, c.new) != partner })
}

func inContexts(old, now tokens, edit merge.Edit, lefts, rights []int) (changes []change) {
	for _, left := range lefts {
		for _, right := range rights {
			if c, fits := widened(old, now, edit, left, right); fits && c.isLiteral() && c.keepsBrackets() {
				changes = append(changes, c)
			}
		}
	}
	return changes
}

// widened returns an edit with the tokens around it, if both lines have those.
func widened(old, now tokens, edit merge.Edit, left, right int) (c change, fits bool) {
	from, to := edit.Old, edit.New
	if left > min(from.Start, to.Start) || right > min(len(old)-from.End, len(now)-to.End) {
		return c, false
	}
	c = change{old.join(from.Start-left, from.End+right), now.join(to.Start-left, to.End+right)}
	fits = slices.Equal(old[from.Start-left:from.Start], now[to.Start-left:to.Start]) && slices.Equal(old[from.End:from.End+right], now[to.End:to.End+right])
	return c, fits && utf8.ValidString(c.old+" "+c.new)
}

// isLiteral is false for a text that would turn up by chance: a short one, one without a name,
// a name alone, which is also a part of longer ones, and an import's keyword without what it imports.
func (c change) isLiteral() bool {
	const shortest = 4
	parts := tokenise([]byte(c.old))
	bare := strings.TrimSpace(c.old)
	return len(bare) >= shortest && !startsImport(bare) && len(parts) > 1 && slices.ContainsFunc(parts, isName)
}

// keepsBrackets is false for half of a change that closes on another line.
func (c change) keepsBrackets() bool {
	return !slices.ContainsFunc([]string{"()", "[]", "{}"}, func(pair string) bool {
		depth := func(text string) int { return strings.Count(text, pair[:1]) - strings.Count(text, pair[1:]) }
		return depth(c.old) != depth(c.new)
	})
}
