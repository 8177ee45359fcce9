package mirror_test

import (
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

func TestAFrozenFileIsNeverWritten(t *testing.T) {
	eachLine(t, `
		side   | row              | upstream | ours  | step  | new row                   | gate
		none   | mirror base      | fix      | base  | left! | same                      | red
		none   | mirror base      | -        | base  | left! | same                      | red
		none   | none             | base     | -     | left! | same                      | red
		none   | patch base/patch | fix      | patch | left! | same                      | red
		none   | patch base/clash | fix      | clash | left! | same                      | red
		theirs | patch base/patch | fix      | patch | left! | same                      | red
		# Its row may still advance.
		none   | mirror base      | fix      | fix   | row   | mirror fix                | green
		ours   | mirror base      | fix      | base  | row   | patch fix/base new-reason | green
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.settings = "frozen = ['lib/a.c']"
		var choices mirror.Choices
		if l["side"] != "none" {
			choices = choice(l["side"], "lib/a.c")
		}
		after := s.sync(t, choices)
		after.follows(l)
		want(t, "edits", len(after.Edits()), 0)
	})
}

func TestAFrozenFileIsNotRenamed(t *testing.T) {
	eachLine(t, `
		frozen    | row              | upstream | old   | new
		lib/old.c | mirror base      | base     | base  | -
		lib/old.c | patch base/patch | fix      | patch | -
		lib/new.c | mirror base      | base     | base  | -
		lib/new.c | patch base/patch | fix      | patch | -
	`, func(t *testing.T, l line) {
		s := renamedFile(l)
		s.settings = "frozen = ['" + l["frozen"] + "']"
		after := s.sync(t, mirror.Choices{})
		want(t, "step", after.step("new.c"), "left!")
		want(t, "edits", len(after.Edits()), 0)
		want(t, "old row", after.row("old.c"), l["row"])
		want(t, "gate", after.gate(), "red")
	})
}

func TestSubmodulesAreLeftToAPerson(t *testing.T) {
	eachLine(t, `
		row              | upstream      | ours          | step
		mirror submodule | fix+submodule | submodule     | left!
		mirror submodule | -             | submodule     | left!
		mirror submodule | base          | submodule     | left!
		mirror base      | submodule     | base          | left!
		none             | submodule     | -             | left!
		mirror submodule | fix+submodule | fix+submodule | row
	`, func(t *testing.T, l line) {
		after := oneFile(l).sync(t, mirror.Choices{})
		want(t, "step", after.step(subject), l["step"])
		want(t, "edits", len(after.Edits()), 0)
		want(t, "green", after.gate() == "green", l["step"] == "row")
	})
}

func TestAnLFSPointerIsLeftToAPerson(t *testing.T) {
	const pointer = "=version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"
	s := scene{rows: files{subject: "mirror base"}, upstream: files{subject: pointer}, ours: files{subject: "base"}}
	s.sync(t, mirror.Choices{}).follows(line{"step": "left!", "file": "base", "new row": "mirror base", "gate": "red"})

	// A long file that only starts like one is text.
	s.upstream[subject] = pointer + string(versionOf("base").content) + string(versionOf("fix").content)
	want(t, "step", s.sync(t, mirror.Choices{}).step(subject), "copy")
}

func TestANewFileTakesNoPlaceOfOurs(t *testing.T) {
	eachLine(t, `
		new file     | our file | its row      | step
		x            | x/own.c  | local -/mine | conflict!
		x/deep/new.c | x        | local -/mine | conflict!
		# What the same sync deletes is in nobody's way.
		x            | x/old.c  | mirror mine  | add
		x/deep/new.c | x        | mirror mine  | add
	`, func(t *testing.T, l line) {
		s := scene{rows: files{l["our file"]: l["its row"]}, upstream: files{l["new file"]: "base"}, ours: files{l["our file"]: "mine"}}
		after := s.sync(t, mirror.Choices{})
		want(t, "step", after.step(l["new file"]), l["step"])
		want(t, "our file stays", after.file(l["our file"]) == "mine", l["step"] != "add")
	})
}

func TestARenameThatIsHeldBackStaysInTheWay(t *testing.T) {
	// Upstream renames "b" to "x", where we have a folder, and makes "b" a folder.
	after := scene{
		rows:     files{"b": "patch base/patch", "x/own.c": "local -/mine"},
		upstream: files{"x": "base", "b/new.c": "=new\n"},
		ours:     files{"b": "patch", "x/own.c": "mine"},
	}.sync(t, mirror.Choices{})
	want(t, "the rename", after.step("x"), "conflict!")
	want(t, "the new file", after.step("b/new.c"), "conflict!")
	want(t, "edits", len(after.Edits()), 0)
}
