package mirror_test

import (
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/repin"
)

func TestRepin(t *testing.T) {
	eachLine(t, `
		row                              | upstream | base | ours       | new row                          | step  | gate
		mirror base                      | base     |      | base       | mirror base                      | none  | green
		mirror base                      | fix      |      | fix        | mirror fix                       | none  | green
		mirror fix                       | base     |      | fix        | unreviewed base/fix              | row   | green
		patch fix/patch keeps            | base     |      | patch      | patch base/patch keeps           | none  | green
		patch fix/patch                  | fix      | base | patch      | patch base/patch                 | none  | red
		patch fix/base                   | base     |      | base       | mirror base new-reason           | row   | green
		unreviewed fix/header            | base     |      | header     | header base/header new-reason    | none  | green
		header base/header               | fix      |      | fix+header | header fix/fix+header            | none  | green
		header base/header               | fix      |      | header     | unreviewed fix/header new-reason | row   | green
		local -/patch                    | base     |      | patch      | unreviewed base/patch new-reason | row   | green
		omitted fix/-                    | base     |      | -          | omitted base/-                   | none  | green
		omitted fix/-                    | -        |      | -          | omitted fix/-                    | left! | red
		deferred fix/base from=base      | fix      | base | base       | deferred fix/base from=base      | none  | green
		deferred fix/base from=base      | fix+fix2 | base | base       | mirror base                      | row   | red
		# What nobody has recorded stays red.
		none                             | base     |      | -          | none                             | none  | red
		none                             | -        |      | mine       | none                             | left! | red
		none                             | base     |      | patch      | mirror base                      | left! | red
		mirror fix                       | base     |      | edit       | mirror base                      | left! | red
		mirror fix                       | base     |      | -          | mirror fix                       | left! | red
		patch fix/patch                  | base     |      | base       | patch base/patch                 | left! | red
		patch fix/patch                  | base     |      | patch+edit | patch base/patch                 | left! | red
		header base/header               | base     |      | base       | header base/header               | left! | red
		omitted base/-                   | base     |      | patch      | omitted base/-                   | left! | red
	`, func(t *testing.T, l line) {
		in := oneFile(l).input(t)
		bases := map[string]drift.File{}
		if l["base"] != "" {
			bases["lib/"+subject] = versionOf(l["base"]).File
			in.Upstream = snapshot(t, "src", files{subject: l["upstream"]}, []string{l["base"]})
		}
		plan, err := repin.Plan(in, bases)
		after := carryOut(t, in, plan, err)
		after.follows(l)
		want(t, "pin", after.Input.Baseline.Pin(), newCommit)
	})
}
