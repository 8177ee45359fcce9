package mirror_test

import (
	"strings"
	"testing"
)

func TestWeakeningsOfTheConfig(t *testing.T) {
	const verify = "[[upstream.verify]]; run = ['make']; "
	with := func(table, keys string) scene {
		s := asRecorded("", files{subject: "mirror base"})
		keys = strings.ReplaceAll(strings.ReplaceAll(keys, "VERIFY", verify), "; ", "\n")
		switch table {
		case "map":
			s.mapping = keys
		case "policy":
			s.policy = keys
		case "transform":
			s.transforms = "[[upstream.transform]]\n" + keys
		default:
			s.settings = keys
		}
		return s
	}
	eachLine(t, `
		in        | before                     | after                                | weakening
		policy    | record                     | allow                                | policy is looser
		policy    | allow                      | record                               | none
		upstream  | ref = 'main'               | ref = 'stable'                       | from "main" to "stable"
		upstream  | tags = '^1'                | tags = '~1.1'                        | from tags "^1" to tags "~1.1"
		upstream  | watch = ['lib/a.c']        |                                      | watch on lib/a.c
		upstream  |                            | watch = ['lib/a.c']                  | none
		upstream  | frozen = ['lib/a.c']       |                                      | no longer frozen
		upstream  | VERIFY                     |                                      | verify command
		upstream  | VERIFY                     | VERIFY optional = true               | verify command
		upstream  | VERIFY artifacts = ['x']   | VERIFY                               | verify command
		upstream  | VERIFY optional = true     | VERIFY artifacts = ['x']             | none
		transform | replace = 'x1'; with = 'y' | replace = 'x2'; with = 'y'           | transforms changed
		upstream  |                            | [[upstream.format]]; run = ['style'] | now runs "style"
		map       |                            | rename = { 'x.c' = 'y.c' }           | another rename
		map       |                            | exclude = ['*.h']                    | narrowed
		map       | exclude = ['*.h']          |                                      | none
		map       |                            | only_existing = true                 | narrowed
		map       | only_existing = true       |                                      | none
		map       |                            | include = ['a*']                     | narrowed
		map       | include = ['a*', 'b*']     | include = ['a*']                     | narrowed
		map       | include = ['a*']           | include = ['a*', 'b*']               | none
		map       | include = ['a*']           |                                      | none
	`, func(t *testing.T, l line) {
		wantNote(t, reviewOf(t, with(l["in"], l["before"]), with(l["in"], l["after"])).Weakenings, l["weakening"], "")
	})
}

func TestWeakeningsOfARow(t *testing.T) {
	eachLine(t, `
		before                              | path      | after                       | weakening
		patch base/patch keeps              | a.c       | patch base/patch            | no longer has keeps=
		patch base/patch keeps              | a.c       | mirror base                 | no longer has keeps=
		patch base/patch                    | a.c       | patch base/patch keeps      | none
		patch base/patch keeps              | renamed.c | patch base/patch keeps      | none
		header base/header                  | a.c       | patch base/header           | from header to patch
		whitespace base/space               | a.c       | patch base/space            | from whitespace to patch
		patch base/header                   | a.c       | header base/header          | none
		deferred fix/base from=base expired | a.c       | deferred fix/base from=base | extended
		deferred fix/base from=base         | a.c       | deferred fix/base from=base | none
	`, func(t *testing.T, l line) {
		audit := reviewOf(t, asRecorded("", files{subject: l["before"]}), asRecorded("", files{l["path"]: l["after"]}))
		wantNote(t, audit.Weakenings, l["weakening"], "lib/a.c")
	})
}

func TestAPathThatLeavesTheScopeIsAWeakening(t *testing.T) {
	// The config stays as it is: only_existing forgets a file that loses both its row and its copy.
	before := asRecorded("", files{subject: "mirror base"})
	after := scene{upstream: before.upstream}
	before.mapping, after.mapping = "only_existing = true", "only_existing = true"
	wantNote(t, reviewOf(t, before, after).Weakenings, "left the scope", "lib/a.c")
}
