package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// entry is an affected package, whose events are introduced and fixed in turn.
func entry(ecosystem, name string, versions ...string) string {
	var events []string
	for i, at := range versions {
		events = append(events, fmt.Sprintf(`{%q: %q}`, []string{"introduced", "fixed"}[i%2], at))
	}
	return fmt.Sprintf(`{"package": {"ecosystem": %q, "name": %q}, "ranges": [{"type": "ECOSYSTEM", "events": [%s]}]}`, ecosystem, name, strings.Join(events, ","))
}

func commitEntry(repo, fixed string) string {
	return fmt.Sprintf(`{"ranges": [{"type": "GIT", "repo": %q, "events": [{"introduced": "0"}, {"fixed": %q}]}]}`, repo, fixed)
}

// publish writes a record from entries, and references such as "WEB=URL".
func (s *scene) publish(id string, parts ...string) {
	var entries, references []string
	for _, part := range parts {
		if kind, address, _ := strings.Cut(part, "="); strings.HasPrefix(part, "{") {
			entries = append(entries, part)
		} else {
			references = append(references, fmt.Sprintf(`{"type": %q, "url": %q}`, kind, address))
		}
	}
	s.file(id+".json", fmt.Sprintf(`{"id": %q, "affected": [%s], "references": [%s]}`, id, strings.Join(entries, ","), strings.Join(references, ",")))
}

func (s *scene) configure(old, now string) {
	s.down.Write(gittest.Files{"driftgate.toml": strings.Replace(s.down.Read("driftgate.toml"), old, now, 1)})
}

// addToBoth releases v1.0.1, which is v1.0.0 with some more files in src, and makes that our copy.
func (s *scene) addToBoth(files gittest.Files) {
	s.up.Git("checkout", "-q", "--detach", "v1.0.0")
	for name, content := range files {
		s.up.Commit(gittest.Files{"src/" + name: content})
		s.down.Write(gittest.Files{"lib/" + name: content})
	}
	s.release("v1.0.1")
	s.pinHere()
}

func (s *scene) states() string {
	s.Helper()
	result := s.audit()
	must(s.T, result.Cause())
	var states []string
	for _, a := range result.Upstreams[0].Advisories {
		states = append(states, a.ID+" "+string(a.State))
	}
	return strings.Join(states, ", ")
}

func (s *scene) are(want string) {
	s.Helper()
	if got := s.states(); got != want {
		s.Errorf("want %q, got %q", want, got)
	}
}

// newPackage has our copy at v1.0.0 of a project that three ecosystems know.
func newPackage(t *testing.T) *scene {
	s := newScene(t)
	s.up.Commit(gittest.Files{"go.mod": "module vanity.invalid/core\n", "setup.py": "setup(name='The_Core')\n", "package.json": `{"name": "the-core"}`})
	s.release("v1.0.0")
	s.pinHere()
	return s
}

func web(commit string) string { return "WEB=" + repository + "/commit/" + commit }

func TestVersionsComeFirst(t *testing.T) {
	t.Parallel()
	flawed := entry("PyPI", "the.core", "0", "1.1.0")
	for name, play := range map[string]func(*scene){
		"a record names only the package": func(s *scene) {
			s.change("a", 5, check)
			s.release("v1.1.0")
			s.publish("TEST-1", flawed, entry("RubyGems", "core-rails", "0", "4.0.0"))
			s.is(Affected, "lists our version, 1.0.0", "[driftgate sync]")
			s.pinHere()
			s.is(Fixed)
		},
		"a link of any type names the fix within the bound": func(s *scene) {
			s.change("b", 15, feature)
			fix := s.change("a", 5, check)
			s.release("v1.1.0")
			s.publish("TEST-1", flawed, web(fix))
			s.is(Affected, picks(fix))
			s.hold("a", lines{30: ours})
			s.is(Affected, picks(fix))
			s.hold("a", lines{5: check})
			s.is(Fixed, check)
		},
		"two fixes that one release merges are both needed": func(s *scene) {
			s.up.Git("branch", "topic")
			first := s.change("a", 5, check)
			s.up.Git("switch", "-q", "topic")
			other := s.change("b", 5, second)
			s.up.Git("switch", "-q", "main")
			s.up.Git("merge", "--no-edit", "topic")
			s.release("v1.1.0")
			s.hold("a", lines{5: check})
			s.advise(always, "fixed="+first, "fixed="+other)
			s.is(Affected, picks(other))
			s.publish("TEST-1", flawed, commitEntry(repository, first), commitEntry(repository, other))
			s.is(Affected, picks(other))
			s.hold("b", lines{5: second})
			s.is(Fixed)
		},
		"a FIX link hides no other link": func(s *scene) {
			fix := s.change("a", 5, check)
			s.publish("TEST-1", flawed, web(fix), "FIX="+repository+"/commit/"+s.change("o", 5, second))
			s.release("v1.1.0")
			s.is(Affected, picks(fix))
		},
		"a link to a new number or a lock file names no fix": func(s *scene) {
			s.up.Commit(gittest.Files{"about.py": "__version__ = '1.0.0'\n"})
			s.release("v1.0.1")
			s.pinHere()
			s.change("a", 5, check)
			bump, lock := s.up.Commit(gittest.Files{"about.py": "__version__ = '1.1.0'\n"}), s.up.Commit(gittest.Files{"package-lock.json": "{}\n"})
			s.release("v1.1.0")
			for _, commit := range []string{bump, lock} {
				s.publish("TEST-1", flawed, web(commit))
				s.is(Affected)
			}
		},
		"code that we hold counts, whatever its name": func(s *scene) {
			s.addToBoth(gittest.Files{"test/client.c": gittest.Source("c", nil), "render-readme.c": gittest.Source("r", nil)})
			var fixes []string
			for i, name := range []string{"test/client.c", "render-readme.c"} {
				fixes = append(fixes, s.up.Commit(gittest.Files{"src/" + name: s.up.Read("src/"+name) + check + "\n", "src/o.c": gittest.Source("o", lines{i + 1: check})}))
			}
			s.release("v1.1.0")
			for _, fix := range fixes {
				s.publish("TEST-1", flawed, web(fix))
				s.is(Affected)
			}
		},
		"the flaw came in with a file that has become ours": func(s *scene) {
			origin := s.up.Commit(gittest.Files{"new/z.c": gittest.Source("z", nil)})
			s.up.Git("mv", "new/z.c", "src/z.c")
			s.release("v1.0.1")
			s.pinHere()
			s.down.Write(gittest.Files{"lib/z.c": gittest.Source("z", nil)})
			s.publish("TEST-1", fmt.Sprintf(`{"versions": ["v1.0.1"], "ranges": [{"type": "GIT", "repo": %q, "events": [{"introduced": %q}]}]}`, repository, origin))
			s.is(Affected)
		},
		"a fix that we switched off is none": func(s *scene) {
			s.publish("TEST-1", flawed, web(s.change("a", 5, check)))
			s.release("v1.1.0")
			s.hold("a", lines{5: "/*\n" + check + "\n*/"})
			s.is(Unclear, "in a comment")
			s.pinHere()
			s.hold("a", lines{5: "#if 0\n" + check + "\n#endif"})
			s.is(Unclear, "#if 0")
			s.hold("a", lines{5: "#if 0\n" + ours + "\n#else\n" + check + "\n#endif"})
			s.is(Fixed)
		},
		"a floating tag is no version": func(s *scene) {
			s.change("a", 5, check)
			s.release("v1.1.0")
			s.up.Git("tag", "v1")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.is(Fixed, "our version, 1.1.0")
		},
		"semver's pre-release may be a bare number": func(s *scene) {
			s.change("b", 15, feature)
			s.release("v2.0.0-0")
			s.pinHere()
			s.change("a", 5, check)
			s.release("v2.0.0")
			s.publish("TEST-1", entry("npm", "the-core", "0", "2.0.0"))
			s.is(Affected, "our version, 2.0.0-0")
		},
		"dates are versions only where the records have them": func(s *scene) {
			s.up.Git("tag", "-d", "v1.0.0")
			s.up.Git("tag", "20221105")
			s.change("a", 5, check)
			s.release("20250506")
			s.publish("TEST-1", entry("PyPI", "the.core", "0", "20250506"))
			s.is(Affected, "our version, 20221105")
			s.publish("TEST-1", flawed)
			s.is(Unclear, "no tag")
		},
		"a record has the package's later name": func(s *scene) {
			s.up.Commit(gittest.Files{"package.json": `{"name": "@acme/next"}`})
			s.change("a", 5, check)
			s.release("v1.1.0")
			s.publish("TEST-1", entry("npm", "@acme/next", "0", "1.1.0"))
			s.is(Unclear, "a later name")
		},
		"a record of another package links to a change in our files": func(s *scene) {
			other := entry("npm", "other", "0", "9.0.0")
			s.publish("TEST-1", other, web(s.change("o", 5, check)))
			s.is(NotAffected, "about other")
			s.publish("TEST-1", other, web(s.change("a", 5, check)))
			s.is(Unclear, "changes our files")
		},
		"the manifests of other languages rule out no record of ours": func(s *scene) {
			s.publish("TEST-1", entry("ConanCenter", "libcore", "0"), "REPORT="+repository+"/issues/7")
			s.is(Unclear, "set package")
		},
		"a private manifest hides no package": func(s *scene) {
			s.addToBoth(gittest.Files{"package.json": `{"name": "hooks", "private": true}`})
			s.publish("TEST-1", entry("npm", "the-core", "0"))
			s.is(Affected)
		},
		"what a listed release has is no fix": func(s *scene) {
			attempt := s.change("a", 5, check)
			s.release("v1.0.1")
			s.change("b", 5, second)
			s.release("v1.1.0")
			s.publish("TEST-1", flawed, commitEntry(repository, attempt), "FIX="+repository+"/commit/"+attempt)
			s.hold("a", lines{5: check})
			s.is(Affected)
		},
		"the fix is to a file that we do without": func(s *scene) {
			s.change("a", 15, feature)
			s.publish("TEST-1", flawed, web(s.change("o", 5, check)))
			s.release("v1.1.0")
			s.is(NotAffected, "none of the files")
			s.down.Write(gittest.Files{"lib/a.c": gittest.Source("a", nil) + gittest.Source("o", nil)})
			s.is(Affected)
		},
		"bisection only bounds the fix, in a file that we do without": func(s *scene) {
			before := s.change("o", 15, feature)
			last := s.change("o", 5, check)
			s.publish("TEST-1", strings.Replace(commitEntry(repository, last), "{", `{"versions": ["v1.0.0"], "database_specific": {"fixed_range": "`+before+":"+last+`"}, `, 1))
			s.is(Affected)
		},
		"bisection ends on a change to the build": func(s *scene) {
			s.change("a", 5, check)
			build := s.up.Commit(gittest.Files{"CMakeLists.txt": "project(core C)\n"})
			s.publish("TEST-1", strings.Replace(commitEntry(repository, build), "{", `{"versions": ["v1.0.0"], `, 1))
			s.is(Affected)
			s.publish("TEST-1", commitEntry(repository, build))
			s.is(Affected)
		},
		"the crash is in our code, and bisection ends elsewhere": func(s *scene) {
			s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{15: "void Reader::read_frame(int n);"})})
			s.release("v1.0.1")
			s.pinHere()
			s.change("b", 15, feature)
			ranged := commitEntry(repository, s.change("o", 5, check))
			crashIn := func(entry, frame string) {
				s.file("TEST-1.json", fmt.Sprintf(`{"id": "TEST-1", "details": %q, "affected": [%s]}`, "```\nCrash state:\n"+frame+"\nnot_here\n```\n", entry))
			}
			for entry, want := range map[string]State{ranged: Unclear, strings.Replace(ranged, "{", `{"versions": ["v1.0.1"], `, 1): Affected} {
				crashIn(entry, "void core::Reader::read_frame<std::pair")
				s.is(want)
				crashIn(entry, "write_frame")
				s.is(NotAffected)
			}
		},
		"we took a later flaw early": func(s *scene) {
			s.change("a", 15, feature)
			s.release("v1.1.0")
			s.change("a", 15, fixed)
			s.release("v1.2.0")
			s.publish("TEST-1", entry("npm", "the-core", "1.1.0", "1.2.0"))
			s.hold("a", lines{30: ours})
			s.is(NotAffected)
			s.hold("a", lines{15: feature})
			s.is(Unclear, "we may have taken it over")
		},
		"the fix is to a file that our release does not have": func(s *scene) {
			s.up.Commit(gittest.Files{"new/z.c": gittest.Source("z", nil)})
			s.publish("TEST-1", flawed, web(s.up.Commit(gittest.Files{"new/z.c": gittest.Source("z", lines{5: check})})))
			s.release("v1.1.0")
			s.is(Affected)
		},
		"upstream moved our file out of the map": func(s *scene) {
			s.up.Git("mv", "src", "core")
			s.up.Commit(nil)
			fix := s.up.Commit(gittest.Files{"core/a.c": gittest.Source("a", lines{5: check})})
			s.release("v1.1.0")
			s.configure(`ref = "main"`, `ref = "v1.0.0"`)
			s.publish("TEST-1", commitEntry(repository, fix))
			s.is(Affected, "we lack the fix")
			s.publish("TEST-1", flawed, web(fix))
			s.is(Affected)
		},
		"a later release has reworked the fix, and we may still lose it": func(s *scene) {
			s.publish("TEST-1", flawed, web(s.change("a", 5, check)))
			s.release("v1.1.0")
			s.lines["a"] = lines{}
			s.change("a", 20, second)
			s.release("v1.2.0")
			s.pinHere()
			s.is(Fixed)
			s.hold("a", lines{20: second, 30: ours})
			s.is(Fixed)
			s.hold("a", lines{30: ours})
			s.is(Affected, "although the pin has it")
		},
		"a file's other versions are not read for an edit that meets no fix": func(s *scene) {
			s.publish("TEST-1", flawed, web(s.change("a", 5, check)))
			s.release("v1.1.0")
			s.change("a", 15, feature)
			later := s.up.Blob("src/a.c")
			s.change("a", 15, fixed)
			s.up.Remove(".git/objects/" + later[:2] + "/" + later[2:])
			s.hold("a", lines{30: ours})
			s.is(Affected)
		},
		"a rename that leads to the fixed release is not undone by an edit": func(s *scene) {
			s.up.Git("mv", "src/a.c", "src/z.c")
			s.up.Commit(nil)
			s.up.Git("mv", "src/z.c", "src/a.c")
			s.up.Commit(nil)
			s.change("b", 5, check)
			s.release("v1.1.0")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.hold("a", lines{30: ours})
			s.is(Fixed)
		},
		"we undid a fix that only moves a line": func(s *scene) {
			const free = "free(fingerprint);"
			inOrder := func(first, then string) string {
				return gittest.Source("a", lines{5: first, 6: "use(fingerprint);", 7: "report(fingerprint);", 8: then, 20: feature})
			}
			s.change("a", 20, "int older;")
			s.up.Commit(gittest.Files{"src/a.c": strings.Replace(inOrder(free, ""), feature, "int older;", 1)})
			s.publish("TEST-1", flawed, web(s.up.Commit(gittest.Files{"src/a.c": strings.Replace(inOrder("", free), feature, "int older;", 1)})))
			s.up.Commit(gittest.Files{"src/a.c": inOrder("", free)})
			s.release("v1.1.0")
			s.pinHere()
			s.is(Fixed)
			s.down.Write(gittest.Files{"lib/a.c": inOrder(free, "")})
			s.is(Affected)
		},
		"we lost a fix that our file got under an earlier name": func(s *scene) {
			s.up.Git("mv", "src/a.c", "src/z.c")
			s.up.Commit(nil)
			s.up.Commit(gittest.Files{"src/z.c": gittest.Source("a", lines{5: check})})
			s.release("v1.1.0")
			s.up.Git("mv", "src/z.c", "src/a.c")
			s.up.Commit(nil)
			s.release("v1.2.0")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.hold("a", nil)
			s.is(Unclear, "may have undone")
		},
		"we lost a fix that upstream has reworded since": func(s *scene) {
			s.change("a", 5, check)
			s.release("v1.1.0")
			s.change("a", 5, second)
			s.release("v1.2.0")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.hold("a", lines{5: second, 30: ours})
			s.is(Fixed)
			s.hold("a", lines{5: ours})
			s.is(Unclear, "may have undone")
		},
		"we lost a fix that only a release bounds": func(s *scene) {
			s.change("a", 5, check)
			s.release("v1.1.0")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.hold("a", lines{5: check, 30: ours})
			s.is(Fixed)
			s.hold("a", nil)
			s.is(Unclear, "may have undone")
		},
		"we lost one of a release's many changes to a file": func(s *scene) {
			s.change("a", 35, feature)
			s.change("a", 5, "int reworded_flaw = length;")
			fix := s.change("a", 5, "")
			s.change("a", 25, feature)
			s.change("a", 25, fixed)
			s.release("v1.1.0")
			s.pinHere()
			s.publish("TEST-1", flawed)
			s.hold("a", lines{5: "", 15: ours, 25: fixed, 35: feature})
			s.is(Fixed)
			// Neither release has this line.
			s.hold("a", lines{5: "int reworded_flaw = length;", 25: fixed, 35: feature})
			s.is(Unclear, "may have undone "+fix[:12])
		},
		"a commit without a tag has a pseudo-version": func(s *scene) {
			s.change("b", 15, feature)
			s.pinHere()
			fix := s.change("a", 5, check)
			s.publish("TEST-1", entry("Go", "vanity.invalid/core", "0", "1.0.1-0.29990101000000-"+fix[:12]))
			s.is(Affected, "1.0.1-0.", "[driftgate sync]")
			s.publish("TEST-1", entry("Go", "vanity.invalid/core/src", "0", "0.0.0-20000101000000-"+unknown[:12]))
			s.is(Fixed)
		},
		"the flaw came in between our release and our pin": func(s *scene) {
			s.change("a", 15, feature)
			s.pinHere()
			s.change("b", 15, feature)
			s.release("v1.1.0")
			s.change("a", 15, fixed)
			s.release("v1.2.0")
			s.publish("TEST-1", entry("npm", "the-core", "1.1.0", "1.2.0"))
			s.is(Unclear)
		},
		"each commit has a tag": func(s *scene) {
			s.change("b", 15, feature)
			s.up.Git("tag", "v1.0.1")
			fix := s.change("a", 5, check)
			s.up.Git("tag", "v1.0.2")
			s.publish("TEST-1", commitEntry(repository, fix))
			s.is(Affected, picks(fix))
			s.hold("a", lines{5: check})
			s.is(Fixed)
		},
		"each branch has a range, and no advice goes back": func(s *scene) {
			s.up.Git("switch", "-qc", "old")
			old := s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{6: second})})
			s.up.Git("tag", "v1.0.1")
			s.up.Git("switch", "-q", "main")
			s.change("b", 15, feature)
			s.release("v2.0.0")
			s.pinHere()
			s.publish("TEST-1", commitEntry(repository, s.up.Git("rev-parse", "v1.0.1")), `{"versions": ["v1.0.0"]}`)
			if result := s.audit(); result.Upstreams[0].Advisories[0].Fix.Ref != "" || result.Upstreams[0].Upgrade.Ref != "" {
				s.Errorf("the advice is %+v", result.Upstreams[0])
			}
			s.publish("TEST-1", commitEntry(repository, old), commitEntry(repository, s.change("a", 5, check)))
			s.pinHere()
			s.is(Fixed)
		},
		"another package of the repository has other tags": func(s *scene) {
			s.up.Commit(gittest.Files{"src/Cargo.toml": "[package]\nname = \"parse\"\n", "cli/Cargo.toml": "[package]\nname = \"cli\"\n"})
			s.release("parse-0.1.0")
			s.up.Git("tag", "v3.0.0")
			s.pinHere()
			s.change("a", 5, check)
			s.release("parse-0.2.0")
			s.publish("TEST-1", entry("crates.io", "parse", "0", "0.2.0"))
			s.publish("TEST-2", entry("crates.io", "cli", "0", "4.0.0"), "PACKAGE="+repository)
			s.are("TEST-1 affected, TEST-2 not-affected")
		},
		"code in a directory called doc counts": func(s *scene) {
			s.up.Commit(gittest.Files{"src/doc/d.c": gittest.Source("d", nil)})
			s.pinHere()
			s.down.Write(gittest.Files{"lib/doc/d.c": gittest.Source("d", nil)})
			s.advise(always, "fixed="+s.up.Commit(gittest.Files{"src/doc/d.c": gittest.Source("d", lines{5: check}), "src/a.c": gittest.Source("a", lines{5: second})}))
			s.hold("a", lines{5: second})
			s.is(Unclear, "lib/doc/d.c")
		},
		"a second copy of ours has not followed": func(s *scene) {
			s.publish("TEST-1", flawed, web(s.change("a", 5, check)))
			s.release("v1.1.0")
			s.pinHere()
			s.down.Commit(gittest.Files{"again/a.c": gittest.Source("a", nil),
				"again.tsv":      "# driftgate-baseline: 1\n# upstream-commit: " + strings.Repeat("0", 40) + "\nagain/a.c\t" + s.up.Git("rev-parse", "v1.0.0:src/a.c") + "\n",
				"driftgate.toml": s.down.Read("driftgate.toml") + "[[upstream]]\nname = 'again'\nsame_repository = true\nbaseline = 'again.tsv'\n[[upstream.map]]\nfrom = 'lib/a.c'\nto = 'again/a.c'\n"})
			s.configure(repository+".git", s.up.Dir)
			s.isLocal = true
			s.is(Unclear, "again/a.c")
			s.down.Write(gittest.Files{"again/a.c": s.down.Read("lib/a.c")})
			s.is(Fixed)
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); play(newPackage(t)) })
	}
}

func TestTheLowestReleaseThatMendsEverything(t *testing.T) {
	t.Parallel()
	s := newPackage(t)
	for i, tag := range []string{"v1.1.0", "v1.2.0", "v1.3.0-rc1", "v1.3.0", "v1.4.0"} {
		s.change("a", i+1, fmt.Sprintf("int step_%d;", i))
		s.release(tag)
	}
	s.publish("TEST-1", entry("npm", "the-core", "0", "1.1.0"))
	s.publish("TEST-2", entry("npm", "the-core", "1.1.0", "1.3.0-rc1"))
	s.file("TEST-3.json", `{"id": "TEST-3", "database_specific": {"severity": "HIGH"}, "affected": [`+entry("npm", "the-core", "0")+`]}`)
	s.are("TEST-3 affected, TEST-1 affected, TEST-2 not-affected")
	if got := s.audit().Upstreams[0].Upgrade; got != (Upgrade{"1.3.0", "v1.3.0", 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheLowestReleaseNeedsOnlyTheFixOfItsBranch(t *testing.T) {
	t.Parallel()
	s := newPackage(t)
	s.up.Git("switch", "-qc", "old")
	old := s.up.Commit(gittest.Files{"src/a.c": gittest.Source("a", lines{6: second})})
	s.release("v1.0.1")
	s.up.Git("switch", "-q", "main")
	s.publish("TEST-1", commitEntry(repository, old), commitEntry(repository, s.change("a", 5, check)))
	s.release("v2.0.0")
	if got := s.audit().Upstreams[0].Upgrade; got != (Upgrade{"1.0.1", "v1.0.1", 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestANestedPackageDoesNotTakeTheNumberOfTheTag(t *testing.T) {
	t.Parallel()
	s := newPackage(t)
	s.addToBoth(gittest.Files{"node/package.json": `{"name": "binding", "version": "7.0.0"}`, "node/index.js": "bind();\n"})
	s.publish("TEST-1", entry("PyPI", "the.core", "0", "1.1.0"))
	releases := strings.Join(s.audit().Upstreams[0].Releases, " ")
	if !strings.Contains(releases, "pkg:npm/the-core@1.0.1") || strings.Contains(releases, "binding@1.0.1") {
		t.Errorf("the pin is called %s", releases)
	}
}

func TestWhichRecordsAreOurs(t *testing.T) {
	t.Parallel()
	const nameless, elsewhere = `{"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "1.1.0"}]}]}`, "https://example.invalid/other"
	for name, play := range map[string]func(s *scene, fix string){
		"one without a name goes by its neighbours": func(s *scene, fix string) {
			s.publish("TEST-1", nameless)
			s.are("TEST-1 unclear")
			s.publish("TEST-2", commitEntry(elsewhere, unknown))
			s.are("")
			s.publish("TEST-3", commitEntry(repository, fix))
			s.are("TEST-3 affected, TEST-1 unclear")
			s.publish("TEST-2", commitEntry(repository, fix))
			s.are("TEST-1 affected, TEST-2 affected, TEST-3 affected")
		},
		"a later record tells our repository's other name": func(s *scene, fix string) {
			s.publish("TEST-1", entry("npm", "other", "0", "1.1.0"), "PACKAGE="+elsewhere)
			s.publish("TEST-2", commitEntry(elsewhere, fix))
			s.are("TEST-1 affected, TEST-2 affected")
		},
		"a link alone leaves a doubt, and the config ends it": func(s *scene, _ string) {
			s.publish("TEST-1", entry("PyPI", "acme", "0", "1.1.0"), "REPORT="+repository+"/issues/7")
			s.is(Unclear, "set package")
			s.configure("ref =", "package = 'pkg:pypi/acme'\nref =")
			s.is(Affected)
			s.configure("pypi/acme", "pypi/other")
			s.is(NotAffected, "about acme")
			s.configure("pkg:pypi/other", "other")
			s.ends(s.audit(), gate.NotRun, 0, "no package URL")
		},
		"a well-known library has the catalogue's names, which rule nothing out": func(s *scene, _ string) {
			s.publish("TEST-1", entry("PyPI", "Brotli", "0", "1.1.0"))
			s.publish("TEST-2", entry("PyPI", "acme", "0", "1.1.0"), "REPORT=https://github.com/google/brotli/issues/7")
			s.are("")
			s.configure(repository, "https://github.com/google/brotli")
			s.are("TEST-1 affected, TEST-2 unclear")
		},
		"a binding's manifest does not speak for the code around it": func(s *scene, _ string) {
			s.addToBoth(gittest.Files{"node/package.json": `{"name": "binding"}`, "node/index.js": "bind();\n"})
			s.publish("TEST-1", entry("PyPI", "acme", "0", "1.1.0"), "REPORT="+repository+"/issues/7")
			s.is(Unclear, "set package")
		},
		"code that no manifest names may have the name of its repository": func(s *scene, _ string) {
			s.publish("TEST-1", entry("PyPI", "core", "0", "1.1.0"))
			s.publish("TEST-2", entry("npm", "core", "0", "1.1.0"))
			s.are("")
			s.addToBoth(gittest.Files{"package.json": `{"name": "tooling"}`, "x.py": "x = 1\n", "y.py": "y = 1\n", "z.py": "z = 1\n"})
			s.are("TEST-1 unclear")
		},
		"a clone is known by its remote": func(s *scene, _ string) {
			s.configure(repository+".git", s.up.Dir)
			s.publish("TEST-1", entry("npm", "acme", "0", "1.1.0"), "PACKAGE="+repository)
			s.are("")
			s.up.Git("remote", "add", "origin", repository)
			s.are("TEST-1 affected")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			s.release("v1.0.0")
			s.pinHere()
			fix := s.change("a", 5, check)
			s.release("v1.1.0")
			play(s, fix)
		})
	}
}

func TestTheAPIIsToldNoPrivateName(t *testing.T) {
	t.Parallel()
	s := newPackage(t)
	queries := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var query struct{ Package struct{ Name string } }
		if json.Unmarshal(body, &query) == nil && query.Package.Name != "" {
			queries <- query.Package.Name
		}
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	asks := func(want string) {
		t.Helper()
		s.ends(s.run(Options{API: osv.NewClient(server.URL)}), gate.Pass, 0, "")
		var names []string
		for len(queries) > 0 {
			names = append(names, <-queries)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	asks("vanity.invalid/core The_Core the-core " + repository + " " + repository + ".git")
	s.configure("ref =", "private = true\nref =")
	asks("")
	s.configure("private = true\n", "")
	s.configure("https://", "https://me@")
	asks("")
	s.configure("ref =", "package = ['pkg:npm/%40acme/core']\nref =")
	asks("@acme/core")
}
