// Package version reads versions from the names of tags, and orders them. Start with [Series].
package version

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Version is any number of numbers, and then one letter, a patch level or a pre-release.
type Version struct {
	numbers []uint64
	letter  string // Later than none, as in 1.1.1w. After z come za and zb.
	level   uint64 // Later than none, as in 1.9.15p2.
	pre     string // Earlier than none, as in 1.3.0-rc1.
}

var (
	shape = regexp.MustCompile(`^(\d+(?:[._-]\d+)*)(?:([A-Za-z]|z[a-z])|[._-]?([A-Za-z][0-9A-Za-z._-]*))?(?:\+[0-9A-Za-z.-]+)?$`)
	// A patch level looks like a pre-release, and comes after the release.
	patchLevel = regexp.MustCompile(`^(?:p|pl|patch|post)[._-]?(\d{1,9})$`)
	part       = regexp.MustCompile(`\d+|[A-Za-z]+`)
)

// Parse reads what stands for {version} in a pattern.
func Parse(text string) (v Version, ok bool) {
	found := shape.FindStringSubmatch(text)
	if found == nil {
		return v, false
	}
	for digits := range strings.FieldsFuncSeq(found[1], func(r rune) bool { return r < '0' || r > '9' }) {
		number, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return v, false
		}
		v.numbers = append(v.numbers, number)
	}
	v.letter, v.pre = strings.ToLower(found[2]), strings.ToLower(found[3])
	if level := patchLevel.FindStringSubmatch(v.pre); level != nil {
		v.level, _ = strconv.ParseUint(level[1], 10, 64) // The pattern has matched a few digits.
		v.pre = ""
	}
	return v, true
}

// Dotted returns a version with dots between its numbers, as the names of archives have it.
func Dotted(text string) string {
	if !strings.ContainsAny(text, "_-") {
		return text // A sort of many tags comes here for each comparison.
	}
	found := shape.FindStringSubmatch(text)
	if found == nil {
		return text
	}
	return strings.NewReplacer("_", ".", "-", ".").Replace(found[1]) + text[len(found[1]):]
}

// Floor returns what a range sees of a version: its first three numbers.
func Floor(text string) string {
	v, _ := Parse(text)
	v.pre = ""
	return v.asSemver().String()
}

func (v Version) number(i int) uint64 {
	if i < len(v.numbers) {
		return v.numbers[i]
	}
	return 0
}

// Compare orders two versions. A missing number is 0.
func (v Version) Compare(other Version) int {
	for i := range max(len(v.numbers), len(other.numbers)) {
		if order := cmp.Compare(v.number(i), other.number(i)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(v.letter, other.letter), cmp.Compare(v.level, other.level), comparePre(v.pre, other.pre))
}

// comparePre puts rc9 before rc10, and both before the release.
func comparePre(a, b string) int {
	if a == "" || b == "" {
		return len(b) - len(a)
	}
	return slices.CompareFunc(part.FindAllString(a, -1), part.FindAllString(b, -1), func(x, y string) int {
		m, xErr := strconv.ParseUint(x, 10, 64)
		n, yErr := strconv.ParseUint(y, 10, 64)
		if xErr == nil && yErr == nil {
			return cmp.Compare(m, n)
		}
		return cmp.Compare(x, y)
	})
}

// asSemver is what a range sees: the first three numbers, and the pre-release.
func (v Version) asSemver() *semver.Version {
	return semver.New(v.number(0), v.number(1), v.number(2), strings.ReplaceAll(v.pre, "_", "."), "")
}

// Placeholder stands for the version in a pattern.
const Placeholder = "{version}"

// TagPlaceholder stands for the whole tag in the location of an archive.
const TagPlaceholder = "{tag}"

// Series is the tags that an upstream follows.
type Series struct {
	Range    string   // In semver's notation.
	Patterns []string // Without any, a tag is a semver version with an optional v.
}

// ValidRange reports whether a text is a semver range.
func ValidRange(text string) bool {
	_, err := semver.NewConstraint(text)
	return err == nil
}

// CheckPattern says what is wrong with a pattern.
func CheckPattern(pattern string) error {
	if strings.Count(pattern, Placeholder) != 1 {
		return errors.New(`it needs ` + Placeholder + ` exactly once, as in "R_` + Placeholder + `"`)
	}
	return nil
}

// Text returns what stands for the placeholder in a tag, by the first pattern that reads it, or "".
func (s Series) Text(tag string) string {
	for _, pattern := range s.Patterns {
		prefix, suffix, _ := strings.Cut(pattern, Placeholder)
		text, hasPrefix := strings.CutPrefix(tag, prefix)
		text, hasSuffix := strings.CutSuffix(text, suffix)
		if _, isVersion := Parse(text); hasPrefix && hasSuffix && isVersion {
			return text
		}
	}
	if len(s.Patterns) == 0 && asSemver(tag) != nil {
		return strings.TrimPrefix(tag, "v")
	}
	return ""
}

// Reads reports whether a tag is one of the series, in the range or not.
func (s Series) Reads(tag string) bool { return s.Text(tag) != "" }

// asSemver returns nil for a tag that is not a semver version.
func asSemver(tag string) *semver.Version {
	// A bare number such as 20240101 is a date or a build, unless a v marks it as a version.
	if version, err := semver.NewVersion(tag); err == nil && strings.ContainsAny(tag, "v.") {
		return version
	}
	return nil
}

// InRange returns the tags of the series that the range allows, lowest first.
func (s Series) InRange(tags []string) []string {
	constraint, err := semver.NewConstraint(s.Range)
	if err != nil {
		return nil
	}
	type release struct {
		tag     string
		semver  *semver.Version
		version Version
	}
	var releases []release
	for _, tag := range tags {
		r := release{tag: tag}
		if len(s.Patterns) == 0 {
			r.semver = asSemver(tag)
		} else if version, ok := Parse(s.Text(tag)); ok {
			r.semver, r.version = version.asSemver(), version
		}
		if r.semver != nil && constraint.Check(r.semver) {
			releases = append(releases, r)
		}
	}
	slices.SortFunc(releases, func(a, b release) int {
		order := a.version.Compare(b.version)
		if len(s.Patterns) == 0 {
			order = a.semver.Compare(b.semver)
		}
		// Of two spellings of one version, the same one always wins.
		return cmp.Or(order, cmp.Compare(a.tag, b.tag))
	})
	sorted := make([]string, len(releases))
	for i, r := range releases {
		sorted[i] = r.tag
	}
	return sorted
}

// Highest returns the highest tag in the range, or "".
func (s Series) Highest(tags []string) string {
	if sorted := s.InRange(tags); len(sorted) > 0 {
		return sorted[len(sorted)-1]
	}
	return ""
}
