package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/mirror"
)

func TestAFileThatLeavesTheMapsStays(t *testing.T) {
	eachLine(t, `
		to            | content | step      | file | next
		../common/a.c | base    | conflict! | base | from = "common/a.c" and to = "lib/a.c"
		../common/z.c | fix     | conflict! | base | from = "common/z.c" and to = "lib/a.c"
		attic/a.c     | fix     | conflict! | base | from = "src/attic/a.c"
		o.c           | fix     | conflict! | base | --theirs lib/o.c
		../common/a.c | mine    | delete    | -    |
	`, func(t *testing.T, l line) {
		s := asRecorded("record", files{subject: "mirror base", "o.c": "omitted mine/-"})
		s.mapping, s.upstream[subject], s.upstream[l["to"]] = "exclude = ['attic']", absent, l["content"]
		after := s.sync(t, mirror.Choices{})
		want(t, "step", after.step(subject), l["step"])
		want(t, "file", after.file(subject), l["file"])
		want(t, "advice in "+after.stepAt(subject).Next(), strings.Contains(after.stepAt(subject).Next(), l["next"]), true)

		deleted := s.sync(t, choice("theirs", "lib/a.c"))
		base := asRecorded("record", s.rows)
		base.mapping = s.mapping
		audit, err := review.Compare(deleted.Input, new(base.atPin(t)))
		must(t, err)
		want(t, "weakenings", len(audit.Weakenings) > 0, l["step"] != "delete")
	})
}

func TestAnOmissionFollowsOnlyTheSameFile(t *testing.T) {
	eachLine(t, `
		row            | upstream | step  | file | gate
		omitted base/- | base     | row   | -    | green
		omitted base/- | fix      | left! | -    | red
		omitted base/- | mine     | add   | mine | green
		omitted =/-    | =        | add   | =    | green
	`, func(t *testing.T, l line) {
		l["old"], l["new"] = absent, absent
		after := renamedFile(l).sync(t, mirror.Choices{})
		want(t, "step", after.step("new.c"), l["step"])
		want(t, "file", after.file("new.c"), l["file"])
		want(t, "gate", after.gate(), l["gate"])
	})
}

func TestADeferredRenameGoesWholeOrNotAtAll(t *testing.T) {
	eachLine(t, `
		old row                                      | new row                     | step   | file      | gate
		deferred -/patch from=base was=patch         | deferred fix/- from=-         | left   | -         | green
		deferred -/patch from=base was=patch expired | deferred fix/- from=-         | rename | fix+patch | green
		deferred -/patch from=base was=patch         | deferred fix/- from=- expired | rename | fix+patch | green
		deferred -/patch from=base was=patch         | none                          | left!  | -         | red
		patch base/patch                             | deferred fix/- from=-         | left!  | -         | red
	`, func(t *testing.T, l line) {
		s := scene{rows: files{"old.c": l["old row"], "new.c": l["new row"]}, upstream: files{"new.c": "fix"}, ours: files{"old.c": "patch"}}
		after := s.sync(t, mirror.Choices{})
		want(t, "step", after.step("new.c"), l["step"])
		want(t, "file", after.file("new.c"), l["file"])
		want(t, "gate", after.gate(), l["gate"])
	})
}

func TestRowsFollowTheirMap(t *testing.T) {
	s := scene{
		rows:     files{"../old/a.c": "patch base/patch", "../old/b.c": "mirror mine", "../old/o.c": "omitted cut/-"},
		pinned:   files{"a.c": "base", "b.c": "mine", "o.c": "cut"},
		upstream: files{"a.c": "fix", "b.c": "mine", "o.c": "cut"},
		ours:     files{"a.c": "patch", "b.c": "mine"},
	}
	after := s.sync(t, mirror.Choices{})
	want(t, "rows", after.row("a.c")+", "+after.row("o.c")+", "+after.row("../old/a.c"), "patch fix/fix+patch, omitted cut/-, none")
	want(t, "gate", after.gate(), "green")

	// One shared file, such as a licence, does not make another folder's rows ours.
	s.rows["../old/a.c"], s.rows["../old/o.c"] = "patch edit/near", "omitted near/-"
	want(t, "an unrelated row", s.sync(t, mirror.Choices{}).row("../old/a.c"), "patch edit/near")

	s = scene{rows: files{"../old/a.c": "patch base/patch"}, upstream: files{"a.c": "base"}, ours: files{"../old/a.c": "patch"}}
	_, err := mirror.Sync(s.input(t), s.move(t), mirror.Choices{})
	wantError(t, err, "git mv")
}

func TestOurRenameIsNotRecordedAsOmittedAndLocal(t *testing.T) {
	for _, rows := range []files{{subject: "patch base/patch"}, {subject: "unreviewed base/-", "ours.c": "unreviewed -/patch+edit"}} {
		s := scene{rows: rows, upstream: files{subject: "base"}, ours: files{"ours.c": "patch+edit"}}
		plan, err := mirror.Record(s.atPin(t), request("reason", "lib"))
		must(t, err)
		want(t, "passed over", len(plan.Open()), 2)
		_, err = mirror.Record(s.atPin(t), request("local reason", "lib/ours.c"))
		must(t, err)

		s.upstream[subject] = "fix"
		want(t, "a choice for the folder", s.sync(t, choice("ours", "lib")).step(subject), "left!")
	}
}
