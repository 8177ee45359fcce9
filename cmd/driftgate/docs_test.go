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
	"getting-started": {`
source core/src/alloc.c alloc
source core/src/list.c list
source core/src/win32.c win32
commit core
source ours/lib/alloc.c alloc 30=our_alloc
source ours/lib/list.c list
commit ours
source core/src/alloc.c alloc 5=fix
source core/src/list.c list 5=fix
commit core
`, `
stdout '1 mirrored \+ 1 merged'
! stdout WARN
grep '(?s)fix.*our_alloc' lib/alloc.c
`},
	"conflicts": {`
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
	"shell-gate": {`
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
	scripts := t.TempDir()
	for name, tutorial := range tutorials {
		page, err := os.ReadFile(filepath.Join("..", "..", "docs", name+".md"))
		if err == nil {
			script := tutorial.before + "cd ours\n" + tutorialSteps(string(page)) + tutorial.after
			err = os.WriteFile(filepath.Join(scripts, name+".txtar"), []byte(script), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, scriptParams(t, scripts))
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
