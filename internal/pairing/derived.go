package pairing

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

// This file recognises what stems from upstream but is no copy of a file that it has.

// findAmalgamations notes our files that hold most of several upstream files, of which none accounts for most of them.
// Such a file stays paired only with a part whose name it bears, and gets none of the other parts' fixes.
func (m *Match) findAmalgamations(candidates []Pair) {
	const fewestParts = 2
	parts, rest, hasWhole := map[string][]string{}, map[string][]uint64{}, map[string]bool{}
	taken := m.originals()
	for _, c := range candidates {
		ours, theirs := m.blobs(c)
		own, part := m.textOf(ours).lines, m.textOf(theirs).lines
		if rest[c.Ours] == nil {
			rest[c.Ours] = slices.Clone(own)
		}
		if 10*overlapOf(own, part).shared >= 7*len(own) {
			hasWhole[c.Ours] = true
		}
		// Each line counts for one part, since upstream may have near twins, one for each platform.
		shared := overlapOf(rest[c.Ours], part).shared
		isHeldApart := taken[c.Theirs] && m.Pairs[c.Ours].Theirs != c.Theirs
		if shared >= fewLongLines && 10*shared >= 6*len(part) && !isHeldApart {
			parts[c.Ours] = append(parts[c.Ours], c.Theirs)
			rest[c.Ours] = slices.DeleteFunc(rest[c.Ours], func(line uint64) bool {
				_, isInPart := slices.BinarySearch(part, line)
				return isInPart
			})
		}
	}
	for name, sources := range parts {
		isMostlyParts := 2*len(rest[name]) < len(m.textOf(m.ours.blob(name)).lines)
		if len(sources) >= fewestParts && isMostlyParts && !hasWhole[name] {
			m.Amalgamations[name] = sources
			if stemOf(m.Pairs[name].Theirs) != stemOf(name) {
				delete(m.Pairs, name)
			}
		}
	}
}

// IsMostlyAmalgamated reports whether the amalgamations without an original have more lines than all the copies.
func (m *Match) IsMostlyAmalgamated() bool {
	balance := 0
	for name := range m.ours.Files {
		lines := len(m.textOf(m.ours.blob(name)).lines)
		if _, isPaired := m.Pairs[name]; isPaired {
			balance -= lines
		} else if m.Amalgamations[name] != nil {
			balance += lines
		}
	}
	return balance > 0
}

// Minified returns our unpaired scripts and style sheets that are minified, if upstream has code in their language.
func (m *Match) Minified() (names []string) {
	languages := map[string]bool{}
	for name := range m.theirs.Files {
		languages[languageOf(name)] = true
	}
	for _, name := range m.Unpaired() {
		mayBeMinified := slices.Contains([]string{".js", ".mjs", ".cjs", ".css"}, path.Ext(name)) && languages[languageOf(name)]
		looksMinified := strings.Contains(path.Base(name), ".min.") || m.textOf(m.ours.blob(name)).isMinified
		if mayBeMinified && looksMinified {
			names = append(names, name)
		}
	}
	return names
}

// Newer is a line in which a copy declares a higher version than its original does.
type Newer struct{ Path, Ours, Theirs string }

var (
	number      = regexp.MustCompile(`\d+`)
	generatedBy = regexp.MustCompile(`(?i)\b(generated|made) by\b`)
	versionLine = regexp.MustCompile(`(?im)^[^\n]{0,60}version[^\n]{0,60}\d[^\n]{0,40}$`)
)

// NewerThan looks for a sign that the copy is of a later version than one of upstream's:
// a line about a version that differs from upstream's only in a higher number. It returns the zero Newer if there is none.
func (m *Match) NewerThan(version object.Snapshot) (Newer, error) {
	for _, pair := range m.substance() {
		ours, original := m.blobs(pair)
		if ours.Blob == original.Blob {
			continue
		}
		file, err := version.File(pair.Theirs)
		if err != nil {
			return Newer{}, err
		}
		theirs := blob{file, pair.Theirs, version}
		content := ours.content()
		ourLines := versionLines(content)
		// A generated file declares the version of its generator.
		if len(ourLines) == 0 || generatedBy.Match(content[:min(len(content), 500)]) {
			continue
		}
		theirLines := versionLines(theirs.content())
		for _, line := range ourLines {
			shape := number.ReplaceAllString(line, "0")
			i := slices.IndexFunc(theirLines, func(old string) bool { return number.ReplaceAllString(old, "0") == shape })
			if i < 0 || slices.Contains(theirLines, line) || slices.Contains(ourLines, theirLines[i]) {
				continue
			}
			if slices.Compare(numbersIn(line), numbersIn(theirLines[i])) > 0 {
				return Newer{pair.Ours, line, theirLines[i]}, nil
			}
			break // The first number that differs is the most significant.
		}
	}
	return Newer{}, nil
}

func versionLines(content []byte) (lines []string) {
	for line := range bytes.Lines(content) {
		if bytes.Contains(bytes.ToLower(line), []byte("version")) && versionLine.Match(bytes.TrimSpace(line)) {
			lines = append(lines, strings.Join(strings.Fields(string(line)), " "))
		}
	}
	return lines
}

func numbersIn(line string) (numbers []int) {
	for _, digits := range number.FindAllString(line, -1) {
		n, _ := strconv.Atoi(digits) // One that is too long counts as the highest.
		numbers = append(numbers, n)
	}
	return numbers
}
