package html

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestEveryFileIsListedWithItsReasonAndDiffs(t *testing.T) {
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{5: "int theirs;"})})
	page, err := pageOf(t, workspace.Options{Dir: down.Dir})
	must(t, err)
	files := listingOf(t, page).Files
	var got []string
	for _, f := range files {
		got = append(got, fmt.Sprint(f.Path, " ", f.Status, " ", f.Kind, " ", len(f.Diffs), " ", f.Reason))
	}
	want := "lib/a.c 3 mirror 0 |lib/b.c 3 mirror 0 |lib/o.c 2 omitted 0 We have no use for it.|lib/p.c 0 patch 2 Our allocator needs it."
	if strings.Join(got, "|") != want || !strings.Contains(page, "<title>acme/app · driftgate: FAIL</title>") {
		t.Fatalf("files are %q, want %q on a FAIL page", got, want)
	}
	if diffs := files[3].Diffs; !strings.Contains(diffs[0].Text, "+int theirs;") || !strings.Contains(diffs[1].Text, "+int ours;") {
		t.Errorf("diffs are %+v, want upstream's and then ours", diffs)
	}
}

func TestNoVerdictGivesNoGreenPage(t *testing.T) {
	for name, setting := range map[string]string{"a missing ref": `ref = "nope"`, "a broken control": "ref = \"main\"\nwatch = [\"README\"]"} {
		_, down := gittest.Pair(t)
		down.Write(gittest.Files{"driftgate.toml": strings.Replace(down.Read("driftgate.toml"), `ref = "main"`, setting, 1)})
		page, err := pageOf(t, workspace.Options{Dir: down.Dir})
		if err == nil || strings.Contains(page, "PASS") || !strings.Contains(page, ">NOT_RUN<") {
			t.Errorf("%s: error %v, want one and a NOT_RUN page", name, err)
		}
	}
}

func TestDiffsAreBoundedAndTheWorstFileKeepsItsOwn(t *testing.T) {
	v := vendored{gittest.Files{"z.c": "old\n"}, gittest.Files{"z.c": "old\n"}, map[string]string{}}
	long := strings.Repeat(strings.Repeat("x", 99)+"\n", 1000)
	for i := range 120 {
		path := fmt.Sprintf("f%03d.c", i)
		v.theirs[path], v.ours[path], v.reasons[path] = "short\n", long, "Ours."
	}
	page := v.page(t, gittest.Files{"z.c": "new\n"}, nil)
	list := listingOf(t, page)
	if len(page) > roomForDiffs*11/10 || list.CutFiles == 0 || !list.Files[119].Cut || list.Files[0].Diffs[0].CutLines == 0 {
		t.Errorf("a page of %d bytes with %d files cut, want a bounded one that says what it cut", len(page), list.CutFiles)
	}
	if last := list.Files[120]; len(last.Diffs) != 1 {
		t.Errorf("the drifting file is %+v, want it to have its diff", last)
	}
}

func TestVulnerableCopiesComeFirst(t *testing.T) {
	_, down := gittest.Pair(t)
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: down.Dir})
	must(t, err)
	defer w.Close()
	taken, err := inspect.TakeInventory(w)
	must(t, err)
	hostile := strings.Join(testenv.HostilePieces(), "")
	one, audited := *taken.Judged[0], &audit.Report{}
	taken.Judged = nil
	for _, state := range []audit.State{audit.Fixed, audit.Accepted, audit.Unclear, audit.Affected} {
		judged := one
		judged.Name = string(state)
		taken.Judged = append(taken.Judged, &judged)
		audited.Upstreams = append(audited.Upstreams, audit.Upstream{Name: judged.Name, Advisories: []audit.Advisory{
			{ID: hostile, Aliases: []string{hostile}, Summary: hostile, Finding: audit.Finding{State: state, Evidence: hostile}},
		}})
	}
	var page strings.Builder
	must(t, Write(&page, Report{Inventory: taken, Repository: hostile, Audit: audited}))
	testenv.CheckInert(t, page.String())
	b := open(t, page.String())
	b.expectText(".copy td:first-child b", "affected,unclear,fixed,accepted")
	b.click(".copy a[data-upstream]")
	b.expect(`document.getElementById("upstream").value`, "affected")
	b.expectText("#count", "4 of 16 files")
	b.expectText(".headline .verdict", "FAIL,PASS")
	b.expect(`[document.scripts.length, document.images.length, document.querySelectorAll("#advisories a").length]`, "2,0,3")
}
