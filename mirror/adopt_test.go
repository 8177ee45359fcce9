package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/mirror"
)

func TestAdopt(t *testing.T) {
	eachLine(t, `
		upstream | ours        | new row
		base     | base        | mirror base
		base     | header      | header base/header new-reason
		base     | space       | whitespace base/space new-reason
		base     | crlf        | whitespace base/crlf new-reason
		base     | patch       | unreviewed base/patch
		base     | header+exec | unreviewed base/header+exec
		base     | -           | unreviewed base/-
		-        | mine        | unreviewed -/mine
	`, func(t *testing.T, l line) {
		l["row"] = noRow
		in := oneFile(l).input(t)
		in.Baseline = nil
		plan, err := adopt(in)
		after := carryOut(t, in, plan, err)
		want(t, "row", after.row(subject), l["new row"])
		want(t, "pin", after.Input.Baseline.Pin(), newCommit)
		want(t, "edits", len(after.Edits()), 0)
		want(t, "gate", after.gate(), "green")
	})
}

func TestAdoptOfNothingLeavesTheImportToASync(t *testing.T) {
	in := scene{transforms: renaming, upstream: files{subject: "base"}, ours: files{"own.c": "mine"}}.input(t)
	var err error
	in.Downstream, err = in.Downstream.With(object.Edit{Path: "lib/" + anchor})
	must(t, err)
	plan, err := adopt(in)
	after := carryOut(t, in, plan, err)
	want(t, "upstream's file", after.row(subject), noRow)
	want(t, "our own", after.row("own.c"), "unreviewed -/mine")
	want(t, "digest", after.Input.Baseline.Transforms(), in.Scope.Digest())
	want(t, "gate", after.gate(), "red")
}

// twoColumns is a shell gate's baseline, with at most a row for the subject.
func twoColumns(t *testing.T, version, reason string) *baseline.Baseline {
	t.Helper()
	text := "# Our own remark.\n"
	if reason != "" {
		text += "# Divergence: " + reason + "\n"
	}
	if version != noRow {
		text += "lib/" + subject + "\t" + versionOf(version).Blob.String() + "\n"
	}
	parsed, err := baseline.Parse("old.tsv", []byte(text))
	must(t, err)
	return parsed
}

func TestUpgrade(t *testing.T) {
	eachLine(t, `
		old row | reason | upstream | ours   | new row               | gate
		none    |        | base     | base   | mirror base           | green
		base    |        | fix      | fix    | mirror fix            | green
		base    | Why.   | base     | patch  | patch base/patch      | green
		base    | Why.   | base     | header | header base/header    | green
		base    | Why.   | base     | -      | omitted base/-        | green
		base    |        | base     | patch  | unreviewed base/patch | green
		base    |        | -        | -      | none                  | green
		none    |        | -        | mine   | unreviewed -/mine     | green
		# What was red stays red, and keeps its merge base.
		none    |        | base     | patch  | none                  | red
		base    |        | fix      | base   | mirror base           | red
		base    |        | fix+exec | exec   | mirror exec           | red
		base    |        | fix      | patch  | unreviewed base/patch | red
		base    | Why.   | fix      | patch  | patch base/patch      | red
		base    | Why.   | fix      | -      | omitted base/-        | red
		base    |        | -        | base   | mirror base           | red
	`, func(t *testing.T, l line) {
		l["row"] = noRow
		in := oneFile(l).input(t)
		in.Baseline = twoColumns(t, l["old row"], l["reason"])
		plan, err := repin.Upgrade(in)
		after := carryOut(t, in, plan, err)
		want(t, "row", after.row(subject), l["new row"])
		want(t, "pin", after.Input.Baseline.Pin(), newCommit)
		want(t, "the remark stays", strings.Contains(string(after.Input.Baseline.Bytes()), "# Our own remark.\n"), true)
		want(t, "gate", after.gate(), l["gate"])
	})
}

func adopt(in drift.Input) (mirror.Plan, error) {
	in.Baseline = nil
	return repin.Plan(in, nil)
}
