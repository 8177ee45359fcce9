package visit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// proposal is the sync that the default branch needs now.
type proposal struct {
	upkeep.Planned
	findings []gate.Finding // Those that the default branch has.
	content  string         // A digest of upstream's files in scope.
	basis    string         // A digest of what the plan took from the default branch.
}

// propose returns nil where no sync is needed.
func propose(w *workspace.Workspace, judged *task.Judged) (p *proposal, err error) {
	if !wantsSync(judged) {
		return nil, nil //nolint:nilnil // Nothing to propose.
	}
	p = &proposal{findings: judged.Findings}
	p.Planned, err = upkeep.Plan(w, judged.Side, nil, false, mirror.Choices{}, mirror.Move{})
	if errors.Is(err, upkeep.ErrRewind) {
		return nil, fmt.Errorf("upstream's history was rewritten, so a person must run driftgate sync: %w", err)
	}
	if err != nil {
		return nil, err
	}
	// Each upstream has a pull request of its own, so none can move along with this one.
	var patchEdits task.PatchEdits
	patchEdits.Add(p.Scope, &p.Plan)
	if err := patchEdits.RefuseTheft(w.AllScopes); err != nil {
		return nil, fmt.Errorf("a person must run driftgate sync: %w", err)
	}
	if p.content, err = contentDigest(p.Input); err != nil {
		return nil, err
	}
	p.basis, err = basisDigest(w, &p.Planned)
	return p, err
}

// contentDigest ignores upstream's commit id, and all that is out of scope. A
// deferral that has run out counts, since it asks for the same content again.
func contentDigest(in drift.Input) (string, error) {
	in.All = true
	compared, err := drift.Compare(in)
	if err != nil {
		return "", err
	}
	var parts []string
	for i := range compared.Paths {
		p := &compared.Paths[i]
		if p.InScope() && p.Upstream.Exists() {
			parts = append(parts, p.Source, fmt.Sprint(p.Upstream))
		}
		if in.Expired(p.Row) {
			parts = append(parts, p.Name, p.Row.Deferral.Until)
		}
	}
	return digest(parts...), nil
}

// basisDigest changes with the config, the baseline and the files that the plan
// concerns. Any other commit on the default branch merges with the sync as it is.
func basisDigest(w *workspace.Workspace, planned *upkeep.Planned) (string, error) {
	paths := slices.Concat(w.OwnFiles(), planned.Scope.Patches().OwnFiles(), []string{planned.Scope.Baseline})
	var parts []string
	for i := range planned.Plan.Steps {
		step := &planned.Plan.Steps[i]
		parts = append(parts, string(step.Action))
		paths = append(paths, step.Path, cmp.Or(step.From, step.Path))
	}
	for _, path := range paths {
		entry, err := w.Head.Entry(path)
		if err != nil {
			return "", err
		}
		parts = append(parts, path, fmt.Sprint(entry))
	}
	return digest(parts...), nil
}

// commit stores the sync on top of the default branch, once the gate has judged the planned tree.
func (p *proposal) commit(d *downstream) (object.ID, error) {
	tree, err := p.Tree()
	if err != nil {
		return object.ID{}, fmt.Errorf("nothing was pushed: %w", err)
	}
	if err := d.git().StoreSnapshot(tree.Snapshot, tree.Edits); err != nil {
		return object.ID{}, err
	}
	self := git.NewIdent(cmp.Or(d.self.Name, d.self.Login), cmp.Or(d.site.CommitEmail, d.self.Email, d.self.Login+"@driftgate.invalid"), d.now.UTC())
	commit := &git.NewCommit{Tree: tree.Root, Parent: d.main.ID, Author: self, Committer: self, Message: tree.Message}
	seal(commit, trailers{pin: tree.Pin, content: p.content, basis: p.basis, undecided: p.undecided(&tree.Gate), signer: d.site.Signer.fingerprint()})
	if d.site.Signer != nil {
		if commit.Signature, err = d.site.Signer.sign(commit.Text()); err != nil {
			return object.ID{}, err
		}
	}
	stored, err := d.git().StoreCommit(commit)
	return stored.ID, err
}

// undecided counts the open steps, and any other path that the sync itself turns red.
func (p *proposal) undecided(planned *gate.Upstream) int {
	paths := map[string]bool{}
	for _, step := range p.Plan.Open() {
		paths[step.Path] = true
	}
	redBefore := map[string]bool{}
	for _, finding := range p.findings {
		redBefore[finding.Path] = redBefore[finding.Path] || finding.Severity == drift.Error
	}
	for _, finding := range planned.Findings {
		concernsSync := !redBefore[finding.Path] || awaitsSync(finding.Kind)
		if concernsSync && finding.Severity == drift.Error {
			paths[finding.Path] = true
		}
	}
	return len(paths)
}

// awaitsSync reports whether a finding is of the sort that a sync exists to end.
func awaitsSync(kind drift.Kind) bool {
	return slices.Contains([]drift.Kind{drift.UpstreamAdded, drift.UpstreamChanged, drift.UpstreamDeleted, drift.Expired}, kind)
}

const (
	trailerFormat = "Driftgate-Tree: %s\nDriftgate-Parent: %s\nDriftgate-Pin: %s\nDriftgate-Content: %s\nDriftgate-Basis: %s\nDriftgate-Undecided: %d\n"
	signerKey     = "Driftgate-Signer: "
	sealKey       = "Driftgate-Seal: "
)

// trailers is what a sync's commit says of itself.
type trailers struct {
	parent, pin    object.ID
	content, basis string // See [proposal].
	undecided      int    // Paths that wait for a person.
	signer         string // The fingerprint of the key that the service signed it with, if it did.
}

// seal adds the trailers by which the service knows its own commit, the only kind that it may overwrite.
// The last is a digest of all the commit's other bytes, so it breaks even if only the message, an author or a date is changed.
func seal(commit *git.NewCommit, t trailers) {
	commit.Message += "\n" + fmt.Sprintf(trailerFormat, commit.Tree, commit.Parent, t.pin, t.content, t.basis, t.undecided)
	if t.signer != "" {
		commit.Message += signerKey + t.signer + "\n"
	}
	commit.Message += sealKey + digest(commit.Text()) + "\n"
}

// unseal returns a commit's trailers, and whether the commit is exactly as the service made it.
func unseal(text string) (t trailers, intact bool) {
	if _, signer, isSigned := strings.Cut(text[max(0, strings.LastIndex(text, "\n\n")):], "\n"+signerKey); isSigned {
		t.signer, _, _ = strings.Cut(signer, "\n")
		text = git.Unsigned(text) // The signature covers the seal, so the seal cannot cover it.
	}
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

// syncCommit is a fetched commit that may be a sync's.
type syncCommit struct {
	history.Commit
	trailers
	intact  bool
	subject string
}

func (d *downstream) readSyncCommit(id object.ID) (syncCommit, error) {
	commit, err := d.git().Commit(id)
	if err != nil {
		return syncCommit{}, err
	}
	text, err := d.git().CommitText(commit.ID)
	found := syncCommit{Commit: commit}
	found.trailers, found.intact = unseal(text)
	_, message, _ := strings.Cut(text, "\n\n")
	found.subject, _, _ = strings.Cut(message, "\n")
	return found, err
}

func (d *downstream) fetchSyncCommit(id object.ID) (syncCommit, error) {
	if _, err := d.remote.Commit(id); err != nil {
		return syncCommit{}, err
	}
	return d.readSyncCommit(id)
}

// wantsSync reports whether the gate is red because upstream moved or a deferral ran out.
func wantsSync(j *task.Judged) bool {
	return slices.ContainsFunc(j.Compared.Paths, func(p drift.Path) bool { return j.Side.IsDue(&p) && p.Severity == drift.Error })
}
