package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/adopt/origin"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// origin says what init pinned, and how sure that is.
func (p *Printer) origin(a *adopt.Adopted) {
	name, found := a.Scope.Name, a.Origin
	switch {
	case a.Scope.SameRepository:
		p.Linef("%s follows its originals in this repository, and needs no pin.", name)
	case a.Archive.Version != "":
		p.Linef("%s is pinned to version %s, whose SHA-256 is %s.", name, quote.Path(a.Archive.Version), a.Commit)
	case found == nil, found.Method == origin.NoMatch:
		p.Linef("%s is pinned to %s.", name, object.Short(a.Commit))
	case found.Method == origin.Given:
		p.Linef("%s is pinned to %s.", name, describeCommit(&found.Commit))
	case found.Method == origin.MergeBase:
		p.Linef("%s was forked at %s, the merge base of the two histories.", name, describeCommit(&found.Commit))
	default:
		p.Linef("%s was copied from %s.", name, describeCommit(&found.Commit))
	}
	if a.Release.Tag != "" {
		text := fmt.Sprintf("That is %s %s, by the tag %s.", name, a.Release.Version, quote.Path(a.Release.Tag))
		if a.Follows != "" {
			text += " Later releases will be followed."
		}
		p.Linef("%s", text)
	}
	if !a.OldPin.IsZero() && !a.Scope.SameRepository {
		p.Linef("The pin was %s.", object.Short(a.OldPin))
	}
	if a.OtherBytes {
		p.Linef("That version has other bytes than when it was pinned. Find out why before you commit this.")
	}
}

// originCaveats says what is uncertain about the pin.
func (p *Printer) originCaveats(a *adopt.Adopted) {
	found := a.Origin
	if found == nil || found.Shared == 0 {
		return
	}
	if restsOnModifiedFiles(found) {
		p.Linef("That commit is a guess, since every file is modified. If you know better, run %s --at COMMIT.", redo(a))
	}
	p.ties(a)
	p.otherBases(a)
	p.doubts(a)
	p.versionCaveat(a)
}

func restsOnModifiedFiles(found *origin.Origin) bool {
	return found.Method == origin.Content && found.Equal+found.Alike == 0
}

func redo(a *adopt.Adopted) string { return "driftgate init --redo" + nameFlag(a) }

// versionCaveat is for an archive, whose version the user gave and no history confirms.
func (p *Printer) versionCaveat(a *adopt.Adopted) {
	found := a.Origin
	if len(found.Compared) == 0 || found.Equal == found.Shared {
		return
	}
	compared, remedy := "version", "run "+redo(a)+" --at VERSION"
	if len(found.Compared) > 1 {
		compared = "versions"
	}
	if source.Location(a.Scope.Archive, a.Archive) == a.Scope.Archive {
		remedy = "name that archive in " + drift.ConfigFile + ", and run " + redo(a)
	}
	p.Linef("The copy was compared only with %s %s. If it is of an older one, the fixes that it lacks look like our patches: before you give a reason, %s.",
		compared, quote.Line(strings.Join(found.Compared, ", ")), remedy)
}

// otherBases names the copies that start out behind. Only an unpatched one is sure to be older, and a sync would undo a deletion of ours.
func (p *Printer) otherBases(a *adopt.Adopted) {
	names := slices.Sorted(maps.Keys(a.Origin.Bases))
	if len(names) == 0 {
		return
	}
	p.Linef("Based on another version, and behind until a sync brings what they lack: %s.", few(names))
	patched := slices.DeleteFunc(names, func(name string) bool {
		row, _ := a.Baseline.Row(name)
		return row.Kind != baseline.Unreviewed
	})
	if len(patched) > 0 {
		p.Linef(`That is a guess for those that we have patched: %s. If we took those lines out on purpose, say so before a sync, with driftgate record PATH --reason "why".`, few(patched))
	}
}

func (p *Printer) doubts(a *adopt.Adopted) {
	found := a.Origin
	if len(a.Doubtful) > 0 {
		p.Linef("These may lack an upstream fix, unless we changed those lines on purpose: %s. Each is red until you record it.", few(a.Doubtful))
	}
	for _, name := range a.Doubtful[:min(len(a.Doubtful), aFew)] {
		if commit := a.Missing[name]; commit != nil {
			p.Linef("  %s has nothing of %s", quote.Path(name), describeCommit(commit))
		}
	}
	if found.Shallow {
		p.Linef("The upstream is a shallow clone, so older commits were not compared. Run git fetch --unshallow there, and then %s.", redo(a))
	}
	if found.SideBranch && a.Follows == "" { // A higher release is no rewind, on whatever branch.
		p.Linef("That commit is on a side branch. If upstream never merged it, a sync will stop and list what it would drop.")
	}
}

// ties names the newer commits that fit the copy as well as the pin.
func (p *Printer) ties(a *adopt.Adopted) {
	const most = 3
	found := a.Origin
	if len(found.Ties) == 0 {
		return
	}
	all := len(found.Ties) + found.MoreTies
	p.Linef("%d commits match equally well; in doubt, the oldest is pinned. To pin a newer one, run %s --at COMMIT:", all+1, redo(a))
	for _, tie := range found.Ties[:min(len(found.Ties), most)] {
		p.Linef("  %s", describeCommit(tie))
	}
	if all > most {
		p.Linef("  and %d more", all-most)
	}
}

func describeCommit(commit *history.Commit) string {
	const longestSubject = 72
	return fmt.Sprintf("%s (%s, %s)", object.Short(commit.ID), commit.Date.Format(time.DateOnly), quote.Clip(commit.Subject, longestSubject))
}
