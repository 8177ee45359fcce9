package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// tutorials holds, for each page, the repositories that it describes and what must be true at its end.
var tutorials = map[string]struct{ before, after string }{
	"reference/conflicts": {`
source core/src/alloc.c alloc
source core/src/list.c list
commit core
source ours/lib/alloc.c alloc 30=our_alloc
source ours/lib/list.c list '7=int our_count = 7;'
commit ours
cd ours
exits 0 driftgate init --upstream ../core --from src --to lib
exits 0 driftgate record --all --reason 'Our names.'
commit .
exec git config merge.tool both
exec git config mergetool.both.cmd 'git merge-file --union -p "$LOCAL" "$BASE" "$REMOTE" > "$MERGED"'
exec git config mergetool.both.trustExitCode true
exec git config mergetool.keepBackup false
cd ..
source core/src/alloc.c alloc 30=their_fix
source core/src/list.c list '7=long list_7 = 7;'
commit core
`, `
grep '^our_alloc\ntheir_fix$' lib/alloc.c
grep '^long our_count = 7;$' lib/list.c
exec git status --porcelain
! stdout .
`},
	"guide/shell-gate": {`
source core/src/alloc.c alloc
source core/src/log.c log
put core/README 'Not shared.\n'
commit core
exec git -C core rev-parse HEAD:src/alloc.c
capture ALLOC
exec git -C core rev-parse HEAD:src/log.c
capture LOG
source ours/src/alloc.c alloc 30=our_alloc
source ours/src/log.c log 30=collector
put ours/ci/shared.txt 'src/alloc.c\nsrc/log.c\n'
put ours/ci/drift.tsv '# Our notes.\n# Divergence: Our allocator.\nsrc/alloc.c\t'$ALLOC'\nsrc/log.c\t'$LOG'\n'
commit ours
source core/src/alloc.c alloc 5=fix
commit core
`, `
! stdout WARN
grep '(?s)fix.*our_alloc' src/alloc.c
grep '(?s)^# driftgate-baseline: 1\n.*# Our notes.\n# Divergence: Our allocator.\n' ci/drift.tsv
`},
}

func TestTutorials(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{}
	for name, tutorial := range tutorials {
		scripts[filepath.Base(name)] = tutorial.before + "cd ours\n" + tutorialSteps(readPage(t, name)) + tutorial.after
	}
	runScripts(t, scripts)
}

// recipes holds, for each section of setups.md, our copy, and the file that must get upstream's fix.
var recipes = map[string]struct{ copy, update, fixed string }{
	"Another tool":          {"source lib/src/a.c a\nput lib/.gitrepo '[subrepo]\\n\\tremote = ../core\\n\\tbranch = main\\n'", "", "lib/src/a.c"},
	"Releases":              {"source lib/a.c a", "", "lib/a.c"},
	"An archive":            {"source lib/a.c a", `replace driftgate.toml '"1.0"' '"1.1"'`, "lib/a.c"},
	"Patch files":           {"source lib/a.c a\ncommit .\nsource lib/a.c a 7=ours\ncommit .\nexec git format-patch -1 -o patches", "", "lib/a.c"},
	"Other names":           {"source lib/a.cpp a", "", "lib/a.cpp"},
	"Your own style":        {"put tools/style.sh 'tr t T'\nexec sh -c 'mkdir lib; git -C ../core show R_1_0:src/a.c | tr t T > lib/a.c'", "", "lib/a.c"},
	"Generated files":       {"source lib/all.c a", "", "lib/all.c"},
	"The same repository":   {"source include/a.h a\nsource tools/include/a.h a", "source include/a.h a 5=fix\ncommit .", "tools/include/a.h"},
	"A directory of copies": {"source deps/core/a.c a\nput deps/Makefile all:", "", "deps/core/a.c"},
}

func TestEachRecipeGoesGreenAndCarriesAFix(t *testing.T) {
	t.Parallel()
	const core = `source core/src/a.c a
commit core
exec git -C core tag R_1_0
source core/src/a.c a 5=fix
commit core
exec git -C core tag R_1_1
exec git -C core archive --prefix=core/ -o $WORK/core-1.0.tar.gz R_1_0
exec git -C core archive --prefix=core/ -o $WORK/core-1.1.tar.gz R_1_1
mkdir ours
cd ours
`
	scripts := map[string]string{}
	for _, section := range strings.Split(readPage(t, "guide/setups"), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		recipe, isKnown := recipes[title]
		if !isKnown {
			t.Fatalf("the recipe %q has no test", title)
		}
		scripts[strings.ReplaceAll(title, " ", "_")] = fmt.Sprintf("%s%s\ncommit .\n%scommit .\nexits 0 driftgate self-test --pinned\n! stdout WARN\n%s\n"+
			"exits 1 driftgate check\nexits 0 driftgate sync --commit\ngrep '^fix$' %s\n", core, recipe.copy, tutorialSteps(section), recipe.update, recipe.fixed)
	}
	runScripts(t, scripts)
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", name+".md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func runScripts(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, scriptParams(t, dir))
}

// tutorialSteps turns a page's sh blocks into commands, and its toml block into the config.
func tutorialSteps(page string) string {
	word := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^```(sh|toml)\n(.*?)\n```$").FindAllStringSubmatch(page, -1) {
		if block[1] == "toml" {
			fmt.Fprintf(&script, "put driftgate.toml %s\n", word(strings.ReplaceAll(block[2]+"\n", "\n", `\n`)))
			continue
		}
		for line := range strings.SplitSeq(block[2], "\n") {
			command, code, _ := strings.Cut(line, " # exits ")
			fmt.Fprintf(&script, "exits %s sh -c %s\n", cmp.Or(code, "0"), word(command))
		}
	}
	return script.String()
}
