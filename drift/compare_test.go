package drift_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
)

const worlds = 2500

func TestCompareAgreesWithTheReference(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for seed := range uint64(worlds) {
		w := newWorld(seed)
		for i, p := range w.projects {
			want, disputed := w.findings(p)
			in := w.input(t, i)
			in.All, in.AllowEmpty = true, true
			result, err := drift.Compare(in)
			if disputed && err != nil && strings.Contains(err.Error(), "two owners") {
				seen["two owners"] = true
				continue
			}
			got := map[string]string{}
			for _, path := range result.Paths {
				got[path.Name] = strings.TrimSpace(fmt.Sprint(path.Severity, " ", path.Finding))
				seen[got[path.Name]] = true
			}
			if err != nil || !maps.Equal(got, want) || result.Counts.Paths != len(want) {
				t.Fatalf("seed %d, upstream %s: %v\n got %q\nwant %q\n%s", seed, p.name, err, got, want, w.config())
			}
		}
	}
	// Ten errors, five warnings, no finding, and the dispute.
	if len(seen) != 17 {
		t.Errorf("the worlds showed only %q", slices.Sorted(maps.Keys(seen)))
	}
}

func TestNoControlBreaksOnASoundSetUp(t *testing.T) {
	t.Parallel()
	judged := 0
	for seed := range uint64(worlds) {
		w := newWorld(seed)
		in := w.input(t, 0)
		paths, disputed := w.findings(w.projects[0])
		maps.DeleteFunc(paths, func(name, _ string) bool {
			return !slices.ContainsFunc(w.bids(w.projects[0], name), func(b bid) bool { return b.project == w.projects[0] }) || strings.HasSuffix(paths[name], "stale-row")
		})
		in.Scope.Watch = slices.Sorted(maps.Keys(paths))
		result, err := drift.Compare(in)
		// Where another upstream's only_existing map waits for a path, a scratch copy would be that upstream's.
		waited := slices.ContainsFunc(w.projects[len(w.projects)-1].maps, func(m drift.Map) bool { return m.OnlyExisting && len(w.projects) > 1 && m.To == "lib/d" })
		if disputed || waited || len(paths) == 0 || (err != nil && strings.Contains(err.Error(), "matches no file and no row")) {
			continue
		}
		standard, runErr := controls.Run(drift.Compare, in, result)
		everyPath, everyErr := controls.Exhaustive(drift.Compare, in)
		if everyErr != nil && strings.Contains(everyErr.Error(), "two owners") {
			everyErr = nil // A planted file reached a tie through a second map.
		}
		if err := errors.Join(err, runErr, everyErr); err != nil {
			t.Errorf("seed %d: %v\n%s", seed, err, w.config())
		}
		for _, control := range slices.Concat(standard, everyPath) {
			if control.Result == controls.Broken {
				t.Errorf("seed %d: %+v\n%s", seed, control, w.config())
			}
		}
		judged++
	}
	if judged < worlds/4 {
		t.Errorf("only %d worlds were judged", judged)
	}
}
