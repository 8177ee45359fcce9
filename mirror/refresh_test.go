package mirror_test

import (
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/mirror"
)

// The columns are those of sync_test.go. No file ever changes.
func checkRefresh(t *testing.T, l line) {
	s := oneFile(l)
	s.gone = []string{l["gone"]}
	after := s.refresh(t)
	after.follows(l)
	want(t, "edits", len(after.Edits()), 0)
}

func TestRefreshOfAMirror(t *testing.T) {
	eachLine(t, `
		row           | policy | upstream   | ours            | step  | new row     | gate
		mirror base   | both   | base       | base            | none  | same        | green
		mirror base   | record | base       | edit            | none  | same        | red
		mirror base   | allow  | base       | edit            | none  | same        | green
		# Our copy equals upstream's.
		mirror base   | both   | fix        | fix             | row   | mirror fix  | green
		mirror base   | both   | -          | -               | row   | none        | green
		none          | both   | base       | base            | row   | mirror base | green
		# Our copy contains the change, which is proof only under "allow".
		mirror base   | record | fix        | fix+edit        | left! | same        | red
		mirror base   | allow  | fix        | fix+edit        | row   | mirror fix  | green
		mirror base   | allow  | cut        | edit+cut        | row   | mirror cut  | green
		mirror base   | allow  | exec       | edit+exec       | row   | mirror exec | green
		mirror base   | allow  | fix        | fix+crlf        | row   | mirror fix  | green
		# An edit as such proves nothing.
		mirror base   | both   | fix        | base            | left! | same        | red
		mirror base   | both   | fix        | edit            | left! | same        | red
		mirror base   | both   | cut        | edit            | left! | same        | red
		mirror base   | both   | fix        | clash           | left! | same        | red
		mirror base   | both   | fix        | fix+marked      | left! | same        | red
		mirror base   | both   | fix+fix2   | fix             | left! | same        | red
		mirror base   | both   | fix+exec   | fix             | left! | same        | red
		mirror base   | both   | fix        | -               | left! | same        | red
		mirror base   | both   | -          | base            | left! | same        | red
		mirror base   | both   | link       | edit            | left! | same        | red
		mirror binary | both   | fix+binary | fix+edit+binary | left! | same        | red
		none          | both   | base       | -               | left! | same        | red
		none          | both   | base       | edit            | left! | same        | red
	`, checkRefresh)
}

func TestRefreshOfADivergence(t *testing.T) {
	eachLine(t, `
		row                    | policy | upstream  | ours           | step  | new row                   | gate
		patch base/patch       | both   | base      | patch          | none  | same                      | green
		patch base/patch       | both   | fix       | patch          | left! | same                      | red
		patch base/patch       | both   | fix       | patch+edit     | left! | same                      | red
		patch base/patch       | both   | -         | patch          | left! | same                      | red
		patch base/clash       | both   | fix       | resolved       | left! | same                      | red
		# Our copy is the merge.
		patch base/patch       | both   | fix       | fix+patch      | row   | patch fix/fix+patch       | green
		patch base/patch keeps | both   | fix       | fix+patch      | row   | patch fix/fix+patch keeps | green
		header base/header     | both   | fix       | fix+header     | row   | header fix/fix+header     | green
		whitespace base/crlf   | both   | fix       | fix+crlf       | row   | whitespace fix/fix+crlf   | green
		unreviewed base/patch  | both   | fix       | fix+patch      | row   | unreviewed fix/fix+patch  | green
		# It is more than the merge, or less.
		patch base/patch       | record | fix       | fix+patch+edit | left! | same                      | red
		patch base/patch       | allow  | fix       | fix+patch+edit | row   | patch fix/fix+patch+edit  | green
		patch base/patch       | record | fix       | fix+edit       | left! | same                      | red
		# Upstream has taken the patch, or we have overwritten it.
		patch base/patch       | both   | patch     | patch          | row   | mirror patch              | green
		patch base/patch       | both   | fix+patch | fix+patch      | row   | mirror fix+patch          | green
		patch base/patch       | record | base      | base           | left! | same                      | red
		patch base/patch       | record | fix       | fix            | left! | same                      | red
		patch base/patch+edit  | record | patch     | patch          | left! | same                      | red
		patch base/patch       | allow  | fix       | fix            | row   | mirror fix                | green
		patch base/patch keeps | both   | fix       | fix            | left! | same                      | red
		# One side does not hold the file.
		omitted base/-         | both   | fix       | -              | row   | omitted fix/-             | green
		omitted base/-         | both   | -         | -              | row   | none                      | green
		omitted base/-         | both   | fix       | fix            | row   | mirror fix                | green
		omitted base/-         | both   | fix       | base           | left! | same                      | red
		unreviewed base/-      | both   | fix       | -              | row   | unreviewed fix/-          | green
		local -/mine           | both   | base      | mine           | left! | same                      | red
		local -/mine           | both   | mine      | mine           | row   | mirror mine               | green
		local -/mine           | record | -         | -              | left! | same                      | red
	`, checkRefresh)
}

func TestRefreshOfADeferral(t *testing.T) {
	eachLine(t, `
		row                                    | policy | upstream | ours      | step  | new row             | gate
		deferred fix/base from=base            | both   | fix      | base      | none  | same                | green
		deferred fix/base from=base            | both   | fix      | fix       | row   | mirror fix          | green
		deferred fix/base from=base expired    | both   | fix      | base      | left! | same                | red
		deferred fix/base from=base            | both   | fix+fix2 | base      | left! | same                | red
		deferred fix/base from=base            | both   | fix+fix2 | fix2      | left! | same                | red
		deferred fix/patch from=base was=patch | both   | fix      | patch     | none  | same                | green
		deferred fix/patch from=base was=patch | both   | fix      | fix+patch | row   | patch fix/fix+patch | green
		deferred fix/patch from=base was=patch | record | fix      | fix       | left! | same                | red
	`, checkRefresh)
}

func TestRefreshWhereAVersionIsGone(t *testing.T) {
	eachLine(t, `
		row                                    | gone  | policy | upstream | ours      | step  | new row    | gate
		mirror base                            | base  | both   | fix      | fix       | row   | mirror fix | green
		mirror base                            | base  | both   | fix      | fix+edit  | left! | same       | red
		patch base/patch                       | base  | both   | fix      | fix+patch | left! | same       | red
		patch base/patch                       | patch | record | fix      | fix+patch | left! | same       | red
		deferred fix/patch from=base was=patch | base  | both   | fix      | patch     | none  | same       | green
	`, checkRefresh)
}

func TestThePinMovesOnlyWhenItMust(t *testing.T) {
	eachLine(t, `
		case                        | row         | pinned | upstream | ours  | pin
		nothing in scope changed    | mirror base | base   | base     | base  | stays
		a row advances              | mirror base | base   | fix      | fix   | moves
		a row falls behind          | mirror base | base   | fix      | clash | moves
		it was as far behind before | mirror base | fix    | fix      | clash | stays
		it falls further behind     | mirror base | fix    | fix+fix2 | clash | moves
		it is behind no longer      | mirror base | fix    | base     | base  | moves
		a rewind                    | mirror base | base   | base     | base  | moves
		the old pin is gone         | mirror base | base   | base     | base  | moves
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.pinned = files{subject: l["pinned"]}
		in, move := s.input(t), s.move(t)
		move.Rewind = l["case"] == "a rewind"
		if l["case"] == "the old pin is gone" {
			move.Pinned = drift.Snapshot{}
		}
		refreshed, err := mirror.Refresh(in, move)
		must(t, err)
		synced, err := mirror.Sync(in, move, mirror.Choices{})
		must(t, err)
		for _, plan := range []mirror.Plan{refreshed, synced} {
			want(t, "a new baseline", plan.Baseline != nil, l["pin"] == "moves")
			if plan.Baseline != nil {
				want(t, "pin", plan.Baseline.Pin(), newCommit)
			}
		}
	})
}
