package audit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

const (
	check   = "int checked_length = clamp(length);"
	second  = "int checked_offset = clamp(offset);"
	feature = "int new_feature = parse(input);"
	fixed   = "int new_feature = parse_safely(input, limit);"
	ours    = "int our_allocator = 1;"

	always  = "introduced=0"
	unknown = "0123456789012345678901234567890123456789"
)

type lines = gittest.Lines

func picks(ids ...string) string {
	command := "[driftgate pick"
	for _, id := range ids {
		command += " " + id[:12]
	}
	return command + "]"
}

func TestTheContentDecides(t *testing.T) {
	t.Parallel()
	for name, play := range map[string]func(*scene){
		"a backport is seen ahead of the pin": func(s *scene) {
			s.change("a", 15, feature)
			fix := s.change("a", 5, check)
			s.advise(always, "fixed="+strings.ToUpper(fix))
			s.is(Affected, "lib/a.c", picks(fix))
			s.hold("a", lines{5: check, 30: ours})
			s.is(Fixed, check, "[]")
		},
		"a fix is lost behind the pin": func(s *scene) {
			fix := s.change("a", 5, check)
			s.pinHere()
			s.advise(always, "fixed="+fix)
			s.is(Fixed)
			s.hold("a", lines{30: ours})
			s.is(Affected, "although the pin has it", picks(fix))
		},
		"upstream has rewritten the fix since": func(s *scene) {
			s.advise(always, "fixed="+s.change("a", 5, check))
			s.change("a", 5, "size_t bounded = saturate(size);")
			s.is(Affected)
			s.pinHere()
			s.is(Fixed)
		},
		"upstream has reverted the fix": func(s *scene) {
			s.advise(always, "fixed="+s.change("a", 5, check))
			s.up.Git("revert", "--no-edit", "HEAD")
			s.is(Affected)
			s.pinHere()
			s.is(Unclear)
		},
		"upstream has moved the fix to another file": func(s *scene) {
			s.advise(always, "fixed="+s.change("a", 5, check))
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", nil), "src/b.c": gittest.Source("b", lines{9: second})})
			s.is(Affected)
			s.hold("b", lines{9: second})
			s.is(Fixed, "upstream replaced it")
			s.pinHere()
			s.is(Fixed)
			s.hold("b", nil)
			s.is(Unclear)
		},
		"upstream has tidied a line of the fix away": func(s *scene) {
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{5: check, 25: second})}))
			s.change("a", 5, check)
			s.pinHere()
			s.is(Fixed)
		},
		"upstream has dropped the fix without a word": func(s *scene) {
			s.advise(always, "fixed="+s.change("a", 5, check))
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", nil), "src/o.c": gittest.Source("o", lines{9: second})})
			s.pinHere()
			s.is(Unclear)
		},
		"a backport has every new line among our own": func(s *scene) {
			s.change("a", 20, "int doomed = overlay;")
			s.pinHere()
			fixed := gittest.Source("a", lines{5: check, 6: second, 7: fixed, 20: "GONE"})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/a.c": strings.Replace(fixed, "GONE\n", "", 1)}))
			s.hold("a", lines{5: check, 6: second, 7: fixed, 20: ours})
			s.is(Fixed, "every line that it adds")
			s.hold("a", lines{5: check, 6: second, 7: ours, 20: ""})
			s.is(Unclear)
		},
		"an untouched older copy only seems to have the fix": func(s *scene) {
			s.change("a", 15, feature)
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", nil)}))
			s.is(Unclear, "upstream's own from before it")
		},
		"our own line stands in the fix's place": func(s *scene) {
			s.advise(always, "fixed="+s.change("a", 5, check))
			s.hold("a", lines{5: ours})
			s.is(Unclear)
		},
		"half of a fix is not enough": func(s *scene) {
			fix := s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{5: check}), "src/b.c": gittest.Source("b", lines{5: second})})
			s.advise(always, "fixed="+fix)
			s.hold("a", lines{5: check})
			s.is(Unclear, "only part", "lib/b.c", picks(fix))
		},
		"a backport may leave out the tests and the notes": func(s *scene) {
			before := "one\ntwo\nthree\n"
			s.up.Commit(gittest.Files{"src/test_a.c": before, "src/ChangeLog": before})
			s.down.Write(gittest.Files{"lib/test_a.c": before, "lib/ChangeLog": before})
			s.pinHere()
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{5: check}), "src/test_a.c": before + "four\n", "src/ChangeLog": "new\n" + before}))
			s.hold("a", lines{5: check})
			s.is(Fixed)
		},
		"the fix is to a file that we do not hold": func(s *scene) {
			s.change("a", 15, feature)
			s.advise(always, "fixed="+s.change("o", 5, check))
			s.is(NotAffected, "none of the files")
		},
		"upstream renamed our file before the fix": func(s *scene) {
			s.up.Git("mv", "src/a.c", "src/z.c")
			s.up.Commit(nil)
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/z.c": gittest.Source("a", lines{5: check})}))
			s.is(Affected, "lib/a.c")
		},
		"upstream split the flawed code off our file before the fix": func(s *scene) {
			part := func(text string) string { return strings.Join(strings.SplitAfter(text, "\n")[:12], "") }
			whole := gittest.Source("a", nil)
			s.up.Commit(gittest.Files{"src/a.c": strings.TrimPrefix(whole, part(whole)), "src/z.c": part(whole)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/z.c": part(gittest.Source("a", lines{5: check}))}))
			s.is(Unclear, "moved to src/z.c", "lib/a.c")
		},
		"the flawed code was split off a file of ours that is too large to compare": func(s *scene) {
			var filler []byte
			for n := range 1_200_000 {
				filler = fmt.Appendf(filler, "%x\n", n)
			}
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", nil) + string(filler)})
			s.pinHere()
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("rest", nil), "src/z.c": gittest.Source("a", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/z.c": gittest.Source("a", lines{5: check})}))
			s.is(Unclear, "too large", "lib/a.c")
		},
		"the flawed code moved into an old file that we do without": func(s *scene) {
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("rest", nil), "src/o.c": gittest.Source("o", nil) + gittest.Source("a", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/o.c": gittest.Source("o", nil) + gittest.Source("a", lines{5: check})}))
			s.is(Unclear, "moved to src/o.c", "lib/a.c", "[]")
		},
		"the flawed code was split off before the pin, and we kept our file": func(s *scene) {
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("rest", nil), "src/z.c": gittest.Source("a", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/z.c": gittest.Source("a", lines{5: check})}))
			s.pinHere()
			s.is(NotAffected)
			s.hold("a", nil)
			s.is(Unclear, "moved to src/z.c", "lib/a.c")
		},
		"the fix is to a twin of code that upstream leaves as it is in our file": func(s *scene) {
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{30: feature}), "src/o.c": gittest.Source("a", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/o.c": gittest.Source("a", lines{5: check})}))
			s.is(NotAffected)
		},
		"the fix is beside a licence that our patched file has too": func(s *scene) {
			licence := "/*\n * Copyright The Authors.\n * All rights reserved.\n * Use it as you like.\n */\n"
			s.up.Commit(gittest.Files{"src/o.c": licence + "int flawed;\n"})
			s.pinHere()
			s.down.Write(gittest.Files{"lib/a.c": licence + gittest.Source("a", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/o.c": strings.Replace(licence, " */\n", " * Or not.\n */\n", 1) + check + "\n"}))
			s.is(NotAffected)
		},
		"the fix is to a new file that took nothing from ours": func(s *scene) {
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{15: feature}), "src/z.c": gittest.Source("z", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/z.c": gittest.Source("z", lines{5: check})}))
			s.is(NotAffected)
		},
		"a merge is the fix": func(s *scene) {
			s.up.Git("switch", "-qc", "topic")
			s.change("a", 5, check)
			s.up.Git("switch", "-q", "main")
			s.up.Git("merge", "--no-ff", "--no-edit", "topic")
			s.advise(always, "fixed="+s.up.Git("rev-parse", "HEAD"))
			s.is(Affected, "[driftgate sync]")
			s.hold("a", lines{5: check})
			s.is(Fixed)
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); play(newScene(t)) })
	}
}

func TestWhereTheFlawCameIn(t *testing.T) {
	t.Parallel()
	for name, play := range map[string]func(*scene){
		"we predate it, until we port it": func(s *scene) {
			bug := s.change("a", 15, feature)
			fix := s.change("a", 15, fixed)
			s.advise("introduced="+bug, "fixed="+fix)
			s.is(NotAffected, "predates")
			s.hold("a", lines{30: ours})
			s.is(NotAffected, "predates")
			s.hold("a", lines{15: feature})
			s.is(Affected, picks(fix))
			s.hold("a", lines{15: fixed})
			s.is(Fixed)
		},
		"the pin has it, and we left it out": func(s *scene) {
			bug := s.change("a", 15, feature)
			s.pinHere()
			s.advise("introduced="+bug, "fixed="+s.change("a", 15, fixed))
			s.is(Affected)
			s.hold("a", nil)
			s.is(NotAffected, "we left out")
		},
		"leaving out a start in another file proves nothing": func(s *scene) {
			start := s.change("b", 15, feature)
			s.pinHere()
			s.advise("introduced="+start, "fixed="+s.change("a", 5, check))
			s.hold("b", nil)
			s.is(Affected)
		},
		"the record starts where a fuzzer was added": func(s *scene) {
			start := s.up.Commit(gittest.Files{"fuzz/target.c": "fuzz\n"})
			s.advise("introduced="+start, "fixed="+s.change("a", 5, check))
			s.is(Unclear, "we hold the code that", "driftgate pick")
		},
		"the record starts at a later release than ours": func(s *scene) {
			s.release("v1.0")
			s.pinHere()
			s.change("a", 15, feature)
			s.advise("introduced="+s.release("v1.1"), "fixed="+s.change("a", 5, check))
			s.is(NotAffected, "predates v1.1")
			s.hold("a", lines{15: feature})
			s.is(Unclear, "we may have taken it over")
		},
		"our pin lies between the releases": func(s *scene) {
			s.release("v1.0")
			s.change("a", 15, feature)
			s.pinHere()
			s.advise("introduced="+s.release("v1.1"), "fixed="+s.change("a", 15, fixed))
			s.is(Unclear)
		},
		"bisection found only a bound of the start": func(s *scene) {
			start := s.change("b", 15, feature)
			s.advise("introduced="+start, "fixed="+s.change("a", 5, check), "introduced_range=unknown:"+start)
			s.is(Unclear)
		},
		"our copy is newer than the pin, and the start is not in it": func(s *scene) {
			s.change("a", 15, feature)
			start := s.change("o", 15, feature)
			s.advise("introduced="+start, "fixed="+s.change("a", 15, fixed))
			s.is(NotAffected)
			s.hold("a", lines{15: feature})
			s.is(Unclear, "we may have taken it over")
		},
		"an unknown start rules nothing out": func(s *scene) {
			s.advise("introduced="+unknown, "fixed="+s.change("a", 5, check))
			s.is(Affected)
		},
		"it came in twice": func(s *scene) {
			first := s.change("a", 5, check)
			again := s.change("b", 15, feature)
			last := s.change("b", 15, fixed)
			s.advise(always, "fixed="+first, "introduced="+again, "fixed="+last)
			s.hold("a", lines{5: check})
			s.is(Fixed)
			s.hold("b", lines{15: feature})
			s.is(Affected, picks(last))
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); play(newScene(t)) })
	}
}

func TestWhatTheRecordSaysOfTheFix(t *testing.T) {
	t.Parallel()
	for name, play := range map[string]func(*scene){
		"a release only bounds it": func(s *scene) {
			s.change("a", 5, check)
			s.change("b", 15, feature)
			s.advise(always, "fixed="+s.release("v1.1"))
			s.is(Affected, "v1.1", "[driftgate sync]")
			s.hold("b", lines{15: feature})
			s.is(Unclear, "we may lack 1")
			s.hold("a", lines{5: check})
			s.is(Fixed)
			s.pinHere()
			s.is(Fixed)
			s.hold("a", nil)
			s.is(Unclear)
		},
		"a release is known without a tag": func(s *scene) {
			s.change("a", 5, check)
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"RELEASE-NOTES": "synced\n"}))
			s.is(Affected)
			s.up.Git("commit", "--allow-empty", "-m", "Nothing")
			s.change("b", 1, "int core_version = 12;")
			s.up.Git("commit", "--amend", "-m", "core 1.2")
			s.advise(always, "fixed="+s.up.Git("rev-parse", "HEAD"))
			s.hold("b", lines{1: "int core_version = 12;"})
			s.is(Unclear)
		},
		"bisection ended on a commit without code": func(s *scene) {
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"README": "one\n"}))
			s.is(NotAffected)
			s.change("a", 5, check)
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"README": "two\n"}))
			s.is(Affected)
		},
		"bisection ended on a stretch of commits": func(s *scene) {
			introducers := s.change("b", 15, feature)
			s.change("a", 5, check)
			last := s.change("o", 15, feature)
			s.advise(always, "fixed="+introducers, "fixed="+last, "fixed_range="+introducers+":"+last)
			s.hold("b", lines{15: feature})
			s.is(Affected)
			s.hold("b", nil)
			s.hold("a", lines{5: check})
			s.is(Fixed)
		},
		"a tag in between does not excuse what we lack": func(s *scene) {
			s.change("a", 5, check)
			s.release("v1.1")
			s.advise(always, "fixed="+s.release("v1.1.1"))
			s.is(Affected)
		},
		"a link names the fix within a release": func(s *scene) {
			fix := s.change("a", 5, check)
			s.change("b", 15, feature)
			release := s.release("v1.1")
			s.advise(always, "fixed="+release, "link="+fix[:9], "link="+release)
			s.is(Affected, picks(fix))
			s.hold("a", lines{5: check})
			s.is(Fixed)
			s.advise(always, "fixed="+release, "link="+fix, "link="+unknown)
			s.is(Unclear)
		},
		"two fixes in a row are both needed": func(s *scene) {
			first, last := s.change("a", 5, check), s.change("b", 5, second)
			s.advise(always, "fixed="+last, "fixed="+first)
			s.is(Affected, picks(first, last))
			s.hold("a", lines{5: check})
			s.is(Affected, picks(last))
			s.hold("a", nil)
			s.hold("b", lines{5: second})
			s.is(Affected, picks(first))
		},
		"the fix of either branch is enough": func(s *scene) {
			s.up.Git("switch", "-qc", "stable")
			stable := s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{6: second})})
			s.up.Git("switch", "-q", "main")
			s.advise(always, "fixed="+s.change("a", 5, check), "fixed="+stable)
			s.is(Affected)
			s.hold("a", lines{6: second})
			s.is(Fixed)
		},
		"the release is on another branch": func(s *scene) {
			s.up.Git("switch", "-qc", "stable")
			s.change("a", 5, check)
			s.advise(always, "fixed="+s.release("v1.0.1"))
			s.up.Git("switch", "-q", "main")
			s.is(Affected, "[driftgate sync --ref v1.0.1]")
		},
		"it names only the last affected commit": func(s *scene) {
			s.advise(always, "last_affected="+s.release("v1.0"))
			s.is(Affected, "no fix yet", "[]")
			s.change("a", 5, check)
			s.release("v1.1")
			s.is(Affected, "[driftgate sync]")
			s.pinHere()
			s.change("b", 15, feature)
			s.is(Fixed)
		},
		"our files have not changed since the last affected commit": func(s *scene) {
			s.advise(always, "last_affected="+s.release("v1.0"))
			s.release("v1.1")
			s.is(Affected, "no fix yet")
			s.pinHere()
			s.is(Affected, "no fix yet")
		},
		"there is no fix": func(s *scene) {
			s.advise(always)
			s.is(Affected, "no fix yet")
		},
		"the upstream lacks the commit": func(s *scene) {
			s.advise(always, "fixed="+unknown)
			s.is(Unclear, unknown, "does not have")
			s.advise(always, "fixed=soon")
			s.is(Unclear, `"soon"`)
			s.advise()
			s.is(Unclear, "no events")
		},
		"it names versions": func(s *scene) {
			s.change("a", 5, check)
			s.release("core-1_1_0")
			s.advise("versions", always, "fixed=1.1.0")
			s.is(Affected, "core-1_1_0")
			s.advise("versions", always, "fixed=9.9.9")
			s.is(Affected, "9.9.9", "[]")
			s.advise("versions", always, "fixed=soon")
			s.is(Unclear)
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); play(newScene(t)) })
	}
}

func TestSubjectsAndFilesOfReleases(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{"zlib 1.2.12": true, "Release v2.0": true, "chore: bump version": true, "Prepare for 3.1.4": true,
		"Release the lock before the free": false, "Fix version parsing": false, "Fix a crash in TLS 1.3 handshakes": false, "Fix CVE-2021-32765": false} {
		if isReleaseSubject(text) != want {
			t.Errorf("the subject %q is not read as %v", text, want)
		}
	}
	for path, want := range map[string]bool{"ChangeLog": true, "docs/NEWS.md": true, "src/version.h": true, "pkg/_version.py": true, "src/history.c": false, "src/conversion.c": false} {
		if (isNotes(path) || isVersionCode(path)) != want {
			t.Errorf("the file %q is not read as %v", path, want)
		}
	}
}

func TestAFileNamedVersionCanBeCode(t *testing.T) {
	t.Parallel()
	version := func(number string, edits lines) string {
		return "#define CORE_VERSION \"" + number + "\"\n" + gittest.Source("version", edits)
	}
	for name, play := range map[string]func(*scene){
		"the fix is there alone": func(s *scene) {
			fix := s.up.Commit(gittest.Files{"src/version.c": version("1.0", lines{5: check, 9: "char text[16];"})})
			s.advise(always, "fixed="+fix)
			s.is(Affected, "lib/version.c", picks(fix))
		},
		"the fix only changes a limit": func(s *scene) {
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/version.c": version("1.0", lines{9: "char text[64];"})}))
			s.is(Affected, "lib/version.c")
		},
		"a backport lacks that part": func(s *scene) {
			fix := s.up.Commit(gittest.Files{"src/version.c": version("1.0", lines{5: check, 9: "char text[16];"}), "src/a.c": gittest.Source("a", lines{5: second})})
			s.advise(always, "fixed="+fix)
			s.hold("a", lines{5: second})
			s.is(Unclear, "only part", "lib/version.c")
		},
		"a backport lacks only the new number": func(s *scene) {
			renumbered := version("1.1-rc2", lines{9: "char text[16];"}) + "/**/\n    995,\n"
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/version.c": renumbered, "src/a.c": gittest.Source("a", lines{5: second})}))
			s.hold("a", lines{5: second})
			s.is(Fixed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, first := newScene(t), version("1.0", lines{9: "char text[16];"})
			s.up.Commit(gittest.Files{"src/version.c": first})
			s.pinHere()
			s.down.Commit(gittest.Files{"lib/version.c": first})
			play(s)
		})
	}
}

func TestARenameBetweenAFixAndItsRevertReplacesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	fix := s.change("a", 5, "check_the_length(input);")
	s.up.Git("mv", "src/a.c", "src/moved.c")
	s.up.Commit(nil)
	s.up.Commit(gittest.Files{"src/moved.c": gittest.Source("a", nil)})
	s.down.Remove("lib/a.c")
	s.down.Commit(gittest.Files{"lib/moved.c": s.up.Read("src/moved.c"),
		"drift-baseline.tsv": "# driftgate-baseline: 1\n# upstream-commit: " + s.up.Git("rev-parse", "HEAD") +
			"\nlib/b.c\t" + s.up.Blob("src/b.c") + "\nlib/moved.c\t" + s.up.Blob("src/moved.c") + "\n"})
	s.advise("introduced=0", "fixed="+fix)
	s.is(Unclear)
}

func TestSharedEndsAreCutAtWholeLines(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("int filler = 100;\n", 500)
	a, b := withoutSharedEnds([]byte(filler+"int limit = 1;\n"+filler), []byte(filler+"int limit = 20;\n"+filler))
	rest := func(text []byte) string { return strings.ReplaceAll(string(text), "int filler = 100;\n", "") }
	if rest(a) != "int limit = 1;\n" || rest(b) != "int limit = 20;\n" || len(a) > len(filler)/2 {
		t.Errorf("got %q and %q", a, b)
	}
}
