package mirror_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/mirror"
)

// patchFile returns the patch that takes the subject from one version to another, given as "old/new".
func patchFile(t *testing.T, versions string) string {
	t.Helper()
	old, now, _ := strings.Cut(versions, "/")
	before, after := versionOf(old), versionOf(now)
	var text bytes.Buffer
	text.WriteString("Subject: Ours\n\n---\n")
	must(t, patch.WriteGit(&text, object.SHA1, "lib/"+subject, "lib/"+subject,
		patch.Version{Mode: before.Mode, Content: before.content}, patch.Version{Mode: after.Mode, Content: after.content}))
	return text.String()
}

func patchPath(index int) string { return fmt.Sprintf("../patches/%d.patch", index+1) }

// patchedFile is oneFile, with a patch file for each word in the column patches.
func patchedFile(t *testing.T, l line) scene {
	t.Helper()
	s := oneFile(l)
	s.transforms = "[[upstream.transform]]\npatches = 'patches/*.patch'\n"
	for i, versions := range strings.Fields(l["patches"]) {
		s.ours[patchPath(i)] = "=" + patchFile(t, versions)
	}
	return s
}

func withPatches(t *testing.T, in drift.Input) drift.Input {
	t.Helper()
	var err error
	in.Scope, err = in.Scope.WithPatches(in.Downstream)
	must(t, err)
	return in
}

// hasPatches checks the column new patches, in which "-" is a deleted file. The ids in a patch's header do not count.
func (a aftermath) hasPatches(l line) {
	a.t.Helper()
	hunks := func(text string) string { _, rest, _ := strings.Cut(text, "\n@@"); return rest }
	for i, versions := range strings.Fields(cmp.Or(l["new patches"], l["patches"])) {
		file, err := a.Downstream.File(place("lib", patchPath(i)))
		must(a.t, err)
		if want(a.t, "the patch is there", file.Exists(), versions != absent); versions != absent {
			content, err := a.Downstream.Content(file)
			must(a.t, err)
			want(a.t, "patch", hunks(string(content)), hunks(patchFile(a.t, versions)))
		}
	}
}

func TestASyncRebasesThePatches(t *testing.T) {
	eachLine(t, `
		row                    | policy | patches                     | upstream  | ours       | choice | step      | file      | new row                     | new patches        | gate
		mirror base/patch      | both   | base/patch                  | fix       | patch      |        | copy      | fix+patch | mirror fix/fix+patch        |                    | green
		mirror base/edit       | both   | base/edit                   | base      | edit       |        | none      | same      | same                        |                    | green
		# Upstream takes a patch.
		mirror base/patch      | both   | base/patch                  | fix+patch | patch      |        | copy      | fix+patch | mirror fix+patch            | -                  | green
		mirror base/patch+edit | both   | base/patch patch/patch+edit | patch     | patch+edit |        | row       | same      | mirror patch/patch+edit     | - patch/patch+edit | green
		# We have changed a patch.
		mirror base/patch      | both   | base/edit                   | base      | patch      |        | copy      | edit      | mirror base/edit            |                    | green
		# A conflict leaves the patch as it is, until a side is chosen.
		mirror base/clash      | both   | base/clash                  | fix       | clash      |        | conflict! | markers   | same                        |                    | red
		mirror base/clash      | both   | base/clash                  | fix       | clash      | theirs | copy      | fix       | mirror fix                  | -                  | green
		mirror base/clash      | both   | base/clash                  | fix       | clash      | ours   | row       | same      | mirror fix/clash new-reason | fix/clash          | green
		# Upstream's side of a file whose patches hold is the patched file.
		patch base/patch+edit  | both   | base/patch                  | fix       | patch+edit | theirs | copy      | fix+patch | mirror fix/fix+patch        |                    | green
	`, func(t *testing.T, l line) {
		t.Helper()
		s := patchedFile(t, l)
		choices := map[string]mirror.Choices{"theirs": {Theirs: []string{"lib/" + subject}}, "ours": {Ours: []string{"lib/" + subject}, Reason: usualReason}}
		in := withPatches(t, s.input(t))
		committed, move := l.with("patches", "base/patch"), s.move(t)
		move.Earlier = slices.Values([]*drift.Scope{withPatches(t, patchedFile(t, committed).input(t)).Scope})
		plan, err := mirror.Sync(in, move, choices[l["choice"]])
		after := carryOut(t, in, plan, err)
		after.follows(l)
		after.hasPatches(l)
		if step := after.stepAt(subject); step.Open && !strings.Contains(step.Detail(), "patches/1.patch") {
			t.Errorf("the conflict does not name its patch: %s", step.Detail())
		}
	})
}

func TestARecordRewritesAPatchOnlyByName(t *testing.T) {
	eachLine(t, `
		row               | policy | patches    | upstream | ours       | path    | kind   | step  | new row                | new patches     | gate  | error
		mirror base/patch | both   | base/patch | base     | patch+edit | lib/a.c | mirror | row   | mirror base/patch+edit | base/patch+edit | green |
		mirror base/patch | record | base/patch | base     | patch+edit | lib     | mirror | left! | same                   |                 | red   |
		mirror base/clash | both   | base/clash | fix      | resolved   | lib/a.c |        | row   | mirror fix/resolved    | fix/resolved    | green |
		mirror base/clash | both   | base/clash | fix      | resolved   | lib     |        | left! | same                   |                 | red   |
		mirror base/clash | both   | base/clash | fix      | clash      | lib/a.c |        |       |                        |                 |       | our copy has not changed
		mirror base/clash | both   | base/clash | fix      | marked     | lib/a.c |        |       |                        |                 |       | conflict markers
		mirror base/patch | both   | base/patch | base     | edit       | lib/a.c |        |       |                        |                 |       | our copy and its patches disagree
	`, func(t *testing.T, l line) {
		t.Helper()
		in := withPatches(t, patchedFile(t, l).atPin(t))
		plan, err := mirror.Record(in, mirror.Request{Paths: []string{l["path"]}, Kind: baseline.Kind(l["kind"])})
		if l["error"] != "" {
			wantError(t, err, l["error"])
			return
		}
		after := carryOut(t, in, plan, err)
		after.follows(l)
		after.hasPatches(l)
	})
}

func TestAReviewTellsOfEachChangeToThePatches(t *testing.T) {
	eachLine(t, `
		before     | after      | weakening
		base/patch | base/patch | none
		base/patch | base/edit  | makes other changes now
		           | base/patch | is new
		base/patch |            | is gone
	`, func(t *testing.T, l line) {
		t.Helper()
		side := func(versions string) drift.Input {
			_, ours, _ := strings.Cut(cmp.Or(versions, "base/base"), "/")
			return withPatches(t, patchedFile(t, line{"row": "mirror base/" + ours, "upstream": "base", "ours": ours, "patches": versions}).atPin(t))
		}
		base := side(l["before"])
		audit, err := review.Compare(side(l["after"]), &base)
		must(t, err)
		wantNote(t, audit.Weakenings, l["weakening"], "")
	})
}

// with returns the line with another value in one column.
func (l line) with(column, value string) line {
	l = maps.Clone(l)
	l[column] = value
	return l
}

func TestAPatchFollowsItsFileThroughARename(t *testing.T) {
	for upstream, step := range map[string]string{"fix": "rename", "resolved": "conflict!"} {
		ours := map[string]string{"fix": "patch", "resolved": "clash"}[upstream]
		s := patchedFile(t, line{"row": "mirror base/" + ours, "patches": "base/" + ours, "upstream": absent, "ours": ours})
		s.upstream["new.c"] = upstream
		in := withPatches(t, s.input(t))
		plan, err := mirror.Sync(in, s.move(t), mirror.Choices{})
		after := carryOut(t, in, plan, err)
		want(t, upstream, after.step("new.c"), step)
		text := after.file(patchPath(0))
		want(t, "the patch has the new name: "+text, strings.Contains(text, "b/lib/new.c"), true)
	}
}

func TestRecordDoesNotCutARenamedPatchedFileOff(t *testing.T) {
	s := patchedFile(t, line{"row": "mirror base/patch", "patches": "base/patch", "upstream": absent, "ours": "patch+edit"})
	s.upstream["new.c"] = "fix"
	_, err := mirror.Record(withPatches(t, s.atPin(t)), request("reason", "lib/"+subject))
	wantError(t, err, "new.c")
}
