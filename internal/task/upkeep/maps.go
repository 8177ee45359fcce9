package upkeep

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/mirror"
)

// This file is --theirs for a needed file that no map takes. The sync adds a map,
// plans again under that config, and writes the config with its other files.

// openAndPlan puts the upstreams and their plans into the result.
func (j *job) openAndPlan(plan planner) error {
	request := j.SyncRequest
	upstreams, err := j.open()
	if err != nil {
		return err
	}
	if progress := j.Workspace.Access.Progress; progress != nil && j.pick == nil {
		fmt.Fprint(progress, "\rMerging upstream's changes")
	}
	if err := j.plan(upstreams, plan); err != nil {
		return err
	}
	wants := func(u *Upstream) bool { return len(wantedMaps(u.Plan.Steps)) > 0 }
	first := slices.IndexFunc(upstreams, wants)
	if first < 0 {
		return nil
	}
	step, err := j.configStep(upstreams)
	if err != nil {
		return err
	}

	j.SyncRequest, *j.result = request, Result{}
	j.Workspace.Config, j.Workspace.Parent = step.Content, j.w
	if upstreams, err = j.open(); err != nil {
		return err
	}
	j.Workspace.Config = nil // A later look at the commit reads its own.
	if err := j.plan(upstreams, plan); err != nil {
		return err
	}
	upstreams[first].Plan.Steps = append(upstreams[first].Plan.Steps, step)
	return nil
}

// wantedMaps returns a map for each pair of directories between which a person has chosen to take files.
func wantedMaps(steps []mirror.Step) (maps []drift.Map) {
	for i := range steps {
		source := steps[i].WantsMapFrom
		if source == "" {
			continue
		}
		from, to := object.Parent(source), object.Parent(steps[i].Path)
		at := slices.IndexFunc(maps, func(m drift.Map) bool { return m.From == from && m.To == to })
		if at < 0 {
			at, maps = len(maps), append(maps, drift.Map{From: from, To: to})
		}
		maps[at].Include = append(maps[at].Include, glob.Literal(path.Base(source)))
	}
	return maps
}

// configStep returns the step that adds the wanted maps to the config, and keeps any uncommitted edit of it.
func (j *job) configStep(upstreams []*Upstream) (step mirror.Step, err error) {
	step = mirror.Step{Path: drift.ConfigFile, Action: mirror.Merge, Causes: []cause.Cause{cause.MapsAdded}, Writes: true}
	edited, err := upstreams[0].pending.OwnFiles(j.w, []string{drift.ConfigFile})
	if err != nil {
		return step, err
	}
	var config []byte
	if len(edited) > 0 {
		step.Disposable = edited[0].File
		config, err = j.w.ReadFile(drift.ConfigFile)
	} else {
		config, err = j.w.ReadFrom(j.w.Head.Snapshot, drift.ConfigFile)
	}
	if err != nil {
		return step, err
	}
	for _, u := range upstreams {
		index := slices.IndexFunc(j.w.AllScopes, func(scope *drift.Scope) bool { return scope.Name == u.Scope.Name })
		if config, err = withMaps(config, index, wantedMaps(u.Plan.Steps)); err != nil {
			return step, err
		}
	}
	if _, err := drift.ParseConfig(config, j.w.ReadFile); err != nil {
		return step, fmt.Errorf("a map cannot be added to %s; write each one as a table under [[upstream.map]], and run this again", drift.ConfigFile)
	}
	edit := j.w.Head.Put(drift.ConfigFile, object.Regular, config)
	step.File, step.Content = edit.File, edit.Content
	return step, nil
}

// withMaps inserts maps at the end of an upstream's tables. The comments right above the next upstream are that one's.
func withMaps(config []byte, index int, maps []drift.Map) ([]byte, error) {
	text, savedAs, err := encoding.Decode(config)
	if err != nil || len(maps) == 0 {
		return config, err
	}
	newline := encoding.Newline(text)
	text = bytes.ReplaceAll(text, []byte(newline), []byte("\n"))
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	end := len(lines)
	if next := tomlfile.KeyLines(text)[fmt.Sprintf(".upstream.%d", index+1)]; next > 0 {
		end = next - 1
		for end > 0 && strings.HasPrefix(strings.TrimSpace(lines[end-1]), "#") {
			end--
		}
	}
	for end > 0 && strings.TrimSpace(lines[end-1]) == "" {
		end--
	}
	var tables []string
	for _, m := range maps {
		tables = append(tables, "", "[[upstream.map]]",
			"from = "+tomlfile.String(cmp.Or(m.From, ".")), "to = "+tomlfile.String(cmp.Or(m.To, ".")), "include = "+tomlfile.List(m.Include))
	}
	edited := strings.Join(slices.Insert(lines, end, tables...), "\n") + "\n"
	return savedAs.Encode([]byte(strings.ReplaceAll(edited, "\n", newline))), nil
}
