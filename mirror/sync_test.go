package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/mirror"
)

// Each line gives a row, the policy, and the file that each side now has. From these follow the step
// ("!" if it waits for a person), our file, the row, and the gate's verdict on the planned tree.
// versions_test.go names the versions, and table_test.go says how a row is written.

func checkSync(t *testing.T, l line) { oneFile(l).sync(t, mirror.Choices{}).follows(l) }

func TestSyncOfAMirror(t *testing.T) {
	eachLine(t, `
		row           | policy | upstream   | ours        | step      | file       | new row           | gate
		# Upstream has not moved.
		mirror base   | both   | base       | base        | none      | same       | same              | green
		mirror base   | record | base       | edit        | none      | same       | same              | red
		mirror base   | allow  | base       | edit        | none      | same       | same              | green
		mirror base   | record | base       | -           | none      | same       | same              | red
		mirror base   | allow  | base       | -           | none      | same       | same              | green
		# We have not touched our copy.
		mirror base   | both   | fix        | base        | copy      | fix        | mirror fix        | green
		mirror base   | both   | -          | base        | delete    | -          | none              | green
		mirror base   | both   | exec       | base        | mode      | exec       | mirror exec       | green
		mirror base   | both   | fix+exec   | base        | copy      | fix+exec   | mirror fix+exec   | green
		mirror base   | both   | link       | base        | left!     | same       | same              | red
		mirror link   | both   | base       | link        | type      | base       | mirror base       | green
		mirror link   | both   | fix+link   | link        | copy      | fix+link   | mirror fix+link   | green
		mirror binary | both   | fix+binary | binary      | copy      | fix+binary | mirror fix+binary | green
		# We have carried the change by hand.
		mirror base   | both   | fix        | fix         | row       | same       | mirror fix        | green
		mirror base   | both   | -          | -           | row       | same       | none              | green
		mirror base   | allow  | fix        | fix+edit    | row       | same       | mirror fix        | green
		mirror base   | record | fix        | fix+edit    | merge     | same       | mirror fix        | red
		mirror base   | both   | fix+fix2   | fix         | merge     | fix+fix2   | mirror fix+fix2   | green
		# An edit that nobody recorded survives, and the row does not excuse it.
		mirror base   | record | fix        | edit        | merge     | fix+edit   | mirror fix        | red
		mirror base   | allow  | fix        | edit        | merge     | fix+edit   | mirror fix        | green
		mirror base   | allow  | cut        | edit        | merge     | edit+cut   | mirror cut        | green
		mirror base   | allow  | fix        | exec        | merge     | fix+exec   | mirror fix        | green
		mirror base   | allow  | exec       | edit        | merge     | edit+exec  | mirror exec       | green
		mirror base   | both   | fix        | clash       | conflict! | markers    | same              | red
		mirror base   | both   | fix        | near        | conflict! | fix+near   | same              | red
		mirror base   | both   | fix        | marked      | conflict! | same       | same              | red
		mirror base   | both   | fix        | -           | conflict! | same       | same              | red
		mirror base   | both   | -          | edit        | conflict! | same       | same              | red
		mirror base   | both   | link       | edit        | conflict! | same       | same              | red
		mirror base   | both   | fix        | link        | conflict! | same       | same              | red
		mirror binary | both   | fix+binary | edit+binary | conflict! | same       | same              | red
	`, checkSync)
}

func TestSyncWithoutARow(t *testing.T) {
	eachLine(t, `
		row  | policy | upstream | ours | step      | file | new row     | gate
		none | both   | base     | -    | add       | base | mirror base | green
		none | both   | exec     | -    | add       | exec | mirror exec | green
		none | both   | base     | base | row       | same | mirror base | green
		none | both   | base     | mine | conflict! | same | same        | red
		none | both   | base     | edit | conflict! | same | same        | red
		none | record | -        | mine | none      | same | same        | red
		none | allow  | -        | mine | none      | same | same        | green
	`, checkSync)
}

func TestSyncOfAPatch(t *testing.T) {
	eachLine(t, `
		row                       | policy | upstream   | ours         | step      | file           | new row                  | gate
		# Our copy is the recorded one.
		patch base/patch          | both   | base       | patch        | none      | same           | same                     | green
		patch base/patch          | both   | fix        | patch        | merge     | fix+patch      | patch fix/fix+patch      | green
		patch base/patch          | both   | exec       | patch        | merge     | patch+exec     | patch exec/patch+exec    | green
		patch base/exec           | both   | fix        | exec         | merge     | fix+exec       | patch fix/fix+exec       | green
		patch base/clash          | both   | fix        | clash        | conflict! | markers        | same                     | red
		patch base/patch          | both   | -          | patch        | conflict! | same           | same                     | red
		patch base/patch          | both   | link       | patch        | conflict! | same           | same                     | red
		patch binary/patch+binary | both   | fix+binary | patch+binary | conflict! | same           | same                     | red
		# Upstream has taken the patch.
		patch base/patch          | both   | patch      | patch        | row       | same           | mirror patch             | green
		patch base/patch          | both   | fix+patch  | patch        | merge     | fix+patch      | mirror fix+patch         | green
		patch base/patch          | both   | fix+patch  | fix+patch    | row       | same           | mirror fix+patch         | green
		# We have carried the change by hand.
		patch base/patch          | both   | fix        | fix+patch    | row       | same           | patch fix/fix+patch      | green
		patch base/fix+patch      | both   | fix        | fix+patch    | row       | same           | patch fix/fix+patch      | green
		# A further edit survives, and only "allow" lets the row cover it.
		patch base/patch          | record | base       | patch+edit   | none      | same           | same                     | red
		patch base/patch          | allow  | base       | patch+edit   | none      | same           | same                     | green
		patch base/patch          | record | fix        | patch+edit   | merge     | fix+patch+edit | patch fix/fix+patch      | red
		patch base/patch          | allow  | fix        | patch+edit   | merge     | fix+patch+edit | patch fix/fix+patch+edit | green
		patch base/clash          | record | fix        | edit         | merge!    | fix+edit       | same                     | red
		patch base/patch          | both   | fix        | clash+patch  | conflict! | markers        | same                     | red
		patch base/patch          | both   | fix        | patch+marked | conflict! | same           | same                     | red
		patch base/patch          | both   | fix        | -            | conflict! | same           | same                     | red
		# The patch was overwritten, which only "allow" permits.
		patch base/patch          | record | base       | base         | left!     | same           | same                     | red
		patch base/patch          | record | fix        | base         | left!     | same           | same                     | red
		patch base/patch          | record | fix        | fix          | left!     | same           | same                     | red
		patch base/patch          | record | -          | -            | left!     | same           | same                     | red
		patch base/patch          | allow  | base       | base         | row       | same           | mirror base              | green
		patch base/patch          | allow  | fix        | base         | copy      | fix            | mirror fix               | green
		patch base/patch          | allow  | fix        | fix          | row       | same           | mirror fix               | green
		patch base/patch          | allow  | -          | -            | row       | same           | none                     | green
	`, checkSync)
}

func TestSyncNeverLosesAKeptText(t *testing.T) {
	eachLine(t, `
		row                          | policy | upstream  | ours       | step      | file      | new row                   | gate
		patch base/patch keeps       | both   | fix       | patch      | merge     | fix+patch | patch fix/fix+patch keeps | green
		# Upstream removes the text, and the merge is clean.
		patch patch/patch+edit keeps | both   | base      | patch+edit | conflict! | same      | same                      | red
		mirror patch keeps           | both   | base      | patch      | conflict! | same      | same                      | red
		mirror patch keeps           | both   | -         | patch      | conflict! | same      | same                      | red
		mirror patch keeps           | both   | fix+patch | patch      | merge     | fix+patch | mirror fix+patch keeps    | green
		# We have overwritten it, which no policy permits.
		patch base/patch keeps       | both   | base      | base       | left!     | same      | same                      | red
		patch base/patch keeps       | both   | fix       | fix        | left!     | same      | same                      | red
		patch base/patch keeps       | record | fix       | base       | left!     | same      | same                      | red
		patch base/patch keeps       | allow  | fix       | base       | conflict! | same      | same                      | red
		patch base/patch keeps       | both   | fix       | edit       | conflict! | same      | same                      | red
	`, checkSync)
}

func TestSyncOfTheOtherKinds(t *testing.T) {
	eachLine(t, `
		row                   | policy | upstream | ours       | step      | file       | new row                  | gate
		header base/header    | both   | base     | header     | none      | same       | same                     | green
		header base/header    | both   | fix      | header     | merge     | fix+header | header fix/fix+header    | green
		header base/header    | both   | fix      | fix+header | row       | same       | header fix/fix+header    | green
		header base/header    | both   | -        | header     | conflict! | same       | same                     | red
		header base/header    | record | fix      | fix        | left!     | same       | same                     | red
		header base/header    | allow  | fix      | fix        | row       | same       | mirror fix               | green

		whitespace base/space | both   | fix      | space      | merge     | fix+space  | whitespace fix/fix+space | green
		whitespace base/crlf  | both   | fix      | crlf       | merge     | fix+crlf   | whitespace fix/fix+crlf  | green
		whitespace crlf/base  | both   | fix+crlf | base       | merge     | fix        | whitespace fix+crlf/fix  | green
		whitespace base/crlf  | both   | crlf     | crlf       | row       | same       | mirror crlf              | green

		omitted base/-        | both   | base     | -          | none      | same       | same                     | green
		omitted base/-        | both   | fix      | -          | row       | same       | omitted fix/-            | green
		omitted base/-        | both   | -        | -          | row       | same       | none                     | green
		omitted base/-        | both   | base     | base       | row       | same       | mirror base              | green
		omitted base/-        | both   | fix      | fix        | row       | same       | mirror fix               | green
		omitted base/-        | record | base     | edit       | none      | same       | same                     | red
		omitted base/-        | record | fix      | edit       | merge!    | fix+edit   | same                     | red

		local -/mine          | both   | -        | mine       | none      | same       | same                     | green
		local -/mine          | both   | base     | mine       | conflict! | same       | same                     | red
		local -/mine          | both   | mine     | mine       | row       | same       | mirror mine              | green
		local -/mine          | record | -        | -          | left!     | same       | same                     | red
		local -/mine          | allow  | -        | -          | row       | same       | none                     | green
		local -/mine          | record | base     | base       | left!     | same       | same                     | red
		local -/mine          | allow  | base     | base       | row       | same       | mirror base              | green

		unreviewed base/patch | both   | base     | patch      | none      | same       | same                     | green
		unreviewed base/patch | both   | fix      | patch      | merge     | fix+patch  | unreviewed fix/fix+patch | green
		unreviewed base/clash | both   | fix      | clash      | conflict! | markers    | same                     | red
		unreviewed base/patch | record | fix      | fix        | left!     | same       | same                     | red
		unreviewed base/patch | allow  | fix      | fix        | row       | same       | mirror fix               | green
		unreviewed base/-     | both   | fix      | -          | row       | same       | unreviewed fix/-         | green
		unreviewed base/-     | both   | -        | -          | row       | same       | none                     | green
		unreviewed -/mine     | both   | base     | mine       | conflict! | same       | same                     | red
	`, checkSync)
}

func TestSyncOfADeferral(t *testing.T) {
	eachLine(t, `
		row                                            | policy | upstream | ours  | step      | file           | new row                       | gate
		# While it runs, nothing is written.
		deferred fix/base from=base                    | both   | fix      | base  | left      | same           | same                          | green
		deferred fix/patch from=base was=patch         | both   | fix      | patch | left      | same           | same                          | green
		deferred base/- from=-                         | both   | base     | -     | left      | same           | same                          | green
		deferred -/base from=base                      | both   | -        | base  | left      | same           | same                          | green
		deferred fix/base from=base                    | both   | fix      | fix   | row       | same           | mirror fix                    | green
		deferred fix/patch from=base was=patch         | record | fix      | fix   | left!     | same           | same                          | red
		# Once it has ended, the change is merged from its base, and the old kind and reason return.
		deferred fix/base from=base expired            | both   | fix      | base  | copy      | fix            | mirror fix                    | green
		deferred fix/patch from=base was=patch expired | both   | fix      | patch | merge     | fix+patch      | patch fix/fix+patch           | green
		deferred fix/clash from=base was=patch expired | both   | fix      | clash | conflict! | markers        | same                          | red
		deferred base/- from=- expired                 | both   | base     | -     | add       | base           | mirror base                   | green
		deferred -/base from=base expired              | both   | -        | base  | delete    | -              | none                          | green
		# A further change ends it too.
		deferred fix/base from=base                    | both   | fix+fix2 | base  | copy      | fix+fix2       | mirror fix+fix2               | green
		deferred fix/patch from=base was=patch         | both   | fix+fix2 | patch | merge     | fix+fix2+patch | patch fix+fix2/fix+fix2+patch | green
		deferred fix/patch from=base was=patch         | both   | base     | patch | row       | same           | patch base/patch              | green
	`, checkSync)
}

// Nothing can be proved from a version that neither repository has any more.
func TestSyncWhereAVersionIsGone(t *testing.T) {
	eachLine(t, `
		row              | gone  | policy | upstream | ours       | step   | file           | new row                  | gate
		mirror base      | base  | both   | fix      | base       | copy   | fix            | mirror fix               | green
		mirror base      | base  | both   | fix      | fix        | row    | same           | mirror fix               | green
		mirror base      | base  | both   | fix      | edit       | left!  | same           | same                     | red
		patch base/patch | base  | both   | fix      | patch      | left!  | same           | same                     | red
		patch base/patch | base  | both   | fix      | fix+patch  | left!  | same           | same                     | red
		patch base/patch | patch | record | fix      | fix        | left!  | same           | same                     | red
		patch base/patch | patch | record | fix      | patch+edit | merge! | fix+patch+edit | same                     | red
		patch base/patch | patch | allow  | fix      | patch+edit | merge  | fix+patch+edit | patch fix/fix+patch+edit | green
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.gone = []string{l["gone"]}
		s.sync(t, mirror.Choices{}).follows(l)
	})
}

// The transform turns "base" into "renamed". A new one was added after the rows were written.
func TestSyncUnderATransform(t *testing.T) {
	eachLine(t, `
		row                      | transform | policy | upstream | ours          | step   | file              | new row                     | gate
		mirror base/renamed      | old       | both   | base     | renamed       | none   | same              | same                        | green
		mirror base/renamed      | old       | both   | fix      | renamed       | copy   | fix+renamed       | mirror fix/fix+renamed      | green
		mirror base/renamed      | old       | both   | -        | renamed       | delete | -                 | none                        | green
		none                     | old       | both   | base     | -             | add    | renamed           | mirror base/renamed         | green
		patch base/patch+renamed | old       | both   | fix      | patch+renamed | merge  | fix+patch+renamed | patch fix/fix+patch+renamed | green
		mirror base              | new       | both   | base     | base          | copy   | renamed           | mirror base/renamed         | green
		mirror base              | new       | both   | fix      | base          | copy   | fix+renamed       | mirror fix/fix+renamed      | green
		mirror base              | new       | both   | base     | renamed       | row    | same              | mirror base/renamed         | green
		# A mirror's row whose two blobs no transform explains is not trusted, so the edit stays.
		mirror base/edit+renamed | old       | record | fix      | edit+renamed  | merge  | fix+edit+renamed  | mirror fix/fix+renamed      | red
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.transforms, s.staleDigest = renaming, l["transform"] == "new"
		after := s.sync(t, mirror.Choices{})
		after.follows(l)
		want(t, "digest", after.Input.Baseline.Transforms(), after.Scope.Digest())
	})
}

func TestCodeThatWeDeletedDoesNotArriveInAnotherFile(t *testing.T) {
	s := scene{
		rows:     files{subject: "patch patch+edit/edit"},
		upstream: files{subject: "edit", "n.c": "=int other;\nint " + keptText + ";\n"},
		ours:     files{subject: "edit"},
	}
	after := s.sync(t, mirror.Choices{})
	want(t, "step", after.step("n.c"), "conflict!")
	want(t, "file", after.file("n.c"), absent)
	want(t, "gate", after.gate(), "red")

	want(t, "the hold after a refresh", s.refresh(t).Input.Baseline.Record("lib/n.c").Hold(), baseline.HoldMoved)

	after = s.sync(t, mirror.Choices{Theirs: []string{"lib"}})
	want(t, "step under a folder's choice", after.step("n.c"), "add")
	want(t, "it quotes the line", strings.Contains(after.stepAt("n.c").Detail(), keptText), true)
}

func TestMarkersFollowGitsConflictStyle(t *testing.T) {
	s := oneFile(line{"row": "patch base/clash", "upstream": "fix", "ours": "clash"})
	in, move := s.input(t), s.move(t)
	move.ConflictStyle = func() (string, error) { return "diff3", nil }
	plan, err := mirror.Sync(in, move, mirror.Choices{})
	want(t, "the base is shown", strings.Contains(string(carryOut(t, in, plan, err).stepAt(subject).Content), "|||||||"), true)
}

func TestAnOmissionThatLeavesTheMapsWithAHeldFileWaits(t *testing.T) {
	s := scene{
		rows:     files{"d/a.c": "mirror base", "d/o.c": "omitted mine/-"},
		ours:     files{"d/a.c": "base"},
		upstream: files{"../d/a.c": "base", "../d/o.c": "mine"},
	}
	after := s.sync(t, mirror.Choices{})
	want(t, "steps", after.step("d/a.c")+" "+after.step("d/o.c"), "conflict! left!")
}
