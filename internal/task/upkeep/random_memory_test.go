package upkeep_test

import (
	"fmt"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/repin"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/mirror"
)

// memoryRig runs the planners on snapshots. As in a repository, a sync plans from what was committed or recorded.
type memoryRig struct {
	*testing.T
	work            drift.Input
	start           drift.Snapshot
	committed, base drift.Input
	upstreams       map[object.ID]drift.Snapshot
}

func must[Value any](value Value, err error) func(*testing.T) Value {
	return func(t *testing.T) Value {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newMemoryRig(t *testing.T, config string) rig {
	empty := drift.Snapshot{Format: object.SHA1}
	scopes := must(drift.ParseConfig([]byte("[[upstream]]\n"+config), nil))(t)
	return &memoryRig{T: t, work: drift.Input{Scope: scopes[0], Upstream: empty, Downstream: empty, Today: "2030-01-01"}, upstreams: map[object.ID]drift.Snapshot{}}
}

// replaced keeps the store, and with it the earlier blobs.
func (m *memoryRig) replaced(snapshot drift.Snapshot, folder string, files tree) drift.Snapshot {
	snapshot.Root = object.ID{}
	var edits []object.Edit
	for name, f := range files {
		mode := map[bool]object.Mode{false: object.Regular, true: object.Executable}[f.executable]
		edits = append(edits, snapshot.Put(folder+"/"+name, mode, []byte(f.text)))
	}
	return must(snapshot.With(edits...))(m.T)
}

func (m *memoryRig) publish(upstream tree) {
	m.work.Upstream, m.work.Commit = m.replaced(m.work.Upstream, "src", upstream), object.SHA1.Sum("commit", fmt.Append(nil, len(m.upstreams)))
	m.upstreams[m.work.Commit] = m.work.Upstream
}

func (m *memoryRig) hold(files tree) { m.work.Downstream = m.replaced(m.work.Downstream, "lib", files) }

func (m *memoryRig) held() tree {
	files := tree{}
	for walker := object.Walk(m.work.Downstream, "lib", "", func(string) bool { return true }); walker.Next(); {
		files[string(walker.Path)] = file{string(must(m.work.Downstream.Content(walker.File))(m.T)), walker.File.Mode == object.Executable}
	}
	return files
}

func (m *memoryRig) save(plan mirror.Plan) {
	if plan.Baseline != nil {
		m.work.Baseline = must(baseline.Parse("baseline", plan.Baseline.Bytes()))(m.T)
	}
}

func (m *memoryRig) atPin() drift.Input {
	in := m.work
	in.Upstream, in.Commit = m.upstreams[in.Baseline.Pin()], in.Baseline.Pin()
	return in
}

func (m *memoryRig) adopt() {
	in := m.work
	in.Baseline = nil
	m.save(must(repin.Plan(in, nil))(m.T))
}

func (m *memoryRig) commit() {
	m.base, m.committed, m.start = m.committed, m.atPin(), m.work.Downstream
}

func (m *memoryRig) record(request mirror.Request) []mirror.Step {
	plan := must(mirror.Record(m.atPin(), request))(m.T)
	m.save(plan)
	for _, step := range plan.Steps {
		m.startFrom(object.Edit{Path: step.Path, File: must(m.work.Downstream.File(step.Path))(m.T)})
	}
	return plan.Open()
}

func (m *memoryRig) startFrom(edits ...object.Edit) {
	m.start.Store = object.Either(m.start.Store, m.work.Downstream.Store)
	m.start = must(m.start.With(edits...))(m.T)
}

func (m *memoryRig) sync(choices mirror.Choices) (mirror.Plan, bool) {
	in := m.work
	in.Downstream = m.start
	plan := must(mirror.Sync(in, mirror.Move{Pinned: m.upstreams[in.Baseline.Pin()]}, choices))(m.T)
	m.work.Downstream = must(plan.Outcome(m.work))(m.T).Downstream
	m.save(plan)
	for _, step := range plan.Steps {
		if !step.Open {
			m.startFrom(step.Edits()...)
		} else if moved := must(in.Downstream.File(step.From))(m.T); step.Writes && moved.Exists() {
			m.startFrom(object.Edit{Path: step.Path, File: moved}, object.Edit{Path: step.From})
		}
	}
	return plan, m.isGreen(m.work)
}

func (m *memoryRig) isGreen(in drift.Input) bool {
	for _, p := range must(drift.Compare(in))(m.T).Paths {
		if p.Severity == drift.Error {
			return false
		}
	}
	return true
}

func (m *memoryRig) review() (review.Audit, bool) {
	audit := must(review.Compare(m.committed, &m.base))(m.T)
	return audit, m.isGreen(m.committed) && len(audit.Unreviewed) == 0
}
