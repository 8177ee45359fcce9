package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

func choice(side, path string) mirror.Choices {
	if side == "ours" {
		return mirror.Choices{Ours: []string{path}}
	}
	return mirror.Choices{Theirs: []string{path}}
}

func TestAChoiceByName(t *testing.T) {
	eachLine(t, `
		side   | row                         | policy | upstream | ours         | step      | file | new row                          | gate
		theirs | patch base/clash            | both   | fix      | clash        | copy      | fix  | mirror fix                       | green
		theirs | patch base/patch            | both   | fix      | patch        | copy      | fix  | mirror fix                       | green
		theirs | patch base/patch            | both   | base     | patch        | copy      | base | mirror base                      | green
		theirs | patch base/patch keeps      | both   | fix      | patch        | copy      | fix  | mirror fix                       | green
		theirs | patch base/patch            | both   | fix      | base         | copy      | fix  | mirror fix                       | green
		theirs | patch base/patch            | both   | -        | patch        | delete    | -    | none                             | green
		theirs | omitted base/-              | both   | base     | -            | add       | base | mirror base                      | green
		theirs | local -/mine                | both   | base     | mine         | copy      | base | mirror base                      | green
		theirs | deferred fix/base from=base | both   | fix      | base         | copy      | fix  | mirror fix                       | green
		theirs | mirror base                 | both   | base     | base         | none      | same | same                             | green
		ours   | patch base/clash            | both   | fix      | clash        | row       | same | patch fix/clash new-reason       | green
		ours   | patch base/patch keeps      | both   | fix      | patch        | row       | same | patch fix/patch keeps new-reason | green
		ours   | patch base/patch            | both   | -        | patch        | row       | same | local -/patch new-reason         | green
		ours   | patch base/patch keeps      | both   | fix      | -            | row       | same | omitted fix/- new-reason         | green
		ours   | mirror base                 | both   | fix      | base         | row       | same | patch fix/base new-reason        | green
		ours   | none                        | both   | base     | -            | row       | same | omitted base/- new-reason        | green
		ours   | deferred fix/base from=base | both   | fix      | base         | row       | same | patch fix/base new-reason        | green
		ours   | patch base/patch            | both   | base     | patch        | none      | same | same                             | green
		ours   | patch base/patch            | both   | fix      | patch+marked | conflict! | same | same                             | red
	`, func(t *testing.T, l line) { oneFile(l).sync(t, choice(l["side"], "lib/"+subject)).follows(l) })
}

func TestAChoiceOfAFolderSettlesOnlyConflicts(t *testing.T) {
	eachLine(t, `
		side   | row                                    | policy | upstream | ours  | step   | file      | new row                    | gate
		theirs | patch base/clash                       | both   | fix      | clash | copy   | fix       | mirror fix                 | green
		theirs | patch base/patch                       | both   | -        | patch | delete | -         | none                       | green
		theirs | patch base/patch                       | both   | fix      | patch | merge  | fix+patch | patch fix/fix+patch        | green
		theirs | patch base/patch                       | both   | base     | patch | none   | same      | same                       | green
		theirs | omitted base/-                         | both   | fix      | -     | row    | same      | omitted fix/-              | green
		theirs | deferred fix/clash from=base was=patch | both   | fix      | clash | left   | same      | same                       | green
		ours   | patch base/clash                       | both   | fix      | clash | row    | same      | patch fix/clash new-reason | green
		ours   | patch base/patch                       | both   | fix      | patch | merge  | fix+patch | patch fix/fix+patch        | green
		ours   | mirror base                            | both   | fix      | base  | copy   | fix       | mirror fix                 | green
		ours   | patch base/patch                       | record | base     | base  | left!  | same      | same                       | red
	`, func(t *testing.T, l line) { oneFile(l).sync(t, choice(l["side"], "lib")).follows(l) })
}

func conflicts(paths ...string) scene {
	s := scene{rows: files{}, upstream: files{}, ours: files{}}
	for _, path := range paths {
		s.rows[path], s.upstream[path], s.ours[path] = "patch base/clash", "fix", "clash"
	}
	return s
}

func TestTheInnermostChoiceWins(t *testing.T) {
	s := conflicts("a.c", "sub/b.c", "sub/c.c", "subway.c")
	after := s.sync(t, mirror.Choices{Ours: []string{"lib/sub"}, Theirs: []string{"lib/sub/c.c", ""}})
	for path, file := range (files{"a.c": "fix", "sub/b.c": "clash", "sub/c.c": "fix", "subway.c": "fix"}) {
		want(t, path, after.file(path), file)
	}
	want(t, "gate", after.gate(), "green")

	after = s.sync(t, choice("theirs", "lib/sub"))
	want(t, "open steps", len(after.Open()), 2)
}

func TestKeepingOursSaysWhatWasPassedOver(t *testing.T) {
	for given, wanted := range map[string]string{"": usualReason + " | Kept ours", usualReason: usualReason + " | Kept ours", "Not for us.": "Not for us."} {
		after := conflicts(subject).sync(t, mirror.Choices{Ours: []string{"lib/a.c"}, Reason: given})
		if row, _ := after.Input.Baseline.Row("lib/a.c"); !strings.HasPrefix(row.Reason, wanted) {
			t.Errorf("with the reason %q, the row says %q", given, row.Reason)
		}
		want(t, "what our copy lacks", lines(after.stepAt(subject).Missing), "-line05 +fixed")
	}
}

func TestAChoiceMayReplaceTheMarkersOfAnEarlierSync(t *testing.T) {
	s := conflicts(subject)
	markers := s.sync(t, mirror.Choices{}).stepAt(subject).File
	for _, side := range []string{"ours", "theirs"} {
		step := s.sync(t, choice(side, "lib/a.c")).stepAt(subject)
		want(t, side+" writes", step.Writes, true)
		want(t, side+" may replace", step.Disposable, markers)
	}
}

func TestAChoiceNeedsNoMergeBase(t *testing.T) {
	s := conflicts(subject)
	s.gone = []string{"base"}
	want(t, "theirs", s.sync(t, choice("theirs", "lib/a.c")).row(subject), "mirror fix")
	want(t, "ours", s.sync(t, choice("ours", "lib/a.c")).row(subject), "patch fix/clash new-reason")
}

func TestBothSidesCannotBeChosen(t *testing.T) {
	s := conflicts(subject)
	_, err := mirror.Sync(s.input(t), s.move(t), mirror.Choices{Ours: []string{"lib"}, Theirs: []string{"lib"}})
	wantError(t, err, "both --ours and --theirs")
}
