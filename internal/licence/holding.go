package licence

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/rename"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Holding is what we hold of an upstream: the rows' files as of the pin, with the picked commits and without the declined ones.
// [Holding.Sync] and [Holding.Pick] hold incoming files against its terms, and [Holding.Licences] lists those.
type Holding struct {
	drift.Input
	Pinned   drift.Snapshot // The zero Snapshot if the pin is gone.
	Picked   []Commit
	Declined []Commit // Oldest first.
	// PassedOver has the pin's commits that were declined, in whole or for a file. A copy that lacks one keeps code from before it.
	PassedOver []PassedOver

	relicensings map[string][]Commit // Those of Declined that change a folder's terms, as far as they were looked for.
}

// Commit is upstream before and after one commit.
type Commit struct {
	Before, After drift.Snapshot
	IsAccepted    bool // A pick has brought it, and so a person has accepted its terms.
}

// PassedOver is a commit that our copy of one upstream file lacks, or that of every file if Source is "".
type PassedOver struct {
	Commit
	Source string
}

// original is one version of an upstream file.
type original struct {
	source string
	file   drift.File
}

func (h *Holding) pinIsGone() bool { return h.Pinned.Format == 0 }

// pooled returns a version that can read every blob that we have.
func (h *Holding) pooled(version drift.Snapshot) drift.Snapshot {
	version.Store = object.Either(object.Either(version.Store, h.Upstream.Store), h.Downstream.Store)
	return version
}

// undeclined takes a file back through the declined commits that made it, to the version that our copy goes by.
func (h *Holding) undeclined(source string, file drift.File) drift.File {
	for _, c := range slices.Backward(h.Declined) {
		if after, err := c.After.File(source); err == nil && after.Blob == file.Blob {
			file, _ = c.Before.File(source) // What cannot be read counts as new.
		}
	}
	return file
}

// writtenUnder returns the version of upstream whose licence files in a folder bind some files of another version.
// That is the version itself, unless a declined commit gave the folder its terms and none of the files has changed since.
func (h *Holding) writtenUnder(version drift.Snapshot, folder string, files func() ([]original, error)) (drift.Snapshot, error) {
	relicensings, err := h.declinedRelicensings(folder)
	if err != nil {
		return version, err
	}
	for _, c := range slices.Backward(relicensings) {
		isInForce, err := sameTerms(c.After, version, folder)
		if err != nil {
			return version, err
		}
		if !isInForce {
			continue
		}
		all, err := files()
		if err != nil {
			return version, err
		}
		if slices.ContainsFunc(all, func(o original) bool { return object.Within(o.source, folder) && h.changedSince(c, o) }) {
			break
		}
		version = c.Before
	}
	return version, nil
}

func (h *Holding) declinedRelicensings(folder string) ([]Commit, error) {
	found, isKnown := h.relicensings[folder]
	if isKnown {
		return found, nil
	}
	for _, c := range h.Declined {
		keepsTerms, err := sameTerms(c.Before, c.After, folder)
		if err != nil {
			return nil, err
		}
		if !keepsTerms {
			found = append(found, c)
		}
	}
	if h.relicensings == nil {
		h.relicensings = map[string][]Commit{}
	}
	h.relicensings[folder] = found
	return found, nil
}

// changedSince reports whether a file has code that upstream lacked before a commit, and that we have not declined.
func (h *Holding) changedSince(c Commit, o original) bool {
	before, _ := c.Before.File(o.source) // What cannot be read counts as changed.
	return !isLicence(o.source) && h.undeclined(o.source, o.file).Blob != h.undeclined(o.source, before).Blob
}

// eachHeld visits the pin's files in a folder that we have a copy or an output of, until visit returns false.
func (h *Holding) eachHeld(folder string, visit func(o original, isCarried bool) bool) error {
	walker := object.Walk(h.Pinned, folder, folder, object.NewPlaces(h.Scope.Originals()).Overlap)
	for walker.Next() {
		o := original{string(walker.Path), walker.File}
		outputs := h.Scope.OutputsOf(o.source)
		for _, name := range slices.Concat(outputs, h.Scope.Places(o.source)) {
			record := h.Baseline.Record(name)
			isCarried := record.Base == o.file || slices.Contains(outputs, name)
			if record.Base.Exists() && record.Ours.Exists() && !visit(o, isCarried) {
				return nil
			}
		}
	}
	return walker.Err()
}

// holds reports whether any of our files comes from a folder of the pin.
func (h *Holding) holds(folder string) (found bool, err error) {
	err = h.eachHeld(folder, func(original, bool) bool {
		found = true
		return false
	})
	return found, err
}

// carriedIn returns the files of a folder that we hold as the pin has them.
func (h *Holding) carriedIn(folder string) (all []original, err error) {
	err = h.eachHeld(folder, func(o original, isCarried bool) bool {
		if isCarried {
			all = append(all, o)
		}
		return true
	})
	return all, err
}

// terms is a set of licences.
type terms struct {
	stated    map[statement]bool // By the files themselves.
	documents map[document]bool  // For the files that have no SPDX line.
}

func (t *terms) hasDocument(d document) bool {
	for held := range t.documents {
		if held.terms == d.terms {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.stated)), d.stated.agrees)
}

func (t *terms) hasStatement(s statement) bool {
	return slices.ContainsFunc(t.names(), s.agrees)
}

// names returns the licences that are known by name.
func (t *terms) names() []statement {
	all := slices.Collect(maps.Keys(t.stated))
	for d := range t.documents {
		if d.stated.name != "" {
			all = append(all, d.stated)
		}
	}
	return all
}

// Licences lists the licences of what we hold, each as an SPDX expression, a name from a file's notice, or a pointer to a licence file.
func (h Holding) Licences() ([]string, error) {
	held, err := h.terms()
	if err != nil {
		return nil, err
	}
	var all []string
	for s := range held.stated {
		if s.isProse {
			s.name += ", by a notice in a file" // Which does not say exactly enough for an SPDX id.
		}
		all = append(all, s.name)
	}
	for d := range held.documents {
		name, err := h.nameOf(d)
		if err != nil {
			return nil, err
		}
		all = append(all, name)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// nameOf points to a licence file that has no id. Where the pin has other terms at that path, a mere pointer would mislead.
func (h *Holding) nameOf(d document) (string, error) {
	if d.id != "" {
		return d.id, nil
	}
	file, err := h.Pinned.File(d.path)
	if err != nil {
		return "", err
	}
	pinned, err := readDocument(h.pooled(h.Pinned), d.path, file)
	if err != nil || pinned.terms == d.terms {
		return "see " + quote.LogPath(d.path) + " in the upstream", err
	}
	return quote.LogLine(d.title) + " (" + quote.LogPath(d.path) + ", as it was when our files were written)", nil
}

// heldFile is an upstream file that we hold, and the version of upstream that it came with.
type heldFile struct {
	original
	version drift.Snapshot
}

// terms reads the start of every file that we hold. A file is under its own SPDX line, or else
// under its notice and the licence files of the nearest folder above it that has any.
func (h *Holding) terms() (*terms, error) {
	files, err := h.files()
	if err != nil {
		return nil, err
	}
	blobs := make([]drift.File, len(files))
	for i := range files {
		blobs[i] = files[i].file
	}
	store := h.pooled(h.Pinned)
	_ = object.Prefetch(store, blobs) // A merge base that is gone leaves the licence files to speak.
	stated := make([]statement, len(files))
	_ = parallel.Each(len(files), func(i int) error {
		if !isLicence(files[i].source) {
			stated[i] = statedBy(store, blobs[i])
		}
		return nil
	})
	held := &terms{stated: map[statement]bool{}, documents: map[document]bool{}}
	type place struct {
		root   object.ID
		folder string
	}
	seen, copies := map[place]bool{}, object.NewPlaces(h.Scope.Copies())
	for i, f := range files {
		if stated[i].name != "" {
			held.stated[stated[i]] = true
		}
		if hasLine := stated[i].name != "" && !stated[i].isProse; hasLine {
			continue
		}
		for folder, found := f.source, false; folder != "" && !found; {
			folder = object.Parent(folder)
			if h.pinIsGone() && !copies.Hold(folder) && folder != object.Parent(f.source) {
				break // Further up, the licence is our own project's.
			}
			version, err := h.writtenUnder(f.version, folder, func() ([]original, error) { return []original{f.original}, nil })
			if err != nil {
				return nil, err
			}
			at := place{version.Root, folder}
			if hasDocuments, isKnown := seen[at]; isKnown {
				found = hasDocuments
				continue
			}
			documents, err := documentsIn(h.pooled(version), folder)
			if err != nil {
				return nil, err
			}
			for _, d := range documents {
				held.documents[d] = true
			}
			found = len(documents) > 0
			seen[at] = found
		}
	}
	return held, nil
}

// files lists the original of each copy and the inputs of each generated file, and what picked commits have made of them.
// Where the pin is gone, our own files and the licence files beside them are all that there is to go by.
func (h *Holding) files() ([]heldFile, error) {
	in := h.Input
	in.All, in.Only, in.AllowEmpty = true, "", true
	compared, err := drift.Compare(in)
	if err != nil {
		return nil, err
	}
	var all []heldFile
	generators := map[*drift.Generator]bool{}
	sources := map[string]bool{}
	for i := range compared.Paths {
		p := &compared.Paths[i]
		record := p.Record()
		switch {
		case !p.InScope(), !p.Downstream.Exists():
		case h.pinIsGone():
			all = append(all, heldFile{original{p.Name, p.Downstream}, h.Downstream})
		case !p.HasOriginal():
			generators[h.Scope.GeneratorOf(p.Name)] = true
		case record.Base.Exists():
			all = append(all, heldFile{original{p.Source, h.undeclined(p.Source, record.Base)}, h.Pinned})
			all = append(all, h.keptOf(p)...)
		case p.Row == nil && p.Upstream.Exists():
			all = append(all, heldFile{original{p.Source, p.Upstream}, h.Upstream}) // Copied by hand, and not yet recorded.
		}
		sources[p.Source] = p.Downstream.Exists()
	}
	for generator := range generators {
		inputs, err := generator.InputFiles(h.Pinned)
		if err != nil {
			return nil, err
		}
		for _, input := range inputs {
			all = append(all, heldFile{original{input.Path, input.File}, h.Pinned})
		}
	}
	for _, c := range h.Picked {
		changes, err := object.DifferencesIn(c.Before, c.After, object.NewPlaces(h.Scope.Originals()).Overlap)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			isHeld := sources[change.Path] || len(h.Scope.OutputsOf(change.Path)) > 0
			if isHeld && change.After.Exists() {
				all = append(all, heldFile{original{change.Path, change.After}, c.After})
			}
		}
	}
	return all, nil
}

// isMadeOf reports whether a copy has most of the longer lines of an earlier file.
func (h *Holding) isMadeOf(p *drift.Path, earlier drift.Blob) bool {
	texts, _ := object.Texts(earlier, h.Ours(p.Name, p.Downstream))
	return texts != nil && rename.HasMost(texts[1], rename.LongLines(texts[0]))
}

// keptOf returns the earlier versions whose code a copy has kept. No later relicensing covers code that upstream had dropped by then.
func (h *Holding) keptOf(p *drift.Path) (kept []heldFile) {
	for _, c := range h.PassedOver {
		source := cmp.Or(c.Source, p.Source)
		atPin, _ := h.Pinned.File(source) // What cannot be read leaves the pin to speak.
		// A note keeps the path that its file had then, so one whose path is gone may be about any copy.
		if p.Downstream == p.Expected || (source != p.Source && atPin.Exists()) {
			continue
		}
		before, _ := c.Before.File(source)
		after, _ := c.After.File(source)
		changesIt := before.Exists() && before.Blob != after.Blob
		if changesIt && (source == p.Source || h.isMadeOf(p, c.Before.BlobOf(source, before))) {
			kept = append(kept, heldFile{original{source, before}, c.Before})
		}
	}
	return kept
}
