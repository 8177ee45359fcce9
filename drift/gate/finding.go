package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

const revertedPick = "upstream has had a commit that we picked, and has since undone it in this file"

func findingsOf(in *drift.Input, paths []drift.Path) (findings []Finding) {
	for i := range paths {
		if paths[i].Finding == "" {
			continue
		}
		if findings == nil {
			findings = make([]Finding, 0, len(paths)-i)
		}
		findings = append(findings, findingOf(in, &paths[i]))
	}
	return findings
}

func findingOf(in *drift.Input, p *drift.Path) Finding {
	f := Finding{
		Path: p.Name, Kind: p.Finding, Severity: p.Severity, State: p.State(),
		UpstreamBlob: p.Upstream.Blob.String(), DownstreamBlob: p.Downstream.Blob.String(), Message: explain(p),
	}
	switch {
	case p.Record().Hold() == baseline.HoldNeeded && !p.Downstream.Exists():
		f.Cause, f.Message = Needed, "our copies need this file of upstream's, and we do not hold it"
	case !p.InScope():
		f.Cause = OutsideScope
	case p.TooLarge:
		f.Cause, f.Message = TooLarge, explainTooLarge(p)
	case p.Finding == drift.Expired && p.Record().Hold() != "":
		f.Cause = Held
	case p.Record().Hold() != "" && (p.Expected != p.Downstream || p.Patches() != nil):
		f.Cause, f.Message = Held, p.Row.Reason // Whatever else has changed, no sync will touch it before that is settled.
	case p.Due == drift.RevertedPick:
		f.Message = revertedPick
	case p.Due == drift.NewTransforms:
		f.Cause, f.Message = Transforms, "our copy lacks a change of the transforms or the patches"
	case p.Due == drift.HiddenChange:
		f.Message = "upstream changed it, and a transform keeps that change out of our copy"
	case p.Due == drift.StoppedTransform:
		f.Message = "upstream changed it so that a transform no longer matches, and our copy has lost what that did"
	case !p.HasOriginal():
		f.Cause, f.Message = Generated, explainGenerated(p)
	case p.BadPatch != "" && !p.Behind() && p.Recorded().Keeps == "":
		explainBadPatch(in, p, &f)
	case p.Finding == drift.PremiseFailed && p.Recorded().Keeps == "" && in.Scope.Patches() != nil:
		explainPatches(p, &f)
	}
	return f
}

func explainGenerated(p *drift.Path) string {
	switch p.Finding {
	case drift.UpstreamChanged:
		if drift.OutputID(p.Upstream).HasInputsOf(p.Recorded().Upstream) {
			return "its generator's command has changed, or a file of ours that it reads"
		}
		return "upstream changed the inputs that it is generated from"
	case drift.UpstreamAdded:
		return "nothing shows that it was generated from upstream's inputs"
	default:
		return explain(p)
	}
}

func explainBadPatch(in *drift.Input, p *drift.Path, f *Finding) {
	f.Cause, f.Message = Patches, "the patch "+quote.Path(p.BadPatch)+" does not apply to upstream's file"
	refresh := " without fuzz; driftgate record " + quote.Argument(p.Name) + " --kind mirror refreshes it"
	switch in.FuzzFor(p) {
	case drift.FuzzGivesCopy:
		f.Cause, f.Message = StalePatch, f.Message+refresh
	case drift.FuzzInCopy:
		f.Message += refresh + ", and writes our copy's other edits into the patches"
	case drift.FuzzNotInCopy:
		advice := "our copy has edits of its own, so fix the patch's context by hand, then run driftgate sync"
		if row := p.Recorded(); row.Kind == baseline.Mirror && row.Downstream == p.Downstream {
			advice = "driftgate sync applies and refreshes it"
		}
		f.Message += " without fuzz; " + advice
	case drift.FuzzFails:
	}
}

func explainPatches(p *drift.Path, f *Finding) {
	var names []string
	for _, file := range p.Patches() {
		names = append(names, file.Path)
	}
	switch {
	case len(names) > 0:
		f.Cause, f.Message = Patches, "our copy is not upstream's file with "+quote.List(names)
	case p.Recorded().Kind == baseline.Mirror:
		f.Cause, f.Message = Patches, "our copy differs from upstream's file, and no patch says so"
	}
}

func withUnowned(in *drift.Input, paths []string, findings []Finding) ([]Finding, error) {
	for _, path := range paths {
		file, err := in.Downstream.File(path)
		if err != nil {
			return nil, err
		}
		findings = append(findings, Finding{
			Path: path, Kind: drift.Unowned, Severity: drift.Error, State: drift.DownstreamOnly,
			UpstreamBlob: "-", DownstreamBlob: file.Blob.String(), Message: explain(&drift.Path{Finding: drift.Unowned}),
		})
	}
	if len(paths) > 0 {
		slices.SortStableFunc(findings, func(a, b Finding) int { return strings.Compare(a.Path, b.Path) })
	}
	return findings, nil
}

func explain(p *drift.Path) string {
	row := p.Recorded()
	switch p.Finding {
	case drift.UpstreamAdded:
		return "upstream added it"
	case drift.UpstreamDeleted:
		return "upstream deleted it"
	case drift.UpstreamChanged:
		if p.Severity == drift.Warning {
			return fmt.Sprintf("its mode is %s upstream and %s here", p.Upstream.Mode, p.Downstream.Mode)
		}
		return "upstream changed " + whatChanged(row.Upstream, p.Upstream)
	case drift.DownstreamAdded:
		return "we added it, and no reason is recorded"
	case drift.DownstreamDeleted:
		return "we deleted it, and no reason is recorded"
	case drift.DownstreamChanged:
		return "we changed " + whatChanged(row.Downstream, p.Downstream) + " since it was recorded"
	case drift.Unowned:
		return "covers names it, and no upstream owns it"
	case drift.StaleRow:
		if !p.InScope() {
			return "no map covers it"
		}
		return fmt.Sprintf("it is recorded as %s, but equals upstream's: our change was overwritten, or is no longer needed", row.Kind)
	case drift.NoReason:
		return fmt.Sprintf("it is recorded as %s, without a reason", row.Kind)
	case drift.PremiseFailed:
		if row.Keeps != "" {
			return fmt.Sprintf("it is recorded as %s and keeps %s, which is not true of our copy", row.Kind, quote.Always(row.Keeps))
		}
		return fmt.Sprintf("it is recorded as %s, which is not true of our copy", row.Kind)
	case drift.Expired:
		if p.Record().Base == row.Upstream {
			return row.Reason // No change of upstream's is deferred.
		}
		return "upstream's change was deferred until " + row.Deferral.Until
	case drift.OutdatedRow:
		return "it equals upstream's, but the baseline does not say so"
	case drift.Unreviewed:
		if p.Expected.Blob == p.Downstream.Blob {
			return fmt.Sprintf("only its mode differs (%s upstream, %s here)", p.Expected.Mode, p.Downstream.Mode)
		}
		return "it differs from upstream's"
	}
	return string(p.Finding)
}

func explainTooLarge(p *drift.Path) string {
	limit := fmt.Sprintf("the file is past the limit of %d MiB", object.MaxContent>>20)
	switch row := p.Recorded(); {
	case p.Finding != drift.PremiseFailed:
		return explain(p) + ", and the transforms cannot be applied: " + limit
	case row.Keeps != "":
		return fmt.Sprintf("it is recorded as %s and keeps %s, which cannot be verified: %s", row.Kind, quote.Always(row.Keeps), limit)
	default:
		return fmt.Sprintf("it is recorded as %s, which cannot be verified: %s", row.Kind, limit)
	}
}

func whatChanged(before, after drift.File) string {
	if before.Blob == after.Blob {
		return fmt.Sprintf("its mode from %s to %s", before.Mode, after.Mode)
	}
	return "it"
}

// withUnmerged fails each unresolved conflict. Where edits are allowed, a proposed resolution would otherwise pass as a person's edit.
func withUnmerged(in drift.Input, findings []Finding) (_ []Finding, err error) {
	for _, path := range in.Unmerged {
		findings, err = withError(in, findings, Finding{Path: path, Kind: drift.DownstreamChanged, Cause: Unmerged, Message: "it is a conflict that nobody has resolved"})
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// withContradictions fails each copy that matches its row, but not what the baseline says of picked and declined commits.
func withContradictions(side *workspace.Side, paths []drift.Path, findings []Finding) ([]Finding, error) {
	steps, err := commits.Contradictions(side, paths)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		f := Finding{Path: step.Path, Kind: drift.UpstreamChanged, Message: revertedPick}
		switch why := step.Causes[0].(type) {
		case cause.HoldsDeclined:
			f.Kind, f.Cause, f.Message, f.Commit = drift.PremiseFailed, Declined, step.Detail(), object.Short(why.Commit)
		case cause.RevertedUnreleased:
			f.Cause, f.Message, f.Commit = Reverted, step.Detail(), object.Short(why.Revert)
		}
		findings, err = withError(side.Input, findings, f)
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// withError gives a path in scope a cause and a message. If the path has no error yet, it also gets the kind.
func withError(in drift.Input, findings []Finding, why Finding) ([]Finding, error) {
	at, found := slices.BinarySearchFunc(findings, why.Path, func(f Finding, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		in.Only, in.All, in.AllowEmpty = why.Path, true, true
		result, err := drift.Compare(in)
		if err != nil {
			return nil, err
		}
		p := drift.Path{Name: why.Path}
		if i := slices.IndexFunc(result.Paths, func(p drift.Path) bool { return p.Name == why.Path }); i >= 0 {
			p = result.Paths[i]
		} else if why.Cause == Unmerged {
			return findings, nil // The conflict is no copy of ours.
		}
		findings = slices.Insert(findings, at, findingOf(&in, &p))
	}
	f := &findings[at]
	if f.Severity != drift.Error {
		f.Kind, f.Severity = why.Kind, drift.Error
	}
	f.Cause, f.Message, f.Commit = why.Cause, why.Message, why.Commit
	return findings, nil
}
