package audit

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/version"
)

// readsAsRelease reports a commit whose subject or files show that it only marks a version.
func (s *audited) readsAsRelease(id object.ID) (bool, error) {
	if isReleaseSubject(strings.TrimSpace(s.entry(id).Subject)) {
		return true, nil
	}
	paths, err := s.changedPaths(id)
	if code := only(paths, func(source string) bool { return !s.isAncillaryIn(id, source) }); len(code) > 0 {
		// A number in a file that we hold is looked for like any other change.
		isHeld := func(source string) bool { return len(s.copy.copiesOf(source)) > 0 }
		isBump := func(source string) bool { return isLockName(path.Base(source)) || s.onlyRenumbers(id, source) }
		return !slices.ContainsFunc(code, isHeld) && all(code, isBump), err
	}
	return all(paths, func(source string) bool { return s.isNotesIn(id, source) }), err
}

// isRelease reports a commit that a record may name for its version, and not for its change.
func (s *audited) isRelease(id object.ID) (bool, error) {
	if len(s.tagsOf[id]) > 0 {
		return true, nil
	}
	return s.readsAsRelease(id)
}

// onlyBoundsAFix reports a release, or a commit that changes no code: bisection can end on any commit after the fix.
func (s *audited) onlyBoundsAFix(id object.ID) (bool, error) {
	if isRelease, err := s.isRelease(id); err != nil || isRelease {
		return true, err
	}
	paths, err := s.changedPaths(id)
	return !slices.ContainsFunc(paths, func(source string) bool { return s.isCodeIn(id, source) }), err
}

// isCodeIn reports a change that may hold a flaw or fix one. One to the build counts only if we hold that file.
func (s *audited) isCodeIn(commit object.ID, source string) bool {
	isOthersBuild := isBuildName(path.Base(source)) && len(s.copy.copiesOf(source)) == 0
	return !isOthersBuild && !s.isAncillaryIn(commit, source)
}

// releases lists the commits that have the tag of a finished version, newest first.
func (g *graph) releases() (commits []object.ID) {
	for id, tags := range g.tagsOf {
		if _, known := g.index[id]; known && slices.ContainsFunc(tags, isFinishedTag) {
			commits = append(commits, id)
		}
	}
	slices.SortFunc(commits, func(a, b object.ID) int { return g.index[a] - g.index[b] })
	return commits
}

func isFinishedTag(tag string) bool { return isVersionTag(tag) && !isPreReleaseTag(tag) }

// before keeps those of some commits that a later one descends from.
func (g *graph) before(later object.ID, commits []object.ID) []object.ID {
	return only(commits, func(id object.ID) bool { return id != later && g.contains(later, id) })
}

// isNotesIn reports whether a commit's change to an upstream file only tells of a release, and has no part in a fix.
// The name cannot settle that for version.py, which may hold a number or a parser.
func (g *graph) isNotesIn(commit object.ID, source string) bool {
	if !isVersionCode(source) {
		return isNotes(source)
	}
	return g.onlyRenumbers(commit, source)
}

// isAncillaryIn reports a change that comes along with a fix: to notes, documents and tests.
func (g *graph) isAncillaryIn(commit object.ID, source string) bool {
	return isDocumentOrTest(source) || g.isNotesIn(commit, source)
}

// onlyRenumbers reports whether a commit changes only version numbers in a file.
// It is false for one that cannot be compared, so that the audit asks for its change.
func (g *graph) onlyRenumbers(commit object.ID, source string) bool {
	key := edit{commit, source}
	if _, known := g.renumbers[key]; !known {
		g.renumbers[key] = g.differsOnlyInNumbers(commit, source)
	}
	return g.renumbers[key]
}

func (g *graph) differsOnlyInNumbers(commit object.ID, source string) bool {
	parent, child := g.snapshots(commit)
	read := func(file object.File) ([]byte, error) {
		if !file.IsRegular() {
			return nil, nil
		}
		return child.Content(file)
	}
	c, err := changeBetween(parent, child, source)
	if err != nil || g.fetch(c) != nil {
		return false
	}
	before, err := read(c.before)
	if err != nil {
		return false
	}
	after, err := read(c.after)
	if err != nil {
		return false
	}
	hunks, err := merge.Diff(withoutSharedEnds(before, after))
	return err == nil && all(hunks, func(hunk merge.Hunk) bool {
		return version.OnlyMarksRelease(wordedLines(hunk, "-"), wordedLines(hunk, "+"))
	})
}

// withoutSharedEnds drops the whole blocks of lines with which two texts start and end. Vim's version.c is long, and each commit changes it.
func withoutSharedEnds(a, b []byte) (_, _ []byte) {
	const block = 1 << 10
	head, tail, shorter := 0, 0, min(len(a), len(b))
	for head+block <= shorter && bytes.Equal(a[head:head+block], b[head:head+block]) {
		head += block
	}
	for head+tail+block <= shorter && bytes.Equal(a[len(a)-tail-block:len(a)-tail], b[len(b)-tail-block:len(b)-tail]) {
		tail += block
	}
	head = bytes.LastIndexByte(a[:head], '\n') + 1
	_, wholeLines, _ := bytes.Cut(a[len(a)-tail:], []byte("\n"))
	return a[head : len(a)-len(wholeLines)], b[head : len(b)-len(wholeLines)]
}

// wordedLines returns a hunk's lines of one sign. A line without a letter is an entry in a list of versions, and is left out.
func wordedLines(hunk merge.Hunk, sign string) string {
	var text strings.Builder
	for line := range strings.Lines(hunk.Text) {
		if line, isChanged := strings.CutPrefix(line, sign); isChanged && strings.ContainsFunc(line, unicode.IsLetter) {
			text.WriteString(line)
		}
	}
	return text.String()
}

// pattern compiles on first use, so that no other command pays for it.
func pattern(expression string) func(text string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	isVersionTag    = pattern(`\d[._-]\d|^v\d`)
	isPreReleaseTag = pattern(`(^|[^a-z])(alpha|beta|rc|pre|preview|dev|nightly|snapshot|work)([^a-z]|$)|\d[ab]\d+$`)

	isOnlyAVersion   = pattern(`^(\S+ ){0,2}v?\d+([._]\d+)+\S*$`)
	announcesVersion = pattern(`\b(releas\w*|version|bump\w*|prepar\w*)\b.*\d[._]\d|\d[._]\d.*\breleased?\b`)
	announcesRelease = pattern(`^(\S+: )?(bump|update|increment|prepare|cut|new)\b.*\b(version|release)\.?$|^(\S+: )?(release|version bump)\.?$`)

	announcesRevert = pattern(`\b(revert|back(ed|ing)? ?out|undo|roll ?back)`)

	isNotesName     = pattern(`^\.?(change_?log|changes|news|history|release[-_]?notes|_*version_*)(\.\w+)*$`)
	isVersionName   = pattern(`^\.?_*version_*(\.\w+)*$`)
	isInDocuments   = pattern(`(^|/)(docs?|man)/`)
	isMarkup        = pattern(`\.(\d\w*|html?|css|xml|sgml|pod|texi|tex|dox|pdf|png|jpe?g|gif|svg)(\.in)?$`)
	isInTests       = pattern(`(^|/)(tests?|testdir|testdata|testsuite|(oss-?)?fuzz(ers?|ing)?|\.github)/`)
	isBuildName     = pattern(`^(cmakelists\.txt|(gnu)?makefile(\.\w+)?|configure(\.\w+)?|meson\.build|dockerfile|build(\.bazel|\.gn)?|\..*|.*\.(cmake|m4|mk|vcx?proj|sln))$`)
	isAncillaryName = pattern(`^(tests?\.\w+|test_.*|.*_test\.\w+|.*\.(md|rst|adoc))$`)
	isReadmeName    = pattern(`readme`)
	isLockName      = pattern(`^(.*\.lock|.*-lock\.\w+|go\.sum|npm-shrinkwrap\.json)$`)
)

// isNotes reports a text that tells of releases, such as ChangeLog or VERSION.
func isNotes(source string) bool { return isNotesName(path.Base(source)) && isPlainText(source) }

// isVersionCode reports a source file such as version.h, which a release may change.
func isVersionCode(source string) bool {
	return isVersionName(path.Base(source)) && !isPlainText(source)
}

func isPlainText(source string) bool {
	return slices.Contains([]string{"", ".md", ".rst", ".txt", ".adoc"}, path.Ext(source))
}

func isDocumentOrTest(source string) bool {
	isDocument := isInDocuments(source) && (isPlainText(source) || isMarkup(source))
	isReadme := isReadmeName(path.Base(source)) && !pairing.IsCode(source)
	return isDocument || isReadme || isInTests(source) || isAncillaryName(path.Base(source))
}

func isReleaseSubject(subject string) bool {
	return isOnlyAVersion(subject) || announcesVersion(subject) || announcesRelease(subject)
}
