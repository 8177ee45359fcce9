package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// These are the user's driftgate commands.

func (w *world) adopt() {
	onlyExisting := w.oneIn(6)
	if w.view.baseline != "" {
		return
	}
	args := append([]string{"init"}, w.copiedVersion()...)
	switch {
	case w.view.configured:
	case w.needsConfigByHand():
		w.say("we: write a config, with only_existing = %t", onlyExisting)
		w.write(configFile, w.config(onlyExisting))
	case w.up.publishes:
		args = append(args, "--archive", archiveLocation, "--tags", "^1")
		fallthrough
	default:
		args = append(args, "--upstream", "../up", "--from", "src", "--to", "lib", fmt.Sprint("--only-existing=", onlyExisting))
	}
	r := w.driftgate(consent{}, args...)
	w.oracle.initialised(r.output, w.view)
}

// needsConfigByHand reports whether init has no flags for the set-up.
func (w *world) needsConfigByHand() bool {
	return w.oracle.allowsEdits || w.renames || w.up.isOurs || len(w.furtherMaps) > 0 || len(w.transforms) > 0 || w.tool != tool{}
}

// config is what the user then writes.
func (w *world) config(onlyExisting bool) string {
	config := w.upstreamTable(firstRepository, onlyExisting)
	for _, t := range w.transforms {
		config += "\n" + t.table()
	}
	config += w.tool.table + w.tool.run
	if w.hasSecondUpstream() {
		config += "\n" + w.upstreamTable(secondRepository, onlyExisting)
	}
	return config
}

func (w *world) upstreamTable(r repository, onlyExisting bool) string {
	table := fmt.Sprintf("[[upstream]]\nname = %q\n", r.name())
	switch {
	case w.up.isOurs:
		table += "same_repository = true\n"
	case w.up.publishes:
		table += fmt.Sprintf("url = \"../up\"\narchive = %q\ntags = \"^1\"\n", archiveLocation)
	default:
		table += fmt.Sprintf("url = \"../%s\"\nref = \"main\"\n", r.name())
	}
	if w.hasSecondUpstream() {
		table += fmt.Sprintf("baseline = \"drift-baseline-%s.tsv\"\n", r.name())
	}
	policy, renames := "record", ""
	if w.oracle.allowsEdits {
		policy = "allow"
	}
	if w.renames {
		renames = renameKey
	}
	table += fmt.Sprintf("downstream_edits = %q\n", policy)
	for _, folder := range w.up.folders {
		if repositoryOf(folder) == r {
			from, to := strings.TrimSuffix(r.own(folder), "/"), strings.TrimSuffix(w.view.maps[folder], "/")
			table += fmt.Sprintf("\n[[upstream.map]]\n%sfrom = %q\nto = %q\nonly_existing = %t\n", renames, from, to, onlyExisting)
		}
	}
	return table
}

// anyPath returns a path that we hold, or that upstream's map gives us.
func (w *world) anyPath() string {
	paths := sortedKeys(w.view.files)
	for _, path := range w.up.mappedPaths() {
		paths = append(paths, w.view.ourPath(path))
	}
	return pick(w.random, paths)
}

// named returns the families that the user means by some paths.
func (w *world) named(paths ...string) (families []family) {
	for _, path := range paths {
		if path == outputFile {
			families = append(families, generated)
			continue
		}
		families = append(families, w.view.files[path].family())
		for _, r := range w.view.rows {
			if r.path == path {
				families = append(families, r.base.family(), r.recorded.family())
			}
		}
		for _, from := range w.up.folders {
			original := from + strings.TrimSuffix(strings.TrimPrefix(path, w.view.maps[from]), "pp")
			for _, c := range w.up.commits {
				families = append(families, c.files[original].family())
			}
		}
	}
	return slices.DeleteFunc(families, func(f family) bool { return f == "" })
}

func (w *world) reason() string { return fmt.Sprint("Reason", w.random.IntN(1000)) }

func (w *world) record(path string) {
	if path == "" || w.view.baseline == "" {
		return
	}
	named := w.named(path)
	args := []string{"record", path, "--reason", w.reason()}
	if w.isUpstreamsFile(path) && w.oneIn(2) {
		args = []string{"record", path, "--kind", "mirror"}
	}
	if w.driftgate(consent{keepsOurs: named, givesUp: named}, args...).code == 0 {
		w.oracle.recorded(named, w.view)
	}
}

func (w *world) isUpstreamsFile(path string) bool {
	ours := w.view.files[path]
	theirs := w.oracle.pinned(ours.family(), w.view)
	return theirs != nil && ours.text() == transformed(theirs.text(), w.view.transforms)
}

func (w *world) everything() string {
	return pick(w.random, []string{"--all", strings.TrimSuffix(w.view.folder, "/")})
}

func (w *world) recordInBulk() {
	w.driftgate(consent{}, "record", w.everything(), "--reason", w.reason())
}

func (w *world) deferInBulk() {
	if !w.up.tip().isPinOf(w.view) {
		w.advance(consent{}, "refresh")
	}
	w.driftgate(consent{}, "record", w.everything(), "--kind", "deferred", "--until", farOff, "--reason", w.reason())
}

func (w *world) chooseSide(path string, named []family) {
	if w.oneIn(2) {
		w.advance(consent{givesUp: named}, "sync", "--theirs", path)
	} else {
		w.advance(consent{keepsOurs: named, givesUp: named}, "sync", "--ours", path, "--reason", w.reason())
	}
}

func (w *world) choose(path string) { w.chooseSide(path, w.named(path)) }

// chooseFolder consents only for the files that git or a dry run calls conflicts.
// A sync under way keeps its target, so the dry run looks at the pin too.
func (w *world) chooseFolder() {
	unmerged, _ := w.execute("git", "diff", "--name-only", "--diff-filter=U")
	conflicts, steps := strings.Fields(unmerged), w.openSteps()
	if len(w.conflicts) > 0 && len(w.view.pins) == 1 && !w.up.publishes && !w.up.tip().isPinOf(w.view) {
		steps = append(steps, w.openSteps("--ref", w.view.pins[0])...)
	}
	for _, step := range steps {
		if step.Action == "conflict" && (strings.HasPrefix(step.Path, w.view.folder) || strings.HasPrefix(step.From, w.view.folder)) {
			conflicts = append(conflicts, step.Path)
		}
	}
	w.chooseSide(strings.TrimSuffix(w.view.folder, "/"), w.named(conflicts...))
}

type plannedStep struct {
	Path, From, Action string
	Open               bool
}

func (w *world) openSteps(flags ...string) []plannedStep {
	var plan struct {
		Upstreams []struct{ Steps []plannedStep }
	}
	output := w.ask(append([]string{"sync", "--dry-run", "--format", "json"}, flags...)...).output
	_, document, _ := strings.Cut(output, "{")
	if json.NewDecoder(strings.NewReader("{"+document)).Decode(&plan) != nil {
		return nil
	}
	var steps []plannedStep
	for _, u := range plan.Upstreams {
		steps = append(steps, u.Steps...)
	}
	return slices.DeleteFunc(steps, func(step plannedStep) bool { return !step.Open })
}

// settle is the user who wants a green gate. He tries what takes the least thought first.
func (w *world) settle() {
	w.adopt()
	w.resolve()
	w.expireDeferrals()
	sync := func() { w.commit(); w.advance(consent{}, "sync") }
	byName := func() {
		for _, step := range w.openSteps() {
			w.choose(step.Path)
		}
	}
	tries := []func(){sync, w.resolve, w.recordInBulk, pick(w.random, []func(){w.chooseFolder, byName})}
	if w.tool == generator {
		tries = append(tries, w.regenerate)
	}
	for _, try := range tries {
		try()
		if w.judge(); w.fault != nil || w.isGreen() {
			return
		}
	}
}
