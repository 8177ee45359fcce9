//go:build linux

package bench

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// This file times the commands that read history.

const editedFiles, editedLines = 50, 400

// edits returns commits that each change one more line of the next of fifty files.
func edits(count int) (commits []gittest.Files) {
	files := units(editedFiles, editedLines)
	for i := range count {
		name := fileName(i % editedFiles)
		lines := strings.SplitAfter(files[name], "\n")
		lines[i/editedFiles*7+3] = fmt.Sprintf("long changed_%d;\n", i)
		files[name] = strings.Join(lines, "")
		commits = append(commits, gittest.Files{name: files[name]})
	}
	return commits
}

// behind returns a checked-out mirror of those fifty files and some others, with commits ahead of its pin.
func behind(b *testing.B, others gittest.Files, commits ...gittest.Files) *fork {
	b.Helper()
	files := maps.Clone(others)
	maps.Copy(files, units(editedFiles, editedLines))
	f := newMirror(b, files, files, wholeMap)
	commit(f.up, commits...)
	f.checkOut("main")
	return f
}

// BenchmarkSubtree has status read 50 commits after 2,500, with and without the merge of another root ahead of the pin.
func BenchmarkSubtree(b *testing.B) {
	status := func(merges bool) func() {
		f, files, commits := newEmptyFork(b), units(editedFiles, editedLines), edits(2550)
		commit(f.up, append([]gittest.Files{files}, commits[:2500]...)...)
		for _, edit := range commits[:2500] {
			maps.Copy(files, edit)
		}
		f.mirror(files, files, wholeMap)
		commit(f.up, commits[2500:]...)
		if merges {
			const who, file = "committer Test <test@example.invalid> 1800000000 +0000\ndata 0\n", "M 100644 inline src/gui.c\ndata 2\nx\n"
			f.up.Feed("commit refs/heads/gui\nmark :1\n"+who+file+"commit refs/heads/main\n"+who+"from refs/heads/main^0\nmerge :1\n"+file, "fast-import", "--quiet")
		}
		f.checkOut("main")
		return f.driftgate("status")
	}
	compare(b, nothing, status(true), status(false))
}

// behindHotFile returns a mirror that is behind by 600 commits that each add to one file of 5,000 lines.
func behindHotFile(b *testing.B) *fork {
	b.Helper()
	const name = "src/version.c"
	text, commits := unit(editedFiles, 5000, 0), edits(600)
	start := gittest.Files{name: text}
	for i := range commits {
		text += fmt.Sprintf("int patch_%d;\n", i)
		commits[i][name] = text
	}
	return behind(b, start, commits...)
}

// BenchmarkHotFile has status read those commits.
func BenchmarkHotFile(b *testing.B) {
	f := behindHotFile(b)
	compare(b, nothing, f.driftgate("status"), func() { f.git(f.up, "log", "--raw", "main") })
}

// auditOfTip returns the audit of one record, whose fix is upstream's tip.
func (f *fork) auditOfTip() func() {
	const record = `{"id": "TEST-1", "affected": [{"ranges": [{"type": "GIT", "repo": "https://example.invalid/core", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`
	f.up.Write(gittest.Files{"osv.json": fmt.Sprintf(record, f.up.Git("rev-parse", "main"))})
	f.exitCode = 1
	return f.driftgate("audit", "--osv", f.up.Path("osv.json"))
}

// BenchmarkLateFix audits a fix that is the last of those commits, with and without a release's tag on it.
func BenchmarkLateFix(b *testing.B) {
	tagged := behindHotFile(b)
	tagged.up.Git("tag", "v9.0.0600", "main")
	compare(b, nothing, tagged.auditOfTip(), behindHotFile(b).auditOfTip())
}

// BenchmarkOldFix audits an edited copy whose release comes 600 changes to that file after the one with the fix.
func BenchmarkOldFix(b *testing.B) {
	const name = "src/version.c"
	const record = `{"id": "TEST-1", "affected": [{"ranges": [{"type": "GIT", "repo": "https://example.invalid/core", "events": [{"introduced": "0"}, {"fixed": %q}]}]}]}`
	audit := func(isEdited bool) func() {
		f, text := newEmptyFork(b), unit(editedFiles, 5000, 0)
		commits := []gittest.Files{{name: text}}
		for i := range 601 {
			text += fmt.Sprintf("int patch_%d;\n", i)
			commits = append(commits, gittest.Files{name: text})
		}
		commit(f.up, commits...)
		f.up.Git("tag", "v2.0", "main")
		f.mirror(commits[601], commits[601], wholeMap)
		f.checkOut("main")
		if isEdited {
			f.down.Write(gittest.Files{name: strings.Replace(text, "int patch_300;", "long patch_300;", 1)})
		}
		f.up.Write(gittest.Files{"osv.json": fmt.Sprintf(record, f.up.Git("rev-parse", "main~600"))})
		return f.driftgate("audit", "--osv", f.up.Path("osv.json"))
	}
	compare(b, nothing, audit(true), audit(false))
}

// BenchmarkTags audits one record in an upstream with 20,000 packed tags.
func BenchmarkTags(b *testing.B) {
	tenfold(b, 20_000, func(size int) func() {
		f := behind(b, gittest.Files{}, edits(1)...)
		var refs strings.Builder
		pin := f.up.Git("rev-parse", "main~")
		for n := range size {
			fmt.Fprintf(&refs, "%s refs/tags/v9.%d.%04d\n", pin, n/10_000, n%10_000)
		}
		f.up.Write(gittest.Files{".git/packed-refs": refs.String()})
		return f.auditOfTip()
	})
}

// BenchmarkPicks picks and commits 40 commits among 2,000 files: in one series, and one by one for a hook.
func BenchmarkPicks(b *testing.B) {
	f := behind(b, units(2000, 5), edits(40)...)
	start := f.down.Git("rev-parse", "main")
	f.up.Git("checkout", "--quiet", "--force", "--detach", "main~40")
	reset := func() {
		f.up.Git("reset", "--quiet", "--hard", "main~40")
		f.checkOut(start)
	}
	run := func(b *testing.B) {
		compare(b, reset, f.driftgate("pick", "..main", "--commit"), func() { f.git(f.up, "cherry-pick", "HEAD..main") })
	}
	b.Run("series", run)
	for _, repo := range []*gittest.Repo{f.up, f.down} {
		repo.Write(gittest.Files{".git/hooks/post-commit": "#!/bin/sh\n"})
		if err := os.Chmod(repo.Path(".git/hooks/post-commit"), 0o700); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("hook", run)
}

// BenchmarkReviewOfPicks reviews 200 picks among 2,000 files, beside the pick that stages them.
func BenchmarkReviewOfPicks(b *testing.B) {
	f := behind(b, units(2000, 5), edits(200)...)
	start, pick := f.down.Git("rev-parse", "main"), f.driftgate("pick", "..main")
	pick()
	picked := f.down.Commit(nil)
	compare(b, func() { f.checkOut(start) }, f.driftgate("review", "--base", start, "--rev", picked), pick)
}

// BenchmarkDeclined exports from a copy that has declined 1,000 commits of 2,000.
func BenchmarkDeclined(b *testing.B) {
	tenfold(b, 1000, func(size int) func() {
		f, decline := behind(b, gittest.Files{}, edits(2*size)...), []string{"decline", "--reason", "No."}
		for i, id := range strings.Fields(f.up.Git("rev-list", "--reverse", "main"))[1:] {
			if i/editedFiles%2 == 0 {
				decline = append(decline, id)
			}
		}
		f.driftgate(decline...)()
		f.driftgate("sync", "--commit")()
		return f.driftgate("export")
	})
}

// BenchmarkStacked checks 200 patches to one file of 5,000 lines, beside one patch to each of 200 files of 25.
func BenchmarkStacked(b *testing.B) {
	const patches, linesEach = 200, 25
	check := func(files int) func() {
		theirs := units(files, patches*linesEach/files)
		ours := maps.Clone(theirs)
		for n := range patches {
			name, at := fileName(n%files), n/files*linesEach+10
			lines := strings.SplitAfter(ours[name], "\n")
			hunk := fmt.Sprintf("@@ -%d,3 +%[1]d,3 @@\n %s-%s+static %[3]s %s", at, lines[at-1], lines[at], lines[at+1])
			ours[fmt.Sprintf("patches/%04d.patch", n)] = fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n%s", name, hunk)
			lines[at] = "static " + lines[at]
			ours[name] = strings.Join(lines, "")
		}
		f := newEmptyFork(b)
		commit(f.up, theirs)
		f.checkOut(commit(f.down, ours))
		f.driftgate("init", "--upstream", f.up.Dir, "--from", "src", "--to", "src", "--patches", "patches/*.patch")()
		return f.driftgate("check")
	}
	compare(b, nothing, check(1), check(patches))
}
