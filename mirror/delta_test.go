package mirror_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/threeway"
)

// lines writes a delta as its changed lines: "-line05 +fixed". A note shows as "note", and a whole file as "+all" or "-all".
func lines(d threeway.Delta) string {
	var words []string
	for line := range strings.Lines(strings.Join(d.Hunks, "\n")) {
		if strings.ContainsAny(line[:1], "+-") {
			words = append(words, strings.TrimSuffix(strings.Replace(line, "int ", "", 1), ";\n"))
		}
	}
	if len(words) > 40 {
		words = []string{words[0][:1] + "all"}
	}
	if d.Note != "" {
		words = append(words, "note")
	}
	return cmp.Or(strings.Join(words, " "), "none")
}

func subjectOf(t *testing.T, in drift.Input) *drift.Path {
	t.Helper()
	in.All, in.Only = true, "lib/"+subject
	result, err := drift.Compare(in)
	must(t, err)
	return &result.Paths[0]
}

func TestLocalPatchAndIncoming(t *testing.T) {
	eachLine(t, `
		row                                    | gone | upstream      | ours         | local patch        | incoming
		mirror base                            |      | base          | base         | none               | none
		mirror base                            |      | fix           | base         | none               | -line05 +fixed
		mirror base                            |      | fix           | fix          | none               | -line05 +fixed
		patch base/patch                       |      | fix           | patch        | -line20 +our_alloc | -line05 +fixed
		patch base/patch                       |      | base          | edit         | -line28 +edited    | none
		patch base/exec                        |      | cut+exec      | exec         | note               | -line33 note
		deferred fix/patch from=base was=patch |      | fix           | patch        | -line20 +our_alloc | -line05 +fixed
		omitted base/-                         |      | base          | -            | -all note          | none
		local -/mine                           |      | -             | mine         | +all note          | none
		none                                   |      | base          | -            | none               | +all note
		mirror base                            |      | -             | base         | none               | -all note
		patch binary/patch+binary              |      | fix+binary    | patch+binary | note               | note
		mirror submodule                       |      | fix+submodule | submodule    | none               | note
		patch base/patch                       | base | fix           | patch        | note               | note
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.gone = []string{l["gone"]}
		in := s.input(t)
		patch, err := inspect.LocalPatch(&in, subjectOf(t, in))
		must(t, err)
		incoming, err := inspect.Incoming(&in, subjectOf(t, in))
		must(t, err)
		want(t, "local patch", lines(patch), l["local patch"])
		want(t, "incoming", lines(incoming), l["incoming"])
		want(t, "empty", incoming.Empty(), l["incoming"] == "none")
	})
}

func TestATransformIsNoLocalPatch(t *testing.T) {
	s := oneFile(line{"row": "patch base/patch+renamed", "upstream": "base", "ours": "patch+renamed"})
	s.transforms = renaming
	in := s.input(t)
	patch, err := inspect.LocalPatch(&in, subjectOf(t, in))
	must(t, err)
	want(t, "local patch", lines(patch), "-line20 +our_alloc")
}

// Two columns hold no mode, and no row for a file that is equal.
func TestNothingIsIncomingThatTwoColumnsCannotSay(t *testing.T) {
	for _, row := range []string{"mirror base", noRow} {
		in := oneFile(line{"row": row, "upstream": "exec", "ours": "exec"}).input(t)
		in.Baseline = in.Baseline.WithHead(baseline.ID{}, "")
		incoming, err := inspect.Incoming(&in, subjectOf(t, in))
		must(t, err)
		want(t, row, lines(incoming), "none")
	}
}

func TestRefreshListsWhatIsMissing(t *testing.T) {
	eachLine(t, `
		row         | upstream | ours     | missing
		mirror base | fix+cut  | fix+edit | -line33
		mirror base | cut      | edit     | -line33
		mirror base | fix+exec | fix      | note
		mirror base | fix      | fix+edit | none
		none        | base     | edit     | -edited +line28
	`, func(t *testing.T, l line) {
		want(t, "missing", lines(oneFile(l).refresh(t).stepAt(subject).Missing), l["missing"])
	})
}

func TestContribute(t *testing.T) {
	transforms := map[string]string{
		"replace": renaming,
		"prepend": "[[upstream.transform]]\nprepend = \"// A copy.\\n\"\npaths = ['**/*.c']\n",
		"eol":     "[[upstream.transform]]\neol = 'crlf'\npaths = ['**/*.c']\n",
		"regex":   "[[upstream.transform]]\nregex = 'line(0)5'\nwith = 'fixed'\n",
	}
	eachLine(t, `
		transform | row                                    | upstream | ours          | before | after
		none      | patch base/patch                       | base     | patch         | base   | patch
		none      | patch base/patch                       | fix      | patch         | base   | patch
		none      | deferred fix/patch from=base was=patch | fix      | patch         | base   | patch
		none      | patch base/exec                        | base     | exec          | base   | exec
		none      | patch binary/patch+binary              | binary   | patch+binary  | binary | patch+binary
		none      | local -/mine                           | -        | mine          | -      | mine
		none      | omitted base/-                         | base     | -             | base   | -
		replace   | patch base/patch+renamed               | base     | patch+renamed | base   | patch
		replace   | mirror base/renamed                    | base     | renamed       | base   | base
		prepend   | patch base/patch+header                | base     | patch+header  | base   | patch
		eol       | patch base/patch+crlf                  | base     | patch+crlf    | base   | patch
		eol       | patch crlf/patch+crlf                  | crlf     | patch+crlf    | crlf   | patch+crlf
		regex     | patch base/fix+patch                   | base     | fix+patch     | base   | patch
		regex     | patch base/clash                       | base     | clash         | base   | refused
	`, func(t *testing.T, l line) {
		s := oneFile(l)
		s.transforms = transforms[l["transform"]]
		in := s.input(t)
		c, err := inspect.Contribute(&in, subjectOf(t, in))
		if l["after"] == "refused" {
			wantError(t, err, "cannot undo")
			return
		}
		must(t, err)
		want(t, "source", c.Source, "src/a.c")
		want(t, "before", nameOf(c.Before, c.Old), l["before"])
		want(t, "after", nameOf(c.After, c.New), l["after"])
		want(t, "old bytes", string(c.Old), string(versionOf(l["before"]).content))
		want(t, "new bytes", string(c.New), string(versionOf(l["after"]).content))
		want(t, "has the reason", c.Reason == usualReason, !strings.HasPrefix(l["row"], "mirror"))
	})
}
