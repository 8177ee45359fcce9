package reasons

import (
	"slices"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
)

func TestReasonsAboutCommitsComeAndGoBesideOurOwn(t *testing.T) {
	fix, other := object.SHA1.Sum("commit", []byte("fix")), object.SHA1.Sum("commit", []byte("other"))
	picked, declined := Picked(fix, "| Mend a | b |"), Declined(other, "No.")
	text := Add(Add(Add("Ours.", picked), declined), picked)
	if got := Split(text); !slices.Equal(got, []string{"Ours.", picked, declined}) {
		t.Fatalf("got %q", got)
	}
	if got := Picks(text); !slices.Equal(got, []string{object.Short(fix)}) {
		t.Errorf("the picks are %q", got)
	}
	if Own(text) != "Ours." || OfCommits(text) != Add(picked, declined) {
		t.Errorf("ours are %q, and the others %q", Own(text), OfCommits(text))
	}
	if !IsPickOf(picked, fix) || IsPickOf(picked, other) || IsPickOf(declined, other) || !IsDeclineOf(declined, other) {
		t.Error("a reason is taken for another commit's, or for another kind")
	}
}
