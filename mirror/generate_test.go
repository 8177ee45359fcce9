package mirror_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/mirror"
)

const (
	generatorInput = "../parts/in.c"
	generator      = "[[upstream.generate]]\ninputs = ['parts/*.c']\noutputs = ['lib/a.c']\nrun = ['join']\n"
)

// generatedFile has the subject made from one input. Its row, of the line's kind, is for the input "base" and the output "base".
func generatedFile(t *testing.T, l line) (scene, drift.Input) {
	t.Helper()
	s := scene{policy: l["policy"], settings: l["settings"], transforms: generator, pinned: files{generatorInput: "base"}, ours: files{subject: l["ours"]}}
	s.upstream = s.pinned
	before := s.input(t)
	before.Only, before.All = "lib/"+subject, true
	result, err := drift.Compare(before)
	must(t, err)
	kind := baseline.Kind(l["kind"])
	row := baseline.Row{Path: before.Only, Kind: kind, Reason: reasonOf(kind), Upstream: drift.OutputID(result.Paths[0].Upstream).Proved(), Downstream: versionOf("base").File}
	s.upstream = files{generatorInput: l["input"]}
	in := s.input(t)
	in.Baseline = in.Baseline.With([]baseline.Row{row}, nil)
	return s, in
}

func TestAGeneratorRunsOverNoWorkOfOurs(t *testing.T) {
	eachLine(t, `
		kind      | policy | input | ours | settings             | choice   | step      | says            | gate
		generated | both   | base  | base |                      |          | none      |                 | green
		generated | both   | fix   | base |                      |          | generate! | inputs          | green
		generated | both   | base  | edit |                      |          | none      |                 | red
		generated | both   | fix   | edit |                      |          | left!     | we have edited  | red
		patch     | both   | fix   | base |                      |          | left!     | recorded patch  | red
		generated | both   | fix   | base | frozen = ['lib/a.c'] |          | left!     | frozen          | red
		generated | both   | base  | edit |                      | theirs   | generate! | inputs          | green
		generated | both   | fix   | base |                      | declined | left!     | the declined    | red
	`, func(t *testing.T, l line) {
		t.Helper()
		s, in := generatedFile(t, l)
		move, choices := s.move(t), mirror.Choices{}
		switch l["choice"] {
		case "theirs":
			choices.Theirs = []string{"lib/" + subject}
		case "declined":
			move.Declined = []mirror.Commit{{ID: newCommit, Before: move.Pinned, After: in.Upstream}}
			in.Baseline = in.Baseline.WithDeclined([]baseline.Declined{{Commit: newCommit, Reason: "Not wanted."}})
		}
		plan, err := mirror.Sync(in, move, choices)
		waiting := carryOut(t, in, plan, err)
		want(t, "step", waiting.step(subject), l["step"])
		if detail := waiting.stepAt(subject).Detail(); !strings.Contains(detail, l["says"]) {
			t.Errorf("the step says %q", detail)
		}
		wanted := l["ours"]
		if l["step"] == "generate!" {
			want(t, "gate before the run", waiting.gate(), "red")
			wanted = "fix"
		}
		plan, err = mirror.Sync(in, generated(move), choices)
		after := carryOut(t, in, plan, err)
		want(t, "file", after.file(subject), wanted)
		want(t, "gate", after.gate(), l["gate"])
	})
}

func TestAnOutputOfAnOlderReleaseIsProvedBeforeItIsReplaced(t *testing.T) {
	eachLine(t, `
		input | policy | old inputs give | step     | file | gate
		base  | both   | base            | row      | base | green
		base  | both   | edit            | left!    | base | red
		fix   | both   | base            | generate | fix  | green
		fix   | both   | edit            | left!    | base | red
	`, func(t *testing.T, l line) {
		t.Helper()
		l["kind"], l["ours"] = "generated", "base"
		s, in := generatedFile(t, l)
		move := generated(s.move(t))
		row, _ := in.Baseline.Row("lib/" + subject)
		row.Upstream.Blob = drift.SHA1.Sum("inputs", []byte("100644 "+versionOf("base").Blob.String()+"\tparts/in.c\x00"))
		in.Baseline = in.Baseline.With([]baseline.Row{row}, nil)
		want(t, "it is green as it is", carryOut(t, in, mirror.Plan{}, nil).gate() == "green", l["input"] == "base")

		move.Prove = func(_ *drift.Generator, upstream drift.Snapshot) (map[string]mirror.Output, error) {
			if upstream.Root != move.Pinned.Root {
				return move.Outputs, nil
			}
			return map[string]mirror.Output{row.Path: {Blob: drift.Blob{File: versionOf(l["old inputs give"]).File}}}, nil
		}
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		after := carryOut(t, in, plan, err)
		want(t, "step", after.step(subject), l["step"])
		want(t, "file", after.file(subject), l["file"])
		want(t, "gate", after.gate(), l["gate"])
		want(t, "proved", drift.OutputID(after.Input.Baseline.Record(row.Path).Base).IsProved(), l["gate"] == "green")
	})
}

// generated gives a move the version "fix" as what the generator makes.
func generated(move mirror.Move) mirror.Move {
	made := versionOf("fix")
	move.Outputs = map[string]mirror.Output{"lib/" + subject: {Blob: drift.Blob{File: made.File, Content: made.content}}}
	return move
}

func TestAPickGeneratesAndNamesItsCommit(t *testing.T) {
	t.Parallel()
	_, in := generatedFile(t, line{"kind": "generated", "input": "base", "ours": "base"})
	in.Commit = oldCommit
	fix := mirror.Commit{ID: newCommit, Subject: "Fix", Before: in.Upstream, After: snapshot(t, "src", files{generatorInput: "fix"}, nil)}
	plan, err := mirror.Pick(in, generated(mirror.Move{}), []mirror.Commit{fix}, "")
	after := carryOut(t, in, plan, err)
	want(t, "file", after.file(subject), "fix")
	want(t, "gate", after.gate(), "green")

	// Inputs that lack the picked commit would take it out of the output again.
	s, later := generatedFile(t, line{"kind": "generated", "input": "fix2", "ours": "fix"})
	later.Baseline = after.Input.Baseline
	plan, err = mirror.Sync(later, s.move(t), mirror.Choices{})
	if step := carryOut(t, later, plan, err).stepAt(subject); step.Action != mirror.Leave || !strings.Contains(step.Detail(), "it has the picked") {
		t.Errorf("got %+v", step)
	}
}

func TestOnlyItsNameVouchesForAnOutput(t *testing.T) {
	eachLine(t, `
		kind      | policy | input | ours | path    | asked     | reason | new kind  | gate  | error
		generated | both   | fix   | fix  | lib     |           | Why.   | generated | red   |
		generated | both   | fix   | fix  | lib/a.c |           |        | generated | green |
		generated | both   | fix   | base | lib/a.c | generated |        | generated | green |
		generated | both   | base  | edit | lib/a.c |           | Why.   | patch     | green |
		generated | both   | base  | -    | lib/a.c |           | Why.   | omitted   | green |
		generated | both   | fix   | base | lib/a.c |           |        |           |       | its inputs changed and it has not
		generated | both   | base  | edit | lib/a.c |           |        |           |       | needs a reason
	`, func(t *testing.T, l line) {
		t.Helper()
		_, in := generatedFile(t, l)
		in.Commit = oldCommit
		plan, err := mirror.Record(in, mirror.Request{Paths: []string{l["path"]}, Kind: baseline.Kind(l["asked"]), Reason: l["reason"]})
		if l["error"] != "" {
			wantError(t, err, l["error"])
			return
		}
		after := carryOut(t, in, plan, err)
		row, _ := after.Input.Baseline.Row("lib/" + subject)
		want(t, "kind", string(row.Kind), l["new kind"])
		want(t, "gate", after.gate(), l["gate"])
	})
}

func TestAMergeGoesThroughTheFormatter(t *testing.T) {
	t.Parallel()
	upper := func(name string) string { return "=" + strings.ToUpper(string(versionOf(name).content)) }
	style := func(_ *drift.Formatter, _ string, content []byte) ([]byte, error) { return bytes.ToUpper(content), nil }
	sync := func(ours string, run func(*drift.Formatter, string, []byte) ([]byte, error)) (drift.Input, mirror.Plan, error) {
		s := scene{transforms: "[[upstream.format]]\nrun = ['style']\n", rows: files{subject: "patch base/patch"}, upstream: files{subject: "fix"}, ours: files{subject: ours}}
		in := s.input(t)
		row, _ := in.Baseline.Row("lib/" + subject)
		row.Downstream = versionOf(ours).File
		in.Baseline = in.Baseline.With([]baseline.Row{row}, nil)
		move := s.move(t)
		move.Format = run
		plan, err := mirror.Sync(in, move, mirror.Choices{})
		return in, plan, err
	}
	for ours, merged := range map[string]string{upper("patch"): upper("fix+patch"), "patch": "fix+patch"} {
		in, plan, err := sync(ours, style)
		after := carryOut(t, in, plan, err)
		want(t, "file", after.stepAt(subject).File, versionOf(merged).File)
		want(t, "gate", after.gate(), "green")
	}

	in, plan, err := sync(upper("patch"), nil)
	unformatted := carryOut(t, in, plan, err)
	want(t, "without a way to run it, the file is written", unformatted.stepAt(subject).Writes, false)
	want(t, "without a way to run it, the gate", unformatted.gate(), "red")

	_, _, err = sync(upper("patch"), func(*drift.Formatter, string, []byte) ([]byte, error) { return nil, errors.New("no style") })
	wantError(t, err, "no style")
}

func TestProveOutputs(t *testing.T) {
	for name, c := range map[string]struct {
		made    string
		failure error
		gate    string
	}{
		"the command gives the file": {made: "base", gate: "green"},
		"it gives another":           {made: "fix", gate: "red"},
		"it fails":                   {made: absent, failure: errors.New("exit status 1"), gate: "red"},
	} {
		_, in := generatedFile(t, line{"kind": "generated", "input": "base", "ours": "base"})
		id, err := in.OutputID(&in.Scope.Generators[0])
		must(t, err)
		record := in.Baseline.Record("lib/" + subject)
		record.Base = drift.File(id)
		in.Baseline, _ = in.Baseline.WithRecords(record)
		plan, err := mirror.ProveOutputs(in, func(*drift.Generator, drift.Snapshot) (map[string]mirror.Output, error) {
			return map[string]mirror.Output{record.Path: {Blob: drift.Blob{File: versionOf(c.made).File}, Failure: c.failure}}, nil
		})
		want(t, name, carryOut(t, in, plan, err).gate(), c.gate)
	}
}

func TestAnInputThatLeavesTheGlobHoldsTheOutput(t *testing.T) {
	s, in := generatedFile(t, line{"kind": "generated", "input": "base", "ours": "base"})
	in.Upstream = snapshot(t, "src", files{"../parts/other.c": "mine", "../moved/in.c": "base"}, nil)
	plan, err := mirror.Sync(in, generated(s.move(t)), mirror.Choices{})
	after := carryOut(t, in, plan, err)
	want(t, "it names the new place", strings.Contains(after.stepAt(subject).Detail(), "moved/in.c"), true)
	want(t, "file", after.file(subject), "base")
	want(t, "gate", after.gate(), "red")
}
