//go:build unix

package model

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// TestTheOracleCatchesALiar wraps the product in scripts that each break one promise.
func TestTheOracleCatchesALiar(t *testing.T) {
	honest := newRunner(t)
	const opening = " start:1 copy:1 patch:3 init:1 commit:1 "
	for _, c := range []struct{ kind, lie, history string }{
		{"false green", `[ "$1" = check ] && exit 0`, "allow" + opening + "up-edit:1"},
		{"false green", `[ "$1" = sync ] && { "$real" "$@"; git checkout -q HEAD -- lib; exit 0; }`, "allow" + opening + "up-edit:1 sync:1"},
		{"green over a lost patch", `[ "$1" = check ] && exit 0`, "record start:1 copy:1 init:1 patch:3 overwrite:1 overwrite:2 overwrite:3 overwrite:4"},
		{"lost edit", `[ "$1" = sync ] && { sed -i.old /_our/d lib/*.c; rm lib/*.old; exit 1; }`, "allow" + opening + "sync:1"},
		{"doubled line", `[ "$1" = sync ] && { sed -i.old /_up1/p lib/*.c; rm lib/*.old; exit 1; }`, "allow" + opening + "sync:1"},
		{"silent deletion", `[ "$1" = sync ] && { rm lib/*; exit 1; }`, "allow start:1 copy:1 init:1 up-move-out:1 sync:1"},
		{"bad commit", `[ "$1" = sync ] && { git commit -qm Sync lib; exit 0; }`, "record" + opening + "edit:1 sync-commit:1"},
		{"false green", `[ "$1" = check ] && exit 0`, "record start:1 archives:1 copy:1 init:1 up-reroll:1"},
		{"false green", `[ "$1" = check ] && exit 0`, "record start:1 renames:1 copy:1 init:1 up-add:1"},
		{"green against the patches", `[ "$1" = check ] && exit 0`, "allow" + opening + "export-series:1 overwrite:1 overwrite:2 overwrite:3 overwrite:4"},
		{"lost edit", `[ "$1" = sync ] && { rm patches/*.patch; exit 1; }`, "allow" + opening + "export-series:1 sync:1"},
		{"overwritten file", `[ "$1" = export ] && echo >> driftgate.toml`, "allow" + opening + "export-series:1"},
		{"overwritten file", `[ "$1" = import ] && echo >> .braids.json`, "allow start:1 copy:1 import:1"},
		{"false green", `[ "$1" = check ] && exit 0`, "record start:1 maps:1 copy:1 init:1 up-edit:2"},
		{"false green", `[ "$1" = check ] && { "$real" check --name up || "$real" check --name two; exit; }`, "record start:1 upstreams:1 copy:1 init:1 sync-one:1"},
		{"overwritten file", `[ "$1" = sync ] && set -- sync`, "record start:1 upstreams:1 copy:1 init:1 sync-one:1"},
		{"false green", `[ "$1" = check ] && exit 0`, "record start:1 same-repository:1 copy:1 init:1 up-edit:1"},
		{"overwritten file", `[ "$1" = sync ] && cp lib/* src`, "allow start:1 same-repository:1 copy:1 patch:3 init:1 sync:1"},
		{"false green", `[ "$1" = check ] && exit 0`, "record start:1 transforms:1 copy:1 init:1 up-edit:1"},
		{"lost transform", `[ "$1" = sync ] && exit 0`, "allow" + opening + "switch-transform:1 sync:1"},
		{"stale output", `[ "$1" = sync ] && { "$real" "$@"; git checkout -q HEAD -- generated.c; exit 0; }`, "record start:1 generator:1 copy:1 init:1 commit:1 up-edit:1 sync:1"},
		{"lost edit", `[ "$1" = sync ] && set -- sync --theirs generated.c`, "record start:1 generator:1 copy:1 init:1 edit-output:1 up-edit:1 sync:1"},
		{"lost edit", `[ "$1" = sync ] && { "$real" "$@"; sed -i.old 's/^    /	/' lib/*.c; rm lib/*.old; exit 1; }`, "record start:1 formatter:1 copy:1 init:1 reformat:1 sync:1"},
		{"crash", `[ "$1" = sync ] && exit 3`, "allow" + opening + "sync:1"},
	} {
		h, err := parseHistory(c.history)
		if err != nil {
			t.Fatal(err)
		}
		if w := honest.play(h); w.fault != nil {
			t.Errorf("without a lie: %s", report(h, w))
		}
		liar := honest
		liar.binary = filepath.Join(t.TempDir(), "liar")
		must(os.WriteFile(liar.binary, fmt.Appendf(nil, "#!/bin/sh\nreal=%q\n%s\nexec \"$real\" \"$@\"\n", honest.binary, c.lie), 0o700))
		if w := liar.play(h); w.fault == nil || w.fault.kind != c.kind {
			t.Errorf("%s should give a %s, and gives %s", c.lie, c.kind, report(h, w))
		}
	}
}
