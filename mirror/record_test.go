package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/mirror"
)

// request reads the column of that name: a kind, and the words reason, same-reason, keeps, until and forget.
func request(text, path string) mirror.Request {
	r := mirror.Request{Paths: []string{path}}
	for word := range strings.FieldsSeq(text) {
		switch word {
		case "reason":
			r.Reason = "Another reason."
		case "same-reason":
			r.Reason = usualReason
		case "keeps":
			r.Keeps = keptText
		case "until":
			r.Until = today
		case "forget":
			r.Forget = true
		default:
			r.Kind = baseline.Kind(word)
		}
	}
	return r
}

// checkRecord takes "refused: TEXT" in the column result for an error, and "passed over" for an open step. All else is the new row.
func checkRecord(t *testing.T, s scene, l line, path string) {
	t.Helper()
	in := s.atPin(t)
	plan, err := mirror.Record(in, request(l["request"], path))
	if text, refused := strings.CutPrefix(l["result"], "refused: "); refused {
		wantError(t, err, text)
		return
	}
	after := carryOut(t, in, plan, err)
	want(t, "edits", len(after.Edits()), 0)
	want(t, "pin", after.Input.Baseline.Pin(), oldCommit)
	switch l["result"] {
	case "passed over":
		l["step"], l["new row"], l["gate"] = "left!", "same", "red"
	case "not taken":
		l["step"], l["new row"], l["gate"] = "none", "same", "green"
	default:
		l["step"], l["new row"], l["gate"] = "row", l["result"], "green"
	}
	after.follows(l)
}

func recordByName(t *testing.T, l line) { checkRecord(t, oneFile(l), l, "lib/"+subject) }

func TestRecordOfOurOwnChange(t *testing.T) {
	eachLine(t, `
		row                    | policy | upstream | ours         | request           | result
		# A new row gets the narrowest kind that is true.
		mirror base            | both   | base     | patch        | reason            | patch base/patch new-reason
		mirror base            | both   | base     | header       | reason            | header base/header new-reason
		mirror base            | both   | base     | crlf         | reason            | whitespace base/crlf new-reason
		mirror base            | both   | base     | -            | reason            | omitted base/- new-reason
		none                   | both   | -        | mine         | reason            | local -/mine new-reason
		mirror base            | both   | base     | header       | patch reason      | patch base/header new-reason
		mirror base            | both   | base     | patch        | reason keeps      | patch base/patch keeps new-reason
		unreviewed base/patch  | both   | base     | patch        | reason            | patch base/patch new-reason
		mirror base            | record | base     | patch        |                   | refused: needs a reason
		mirror base            | allow  | base     | patch        | keeps             | patch base/patch keeps bare
		# An old row keeps its kind, reason and text.
		patch base/patch keeps | both   | base     | patch+edit   |                   | patch base/patch+edit keeps
		patch base/patch       | both   | base     | header       |                   | patch base/header
		header base/header     | both   | base     | patch+header | reason            | patch base/patch+header new-reason
		patch base/patch keeps | both   | base     | -            | reason            | omitted base/- new-reason
		# The premise must hold.
		header base/header     | both   | base     | patch+header |                   | refused: kind header does not fit
		mirror base            | both   | base     | patch        | whitespace reason | refused: kind whitespace does not fit
		mirror base            | both   | base     | patch        | omitted reason    | refused: kind omitted does not fit
		mirror base            | both   | base     | patch        | local reason      | refused: kind local does not fit
		mirror base            | both   | base     | edit         | reason keeps      | refused: our_alloc
		patch base/patch keeps | both   | base     | edit         | reason            | refused: our_alloc
		patch base/patch       | both   | base     | patch        | mirror            | refused: sync --theirs
		mirror base            | both   | base     | marked       | reason            | refused: conflict markers
		mirror marked          | both   | marked   | patch+marked | reason            | patch marked/patch+marked new-reason
		# Our copy equals upstream's.
		mirror base            | both   | fix      | fix          |                   | mirror fix
		mirror base            | both   | -        | -            |                   | none
		patch base/patch       | both   | base     | base         |                   | refused: --kind mirror
		patch base/patch keeps | both   | base     | base         | mirror            | mirror base
		mirror base            | both   | base     | base         | reason            | refused: nothing to record
		mirror base            | both   | base     | base         | patch             | refused: nothing to record
		mirror base            | both   | base     | base         | keeps             | refused: nothing to record
	`, recordByName)
}

func TestRecordOfARowThatIsBehind(t *testing.T) {
	eachLine(t, `
		row                                            | policy | upstream | ours         | request      | result                     | missing
		patch base/clash                               | both   | fix      | resolved     |              | patch fix/resolved         | -line05 +fixed
		patch base/patch                               | both   | fix      | fix+patch    |              | patch fix/fix+patch        | none
		patch base/patch                               | both   | fix      | patch        | reason       | patch fix/patch new-reason | -line05 +fixed
		patch base/patch                               | both   | fix      | patch        |              | refused: --reason          |
		patch base/patch                               | both   | -        | patch        | reason       | local -/patch new-reason   | -all note
		mirror base                                    | both   | fix      | base         | reason       | patch fix/base new-reason  | -line05 +fixed
		mirror base                                    | both   | fix      | edit         |              | refused: needs a reason    |
		none                                           | both   | base     | -            | reason       | omitted base/- new-reason  | +all note
		patch base/clash                               | both   | fix      | clash+marked | reason       | refused: conflict markers  |
		deferred fix/base from=base                    | both   | fix      | base         | patch reason | patch fix/base new-reason  | -line05 +fixed
		deferred fix/clash from=base was=patch expired | both   | fix      | resolved     |              | patch fix/resolved         | -line05 +fixed
	`, func(t *testing.T, l line) {
		recordByName(t, l)
		if l["missing"] != "" {
			plan, err := mirror.Record(oneFile(l).atPin(t), request(l["request"], "lib/"+subject))
			must(t, err)
			want(t, "missing", lines(plan.Steps[0].Missing), l["missing"])
		}
	})
}

func TestRecordWarnsOfAReasonThatReviewWillNotAccept(t *testing.T) {
	in := oneFile(line{"row": "patch base/patch", "upstream": "fix", "ours": "patch"}).atPin(t)
	for words, warned := range map[string]bool{"same-reason": true, "reason": false} {
		plan, err := mirror.Record(in, request(words, "lib/"+subject))
		must(t, err)
		want(t, words, strings.Contains(plan.Steps[0].Next(), "unexplained"), warned)
	}
}

func TestRecordOfADeferral(t *testing.T) {
	eachLine(t, `
		row                                            | policy | upstream | ours  | request               | result
		mirror base                                    | both   | fix      | base  | until reason          | deferred fix/base from=base new-reason
		patch base/patch keeps                         | both   | fix      | patch | deferred until reason | deferred fix/patch from=base was=patch keeps new-reason
		none                                           | both   | base     | -     | until reason          | deferred base/- from=- new-reason
		# A second deferral remembers what the first did.
		deferred fix/patch from=base was=patch expired | both   | fix      | patch | until                 | deferred fix/patch from=base was=patch
		deferred fix/patch from=base was=patch         | both   | fix+fix2 | patch | deferred              | deferred fix+fix2/patch from=base was=patch
		deferred fix/base from=base expired            | both   | fix      | base  |                       | refused: --until
		mirror base                                    | both   | fix      | base  | deferred reason       | refused: --until
		mirror base                                    | both   | fix      | base  | until                 | refused: needs a reason
		patch base/patch                               | both   | base     | patch | until reason          | refused: no upstream change to defer
	`, recordByName)
}

func TestRecordOfAFolder(t *testing.T) {
	eachLine(t, `
		row                                 | policy | upstream | ours       | request      | result
		mirror base                         | record | base     | patch      | reason       | patch base/patch new-reason
		mirror base                         | allow  | base     | patch      | reason       | not taken
		patch base/patch                    | both   | base     | patch      | reason       | not taken
		unreviewed base/patch               | both   | base     | patch      | reason       | patch base/patch new-reason
		mirror base                         | both   | fix      | fix        | reason       | mirror fix
		mirror base                         | record | base     | marked     | reason       | refused: conflict markers
		# No change of upstream's, and no patch of ours, is let go in bulk.
		mirror base                         | both   | fix      | base       | reason       | passed over
		patch base/patch                    | both   | fix      | patch+edit | reason       | passed over
		none                                | both   | base     | -          | reason       | passed over
		deferred fix/base from=base expired | both   | fix      | base       | reason       | passed over
		patch base/patch                    | record | base     | base       | reason       | passed over
		# A deferral lets nothing go.
		mirror base                         | both   | fix      | base       | until reason | deferred fix/base from=base new-reason
		deferred fix/base from=base expired | both   | fix      | base       | until        | deferred fix/base from=base
		unreviewed base/patch               | both   | base     | patch      | until reason | not taken
	`, func(t *testing.T, l line) {
		checkRecord(t, oneFile(l), l, "lib")
		checkRecord(t, oneFile(l), l, "")
	})
}

func TestRecordOfARowOutsideTheScope(t *testing.T) {
	eachLine(t, `
		scope | path    | request | result
		out   | lib/a.c | forget  | none
		out   | lib     | forget  | none
		out   | lib/a.c | reason  | refused: --forget
		out   | lib     | reason  | passed over
		in    | lib/a.c | forget  | refused: a map covers it
		in    | lib     | forget  | not taken
	`, func(t *testing.T, l line) {
		l["row"], l["upstream"], l["ours"] = "patch base/patch", "base", "patch"
		s := oneFile(l)
		if l["scope"] == "out" {
			s.mapping = "exclude = ['a.c']"
		}
		checkRecord(t, s, l, l["path"])
	})
}

func TestRecordRefusesABadRequest(t *testing.T) {
	s := oneFile(line{"row": "mirror base", "upstream": "fix", "ours": "base"})
	for text, r := range map[string]mirror.Request{
		"cannot record the kind":    {Kind: baseline.Unreviewed},
		"--forget":                  {Forget: true, Reason: usualReason},
		"only with --kind deferred": {Kind: baseline.Patch, Until: today},
		"not a date":                {Until: "2031-02-30"},
		"already passed":            {Until: yesterday},
		"leave out --keeps":         {Kind: baseline.Mirror, Keeps: keptText},
	} {
		_, err := mirror.Record(s.atPin(t), r)
		wantError(t, err, text)
	}
	_, err := mirror.Record(s.input(t), request("reason", "lib/a.c"))
	wantError(t, err, "against the pin")
}

func TestNoLossIsRecordedInBulk(t *testing.T) {
	eachLine(t, `
		row                                    | policy | upstream | ours  | request | result
		patch base/patch                       | record | base     | edit  | reason  | passed over
		patch base/patch+edit                  | record | base     | edit  | reason  | passed over
		patch base/patch                       | record | base     | -     | reason  | passed over
		patch base/patch                       | record | base     | base  | mirror  | passed over
		deferred fix/patch from=base was=patch | record | fix      | edit  | reason  | passed over
		# Nothing is lost here.
		patch base/patch                       | record | patch    | patch | mirror  | mirror patch
		deferred fix/base from=base            | record | fix      | edit  | reason  | deferred fix/edit from=base was=patch
	`, func(t *testing.T, l line) { checkRecord(t, oneFile(l), l, "lib") })
}

func TestADeferralCoversNoEditOfOurs(t *testing.T) {
	for _, path := range []string{"lib", "lib/a.c"} {
		in := oneFile(line{"row": "patch base/patch", "upstream": "fix", "ours": "base"}).atPin(t)
		plan, err := mirror.Record(in, request("until reason", path))
		after := carryOut(t, in, plan, err)
		want(t, path, after.step(subject)+" "+after.row(subject)+" "+after.gate(), "row! deferred fix/patch from=base was=patch new-reason red")
	}
}

func TestABulkRecordAcceptsOnlyNewWork(t *testing.T) {
	eachLine(t, `
		row              | policy | upstream | ours       | request | result
		patch base/patch | record | base     | patch+edit | reason  | patch base/patch+edit new-reason
		patch base/clash | record | base     | resolved   | reason  | passed over
		mirror exec      | record | exec     | edit       | reason  | passed over
	`, func(t *testing.T, l line) { checkRecord(t, oneFile(l), l, "lib") })
}

func TestAnEditOfAFileThatUpstreamRenamedLeavesItsRowBehind(t *testing.T) {
	s := scene{rows: files{"old.c": "mirror base"}, upstream: files{"new.c": "base"}, ours: files{"old.c": "patch"}}
	in := s.atPin(t)
	plan, err := mirror.Record(in, request("reason", "lib/old.c"))
	after := carryOut(t, in, plan, err)
	want(t, "row", after.row("old.c"), "patch base/patch new-reason")
	want(t, "gate", after.gate(), "red")
}

func TestAnEditThatUndoesATransformIsNotRecordedInBulk(t *testing.T) {
	eachLine(t, `
		row                 | policy | upstream | ours         | request | result
		mirror base/renamed | record | base     | edit+renamed | reason  | patch base/edit+renamed new-reason
		mirror base/renamed | record | base     | edit         | reason  | passed over
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.transforms = renaming
		checkRecord(t, s, l, "lib")
	})
}
