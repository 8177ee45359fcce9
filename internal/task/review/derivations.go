package review

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/patch"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
)

// This file lists the changes of patch files, generators and formatters. They decide what counts as equal, or what a sync runs.

// changedPatches lists the patch files that are new, gone or changed. It passes over one whose context alone is new, as after most syncs.
func (r *reviewer) changedPatches(found *sentences) error {
	before, after := r.base.Scope.Patches(), r.head.Scope.Patches()
	old, now := changesByPatch(before), changesByPatch(after)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		found.add(old[name] == "", "The patch "+name+" is new, and it decides what counts as equal.")
		found.add(old[name] != "" && old[name] != now[name], "The patch "+name+" makes other changes now, and it decides what counts as equal.")
	}
	for _, name := range slices.Sorted(maps.Keys(old)) {
		found.add(now[name] == "", "The patch "+name+" is gone, so nothing keeps its changes but upstream.")
	}

	// The same lines give another file if a hunk stands elsewhere, or if the config keeps a patch from one of its files.
	isNamed := func(file *patch.File) bool { return old[file.String()] != now[file.String()] }
	var others []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Paths(), after.Paths())))) {
		if slices.ContainsFunc(slices.Concat(before.Of(name), after.Of(name)), isNamed) {
			continue
		}
		if differs, err := r.patchesGiveAnother(r.earlier(name), r.later(name)); err != nil {
			return err
		} else if differs {
			others = append(others, name)
		}
	}
	found.add(len(others) > 0, "The patches apply in another way now, and they decide what counts as equal: "+quote.List(others)+".")
	return nil
}

func changesByPatch(series *patch.Series) map[string]string {
	changes := map[string]string{}
	for _, path := range series.Paths() {
		for _, file := range series.Of(path) {
			if changes[file.String()] == "" {
				changes[file.String()] = file.Changes()
			}
		}
	}
	return changes
}

// patchesGiveAnother reports whether the patched file has changed by more than upstream and the transforms have.
func (r *reviewer) patchesGiveAnother(before, p *drift.Path) (bool, error) {
	hasOwnLine := !before.InScope() || !p.InScope() || p.BadPatch != ""
	isUnchanged := before.Expected == p.Expected && before.Upstream == p.Upstream
	if hasOwnLine || before.BadPatch != "" || isUnchanged {
		return false, nil
	}
	gives, err := unprovenIfUnreadable(r.carriesPatches(before, p))
	return !gives, err
}

// carriesPatches reports whether merging upstream's change into the base's patched file gives head's patched file.
func (r *reviewer) carriesPatches(before, p *drift.Path) (bool, error) {
	base, err := r.base.Theirs(before.Name, before.Upstream)
	if err != nil {
		return false, err
	}
	changed, err := r.head.Theirs(p.Name, p.Upstream)
	if err != nil {
		return false, err
	}
	patched, err := r.base.Expected(before.Name, before.Upstream)
	if err != nil {
		return false, err
	}
	return threeway.Change{Before: base, After: changed}.Gives(patched, p.Expected)
}

const unproven = ", and nothing proves that its generator made it."

// changedGenerators also tells of new commands, since the next sync runs them on someone's machine.
func (r *reviewer) changedGenerators(found *sentences) {
	for _, now := range r.head.Scope.Generators {
		isNewCommand := false
		for _, output := range now.Outputs {
			old := r.base.Scope.GeneratorOf(output)
			if old == nil {
				found.add(true, quote.Path(output)+" counts as generated now"+unproven)
				isNewCommand = isNewCommand || !slices.ContainsFunc(r.base.Scope.Generators, func(g drift.Generator) bool { return slices.Equal(g.Run, now.Run) })
				continue
			}
			isNewCommand = isNewCommand || !slices.Equal(old.Run, now.Run)
			lost := dropped(old.Inputs, now.Inputs)
			found.add(len(lost) > 0, fmt.Sprintf("%s no longer follows the inputs %s.", quote.Path(output), quote.List(lost)))
			checkOutputRow(found, r.earlier(output).Record(), r.later(output).Record(), len(dropped(now.Inputs, old.Inputs)) > 0)
		}
		found.add(isNewCommand, "A sync now runs "+quote.Always(strings.Join(now.Run, " "))+" to generate files.")
	}
}

// checkOutputRow tells of a generated row on which only one side has moved. An input that the config adds moves upstream's side too.
func checkOutputRow(found *sentences, old, record baseline.Record, hasNewInput bool) {
	name, isEdited := quote.Path(record.Path), record.Ours != old.Ours
	then, now := drift.OutputID(old.Base), drift.OutputID(record.Base)
	hasOtherRecipe := then.HasRecipe() && now.IsProved() && then.Claimed() != now.Claimed()
	hasSamePicks := slices.Equal(record.Reasons.Picks(), old.Reasons.Picks())
	switch {
	case record.Kind != baseline.Generated, record.Deferred != nil:
	case hasNewInput:
		found.add(isEdited, name+" changed along with its list of inputs"+unproven)
	case !hasSamePicks: // A pick moves the inputs, and not their id.
	case now.HasInputsOf(old.Base):
		found.add(isEdited && !hasOtherRecipe, name+" changed and its inputs did not"+unproven)
	default:
		found.add(!isEdited, "The inputs of "+name+" changed and it did not, and nothing proves that its generator ran.")
	}
}

func changedFormatters(found *sentences, before, after *drift.Scope) {
	for _, now := range after.Formatters {
		ranAsWidely := func(old drift.Formatter) bool {
			hasNoNewPath := len(now.Paths) > 0 && len(dropped(now.Paths, old.Paths)) == 0
			hadThesePaths := len(old.Paths) == 0 || hasNoNewPath
			return slices.Equal(old.Run, now.Run) && hadThesePaths
		}
		found.add(!slices.ContainsFunc(before.Formatters, ranAsWidely),
			fmt.Sprintf("A sync now runs %s to format %s.", quote.Always(strings.Join(now.Run, " ")), cmp.Or(quote.List(now.Paths), "every file")))
	}
}

// changedScripts looks at the files of ours that a command names, since an edit of one changes the command as much as the config could.
func (r *reviewer) changedScripts(found *sentences) error {
	for _, name := range namesInCommands(r.head.Scope) {
		old, err := r.base.Downstream.File(name)
		if err != nil {
			return err
		}
		now, err := r.head.Downstream.File(name)
		if err != nil {
			return err
		}
		isCopy := r.later(name).Upstream.Exists()
		found.add(old.Exists() && old != now && !isCopy, quote.Path(name)+" has changed, and a sync uses it to generate or format files.")
	}
	return nil
}

// namesInCommands returns each word of the generators and formatters that could be a path.
func namesInCommands(scope *drift.Scope) (names []string) {
	var arguments []string
	for _, generator := range scope.Generators {
		arguments = append(arguments, generator.Run...)
	}
	for _, formatter := range scope.Formatters {
		arguments = append(arguments, formatter.Run...)
	}
	for _, word := range slices.Concat(arguments, strings.Fields(strings.Join(arguments, " "))) {
		if name := path.Clean(word); object.ValidPath(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
