package baseline_test

import (
	"slices"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

func TestARecordEncodesToTheRowThatItCameFrom(t *testing.T) {
	t.Parallel()
	file := func(text string) baseline.File {
		return baseline.File{Blob: object.SHA1.Sum("blob", []byte(text)), Mode: object.Regular}
	}
	patch := baseline.Row{Path: "a.c", Upstream: file("base"), Downstream: file("ours"), Kind: baseline.Patch, Reason: "Picked 0123456789ab: Fix | Ours. |  | x", Keeps: "k"}
	deferred := patch
	deferred.Upstream, deferred.Kind, deferred.Reason = file("new"), baseline.Deferred, "Later."
	deferred.Deferral = baseline.DeferralCells{Until: "2030-01-01", Base: patch.Upstream, Was: patch.Kind, WasReason: patch.Reason}
	for _, row := range []baseline.Row{patch, deferred, patch.Record().Held(baseline.HoldOrigin).Row()} {
		record := row.Record()
		if record.Row() != row || record.Undeferred().Row() != patch || record.Upstream() != row.Upstream {
			t.Errorf("%+v became %+v", row, record)
		}
		if want := row.Deferral.Until == "2000-01-01"; (record.Hold() == baseline.HoldOrigin) != want {
			t.Errorf("%+v: held back is not %v", row, want)
		}
	}
}

func TestEachReasonKeepsItsTopicThroughTheFile(t *testing.T) {
	t.Parallel()
	commit := object.SHA1.Sum("commit", nil)
	all := baseline.ParseReasons("Picked by hand.").With(
		baseline.PickReason(commit, "a | b |"), baseline.DeclineReason(commit, ""), baseline.KeptOursReason("up", commit),
		baseline.ProvenReasons(baseline.Header)[0], baseline.ModeReason(object.Executable, object.Regular), baseline.ResolvedReason("up", commit))
	var topics []baseline.Topic
	for _, reason := range baseline.ParseReasons(all.String()) {
		topics = append(topics, reason.Topic)
	}
	want := []baseline.Topic{baseline.AboutEdit, baseline.AboutPick, baseline.AboutDecline, baseline.AboutConflict, baseline.AboutContent, baseline.AboutMode, baseline.AboutConflict}
	if !slices.Equal(topics, want) {
		t.Errorf("%q has the topics %v, want %v", all, topics, want)
	}
	other := object.SHA1.Sum("commit", []byte("other"))
	if !all.HasPick(commit) || !all.HasDecline(commit) || all.HasPick(other) || all.OnlyNameCommits() || !all.OfCommits().ExplainNoEdit() {
		t.Errorf("%q is misread", all)
	}
}
