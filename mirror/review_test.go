package mirror_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/review"
)

// asRecorded is a scene in which both sides are as the rows say.
func asRecorded(policy string, rows files) scene {
	s := scene{policy: policy, rows: rows, upstream: files{}, ours: files{}}
	for path, text := range rows {
		if text != noRow {
			s.upstream[path], s.ours[path] = parseRow(text).upstream, parseRow(text).ours
		}
	}
	return s
}

// headOf is the input of a scene that is pinned to the new commit.
func headOf(t *testing.T, s scene, base drift.Input) drift.Input {
	t.Helper()
	in := s.input(t)
	in.Baseline = in.Baseline.WithHead(newCommit, in.Scope.Digest())
	// Each repository still has its earlier versions.
	in.Upstream.Store = object.Either(in.Upstream.Store, base.Upstream.Store)
	in.Downstream.Store = object.Either(in.Downstream.Store, base.Downstream.Store)
	return in
}

func reviewOf(t *testing.T, before, after scene) review.Audit {
	t.Helper()
	base := before.atPin(t)
	audit, err := review.Compare(headOf(t, after, base), &base)
	must(t, err)
	want(t, "old pin", audit.OldPin, oldCommit)
	want(t, "new pin", audit.NewPin, newCommit)
	want(t, "adoption", audit.Adoption, false)
	return audit
}

// outcomes lists each change, with its earlier path if it has one.
func outcomes(audit review.Audit) string {
	var list []string
	for _, change := range audit.Changes {
		list = append(list, strings.TrimSpace(string(change.Outcome)+" "+change.From))
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}

// listed names the lists of an audit that hold something.
func listed(audit review.Audit) string {
	var names []string
	for i, length := range []int{len(audit.Added), len(audit.GivenUp), len(audit.Unreviewed), len(audit.Inherited)} {
		for range length {
			names = append(names, []string{"added", "given up", "unreviewed", "inherited"}[i])
		}
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func TestReviewOutcomes(t *testing.T) {
	eachLine(t, `
		base row                               | policy | row                                   | upstream | ours      | outcome     | missing
		mirror base                            | both   | mirror base                           | base     | base      | none        |
		mirror base                            | both   | patch base/patch                      | base     | patch     | none        |
		mirror base                            | both   | mirror fix                            | fix      | fix       | mirrored    | none
		mirror base                            | both   | mirror base                           | fix      | fix       | mirrored    | none
		mirror base                            | both   | none                                  | -        | -         | mirrored    | none
		none                                   | both   | mirror base                           | base     | base      | mirrored    | none
		patch base/patch                       | both   | patch fix/fix+patch                   | fix      | fix+patch | merged      | none
		mirror base                            | allow  | mirror fix                            | fix      | fix+edit  | merged      | none
		patch base/clash                       | both   | patch fix/resolved                    | fix      | resolved  | hand-merged | -line05 +fixed
		patch base/patch                       | both   | patch fix+cut/fix+patch               | fix+cut  | fix+patch | hand-merged | -line33
		patch base/patch                       | both   | patch fix/patch new-reason            | fix      | patch     | recorded    | -line05 +fixed
		mirror base                            | both   | deferred fix/base from=base           | fix      | base      | recorded    | -line05 +fixed
		omitted base/-                         | both   | omitted fix/-                         | fix      | -         | recorded    | -line05 +fixed
		mirror base                            | both   | mirror base                           | fix      | base      | behind      | -line05 +fixed
		none                                   | both   | none                                  | base     | -         | behind      | +all note
		patch base/patch                       | both   | patch fix/patch                       | fix      | patch     | unexplained | -line05 +fixed
		mirror base                            | allow  | mirror fix                            | fix      | base      | unexplained | -line05 +fixed
		# A deferral cannot be turned into a decision in silence.
		deferred fix/patch from=base was=patch | both   | patch fix/patch                       | fix      | patch     | unexplained | -line05 +fixed
		deferred fix/patch from=base was=patch | both   | deferred fix/patch from=fix was=patch | fix      | patch     | unexplained | -line05 +fixed
		deferred fix/patch from=base was=patch | both   | patch fix/fix+patch                   | fix      | fix+patch | merged      | none
	`, func(t *testing.T, l line) {
		audit := reviewOf(t, asRecorded(l["policy"], files{subject: l["base row"]}), oneFile(l))
		want(t, "outcome", outcomes(audit), l["outcome"])
		for _, change := range audit.Changes {
			want(t, "path", change.Path, "lib/"+subject)
			want(t, "missing", lines(change.Missing), l["missing"])
		}
	})
}

func TestReviewListsTheDivergences(t *testing.T) {
	eachLine(t, `
		base row                               | policy | row                         | listed
		patch base/patch                       | both   | patch base/patch            | none
		patch base/patch                       | both   | patch fix/fix+patch         | none
		mirror base                            | both   | patch base/patch            | added
		patch base/patch                       | both   | patch base/patch new-reason | added
		header base/header                     | both   | patch base/header           | added
		mirror base                            | both   | deferred fix/base from=base | added
		deferred fix/patch from=base was=patch | both   | patch fix/fix+patch         | none
		patch base/patch                       | both   | mirror base                 | given up
		local -/mine                           | both   | none                        | given up
		mirror base                            | both   | unreviewed base/patch       | unreviewed
		unreviewed base/patch                  | both   | unreviewed base/patch       | none
		unreviewed base/patch                  | both   | unreviewed fix/fix+patch    | none
		unreviewed base/patch                  | record | unreviewed base/patch+edit  | unreviewed
		unreviewed base/patch                  | allow  | unreviewed base/patch+edit  | none
	`, func(t *testing.T, l line) {
		audit := reviewOf(t, asRecorded(l["policy"], files{subject: l["base row"]}), asRecorded(l["policy"], files{subject: l["row"]}))
		want(t, "listed", listed(audit), l["listed"])
	})
}

func TestReviewInheritsOnlyTheVerySameFinding(t *testing.T) {
	eachLine(t, `
		upstream before | ours before | upstream | ours       | listed
		base            | edit        | base     | edit       | inherited
		base            | edit        | base     | patch+edit | none
		base            | base        | base     | edit       | none
		fix             | base        | fix      | base       | inherited
		fix             | base        | fix+fix2 | base       | none
	`, func(t *testing.T, l line) {
		l["row"] = "mirror base"
		before := oneFile(line{"row": l["row"], "upstream": l["upstream before"], "ours": l["ours before"]})
		want(t, "listed", listed(reviewOf(t, before, oneFile(l))), l["listed"])
	})
}

func TestReviewWithoutTheOldPinInheritsNothingThatIsBehind(t *testing.T) {
	s := oneFile(line{"row": "mirror base", "upstream": "fix", "ours": "base"})
	base := s.input(t) // With head's upstream and commit.
	audit, err := review.Compare(headOf(t, s, base), &base)
	must(t, err)
	want(t, "outcome", outcomes(audit), "behind")
	want(t, "listed", listed(audit), "none")
}

func TestReviewFollowsARename(t *testing.T) {
	eachLine(t, `
		old row               | new row                    | outcomes                        | listed
		patch base/patch      | patch fix/fix+patch        | merged lib/old.c, mirrored      | none
		patch base/patch      | patch fix/patch            | unexplained lib/old.c, mirrored | none
		patch base/patch      | mirror base                | mirrored lib/old.c, mirrored    | given up
		unreviewed base/patch | unreviewed base/patch      | merged lib/old.c, mirrored      | none
		unreviewed base/patch | unreviewed base/patch+edit | merged lib/old.c, mirrored      | unreviewed
	`, func(t *testing.T, l line) {
		audit := reviewOf(t, asRecorded("", files{"old.c": l["old row"]}), asRecorded("", files{"new.c": l["new row"]}))
		want(t, "outcomes", outcomes(audit), l["outcomes"])
		want(t, "listed", listed(audit), l["listed"])
	})
}

func TestReviewOfAnAdoption(t *testing.T) {
	s := asRecorded("", files{subject: "unreviewed fix/fix+patch"})
	audit, err := review.Compare(s.atPin(t), nil)
	must(t, err)
	want(t, "adoption", audit.Adoption, true)
	want(t, "listed", listed(audit), "unreviewed")
	want(t, "outcome", outcomes(audit), "none")

	base := asRecorded("", files{subject: "patch base/patch"}).atPin(t)
	base.Baseline = twoColumns(t, "base", "")
	audit, err = review.Compare(headOf(t, s, base), &base)
	must(t, err)
	want(t, "adoption of two columns", audit.Adoption, true)
	want(t, "its outcome", outcomes(audit), "merged")
}
