package controls

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// fault is one kind of control.
type fault struct {
	name  string
	story string // What is planted, as a sentence.
	path  string // Set if the user chose the victim.
	// ruledOut says why the fault does not apply to an input, or returns "".
	ruledOut func(drift.Input) string
	victim   func(*bench) (*victim, error)
	// plant changes the victim's input, and returns the finding that must follow.
	plant func(*victim) (drift.Kind, error)
}

func (f *fault) title() string {
	if f.name == "watch" {
		return "control for the watched " + quote.Path(f.path)
	}
	return "control " + f.name
}

// faultsFor lists the faults in an order that is fixed, because self-test prints them by number. A new one goes last.
func faultsFor(scope *drift.Scope) []fault {
	faults := slices.Clone(moveFaults)
	for _, path := range scope.Watch {
		faults = append(faults, watchFault(path))
	}
	return slices.Concat(faults, rowFaults, faultsOfKinds(scope))
}

// moveFaults each make one side of a path differ from its row.
var moveFaults = []fault{
	{name: "baseline-row", story: "a recorded row's upstream blob was replaced", ruledOut: never, victim: (*bench).diverged, plant: replaceRowBlob},
	{name: "upstream-edit", story: "upstream edited a mirrored file", ruledOut: never, victim: (*bench).mirrored, plant: editUpstream},
	{name: "upstream-edit-diverged", story: "upstream edited a patched file", ruledOut: never, victim: (*bench).diverged, plant: editUpstream},
	{name: "upstream-add", story: "upstream added a file", ruledOut: never, victim: (*bench).vacant, plant: editUpstream},
	{name: "upstream-delete", story: "upstream deleted a file", ruledOut: twoColumn, victim: (*bench).mirrored, plant: deleteUpstream},
	{name: "upstream-mode", story: "upstream changed a mode", ruledOut: twoColumn, victim: (*bench).mirrored, plant: flipUpstreamMode},
	{name: "downstream-edit", story: "the downstream edited a mirrored file", ruledOut: editsAllowed, victim: (*bench).mirrored, plant: editDownstream},
}

func watchFault(path string) fault {
	return fault{name: "watch", story: "upstream edited a watched file", path: path, ruledOut: never, plant: editUpstream,
		victim: func(b *bench) (*victim, error) { return b.watched(path) }}
}

func never(drift.Input) string { return "" }

func twoColumn(in drift.Input) string {
	if in.Baseline.TwoColumn() {
		return "a two-column baseline cannot see this; driftgate refresh --upgrade converts it"
	}
	return ""
}

func editsAllowed(in drift.Input) string {
	if in.Scope.AllowsEdits() {
		return `downstream_edits is "allow"`
	}
	return twoColumn(in)
}

// scratch returns content that no real file has. Controls never read a
// victim's own content, which in a partial clone would write to the repository.
func scratch(role string) []byte { return []byte("driftgate control: " + role + "\n") }

// scratchPatchText is what a scratch patch adds to upstream's file.
const scratchPatchText = "driftgate control: our patch\n"

// plantedEdit returns the edit that gives upstream's side of a path new content.
func plantedEdit(in *drift.Input, p *drift.Path) object.Edit {
	mode := p.Upstream.Mode
	if !p.Upstream.Exists() {
		mode = object.Regular
	}
	return in.Upstream.Put(p.Source, mode, scratch("an edit of "+p.Upstream.Blob.String()))
}

func findingAfterEdit(p *drift.Path) drift.Kind {
	if p.Recorded().Upstream.Exists() {
		return drift.UpstreamChanged
	}
	return drift.UpstreamAdded
}

func editUpstream(v *victim) (drift.Kind, error) {
	if !v.in.Scope.DerivationOf(v.Name).HasOriginal() {
		return editInput(v)
	}
	return findingAfterEdit(&v.Path), v.editUpstream(plantedEdit(&v.in, &v.Path))
}

func deleteUpstream(v *victim) (drift.Kind, error) {
	return drift.UpstreamDeleted, v.removeOriginal()
}

func flipUpstreamMode(v *victim) (drift.Kind, error) {
	file := v.Upstream
	file.Mode ^= object.Regular ^ object.Executable
	return drift.UpstreamChanged, v.editUpstream(object.Edit{Path: v.Source, File: file})
}

func editDownstream(v *victim) (drift.Kind, error) {
	return drift.DownstreamChanged, v.editDownstream(v.in.Downstream.Put(v.Name, v.Downstream.Mode, scratch("an edit of "+v.Downstream.Blob.String())))
}

func replaceRowBlob(v *victim) (drift.Kind, error) {
	v.editRow(func(row *baseline.Row) {
		row.Upstream.Blob = v.in.Upstream.Format.Sum("blob", scratch("in place of "+row.Upstream.Blob.String()))
	})
	return drift.UpstreamChanged, nil
}
