package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

func wantNote(t *testing.T, notes []string, about, path string) {
	t.Helper()
	switch {
	case about == "none":
		want(t, "notes", strings.Join(notes, "\n"), "")
	case len(notes) != 1, !strings.Contains(notes[0], about), !strings.Contains(notes[0], path):
		t.Errorf("got the notes %q, want one with %q and %q", notes, about, path)
	}
}

func TestNotesOnFilesInScope(t *testing.T) {
	eachLine(t, `
		path        | row                   | upstream | ours       | note
		a.c         | mirror base           | fix      | base       | none
		a.c         | patch spdx/patch+spdx | base     | patch+spdx | from "BUSL-1.1" to none
		a.c         | mirror spdx           | fix+spdx | spdx       | none
		a.c         | omitted base/-        | fix      | -          | omitted
		a.c         | omitted base/-        | base     | -          | none
		LICENSE     | mirror base           | fix      | base       | licence file
		COPYING.txt | mirror base           | -        | base       | licence file
		Licence-MIT | none                  | base     | -          | licence file
		LICENSE     | mirror base           | exec     | base       | none
		license.go  | mirror base           | fix      | base       | none
		# A licence that comes or goes with its whole folder binds nothing that we had.
		sub/LICENSE | none                  | base     | -          | none
		sub/LICENSE | mirror base           | -        | base       | none
	`, func(t *testing.T, l line) {
		path := l["path"]
		s := scene{rows: files{path: l["row"]}, upstream: files{path: l["upstream"]}, ours: files{path: l["ours"]}}
		wantNote(t, s.sync(t, mirror.Choices{}).Notes, l["note"], path)
	})
}

func TestNotesOnFilesThatWeDoNotCopy(t *testing.T) {
	eachLine(t, `
		path                | pinned | upstream | note
		../LICENSE          | base   | fix      | licence file
		../LICENSE          | -      | base     | licence file
		../LICENSE          | base   | base     | none
		../LICENSES/MIT.txt | base   | fix      | licence file
		../other/LICENSE    | base   | fix      | none
		../README           | base   | fix      | none
		new.c               | -      | base     | only_existing
		old.c               | base   | fix      | none
		elsewhere/new.c     | -      | base     | none
	`, func(t *testing.T, l line) {
		s := scene{mapping: "only_existing = true", pinned: files{l["path"]: l["pinned"]}, upstream: files{l["path"]: l["upstream"], "../moved": "base"}}
		wantNote(t, s.sync(t, mirror.Choices{}).Notes, l["note"], strings.TrimPrefix(l["path"], "../"))
	})
}

func TestTheDigestWaitsForAMirrorThatWasNotRewritten(t *testing.T) {
	s := scene{
		settings:    "frozen = ['lib/a.c']",
		transforms:  renaming,
		staleDigest: true,
		rows:        files{subject: "mirror base/header", "b.c": "mirror base/header"},
		upstream:    files{subject: "base", "b.c": "base"},
		ours:        files{subject: "header", "b.c": "header"},
	}
	want(t, "without the rule that made it", s.sync(t, mirror.Choices{}).step("b.c"), "conflict!")
	after := s.sync(t, mirror.Choices{Theirs: []string{"lib/b.c"}})
	want(t, "the other file", after.file("b.c"), "renamed")
	want(t, "digest", after.Input.Baseline.Transforms(), "")
	want(t, "gate", after.gate(), "red")
}

func TestWhatCountsAsAnotherLicence(t *testing.T) {
	const tag = "=// SPDX-License-" + "Identifier: "
	for name, c := range map[string]struct {
		before, after files
		counts        bool
	}{
		"another year":              {files{"../LICENSE": "=Copyright 2020 A\nUse it.\n"}, files{"../LICENSE": "=Copyright 2021 B\nUse it.\n"}, false},
		"another name":              {files{"../COPYING": "=Use it.\n"}, files{"../LICENSE": "=Use it.\n"}, false},
		"a notice":                  {files{"../NOTICE": "=One.\n"}, files{"../NOTICE": "=Two.\n"}, false},
		"other terms":               {files{"../LICENSE": "=Use it.\n"}, files{"../LICENSE": "=Pay for it.\n"}, true},
		"beside our files":          {files{"sub/LICENSE": "=Use it.\n"}, files{"sub/LICENSE": "=Pay for it.\n"}, true},
		"another SPDX line":         {files{subject: tag + "MIT\n"}, files{subject: tag + "BUSL-1.1\n"}, true},
		"a first SPDX line":         {files{subject: "base"}, files{subject: tag + "MIT\n"}, false},
		"a first, restrictive line": {files{subject: "base"}, files{subject: "spdx"}, true},
		"a new file under the GPL":  {files{}, files{"n.c": "=/* You can redistribute it under the\n * terms of the GNU General Public License. */\n"}, true},
		"a mention of the GPL":      {files{}, files{"n.c": "=/* Avoids readline, which is GPL. */\n"}, false},
		"a new folder":              {files{}, files{"new/COPYING": "=Pay for it.\n", "new/n.c": "base"}, true},
		"a new folder of the same":  {files{"../LICENSE": "=Use it.\n"}, files{"../LICENSE": "=Use it.\n", "new/COPYING": "=Use it.\n", "new/n.c": "base"}, false},
		"a new file with a choice":  {files{}, files{"n.c": tag + "GPL-2.0-only OR MIT\n"}, false},
		"a new file of the same":    {files{subject: tag + "MIT\n"}, files{"n.c": tag + "MIT\nint n;\n"}, false},
		"a new file of another":     {files{subject: tag + "MIT\n"}, files{"n.c": tag + "GPL-3.0\nint n;\n"}, true},
	} {
		s := scene{rows: files{"sub/x.c": "mirror edit"}, pinned: c.before, upstream: c.after, ours: files{"sub/x.c": "edit"}}
		s.pinned["sub/x.c"], s.upstream["sub/x.c"] = "edit", "edit"
		want(t, name, len(s.sync(t, mirror.Choices{}).Relicensed) > 0, c.counts)
	}
}
