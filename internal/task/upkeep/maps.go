package upkeep

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/mirror"
)

// This file adds a map for a needed file that --theirs takes, and points a map at the new place of what upstream has moved whole.
// The sync plans again under that config, and writes the config with its other files.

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
	first := slices.IndexFunc(upstreams, func(u *Upstream) bool { return len(wantedMaps(u.Plan.Steps))+len(j.movedOriginals(u)) > 0 })
	if first < 0 {
		return nil
	}
	step, err := j.configStep(upstreams)
	if err != nil || len(step.Causes) == 0 {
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

// movedOriginals returns, by the index of its map, the new place of each from that upstream has moved whole.
func (j *job) movedOriginals(u *Upstream) map[int]string {
	followed := map[int]string{}
	if j.pick != nil {
		return followed
	}
	for at := range u.Scope.Maps {
		if from := cmp.Or(newPlaceOf(&u.Scope.Maps[at], u.Plan.Steps), sunkenTo(&u.Scope.Maps[at], &u.Input)); from != "" {
			followed[at] = from
		}
	}
	// Where upstream has merged the folders of two maps, each would take the other's files too.
	apart := map[int]string{}
	for at, from := range followed {
		isMerged := false
		for other, otherFrom := range followed {
			isMerged = isMerged || (otherFrom == from && u.Scope.Maps[other].From != u.Scope.Maps[at].From)
		}
		if !isMerged {
			apart[at] = from
		}
	}
	return apart
}

// newPlaceOf returns the from on which most of a map's files that have left agree, or "".
func newPlaceOf(m *drift.Map, steps []mirror.Step) string {
	votes, departures := map[string]int{}, 0
	for i := range steps {
		step := &steps[i]
		if !step.Open || len(step.Causes) != 1 {
			continue
		}
		moved, isMoved := step.Causes[0].(cause.MovedOutOfMaps)
		if !isMoved || !moved.IsWhole || !object.Within(moved.Was, m.From) || !object.Within(step.Path, m.To) {
			continue
		}
		departures++
		if moved.Was == m.From && moved.To == m.To {
			votes[moved.From]++
		}
	}
	for from, count := range votes {
		if 2*count > departures && !mayRetire(m.From, from) {
			return from
		}
	}
	return ""
}

// sunkenTo returns the one new folder within a map's from into which upstream has moved all that was there, or "".
// To move our copies down too would break whatever imports them.
func sunkenTo(m *drift.Map, in *drift.Input) string {
	inner, moved := "", 0
	files := object.Walk(in.Upstream, m.From, m.From, nil)
	for files.Next() {
		name, _ := object.Below(string(files.Path), m.From)
		folder, rest, isInFolder := strings.Cut(name, "/")
		if inner = cmp.Or(inner, folder); !isInFolder || folder != inner {
			return ""
		}
		if record := in.Baseline.Record(object.Join(m.To, rest)); record.Base.Exists() && record.Ours.Exists() {
			moved++
		}
	}
	copies := 0
	for row := range in.Baseline.Rows(m.To) {
		if object.Within(row.Path, object.Join(m.To, inner)) {
			return ""
		}
		if row.Upstream.Exists() && row.Downstream.Exists() {
			copies++
		}
	}
	from := object.Join(m.From, inner)
	ours, err := in.Downstream.Entry(object.Join(m.To, inner)) // A person may have moved them already.
	if err != nil || files.Err() != nil || ours.Exists() || 2*moved <= copies || mayRetire(m.From, from) {
		return ""
	}
	return from
}

// retiring matches a directory in which code may get no more fixes, while its successor lives elsewhere.
var retiring = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[-_.])(v?\d+|deprecated|obsolete|legacy|old|attic|archived?|retired|unmaintained|unused|frozen|compat|contrib|` +
		`test(s|ing|data)?|examples?|samples?|demos?|bench(marks?)?|vendor(ed)?|third|3rdparty|thirdparty|deps|external)($|[-_.])`)
})

// mayRetire reports whether a move leads to such a place. A person decides on that.
func mayRetire(old, now string) bool {
	oldNames := strings.Split(old, "/")
	return slices.ContainsFunc(strings.Split(now, "/"), func(name string) bool { return retiring().MatchString(name) && !slices.Contains(oldNames, name) })
}

// withFrom changes the from of an upstream's map. It leaves alone one that is not written the plain way, on a line of its own.
func withFrom(config []byte, upstream, at int, old, now string) ([]byte, error) {
	text, savedAs, err := encoding.Decode(config)
	if err != nil {
		return config, err
	}
	lines := strings.SplitAfter(string(text), "\n")
	number := tomlfile.KeyLines(text)[fmt.Sprintf(".upstream.%d.map.%d.from", upstream, at)]
	if number == 0 {
		return config, nil
	}
	key, value, _ := strings.Cut(lines[number-1], "=")
	old, now = cmp.Or(old, "."), cmp.Or(now, ".")
	if !strings.HasPrefix(strings.TrimSpace(value), tomlfile.String(old)) {
		return config, nil
	}
	lines[number-1] = key + "=" + strings.Replace(value, tomlfile.String(old), tomlfile.String(now), 1)
	return savedAs.Encode([]byte(strings.Join(lines, ""))), nil
}

// configStep returns the step that changes the maps in the config, and keeps any uncommitted edit of it. It has no cause if nothing changes.
func (j *job) configStep(upstreams []*Upstream) (step mirror.Step, err error) {
	step = mirror.Step{Path: drift.ConfigFile, Action: mirror.Merge, Writes: true}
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
		before := config
		for at, source := range j.movedOriginals(u) {
			if config, err = withFrom(config, index, at, u.Scope.Maps[at].From, source); err != nil {
				return step, err
			}
		}
		if !bytes.Equal(before, config) {
			step.Causes = append(step.Causes, cause.MapsFollowed)
		}
		wanted := wantedMaps(u.Plan.Steps)
		if config, err = withMaps(config, index, wanted); err != nil {
			return step, err
		}
		if len(wanted) > 0 {
			step.Causes = append(step.Causes, cause.MapsAdded)
		}
	}
	step.Causes = slices.Compact(step.Causes)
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
