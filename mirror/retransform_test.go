package mirror_test

import (
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

// The transform that turns "base" into "renamed" is new.
func TestANewTransformReachesEditedCopies(t *testing.T) {
	eachLine(t, `
		row                         | policy | upstream | ours          | step  | file               | new row                            | gate
		patch base/patch            | both   | base     | patch         | merge | patch+renamed      | patch base/patch+renamed           | green
		patch base/patch            | both   | fix      | patch         | merge | fix+patch+renamed  | patch fix/fix+patch+renamed        | green
		patch base/patch+renamed    | both   | base     | patch+renamed | none  | same               | same                               | green
		patch base/renamed          | both   | base     | renamed       | row   | same               | mirror base/renamed                | green
		patch base/patch            | record | base     | patch+edit    | merge | patch+edit+renamed | patch base/patch+renamed           | red
		mirror base                 | allow  | base     | edit          | merge | edit+renamed       | mirror base/renamed                | green
		deferred fix/base from=base | both   | fix      | base          | left  | renamed            | deferred fix/renamed from=base     | green
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.transforms, s.staleDigest = renaming, true
		s.sync(t, mirror.Choices{}).follows(l)
	})
}

func TestATransformThatIsRemovedNeedsTheEarlierOnes(t *testing.T) {
	s := oneFile(line{"row": "patch base/patch+renamed", "upstream": "base", "ours": "patch+renamed", "policy": "allow"})
	earlier := scene{transforms: renaming}.scope(t)
	in, move := s.input(t), s.move(t)
	in.Baseline = in.Baseline.WithHead(oldCommit, earlier.Digest())

	plan, err := mirror.Sync(in, move, mirror.Choices{})
	held := carryOut(t, in, plan, err)
	want(t, "without them", held.step(subject)+" "+held.gate(), "left! red")
	plan, err = mirror.Refresh(held.Input, move)
	want(t, "after a refresh", carryOut(t, held.Input, plan, err).gate(), "red")
	plan, err = mirror.Record(held.Input, request("", "lib"))
	want(t, "after a record in bulk", carryOut(t, held.Input, plan, err).gate(), "red")
	plan, err = mirror.Record(held.Input, request("", "lib/a.c"))
	want(t, "after a record by name", carryOut(t, held.Input, plan, err).row(subject), "patch base/patch+renamed")

	in.ScopeOfRows = earlier
	plan, err = mirror.Sync(in, move, mirror.Choices{})
	want(t, "with them", carryOut(t, in, plan, err).row(subject), "patch base/patch")
}

func TestPrependStopsAtWhatMustComeFirst(t *testing.T) {
	for _, text := range []string{"=#!/bin/sh\n", "=\xef\xbb\xbfa\n"} {
		s := scene{upstream: files{subject: text}, transforms: "[[upstream.transform]]\npaths = ['**/*.c']\nprepend = \"# A copy.\\n\"\n"}
		_, err := mirror.Sync(s.input(t), s.move(t), mirror.Choices{})
		wantError(t, err, "header")
	}
}
