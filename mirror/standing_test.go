package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/mirror"
)

// These tests are about decisions that must go on holding: a pick, a decline, a deletion.

// withReason gives the subject's row one reason.
func withReason(in drift.Input, reason baseline.Reason) drift.Input {
	record := in.Baseline.Record("lib/" + subject)
	record.Reasons = baseline.Reasons{reason}
	in.Baseline, _ = in.Baseline.WithRecords(record)
	return in
}

func TestARevertAheadOfTheReleaseCounts(t *testing.T) {
	third := object.SHA1.Sum("commit", []byte("third"))
	revert := commitOf(t, files{subject: "fix"}, files{subject: "base"})
	move := commitOf(t, files{subject: "fix"}, files{subject: "base", "z.c": "fix"})
	for name, c := range map[string]struct {
		second, third string
		commit        mirror.Commit
		count         int
	}{
		"another change":        {"fix>fix+fix2", "", revert, 0},
		"a revert":              {"fix>base", "", revert, 1},
		"another fix after it":  {"fix>base", "base>clash", revert, 1},
		"it lands again":        {"fix>base", "base>fix", revert, 0},
		"it is in another file": {"fix>base", "", move, 0},
	} {
		past := history{unreleased: []mirror.FileChange{fileChange(theCommit, "base>fix"), fileChange(laterCommit, c.second)}, declined: []mirror.Commit{c.commit}}
		if c.third != "" {
			past.unreleased = append(past.unreleased, fileChange(third, c.third))
		}
		in := remembering(t, asRecorded("record", files{subject: "patch base/fix"}).atPin(t), "fix", "fix+fix2", "clash")
		in = withReason(in, baseline.PickReason(theCommit, "Mend it"))
		result, err := drift.Compare(in)
		must(t, err)
		steps, err := mirror.RevertedUnreleased(in, result.Paths, past)
		must(t, err)
		want(t, name, len(steps), c.count)
	}
}

func TestADeclinedReasonDoesNotExcuseTheCommit(t *testing.T) {
	commit := changeIn(t, line{"commit": "base>fix"})
	past := history{declined: []mirror.Commit{commit}}
	for ours, holds := range map[string]bool{"fix+patch+edit": true, "patch+edit": false} {
		s := oneFile(line{"policy": "allow", "row": "patch fix/patch", "upstream": "fix", "ours": ours})
		in := withReason(knowing(s.atPin(t), commit), baseline.DeclineReason(theCommit, "No."))
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		want(t, "check of "+ours, contradictionsIn(t, in, past) > 0, holds)

		request := mirror.Request{Paths: []string{"lib/" + subject}, AddReason: "Ours.", History: past}
		_, err := mirror.Record(in, request)
		want(t, "record of "+ours, err != nil, holds)

		request.Resolved = map[string]mirror.Resolution{"lib/" + subject: {}}
		plan, err := mirror.Record(in, request)
		must(t, err)
		want(t, "resolution to "+ours, plan.Baseline.Record("lib/"+subject).Reasons.Overrule(theCommit), holds)
	}
}

func TestACommitThatOneFileDeclinesStaysOutOfIt(t *testing.T) {
	commit := changeIn(t, line{"commit": "base>fix"})
	for name, c := range map[string]struct {
		source  string
		isInPin bool
		step    string
	}{
		"it lands again":       {"src/" + subject, true, "left!"},
		"for another file":     {"src/" + anchor, true, "copy"},
		"the pin was put back": {"src/" + subject, false, "copy"},
	} {
		s := oneFile(line{"row": "mirror base", "upstream": "fix", "ours": "base"})
		in, move := knowing(s.input(t), commit), s.move(t)
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Source: c.source, Reason: "No."}})
		in.HasCommit = func(tip baseline.ID, _ string) (bool, error) { return c.isInPin || tip == newCommit, nil }
		move.History = history{declined: []mirror.Commit{commit}}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		want(t, name, carryOut(t, in, plan, err).step(subject), c.step)
	}
}

func TestCodeThatASiblingDeletedDoesNotArrive(t *testing.T) {
	const kept, deleted = "=int kept_by_both;\n", "collect_hostname();\n"
	sibling := scene{rows: files{"b.c": "mirror base"}, upstream: files{"b.c": kept}, ours: files{"b.c": kept}}.input(t)
	base := versionOf(kept + deleted).File
	sibling.Baseline = sibling.Baseline.With([]baseline.Row{{Path: "lib/b.c", Kind: baseline.Patch, Reason: usualReason, Upstream: base, Downstream: versionOf(kept).File}}, nil)
	s := scene{upstream: files{subject: "=int fresh;\n" + deleted}}
	for step, siblings := range map[string][]drift.Input{"add": nil, "conflict!": {remembering(t, sibling, kept+deleted)}} {
		in, move := s.input(t), s.move(t)
		move.Siblings = siblings
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		want(t, "step", carryOut(t, in, plan, err).step(subject), step)
	}
}

func TestAPartOfAnInputThatLeavesTheGlobHoldsTheOutput(t *testing.T) {
	lines := strings.SplitAfter(string(versionOf("base").content), "\n")
	first, second := "="+strings.Join(lines[:20], ""), "="+strings.Join(lines[20:], "")
	for input, isHeld := range map[string]bool{first: true, "fix": false} {
		s, in := generatedFile(t, line{"kind": "generated", "input": "base", "ours": "base"})
		in.Upstream = snapshot(t, "src", files{generatorInput: input, "../moved/rest.c": second}, nil)
		plan, err := mirror.Sync(in, generated(s.move(t)), mirror.Choices{})
		want(t, "it names the part", strings.Contains(carryOut(t, in, plan, err).stepAt(subject).Detail(), "moved/rest.c"), isHeld)
	}
}

func TestAnOutputHoldsADeclinedCommitOfItsInput(t *testing.T) {
	commit := commitOf(t, files{generatorInput: "base"}, files{generatorInput: "fix2"})
	commit.InPin = true
	for ours, count := range map[string]int{"fix2": 1, "base": 0} {
		_, in := generatedFile(t, line{"kind": "generated", "input": "base", "ours": ours})
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		want(t, ours, contradictionsIn(t, knowing(in, commit), history{declined: []mirror.Commit{commit}}), count)
	}
}

func TestAGeneratorWaitsForADeclinedCommitUnderAnotherID(t *testing.T) {
	commit := commitOf(t, files{generatorInput: "base"}, files{generatorInput: "fix2"})
	for input, step := range map[string]string{"fix2": "left!", "fix": "generate"} {
		s, in := generatedFile(t, line{"kind": "generated", "input": input, "ours": "base"})
		in = knowing(in, commit)
		in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: theCommit, Reason: "No."}})
		move := generated(s.move(t))
		move.DeclinedElsewhere = []mirror.Commit{commit}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		want(t, input, carryOut(t, in, plan, err).step(subject), step)
	}
}
