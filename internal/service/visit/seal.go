package visit

import (
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
)

const (
	trailerFormat = "Driftgate-Tree: %s\nDriftgate-Parent: %s\nDriftgate-Pin: %s\nDriftgate-Content: %s\nDriftgate-Basis: %s\nDriftgate-Undecided: %d\n"
	sealKey       = "Driftgate-Seal: "
)

// trailers is what a sync's commit says of itself.
type trailers struct {
	parent, pin    object.ID
	content, basis string // See [proposal].
	undecided      int    // Paths that wait for a person.
}

// seal adds the trailers. The last is a digest of all the commit's other
// bytes, so it breaks also where only the message, an author or a date is changed.
func seal(commit *git.NewCommit, t trailers) {
	commit.Message += "\n" + fmt.Sprintf(trailerFormat, commit.Tree, commit.Parent, t.pin, t.content, t.basis, t.undecided)
	commit.Message += sealKey + digest(commit.Text()) + "\n"
}

// unseal returns a commit's trailers, and whether the commit is exactly as the service made it.
func unseal(text string) (t trailers, intact bool) {
	sealed := strings.LastIndex(text, "\n"+sealKey) + 1
	lastParagraph := strings.LastIndex(text[:sealed], "\n\n")
	if lastParagraph < 0 || text[sealed:] != sealKey+digest(text[:sealed])+"\n" {
		return trailers{}, false
	}
	var tree, parent, pin string
	_, err := fmt.Sscanf(text[lastParagraph+2:sealed], trailerFormat, &tree, &parent, &pin, &t.content, &t.basis, &t.undecided)
	if err != nil || !strings.HasPrefix(text, "tree "+tree+"\nparent "+parent+"\nauthor ") {
		return trailers{}, false
	}
	t.parent, _ = object.ParseID(parent)
	t.pin, _ = object.ParseID(pin)
	return t, true
}

// inspected is a fetched commit that may be a sync's.
type inspected struct {
	git.Commit
	trailers
	intact  bool
	subject string
}

func readCommit(d *downstream, id object.ID) (inspected, error) {
	commit, err := d.git().Commit(id)
	if err != nil {
		return inspected{}, err
	}
	text, err := d.git().CommitText(commit.ID)
	found := inspected{Commit: commit}
	found.trailers, found.intact = unseal(text)
	_, message, _ := strings.Cut(text, "\n\n")
	found.subject, _, _ = strings.Cut(message, "\n")
	return found, err
}

func fetchAndInspect(d *downstream, id object.ID) (inspected, error) {
	if _, err := d.remote.Commit(id); err != nil {
		return inspected{}, err
	}
	return readCommit(d, id)
}
