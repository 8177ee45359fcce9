package visit

import (
	"strings"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

func TestAnyChangeBreaksTheSeal(t *testing.T) {
	id := func(name string) object.ID { return object.SHA1.Sum("blob", []byte(name)) }
	bot := git.NewIdent("Bot", "bot@example.invalid", time.Unix(1000, 0).UTC())
	commit := &git.NewCommit{Tree: id("tree"), Parent: id("parent"), Author: bot, Committer: bot, Message: "Sync core\n\nBody\n"}
	want := trailers{parent: id("parent"), pin: id("pin"), content: "c0", basis: "b0", undecided: 2}
	seal(commit, want)
	text := commit.Text()
	if got, intact := unseal(text); !intact || got != want {
		t.Fatalf("got %+v, %v", got, intact)
	}
	for change, changed := range map[string]string{
		"tree":          strings.Replace(text, id("tree").String(), id("other").String(), 1),
		"parent":        strings.Replace(text, id("parent").String(), id("other").String(), 1),
		"second parent": strings.Replace(text, "\nauthor", "\nparent "+id("other").String()+"\nauthor", 1),
		"committer":     strings.Replace(text, "committer Bot", "committer Ann", 1),
		"wording":       strings.Replace(text, "Body", "Why", 1),
		"undecided":     strings.Replace(text, "Undecided: 2", "Undecided: 0", 1),
		"signature":     strings.Replace(text, "\n\n", "\ngpgsig Ann's\n\n", 1),
		"sign-off":      text + "Signed-off-by: Ann\n",
		"no seal":       strings.Split(text, sealKey)[0],
		"empty":         "",
	} {
		if _, intact := unseal(changed); intact {
			t.Errorf("%s: the seal holds", change)
		}
	}
}
