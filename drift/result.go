package drift

import (
	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/patch"
)

// Result is what a comparison found.
type Result struct {
	Counts Counts
	// Paths holds, in byte order, every path but the plain mirrors: those that equal upstream's and their rows, and have no patch.
	Paths []Path
	// Samples holds the first plain mirror of each map and, if that is a symlink or a submodule, the first regular one.
	Samples []Path
	// Unlisted holds the upstream files that only_existing leaves out.
	Unlisted []Path
	// Unowned holds the downstream files that the config's covers names, and no upstream owns. See [Scope.IsUnowned].
	Unowned []string
}

// Counts says how the paths in scope or in the baseline stand.
type Counts struct {
	Paths          int `json:"paths"`
	Same           int `json:"same"`
	Differs        int `json:"differs"`
	UpstreamOnly   int `json:"upstream_only"`
	DownstreamOnly int `json:"downstream_only"`
}

// Path is all that is known of one downstream path.
type Path struct {
	Name       string
	Source     string // Its path in the upstream; "" if it is outside the scope.
	Upstream   File
	Expected   File // Upstream, after transforms. It is unknown if that is too large to work out.
	Downstream File
	Row        *baseline.Row // Nil if it has none.
	Finding    Kind          // "" if there is none.
	Severity   Severity
	TooLarge   bool // What could have cleared the finding lies in a file that is past the size limit.
	// Derivation is nil outside the scope. For a generated file, Source is no path.
	Derivation Derivation
	// Due says why the row is behind although upstream's file is still the one that it names, or is 0.
	Due Due
	// BadPatch is a patch file that does not apply to Upstream. Expected is then unknown.
	BadPatch string
}

// Due is a change that a copy lacks, and that upstream's file does not show.
type Due int

// The changes of that sort.
const (
	NewTransforms    Due = iota + 1 // The transforms or the patches give another file than when the row was written.
	RevertedPick                    // Upstream has taken a commit that we picked, and undone it.
	HiddenChange                    // A transform undoes upstream's change, or cuts it out.
	StoppedTransform                // A transform does not match upstream's new text, so what it did is gone from our copy.
)

// Kind names a finding.
type Kind string

// The kinds of finding.
const (
	UpstreamAdded     Kind = "upstream-added"
	UpstreamChanged   Kind = "upstream-changed"
	UpstreamDeleted   Kind = "upstream-deleted"
	DownstreamAdded   Kind = "downstream-added"
	DownstreamChanged Kind = "downstream-changed"
	DownstreamDeleted Kind = "downstream-deleted"
	StaleRow          Kind = "stale-row"
	NoReason          Kind = "no-reason"
	PremiseFailed     Kind = "premise-failed"
	Expired           Kind = "expired"
	OutdatedRow       Kind = "outdated-row"
	Unreviewed        Kind = "unreviewed"
	Unowned           Kind = "unowned"
)

// Severity says whether a finding fails the gate.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// State says how our copy stands to upstream's, whatever the baseline records.
type State string

// The states.
const (
	Same           State = "same"
	Differs        State = "differs"
	UpstreamOnly   State = "upstream-only"
	DownstreamOnly State = "downstream-only"
	Absent         State = "absent"
)

// State returns how our copy stands to upstream's.
func (p *Path) State() State {
	switch theirs, ours := p.Expected.Exists(), p.Downstream.Exists(); {
	case !theirs && !ours:
		return Absent
	case !ours:
		return UpstreamOnly
	case !theirs:
		return DownstreamOnly
	case p.Expected == p.Downstream:
		return Same
	}
	return Differs
}

// InScope reports whether the upstream governs the path. Only a row brings any other into a result.
func (p *Path) InScope() bool { return p.Source != "" }

// Recorded returns the path's row. Without one, it is a mirror of two absent files, which the rule treats alike.
func (p *Path) Recorded() baseline.Row {
	if p.Row == nil {
		return baseline.Row{Path: p.Name, Kind: baseline.Mirror}
	}
	return *p.Row
}

// Record returns what the path's row means.
func (p *Path) Record() baseline.Record {
	if p.Row == nil {
		return baseline.NoRecord(p.Name)
	}
	return p.Row.Record()
}

// HasOriginal reports whether the path is in scope, and one upstream file stands behind it.
func (p *Path) HasOriginal() bool { return p.Derivation != nil && p.Derivation.HasOriginal() }

// Patches returns the patch files that change the path.
func (p *Path) Patches() []*patch.File {
	if p.Derivation == nil {
		return nil
	}
	return p.Derivation.Patches()
}

// IsVerbatim reports whether our copy holds nothing of ours but what the transforms of its text, or its generator, do.
func (p *Path) IsVerbatim() bool { return p.Derivation != nil && p.Derivation.isVerbatim(p) }

// Behind reports whether upstream's file is not the one that the baseline accounts for.
func (p *Path) Behind() bool { return p.InScope() && p.Upstream != p.Recorded().Upstream }

func (c *Counts) add(state State) {
	c.Paths++
	switch state {
	case Same:
		c.Same++
	case Differs:
		c.Differs++
	case UpstreamOnly:
		c.UpstreamOnly++
	case DownstreamOnly:
		c.DownstreamOnly++
	case Absent:
	}
}

// DiffersOnlyInMode reports whether our copy has the expected content, under another mode.
func (p *Path) DiffersOnlyInMode() bool {
	return p.State() == Differs && p.Expected.Blob == p.Downstream.Blob
}
