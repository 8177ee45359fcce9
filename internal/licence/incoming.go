package licence

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Arrival is an upstream file whose content comes into a copy.
type Arrival struct {
	Path, Source string
	Held         drift.File // The version that we have carried so far, if any.
	File         drift.File
	Whole        bool // Our copy becomes this very file, with whatever declined commits did to it.
}

// Findings says how incoming terms differ from ours, as sentences.
type Findings struct {
	Changes []string // Each must be accepted.
	Notes   []string // These leave us all that we were allowed.
}

// Sync judges some files of a version that is to become the pin. The pin stands for the
// terms of what we hold, so the licence files above our copies count even if no file arrives.
func (h Holding) Sync(target drift.Snapshot, arrivals []Arrival) (Findings, error) {
	j := newJudge(&h, target)
	bringsDeclined := false
	for _, a := range arrivals {
		undeclined := h.undeclined(a.Source, a.File)
		if a.Whole {
			bringsDeclined = bringsDeclined || undeclined.Blob != a.File.Blob
		} else {
			a.File = undeclined
		}
		if a.File.Exists() {
			j.arrivals = append(j.arrivals, a)
		}
	}
	if err := j.addInputs(h.Pinned); err != nil {
		return Findings{}, err
	}
	if !bringsDeclined {
		j.alsoOffered = func(folder string) (drift.Snapshot, error) { return h.writtenUnder(target, folder, j.originals) }
	}
	folders := foldersAboveOriginals(h.Scope)
	if !h.pinIsGone() {
		changed, err := object.Changed(h.Pinned, target, object.NewPlaces(h.Scope.Originals()).Overlap)
		if err != nil {
			return Findings{}, err
		}
		for _, name := range changed {
			if isLicence(name) {
				folders[object.Parent(name)] = true
			}
		}
	}
	return j.run(folders)
}

// Pick judges the files that one commit changes, under the terms that upstream had then. If the pin has the commit, the pin's terms will do too.
func (h Holding) Pick(c Commit, inPin bool, arrivals []Arrival) (Findings, error) {
	j := newJudge(&h, c.After)
	j.arrivals, j.inPin = arrivals, inPin
	if err := j.addInputs(c.Before); err != nil {
		return Findings{}, err
	}
	if inPin {
		j.alsoOffered = func(string) (drift.Snapshot, error) { return h.Pinned, nil }
	}
	return j.run(map[string]bool{})
}

// judge holds one version of upstream against a holding.
//
// Each folder above an arrival is compared with the same folder as we hold it, and each arrival's own statement with
// that of the version which it replaces. What is new to us has nothing to be compared with: it must be permissive, or
// under terms that we hold elsewhere. Only that question reads all our files.
type judge struct {
	*Holding
	Findings
	version  drift.Snapshot
	arrivals []Arrival
	inPin    bool
	// alsoOffered returns another version under whose licence files in a folder we may take the arrivals.
	alsoOffered func(folder string) (drift.Snapshot, error)
	held        func() (*terms, error)
	documents   map[string][]document // The version's licence files, by the folders read so far.
}

func newJudge(h *Holding, version drift.Snapshot) *judge {
	version = h.pooled(version)
	return &judge{
		Holding: h, version: version, documents: map[string][]document{}, held: sync.OnceValues(h.terms),
		alsoOffered: func(string) (drift.Snapshot, error) { return version, nil },
	}
}

// addInputs counts the generators' inputs that have changed since a version as arrivals.
func (j *judge) addInputs(since drift.Snapshot) error {
	for i := range j.Scope.Generators {
		generator := &j.Scope.Generators[i]
		inputs, err := generator.InputFiles(j.version)
		if err != nil {
			return err
		}
		for _, input := range inputs {
			before, err := since.File(input.Path)
			if err != nil {
				return err
			}
			held, err := j.Pinned.File(input.Path)
			if err != nil {
				return err
			}
			if before.Blob != input.File.Blob {
				j.arrivals = append(j.arrivals, Arrival{Path: generator.Outputs[0], Source: input.Path, Held: held, File: input.File})
			}
		}
	}
	return nil
}

func (j *judge) originals() ([]original, error) {
	all := make([]original, len(j.arrivals))
	for i, a := range j.arrivals {
		all[i] = original{a.Source, a.File}
	}
	return all, nil
}

// run judges the folders that arrivals come from, those of some others that we hold files of, and the arrivals themselves.
func (j *judge) run(others map[string]bool) (Findings, error) {
	if j.Scope.SameRepository {
		return Findings{}, nil // It is all ours already.
	}
	if err := j.dropFirstCopies(); err != nil {
		return Findings{}, err
	}
	entered := map[string]bool{}
	for _, a := range j.arrivals {
		addWithParents(entered, object.Parent(a.Source))
	}
	maps.Copy(others, entered)
	for _, folder := range j.withLicenceFiles(slices.Sorted(maps.Keys(others))) {
		if err := j.judgeFolder(folder, entered[folder]); err != nil {
			return Findings{}, err
		}
	}
	err := j.judgeStatements()
	return j.Findings, err
}

// withLicenceFiles drops the folders that have no licence file in any version that counts, which is most of them.
func (j *judge) withLicenceFiles(folders []string) (kept []string) {
	if j.pinIsGone() || len(j.Picked)+len(j.Declined) > 0 {
		return folders
	}
	has := make([]bool, len(folders))
	_ = parallel.Each(len(folders), func(i int) error {
		files := map[string]drift.File{}
		isRead := listLicences(j.version, folders[i], files) == nil && listLicences(j.Pinned, folders[i], files) == nil
		has[i] = !isRead || len(files) > 0 // A folder's judge reports the error.
		return nil
	})
	for i, folder := range folders {
		if has[i] {
			kept = append(kept, folder)
		}
	}
	return kept
}

// dropFirstCopies exempts the pin's own files while we hold none: whoever chose that pin chose its terms.
func (j *judge) dropFirstCopies() error {
	for record := range j.Baseline.Records() {
		if record.Base.Exists() && record.Ours.Exists() {
			return nil
		}
	}
	var others []Arrival
	for _, a := range j.arrivals {
		pinned, err := j.Pinned.File(a.Source)
		if err != nil {
			return err
		}
		if pinned != a.File {
			others = append(others, a)
		}
	}
	j.arrivals = others
	return nil
}

func (j *judge) judgeFolder(folder string, hasArrivals bool) error {
	entry, err := j.version.Entry(folder)
	if err != nil || entry.Mode != object.Folder {
		return err // A licence that goes with its folder binds nothing that stays.
	}
	if j.pinIsGone() {
		return j.judgeNewFolder(folder, "The pinned version is gone, and no file of ours shows that we had %s. A copy of that file beside ours would.", false)
	}
	isHeld, err := j.holds(folder)
	switch {
	case err != nil:
		return err
	case isHeld:
		return j.judgeHeldFolder(folder)
	case hasArrivals:
		return j.judgeNewFolder(folder, "Upstream has new files under %s.", true)
	}
	return nil
}

func (j *judge) judgeNewFolder(folder, sentence string, permissiveWillDo bool) error {
	documents, err := documentsIn(j.version, folder)
	if err != nil || len(documents) == 0 {
		return err
	}
	held, err := j.held()
	if err != nil {
		return err
	}
	documents = slices.DeleteFunc(documents, func(d document) bool { return held.hasDocument(d) || j.isInRow(d) })
	sentence = fmt.Sprintf(sentence, describe(documents))
	switch {
	case len(documents) == 0:
	case permissiveWillDo && allPermissive(documents):
		j.Notes = append(j.Notes, sentence)
	default:
		j.Changes = append(j.Changes, sentence)
	}
	return nil
}

// isInRow reports whether a row accounts for this very licence file, which holds even where the pin is gone.
func (j *judge) isInRow(d document) bool {
	file, err := j.version.File(d.path)
	return err == nil && j.pinIsGone() && slices.ContainsFunc(j.Scope.Places(d.path), func(name string) bool { return j.Baseline.Record(name).Base == file })
}

func allPermissive(documents []document) bool {
	return !slices.ContainsFunc(documents, func(d document) bool { return !d.isPermissive() })
}

func (j *judge) judgeHeldFolder(folder string) error {
	ours, err := j.writtenUnder(j.Pinned, folder, func() ([]original, error) { return j.carriedIn(folder) })
	if err != nil {
		return err
	}
	offered, err := j.alsoOffered(folder)
	if err != nil {
		return err
	}
	for _, c := range j.Picked {
		if same, err := sameTerms(j.pooled(c.After), j.version, folder); err != nil || (same && c.IsAccepted) {
			return err
		}
	}
	var sentence string
	for _, version := range []drift.Snapshot{offered, j.version} {
		sentence, err = j.relicensing(j.pooled(ours), j.pooled(version), folder)
		if err != nil || sentence == "" {
			return err
		}
	}
	j.Changes = append(j.Changes, sentence)
	return nil
}

// relicensing says how a folder's licence files take something from us between two versions, or is "".
func (j *judge) relicensing(ours, theirs drift.Snapshot, folder string) (string, error) {
	if same, err := sameTerms(ours, theirs, folder); err != nil || same {
		return "", err
	}
	was, err := documentsIn(ours, folder)
	if err != nil {
		return "", err
	}
	is, err := documentsIn(theirs, folder)
	if err != nil {
		return "", err
	}
	above, err := documentsAbove(folder, func(above string) ([]document, error) { return documentsIn(theirs, above) })
	if err != nil {
		return "", err
	}
	// A folder without a licence file is under those above it, which are judged by themselves.
	lost, added := without(was, is), without(is, was)
	switch {
	case len(was) == 0:
		added = without(added, above)
	case len(is) == 0 && len(without(above, was)) == 0:
		lost = without(lost, above)
	}
	switch {
	case len(lost) == 0 && allPermissive(added):
		return "", nil // A project's first licence file mostly repeats what its headers have said all along.
	case describe(was) != describe(is):
		return "Upstream's licence changes from " + describe(was) + " to " + describe(is) + ".", nil
	case j.isOverruled(folder):
		return "", nil
	}
	return "Upstream changes the terms of " + describe(is) + ".", nil
}

// documentsAbove returns the licence files of the nearest folder above another that has any.
func documentsAbove(folder string, in func(folder string) ([]document, error)) (documents []document, err error) {
	for folder != "" && len(documents) == 0 && err == nil {
		folder = object.Parent(folder)
		documents, err = in(folder)
	}
	return documents, err
}

// offeredIn reads a folder's licence files once, since a relicensing asks about them for each file.
func (j *judge) offeredIn(folder string) ([]document, error) {
	if documents, isRead := j.documents[folder]; isRead {
		return documents, nil
	}
	documents, err := documentsIn(j.version, folder)
	if err == nil {
		j.documents[folder] = documents
	}
	return documents, err
}

// isOverruled reports whether all that we take from a folder has a whole licence of its own, further down.
func (j *judge) isOverruled(folder string) bool {
	return !slices.ContainsFunc(j.Scope.Originals(), func(original string) bool {
		if !object.Within(original, folder) {
			return object.Within(folder, original)
		}
		for ; original != folder; original = object.Parent(original) {
			documents, _ := documentsIn(j.version, original) // What cannot be read overrules nothing.
			if slices.ContainsFunc(documents, document.isWhole) {
				return false
			}
		}
		return true
	})
}

// restatement is a file's statement before and after.
type restatement struct {
	was, is statement
	isNew   bool // We had no version of the file.
}

func (j *judge) judgeStatements() error {
	arrivals := slices.DeleteFunc(slices.Clone(j.arrivals), func(a Arrival) bool { return isLicence(a.Source) })
	var wanted []drift.File
	for i := range arrivals {
		a := &arrivals[i]
		a.Held = j.undeclined(a.Source, a.Held)
		wanted = append(wanted, a.Held, a.File)
	}
	_ = object.Prefetch(j.version, wanted) // A file that cannot be had has its own step.
	changes := make([]restatement, len(arrivals))
	_ = parallel.Each(len(arrivals), func(i int) error {
		changes[i] = j.restatementOf(arrivals[i])
		return nil
	})
	// Files with the same change share a sentence.
	type group struct {
		restatement
		counts bool
	}
	var groups []group
	paths := map[group][]string{}
	for i, change := range changes {
		if change.was == change.is {
			continue
		}
		counts, isNews, err := j.weigh(change, arrivals[i].Source)
		if err != nil {
			return err
		}
		g := group{change, counts}
		if isNews && paths[g] == nil {
			groups = append(groups, g)
		}
		paths[g] = append(paths[g], arrivals[i].Path)
	}
	for _, g := range groups {
		place := "SPDX licence line"
		if g.was.isProse || g.is.isProse {
			place = "licence notice"
		}
		sentence := fmt.Sprintf("Upstream changed the %s from %s to %s: %s.", place, g.was, g.is, quote.List(slices.Compact(paths[g])))
		if g.isNew {
			sentence = fmt.Sprintf("Upstream has new files under another licence, %s: %s.", g.is, quote.List(slices.Compact(paths[g])))
		}
		if g.counts {
			j.Changes = append(j.Changes, sentence)
		} else {
			j.Notes = append(j.Notes, sentence)
		}
	}
	return nil
}

// restatementOf returns how an arrival's statement changes, or the zero value if we hold the file under the new one already.
func (j *judge) restatementOf(a Arrival) restatement {
	change := restatement{was: statedBy(j.version, a.Held), is: statedBy(j.version, a.File), isNew: !a.Held.Exists()}
	if change.was == change.is || change.was.agrees(change.is) {
		return restatement{}
	}
	stateOf := func(version drift.Snapshot, path string) statement {
		file, _ := version.File(path) // What cannot be read excuses nothing.
		return statedBy(j.pooled(version), file)
	}
	ours := stateOf(j.Downstream, a.Path)
	if !object.Holds(j.version, a.Held) {
		change.was = ours
	}
	isPicked := slices.ContainsFunc(j.Picked, func(c Commit) bool { return c.IsAccepted && stateOf(c.After, a.Source).agrees(change.is) })
	isOfferedAsHeld := j.inPin && stateOf(j.Pinned, a.Source) == change.was
	if isPicked || isOfferedAsHeld || ours.agrees(change.is) {
		return restatement{}
	}
	return change
}

// weigh says whether a new statement must be accepted, and whether it is worth mentioning.
func (j *judge) weigh(change restatement, source string) (counts, isNews bool, err error) {
	if change.is.name == "" {
		return false, !change.was.isProse, nil // The licence files are left to speak.
	}
	held, err := j.held()
	if err != nil {
		return false, false, err
	}
	if change.was.name != "" {
		// Headers often follow some time after the licence file, which was accepted then.
		above, err := documentsAbove(source, j.offeredIn)
		follows := len(above) == 1 && above[0].stated.agrees(change.is) && held.hasDocument(above[0])
		return !follows, true, err
	}
	switch {
	case held.hasStatement(change.is):
		return false, !change.isNew, nil
	case isPermissive(change.is.name):
		isAnother := len(held.names()) > 0
		return isAnother && !change.isNew, isAnother || !change.isNew, nil
	}
	return true, true, nil
}
