package mirror_test

import (
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

func TestAConflictHasSidesAndMovesNoRow(t *testing.T) {
	eachLine(t, `
		row                      | policy | upstream   | ours       | base | proposal | gate
		patch base/near          | both   | fix        | near       | base | fix+near | red
		patch base/clash         | both   | fix        | clash      | base | none     | red
		patch base/patch         | both   | -          | patch      | base | none     | red
		patch base/binary        | both   | fix+binary | binary     | base | none     | red
		local -/mine             | both   | base       | mine       | -    | none     | red
	`, func(t *testing.T, l line) {
		t.Helper()
		s := oneFile(l)
		in := s.input(t)
		plan, err := mirror.Sync(in, s.move(t), mirror.Choices{})
		must(t, err)
		after := carryOut(t, in, plan, nil)
		step := after.stepAt(subject)
		want(t, "step", after.step(subject), "conflict!")
		want(t, "gate", after.gate(), l["gate"])
		if step.Sides == nil {
			t.Fatal("the conflict has no sides")
		}
		want(t, "base", step.Sides.Base.File, versionOf(l["base"]).File)
		want(t, "our side", step.Sides.Ours.File, versionOf(l["ours"]).File)
		want(t, "their side", step.Sides.Theirs.File, versionOf(l["upstream"]).File)
		if want(t, "proposed", step.Proposed, l["proposal"] != "none"); step.Proposed {
			want(t, "file", after.file(subject), l["proposal"])
		}
	})
}
