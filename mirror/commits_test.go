package mirror_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/mirror"
)

var theCommit = object.SHA1.Sum("commit", []byte("the commit"))

func commitOf(t *testing.T, before, after files) mirror.Commit {
	t.Helper()
	return mirror.Commit{ID: theCommit, Subject: "Mend it", Before: snapshot(t, "src", before, nil), After: snapshot(t, "src", after, nil)}
}

// changeIn reads the column commit, "before>after", as a change to the one file.
func changeIn(t *testing.T, l line) mirror.Commit {
	t.Helper()
	before, after, _ := strings.Cut(l["commit"], ">")
	return commitOf(t, files{subject: before}, files{subject: after})
}

// knowing lets an input read the blobs of some commits.
func knowing(in drift.Input, commits ...mirror.Commit) drift.Input {
	for _, c := range commits {
		in.Upstream.Store = object.Either(in.Upstream.Store, object.Either(c.Before.Store, c.After.Store))
	}
	return in
}

func (s scene) pick(t *testing.T, commits ...mirror.Commit) aftermath {
	t.Helper()
	in := knowing(s.atPin(t), commits...)
	plan, err := mirror.Pick(in, mirror.Move{}, commits, "")
	return carryOut(t, in, plan, err)
}

// reasonWords names the reasons of the one file's row.
func (a aftermath) reasonWords() string {
	row, _ := a.Input.Baseline.Row("lib/" + subject)
	text := cmp.Or(row.Deferral.WasReason, row.Reason)
	return cmp.Or(strings.NewReplacer(usualReason, "ours", baseline.PickReason(theCommit, "Mend it").String(), "picked", baseline.DeclineReason(theCommit, "No.").String(), "declined", " | ", " ").Replace(text), "none")
}

func TestPick(t *testing.T) {
	eachLine(t, `
		row                          | policy | ours       | commit        | step      | file           | new row                                   | reasons     | gate
		mirror base                  | both   | base       | base>fix      | copy      | fix            | patch base/fix new-reason                 | picked      | green
		mirror base                  | both   | base       | fix2>fix+fix2 | merge     | fix            | patch base/fix new-reason                 | picked      | green
		mirror base                  | both   | base       | base>exec     | mode      | exec           | patch base/exec new-reason                | picked      | green
		mirror base                  | both   | base       | base>-        | delete    | -              | omitted base/- new-reason                 | picked      | green
		none                         | both   | -          | ->base        | add       | base           | local -/base new-reason                   | picked      | green
		patch base/patch keeps       | both   | patch      | base>fix      | merge     | fix+patch      | patch base/fix+patch keeps new-reason     | ours picked | green
		header base/header           | both   | header     | base>fix      | merge     | fix+header     | patch base/fix+header new-reason          | ours picked | green
		unreviewed base/patch        | both   | patch      | base>fix      | merge     | fix+patch      | unreviewed base/fix+patch new-reason      | picked      | green
		patch base/fix               | both   | fix        | base>fix      | row       | same           | patch base/fix new-reason                 | ours picked | green
		patch base/fix               | both   | fix        | fix>base      | copy      | base           | mirror base                               | none        | green
		omitted base/-               | both   | -          | base>fix      | none      | same           | same                                      | ours        | green
		# An edit that nobody recorded survives, and stays red.
		mirror base                  | record | edit       | base>fix      | merge     | fix+edit       | patch base/fix new-reason                 | picked      | red
		patch base/patch             | record | patch+edit | base>fix      | merge     | fix+patch+edit | patch base/fix+patch new-reason           | ours picked | red
		patch base/clash             | record | edit       | base>fix      | merge!    | fix+edit       | same                                      | ours        | red
		# No row names a commit that is not in.
		patch base/clash             | record | clash      | base>fix      | conflict! | markers        | same                                      | ours        | red
		patch base/patch             | both   | patch      | base>-        | conflict! | same           | same                                      | ours        | green
		patch patch/patch+edit keeps | both   | patch+edit | patch>base    | conflict! | same           | same                                      | ours        | green
		none                         | both   | -          | base>fix      | conflict! | same           | same                                      | none        | green
	`, func(t *testing.T, l line) {
		s := asRecorded(l["policy"], files{subject: l["row"]})
		s.ours[subject] = l["ours"]
		after := s.pick(t, changeIn(t, l))
		after.follows(l)
		want(t, "reasons", after.reasonWords(), l["reasons"])
		want(t, "pin", after.Input.Baseline.Pin(), oldCommit)
	})
}

func TestPickLeavesADeferralRunning(t *testing.T) {
	after := asRecorded("record", files{subject: "deferred fix+fix2/base from=base"}).pick(t, changeIn(t, line{"commit": "base>fix"}))
	want(t, "row", after.row(subject), "deferred fix+fix2/fix from=base was=patch")
	want(t, "reasons", after.reasonWords(), "picked")
	want(t, "gate", after.gate(), "green")
}

func TestPickFindsAFileUnderItsOtherNames(t *testing.T) {
	renamedSince := commitOf(t, files{"new.c": "base"}, files{"new.c": "fix"})
	after := asRecorded("record", files{"old.c": "patch base/patch"}).pick(t, renamedSince)
	want(t, "renamed before the commit", after.file("old.c"), "fix+patch")

	renames := commitOf(t, files{"old.c": "base"}, files{"new.c": "fix"})
	after = asRecorded("record", files{"old.c": "mirror base"}).pick(t, renames)
	want(t, "a mirror", after.file("old.c")+" "+after.file("new.c"), "- fix")
	after = asRecorded("record", files{"old.c": "patch base/patch"}).pick(t, renames)
	want(t, "a patched file", after.file("old.c")+" "+after.file("new.c"), "fix+patch -")
	want(t, "notes", len(after.Notes), 1)
}

func TestSeveralPicksAreOnePlan(t *testing.T) {
	adds := commitOf(t, files{subject: "base"}, files{subject: "fix", "n.c": "mine"})
	edits := commitOf(t, files{subject: "fix", "n.c": "mine"}, files{subject: "fix+fix2", "n.c": "mine+cut"})
	clashes := commitOf(t, files{subject: "clash"}, files{subject: "resolved"})
	edits.ID, clashes.ID = oldCommit, newCommit
	s := asRecorded("record", files{subject: "patch base/patch"})
	after := s.pick(t, adds, edits)
	want(t, "steps", after.step(subject)+" "+after.step("n.c"), "merge add")
	want(t, "file", after.file(subject), "fix+fix2+patch")
	want(t, "gate", after.gate(), "green")

	after = s.pick(t, adds, clashes, edits)
	want(t, "the commit in conflict", after.stepAt(subject).Commit, clashes.ID)
	want(t, "a file of the commit after it", after.file("n.c"), "mine")
}

func TestPickNeedsThePin(t *testing.T) {
	_, err := mirror.Pick(asRecorded("record", files{subject: "mirror base"}).input(t), mirror.Move{}, []mirror.Commit{changeIn(t, line{"commit": "base>fix"})}, "")
	wantError(t, err, "onto the pin")
}

func TestASyncPastAPick(t *testing.T) {
	eachLine(t, `
		row                | policy | commit   | upstream | step   | file             | new row                       | gate
		mirror base        | both   | base>fix | fix      | row    | fix              | mirror fix                    | green
		mirror base        | both   | base>fix | fix+fix2 | copy   | fix+fix2         | mirror fix+fix2               | green
		patch base/patch   | both   | base>fix | fix      | row    | fix+patch        | patch fix/fix+patch           | green
		header base/header | both   | base>fix | fix+fix2 | merge  | fix+fix2+header  | header fix+fix2/fix+fix2+header | green
		# Upstream has since rewritten it, or taken it back.
		mirror base        | both   | base>fix | resolved | copy   | resolved         | mirror resolved               | green
		patch base/patch   | both   | base>fix | resolved | merge  | resolved+patch   | patch resolved/resolved+patch | green
		mirror base        | both   | base>fix | base     | copy   | base             | mirror base                   | green
		patch base/patch   | both   | base>fix | base     | merge  | patch            | patch base/patch              | green
		none               | both   | ->base   | fix      | copy   | fix              | mirror fix                    | green
		none               | both   | ->base   | -        | delete | -                | none                          | green
		mirror base        | both   | base>-   | fix      | add    | fix              | mirror fix                    | green
	`, func(t *testing.T, l line) {
		s, commit := asRecorded(l["policy"], files{subject: l["row"]}), changeIn(t, l)
		in := s.pick(t, commit).Input
		in.Upstream, in.Commit = snapshot(t, "src", files{subject: l["upstream"]}, []string{"base"}), newCommit
		in = knowing(in, commit)
		move := s.move(t)
		move.Picked = []mirror.Commit{commit}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		carryOut(t, in, plan, err).follows(l)
	})
}

func TestAPickThatOurCopyHasLostComesWithTheSync(t *testing.T) {
	s, commit := oneFile(line{"row": "patch base/patch", "upstream": "fix", "ours": "patch"}), changeIn(t, line{"commit": "base>fix"})
	in := knowing(s.input(t), commit)
	row, _ := in.Baseline.Row("lib/" + subject)
	row.Reason = row.Record().Reasons.With(baseline.PickReason(theCommit, "Mend it")).String()
	in.Baseline = in.Baseline.With([]baseline.Row{row}, nil)
	plan, err := mirror.Sync(in, mirror.Move{Pinned: s.move(t).Pinned, Picked: []mirror.Commit{commit}}, mirror.Choices{})
	want(t, "file", carryOut(t, in, plan, err).file(subject), "fix+patch")
}

func TestASyncPastADecline(t *testing.T) {
	eachLine(t, `
		row              | policy | ours  | commit   | upstream | step      | file       | new row                             | reasons       | gate
		mirror base      | both   | base  | base>fix | fix      | row       | same       | patch fix/base new-reason           | declined      | green
		mirror base      | both   | base  | base>fix | fix+fix2 | merge     | fix2       | patch fix+fix2/fix2 new-reason      | declined      | green
		patch base/patch | both   | patch | base>fix | fix+fix2 | merge     | fix2+patch | patch fix+fix2/fix2+patch new-reason | ours declined | green
		patch base/clash | both   | clash | base>fix | fix      | row       | same       | patch fix/clash new-reason          | ours declined | green
		mirror base      | record | edit  | base>fix | fix+fix2 | merge     | fix2+edit  | patch fix+fix2/fix2 new-reason      | declined      | red
		none             | both   | -     | ->base   | base     | row       | same       | omitted base/- new-reason           | declined      | green
		mirror base      | both   | base  | base>-   | -        | row       | same       | local -/base new-reason             | declined      | green
		# Upstream has taken it back, or deleted the file.
		mirror base      | both   | base  | base>fix | fix2     | merge     | fix2       | mirror fix2                         | none          | green
		mirror base      | both   | base  | base>fix | -        | delete    | -          | none                                | none          | green
		# Later commits build on it.
		mirror base      | both   | base  | base>fix | resolved | conflict! | markers    | same                                | none          | red
		none             | both   | -     | ->base   | fix      | conflict! | same       | same                                | none          | red
	`, func(t *testing.T, l line) {
		s, commit := oneFile(l), changeIn(t, l)
		in := knowing(s.input(t), commit)
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		plan, err := mirror.Sync(in, mirror.Move{Pinned: s.move(t).Pinned, Declined: []mirror.Commit{commit}}, mirror.Choices{})
		after := carryOut(t, in, plan, err)
		after.follows(l)
		want(t, "reasons", after.reasonWords(), l["reasons"])
	})
}

func TestADeclineThatThePinHasCountsOnlyForARowBehindIt(t *testing.T) {
	for row, file := range map[string]string{"mirror base": "fix2", "mirror fix": "fix+fix2"} {
		s, commit := asRecorded("record", files{subject: row}), changeIn(t, line{"commit": "base>fix"})
		s.pinned, s.upstream[subject], commit.InPin = files{subject: "fix+cut"}, "fix+fix2", true
		in := knowing(s.input(t), commit)
		plan, err := mirror.Sync(in, mirror.Move{Pinned: s.move(t).Pinned, Declined: []mirror.Commit{commit}}, mirror.Choices{})
		want(t, row, carryOut(t, in, plan, err).file(subject), file)
	}
}
