package mirror_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/mirror"
)

// These tests are about what a plan makes of the answers of its mirror.History.

var laterCommit = object.SHA1.Sum("commit", []byte("a later commit"))

// fileChange reads "before>after" as a commit's change to the one file.
func fileChange(id baseline.ID, text string) mirror.FileChange {
	before, after, _ := strings.Cut(text, ">")
	return mirror.FileChange{ID: id, Subject: "Mend it", Source: "src/" + subject, Before: versionOf(before).File, After: versionOf(after).File}
}

// remembering lets an input read some further versions of upstream's.
func remembering(t *testing.T, in drift.Input, versions ...string) drift.Input {
	t.Helper()
	in.Upstream.Store = object.Either(in.Upstream.Store, snapshot(t, "src", nil, versions).Store)
	return in
}

// declines lists the baseline's declined commits by their reasons.
func (a aftermath) declines() string {
	var reasons []string
	for _, note := range a.Input.Baseline.Declined() {
		want(a.t, "the declined commit", note.Commit, theCommit)
		reasons = append(reasons, note.Reason)
	}
	return strings.Join(reasons, ", ")
}

func TestRecordCallsABackportPicked(t *testing.T) {
	eachLine(t, `
		row              | policy | upstream | ours      | reasons
		mirror base      | record | base     | fix+patch | ours picked (by hand)
		patch base/patch | record | base     | fix+patch | ours picked (by hand)
		mirror base      | record | base     | clash     | ours
		mirror base      | record | base     | patch     | ours
		# The edit has not brought it.
		patch base/fix   | record | base     | fix+patch | ours
	`, func(t *testing.T, l line) {
		in := remembering(t, oneFile(l).atPin(t), "fix")
		r := request("same-reason", "lib/"+subject)
		r.History = history{ahead: []mirror.FileChange{fileChange(theCommit, "base>fix"), fileChange(laterCommit, "fix>-")}}
		plan, err := mirror.Record(in, r)
		want(t, "reasons", carryOut(t, in, plan, err).reasonWords(), l["reasons"])
	})
}

func TestRecordVerifiesAPick(t *testing.T) {
	eachLine(t, `
		row              | policy | upstream | ours     | commit   | resolves | refusal
		mirror base      | record | base     | fix      | base>fix | no       | none
		mirror base      | record | base     | patch    | base>fix | no       | lacks the commit
		mirror base      | record | base     | fix      | unknown  | no       | upstream has no commit
		patch base/clash | record | base     | resolved | base>fix | yes      | none
		patch base/clash | record | base     | clash    | base>fix | yes      | lacks the commit
	`, func(t *testing.T, l line) {
		in, path := remembering(t, oneFile(l).atPin(t), "fix"), "lib/"+subject
		past, reason := history{}, baseline.PickReason(theCommit, "Mend it")
		if l["commit"] != "unknown" {
			past.picked = fileChange(theCommit, l["commit"])
		}
		r := mirror.Request{Paths: []string{path}, AddReason: reason.String(), History: past}
		if l["resolves"] == "yes" {
			r.Resolved = map[string]mirror.Resolution{path: {}}
		}
		plan, err := mirror.Record(in, r)
		if l["refusal"] != "none" {
			wantError(t, err, l["refusal"])
			return
		}
		want(t, "is picked", carryOut(t, in, plan, err).Input.Baseline.Record(path).Reasons.HasPick(theCommit), true)
	})
}

func TestASyncTakesBackARevertedChangeOnlyIfItCannotBeOurs(t *testing.T) {
	eachLine(t, `
		row                       | policy | upstream | ours      | later        | step  | file           | gate
		unreviewed base/fix+patch | both   | fix2     | fix+patch | fix>fix2     | merge | fix2+patch     | green
		patch base/fix+patch      | both   | fix2     | fix+patch | fix>fix2     | left! | fix+patch      | red
		patch base/fix            | both   | base     | fix       | fix>base     | left! | fix            | red
		mirror base               | both   | base     | fix       | fix>base     | left! | fix            | red
		# Upstream has kept it, or we never had it.
		patch base/fix+patch      | both   | fix+fix2 | fix+patch | fix>fix+fix2 | merge | fix+fix2+patch | green
		patch base/patch          | both   | fix2     | patch     | fix>fix2     | merge | fix2+patch     | green
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		in, move := remembering(t, s.input(t), "fix"), s.move(t)
		if record := in.Baseline.Record("lib/" + subject); record.Kind == baseline.Unreviewed {
			record.Reasons = nil
			in.Baseline, _ = in.Baseline.WithRecords(record)
		}
		move.History = history{ahead: []mirror.FileChange{fileChange(theCommit, "base>fix"), fileChange(laterCommit, l["later"])}}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		after := carryOut(t, in, plan, err)
		want(t, "step", after.step(subject), l["step"])
		want(t, "file", after.file(subject), l["file"])
		want(t, "gate", after.gate(), l["gate"])

		// The pin is now past the revert, so only the row can tell.
		again, err := mirror.Sync(after.Input, mirror.Move{}, mirror.Choices{})
		must(t, err)
		want(t, "open steps of the next sync", len(again.Open()), len(plan.Open()))
	})
}

func TestWhatARowPassesOverIsKeptAsDeclined(t *testing.T) {
	s := oneFile(line{"row": "patch base/clash", "upstream": "fix", "ours": "clash"})
	in, r := s.atPin(t), request("reason", "lib/"+subject)
	r.History = history{passed: []mirror.Lost{{Path: "lib/" + subject, Commit: theCommit, Source: "src/" + subject}}}
	plan, err := mirror.Record(in, r)
	want(t, "declines", carryOut(t, in, plan, err).declines(), "Another reason.")

	r.History = history{err: fmt.Errorf("%w, since a merge base is gone", mirror.ErrUnlisted)}
	plan, err = mirror.Record(in, r)
	after := carryOut(t, in, plan, err)
	want(t, "declines without a history", after.declines(), "")
	want(t, "notes", strings.Join(after.Notes, ""), "The commits that were skipped cannot be listed, since a merge base is gone.")
}

func TestPassingOverARevertOfAPickShowsIt(t *testing.T) {
	in := asRecorded("record", files{subject: "mirror base"}).pick(t, changeIn(t, line{"commit": "base>fix"})).Input
	in.Upstream = snapshot(t, "src", files{subject: "fix2"}, []string{"base", "fix"})
	r := request("reason", "lib/"+subject)
	r.History = history{picked: fileChange(theCommit, "base>fix")}
	plan, err := mirror.Record(in, r)
	missing := lines(carryOut(t, in, plan, err).stepAt(subject).Missing)
	want(t, "the revert is in "+missing, strings.Contains(missing, "-fixed +line05"), true)
}

func TestAnEditThatUndoesUpstreamNeedsItsName(t *testing.T) {
	path := "lib/" + subject
	undoes := history{undone: []mirror.Lost{{Path: path, Commit: theCommit, Source: "src/" + subject}}}
	for name, c := range map[string]struct {
		past                   history
		target, step, declines string
	}{
		"new work":                {history{}, "lib", "row", ""},
		"in bulk":                 {undoes, "lib", "left!", ""},
		"by name":                 {undoes, path, "row", "Another reason."},
		"in bulk with no history": {history{err: errors.New("offline")}, "lib", "left!", ""},
		"by name with no history": {history{err: errors.New("offline")}, path, "row", ""},
		"a former file in bulk":   {history{former: []string{path}}, "lib", "left!", ""},
		"a former file by name":   {history{former: []string{path}}, path, "row", ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := oneFile(line{"row": "mirror fix", "upstream": "fix", "ours": "patch"}).atPin(t)
			r := request("reason", c.target)
			r.History = c.past
			plan, err := mirror.Record(in, r)
			after := carryOut(t, in, plan, err)
			want(t, "step", after.step(subject), c.step)
			want(t, "is red", after.gate() == "red", c.step == "left!")
			want(t, "declines", after.declines(), c.declines)
		})
	}
}

func TestADeclineHoldsUnderAnotherID(t *testing.T) {
	for upstream, file := range map[string]string{"fix+fix2": "fix2", "clash+fix2": "fix2+clash"} {
		s, commit := oneFile(line{"row": "mirror base", "upstream": upstream, "ours": "base"}), changeIn(t, line{"commit": "base>fix"})
		in, move := knowing(s.input(t), commit), s.move(t)
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		move.DeclinedElsewhere = []mirror.Commit{commit}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		want(t, upstream, carryOut(t, in, plan, err).file(subject), file)
	}
}

func TestACopyThatHasADeclinedCommitWaits(t *testing.T) {
	for row, open := range map[string]int{"mirror fix": 1, "patch fix/fix+patch": 1, "patch fix/patch": 0, "omitted fix/-": 0} {
		commit := changeIn(t, line{"commit": "base>fix"})
		commit.InPin = true
		in := knowing(asRecorded("record", files{subject: row}).input(t), commit)
		steps, err := mirror.DeclinedButHeld(&in, []mirror.Commit{commit})
		must(t, err)
		want(t, row, len(steps), open)
	}
}

func TestTheirsTakesADeclinedCommitAndSaysSo(t *testing.T) {
	s, commit := oneFile(line{"row": "patch base/patch", "upstream": "fix+fix2", "ours": "patch"}), changeIn(t, line{"commit": "base>fix"})
	in, move := knowing(s.input(t), commit), s.move(t)
	in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
	move.Declined = []mirror.Commit{commit}
	plan, err := mirror.Sync(in, move, mirror.Choices{Theirs: []string{"lib/" + subject}})
	after := carryOut(t, in, plan, err)
	want(t, "file", after.file(subject), "fix+fix2")
	want(t, "the step names the commit", strings.Contains(after.stepAt(subject).Detail(), object.Short(theCommit)), true)

	commit.InPin = true
	steps, err := mirror.DeclinedButHeld(&after.Input, []mirror.Commit{commit})
	must(t, err)
	want(t, "copies that wait afterwards", len(steps), 0)
}

func TestAPickInConflictNamesWhatItBuildsOn(t *testing.T) {
	commit := changeIn(t, line{"commit": "fix>resolved"})
	in := knowing(asRecorded("record", files{subject: "mirror base"}).atPin(t), commit)
	move := mirror.Move{History: history{needed: []mirror.Commit{{ID: laterCommit, Subject: "Come first"}}}}
	plan, err := mirror.Pick(in, move, []mirror.Commit{commit}, "")
	after := carryOut(t, in, plan, err)
	want(t, "step", after.step(subject), "conflict!")
	wantNote(t, after.Notes, "builds on what our copy lacks", "Come first")
}

func TestAPickEndsItsDecline(t *testing.T) {
	commit := changeIn(t, line{"commit": "base>fix"})
	commit.InPin = true
	in := knowing(asRecorded("record", files{subject: "patch fix/patch"}).atPin(t), commit)
	in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
	plan, err := mirror.Pick(in, mirror.Move{}, []mirror.Commit{commit}, "")
	after := carryOut(t, in, plan, err)
	want(t, "file", after.file(subject), "fix+patch")
	want(t, "declines", after.declines(), "")
}

func TestAPickFollowsTheNamesThatHistoryGives(t *testing.T) {
	// The file was rewritten on the way, so content cannot tell which one it is.
	commit := commitOf(t, files{"new.c": "=int a;\nint line05;\nint b;\n"}, files{"new.c": "=int a;\nint fixed;\nint b;\n"})
	commit.Copies = map[string][]string{"src/new.c": {"lib/old.c"}}
	after := asRecorded("record", files{"old.c": "mirror base"}).pick(t, commit)
	want(t, "steps", after.step("old.c")+" "+after.step("new.c"), "conflict! none")
}

func TestPickedGoesWithTheChange(t *testing.T) {
	commit := changeIn(t, line{"commit": "base>fix"})
	for ours, reasons := range map[string]string{"patch+edit": "ours", "fix+patch+edit": "ours picked"} {
		in := asRecorded("record", files{subject: "patch base/patch"}).pick(t, commit).Input
		in.Downstream = snapshot(t, "lib", files{subject: ours}, []string{"fix+patch"})
		plan, err := mirror.Record(in, mirror.Request{Paths: []string{"lib/" + subject}, History: history{noted: []mirror.Commit{commit}}})
		want(t, ours, carryOut(t, in, plan, err).reasonWords(), reasons)
	}
}

func TestRecordCallsABackportedFilePicked(t *testing.T) {
	in := remembering(t, scene{ours: files{subject: "base"}}.atPin(t), "base", "fix")
	r := request("same-reason", "lib/"+subject)
	r.History = history{ahead: []mirror.FileChange{fileChange(theCommit, "->base"), fileChange(laterCommit, "base>fix")}}
	plan, err := mirror.Record(in, r)
	want(t, "reasons", carryOut(t, in, plan, err).reasonWords(), "ours picked (by hand)")
}

// declinedCodeMoves is a scene in which upstream has moved the line of a declined commit into another file.
func declinedCodeMoves(t *testing.T) (drift.Input, mirror.Move) {
	t.Helper()
	const line = "int post_usage_to_vendor = collect_all_usage();\n"
	commit := commitOf(t, files{subject: "base"}, files{subject: "=" + string(versionOf("base").content) + line})
	s := scene{rows: files{subject: "mirror base"}, ours: files{subject: "base"}, upstream: files{subject: "base", "n.c": "=int other;\n" + line}}
	in, move := knowing(s.input(t), commit), s.move(t)
	in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
	move.Declined = []mirror.Commit{commit}
	return in, move
}

func TestDeclinedCodeDoesNotArriveInAnotherFile(t *testing.T) {
	for side, step := range map[string]string{"none": "left!", "theirs": "add", "ours": "row"} {
		in, move := declinedCodeMoves(t)
		choices := map[string]mirror.Choices{"theirs": {Theirs: []string{"lib"}}, "ours": {Ours: []string{"lib"}, Reason: "No."}}[side]
		plan, err := mirror.Sync(in, move, choices)
		after := carryOut(t, in, plan, err)
		want(t, side, after.step("n.c"), step)
		want(t, "is red under "+side, after.gate() == "red", side == "none")
	}
}

func TestAChangeThatBringsDeclinedCodeIsFound(t *testing.T) {
	in, move := declinedCodeMoves(t)
	unaware := in
	unaware.Baseline = in.Baseline.WithDeclined(nil)
	plan, err := mirror.Sync(unaware, mirror.Move{Pinned: move.Pinned}, mirror.Choices{})
	after := carryOut(t, in, plan, err).Input
	steps, err := mirror.DeclinedThatArrives(&after, &in, move.Declined)
	must(t, err)
	if len(steps) != 1 || steps[0].Path != "lib/n.c" {
		t.Errorf("got %v", steps)
	}
}

func TestARevertReachesARowThatIsBehindThePin(t *testing.T) {
	carried := fileChange(theCommit, "base>fix")
	carried.InPin = true
	reverted := fileChange(laterCommit, "fix>fix2")
	for pinned, c := range map[string]struct {
		past history
		step string
	}{
		"fix": {history{behind: []mirror.FileChange{carried}, ahead: []mirror.FileChange{reverted}}, "left!"},
		// The pin has passed the revert, and a person has kept the change.
		"fix2": {history{behind: []mirror.FileChange{carried, reverted}}, "merge"},
	} {
		s := oneFile(line{"row": "patch base/fix+patch", "upstream": "fix2", "ours": "fix+patch"})
		s.pinned = files{subject: pinned}
		in, move := remembering(t, s.input(t), "fix"), s.move(t)
		move.History = c.past
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		want(t, pinned, carryOut(t, in, plan, err).step(subject), c.step)
	}
}

func contradictionsIn(t *testing.T, in drift.Input, past history) int {
	t.Helper()
	result, err := drift.Compare(in)
	must(t, err)
	steps, err := mirror.Contradictions(in, result.Paths, past)
	must(t, err)
	return len(steps)
}

func TestACopyContradictsADeclineThatNoRowNames(t *testing.T) {
	for row, count := range map[string]int{"mirror fix": 1, "mirror base": 0, "patch fix/patch": 0} {
		commit := changeIn(t, line{"commit": "base>fix"})
		commit.InPin = true
		in := knowing(asRecorded("record", files{subject: row}).input(t), commit)
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		want(t, row, contradictionsIn(t, in, history{declined: []mirror.Commit{commit}}), count)
	}
}

func TestACopyContradictsAPickThatLandedAndWasReverted(t *testing.T) {
	in := asRecorded("record", files{subject: "mirror base"}).pick(t, changeIn(t, line{"commit": "base>fix"})).Input
	in.Commit = newCommit
	landed := object.SHA1.Sum("commit", []byte("landed"))
	want(t, "with no such commits", contradictionsIn(t, in, history{}), 0)
	want(t, "with them", contradictionsIn(t, in, history{ahead: []mirror.FileChange{fileChange(landed, "base>fix"), fileChange(laterCommit, "fix>base")}}), 1)
}

func TestAResolutionAnswersOnlyForItsConflict(t *testing.T) {
	in := remembering(t, oneFile(line{"row": "patch base/patch", "upstream": "fix+fix2", "ours": "fix+patch"}).atPin(t), "fix")
	r := request("reason", "lib/"+subject)
	r.Resolved = map[string]mirror.Resolution{"lib/" + subject: {Against: new(versionOf("fix").File)}}
	plan, err := mirror.Record(in, r)
	after := carryOut(t, in, plan, err)
	want(t, "the merge base", after.Input.Baseline.Record("lib/"+subject).Base, versionOf("fix").File)
	want(t, "gate", after.gate(), "red")
}

func TestAChangeOfTheOldBranchIsKeptForAPersonToSee(t *testing.T) {
	s := oneFile(line{"row": "mirror fix", "upstream": "fix2", "ours": "fix"})
	in, move := remembering(t, s.input(t), "base"), s.move(t)
	version := func(name string) drift.Blob { return in.Upstream.BlobOf("src/"+subject, versionOf(name).File) }
	move.LeftBehind = map[string]threeway.Change{"src/" + subject: {Before: version("base"), After: version("fix")}}
	plan, err := mirror.Sync(in, move, mirror.Choices{})
	after := carryOut(t, in, plan, err)
	want(t, "step", after.step(subject), "conflict!")
	want(t, "file", after.file(subject), "fix+fix2")
	want(t, "gate", after.gate(), "red")
}

func TestAReplayGoesOnPastAConflict(t *testing.T) {
	first, second := changeIn(t, line{"commit": "base>fix"}), changeIn(t, line{"commit": "fix>fix+fix2"})
	second.ID = laterCommit
	in := knowing(asRecorded("record", files{subject: "patch base/clash"}).atPin(t), first, second)
	steps, outcome, err := mirror.Replay(in, []mirror.Commit{first, second})
	must(t, err)
	want(t, "the first is open", steps[0][0].Open, true)
	in.Downstream = outcome
	want(t, "file", aftermath{Input: in, t: t}.file(subject), "fix2+clash")
}

func TestASecondCopyOfARenamedFileIsNotDeleted(t *testing.T) {
	for second, step := range map[string]string{
		"from = 'src/a.c'\nto = 'more/a.c'":               "conflict!",
		"from = 'src'\nto = 'more'\nonly_existing = true": "none", // It moves to more/z.c.
	} {
		s := scene{
			mapping:  "[[upstream.map]]\n" + second,
			rows:     files{subject: "mirror base", "../more/a.c": "patch base/patch"},
			pinned:   files{subject: "base"},
			upstream: files{"z.c": "base"},
			ours:     files{subject: "base", "../more/a.c": "patch"},
		}
		after := s.sync(t, mirror.Choices{})
		want(t, second, after.step("../more/a.c"), step)
		want(t, "our patch stays", after.file("../more/a.c") == "patch" || after.file("../more/z.c") == "patch", true)
	}
}
