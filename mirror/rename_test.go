package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/mirror"
)

// renamedFile is the scene in which upstream has renamed old.c to new.c. The columns old and new hold our files.
func renamedFile(l line) scene {
	return scene{policy: l["policy"], rows: files{"old.c": l["row"]}, upstream: files{"new.c": l["upstream"]}, ours: files{"old.c": l["old"], "new.c": l["new"]}}
}

func (a aftermath) followsRename(l line) {
	a.t.Helper()
	want(a.t, "step", a.step("new.c"), l["step"])
	want(a.t, "from", a.stepAt("new.c").From, "lib/old.c")
	want(a.t, "file", a.file("new.c"), l["file"])
	want(a.t, "row", a.row("new.c"), l["new row"])
	want(a.t, "old file", a.file("old.c"), absent)
	want(a.t, "old row", a.row("old.c"), noRow)
	want(a.t, "gate", a.gate(), l["gate"])
}

func TestSyncFollowsARename(t *testing.T) {
	eachLine(t, `
		row                    | policy | upstream  | old   | new   | step      | file      | new row                   | gate
		mirror base            | both   | base      | base  | -     | rename    | base      | mirror base               | green
		mirror base            | allow  | fix       | edit  | -     | rename    | fix+edit  | mirror fix                | green
		mirror base            | record | fix       | edit  | -     | rename    | fix+edit  | mirror fix                | red
		patch base/patch       | both   | base      | patch | -     | rename    | patch     | patch base/patch          | green
		patch base/patch keeps | both   | fix       | patch | -     | rename    | fix+patch | patch fix/fix+patch keeps | green
		patch base/patch       | both   | fix+patch | patch | -     | rename    | fix+patch | mirror fix+patch          | green
		patch base/clash       | both   | fix       | clash | -     | conflict! | markers   | patch base/clash          | red
		omitted base/-         | both   | base      | -     | -     | row       | -         | omitted base/-            | green
		# We have moved our copy already.
		patch base/patch       | both   | base      | -     | patch | row       | patch     | patch base/patch          | green
		patch base/patch       | both   | fix       | -     | patch | rename    | fix+patch | patch fix/fix+patch       | green
	`, func(t *testing.T, l line) { renamedFile(l).sync(t, mirror.Choices{}).followsRename(l) })
}

func TestRefreshFollowsARenameThatWeMadeToo(t *testing.T) {
	eachLine(t, `
		row              | policy | upstream | old | new       | step | file      | new row             | gate
		mirror base      | both   | base     | -   | base      | row  | base      | mirror base         | green
		patch base/patch | both   | base     | -   | patch     | row  | patch     | patch base/patch    | green
		patch base/patch | both   | fix      | -   | fix+patch | row  | fix+patch | patch fix/fix+patch | green
		omitted base/-   | both   | base     | -   | -         | row  | -         | omitted base/-      | green
	`, func(t *testing.T, l line) { renamedFile(l).refresh(t).followsRename(l) })
}

func TestARenameThatWeHaveNotMadeLeavesRefreshRed(t *testing.T) {
	after := renamedFile(line{"row": "patch base/patch", "upstream": "base", "old": "patch", "new": absent}).refresh(t)
	want(t, "old row", after.row("old.c"), "patch base/patch")
	want(t, "new row", after.row("new.c"), noRow)
	want(t, "gate", after.gate(), "red")
}

func TestAChoiceFollowsARenameByEitherName(t *testing.T) {
	eachLine(t, `
		side   | path      | row              | upstream | old   | new | step   | file  | new row                    | gate
		ours   | lib/old.c | patch base/clash | fix      | clash | -   | row    | clash | patch fix/clash new-reason | green
		ours   | lib/new.c | patch base/clash | fix      | clash | -   | row    | clash | patch fix/clash new-reason | green
		theirs | lib/old.c | patch base/clash | fix      | clash | -   | rename | fix   | mirror fix                 | green
		theirs | lib/new.c | patch base/clash | fix      | clash | -   | rename | fix   | mirror fix                 | green
	`, func(t *testing.T, l line) { renamedFile(l).sync(t, choice(l["side"], l["path"])).followsRename(l) })
}

func TestWhatIsNoRenameKeepsOurPatchWhereItIs(t *testing.T) {
	eachLine(t, `
		case                      | row              | upstream | old   | new  | file
		the new file is unlike it | patch base/patch | mine     | patch | -    | mine
		we hold both names        | patch base/patch | base     | patch | mine | mine
		the new file is a symlink | patch base/patch | link     | patch | -    | link
		both files are empty      | patch =/patch    | =        | patch | -    | =
	`, func(t *testing.T, l line) {
		after := renamedFile(l).sync(t, mirror.Choices{})
		want(t, "step", after.step("old.c"), "conflict!")
		want(t, "old file", after.file("old.c"), "patch")
		want(t, "new file", after.file("new.c"), l["file"])
		want(t, "gate", after.gate(), "red")
	})
}

func TestAPatchGoesToTheBestSuccessor(t *testing.T) {
	for successor, upstream := range map[string]files{
		"b.c":     {"a.c": "fix+fix2+edit", "b.c": "fix"},
		"c.c":     {"a.c": "fix", "c.c": "base"},
		"z/old.c": {"a.c": "base", "z/old.c": "base"},
	} {
		after := scene{rows: files{"old.c": "patch base/patch"}, upstream: upstream, ours: files{"old.c": "patch"}}.sync(t, mirror.Choices{})
		want(t, successor+" comes from", after.stepAt(successor).From, "lib/old.c")
		want(t, "the other file", after.step("a.c"), "add")
	}
}

func TestTwoEqualFilesKeepTheirOwnPatches(t *testing.T) {
	after := scene{
		rows:     files{"x/a.c": "patch base/patch", "x/b.c": "patch base/edit"},
		upstream: files{"y/b.c": "base", "z/a.c": "base"},
		ours:     files{"x/a.c": "patch", "x/b.c": "edit"},
	}.sync(t, mirror.Choices{})
	want(t, "a.c", after.file("z/a.c"), "patch")
	want(t, "b.c", after.file("y/b.c"), "edit")
}

func TestOnlyExistingFollowsARename(t *testing.T) {
	s := scene{
		mapping:  "only_existing = true",
		rows:     files{"old.c": "mirror base"},
		pinned:   files{"old.c": "base", "twin.c": "base"},
		upstream: files{"new.c": "fix", "twin.c": "base"},
		ours:     files{"old.c": "base"},
	}
	after := s.sync(t, mirror.Choices{})
	after.followsRename(line{"step": "rename", "file": "fix", "new row": "mirror fix", "gate": "green"})
	want(t, "a file that was there before", after.file("twin.c"), absent)

	// Once a refresh has moved the pin past the rename, only history tells what was there before.
	in, before := s.input(t), s.move(t).Pinned
	plan, err := mirror.Sync(in, mirror.Move{Pinned: in.Upstream, History: history{beforeDeletion: map[string]drift.Snapshot{"src/old.c": before}}}, mirror.Choices{})
	carryOut(t, in, plan, err).followsRename(line{"step": "rename", "file": "fix", "new row": "mirror fix", "gate": "green"})
}

func TestAFileThatMovesToAFolderOfWhichWeHoldNothingIsFollowed(t *testing.T) {
	s := scene{
		mapping: "only_existing = true",
		rows:    files{"old.c": "patch base/patch"}, ours: files{"old.c": "patch"}, upstream: files{"sub/new.c": "fix"},
	}
	after := s.sync(t, mirror.Choices{})
	want(t, "files", after.file("old.c")+" "+after.file("sub/new.c"), "- fix+patch")
	want(t, "gate", after.gate(), "green")
}

func TestAFileThatLeavesTheMapsChangedIsAskedAbout(t *testing.T) {
	s := scene{rows: files{"old.c": "mirror base"}, ours: files{"old.c": "base"}, upstream: files{"../common/new.c": "fix"}}
	after := s.sync(t, mirror.Choices{})
	want(t, "step", after.step("old.c"), "conflict!")
	want(t, "it names the new place", strings.Contains(after.stepAt("old.c").Detail(), "common/new.c"), true)
	want(t, "file", after.file("old.c"), "base")
}

func TestAFileThatBothSidesRenamedWaits(t *testing.T) {
	s := scene{rows: files{"old.c": "patch base/patch"}, ours: files{"mine.c": "patch"}, upstream: files{"new.c": "fix"}}
	after := s.sync(t, mirror.Choices{})
	want(t, "steps", after.step("old.c")+" "+after.step("new.c"), "left! left!")
	want(t, "files", after.file("mine.c")+" "+after.file("new.c"), "patch -")
}
