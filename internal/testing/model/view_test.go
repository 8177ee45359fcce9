package model

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	configFile      = "driftgate.toml"
	defaultBaseline = "drift-baseline.tsv"
)

// view is one version of the downstream: its working tree, or a commit.
type view struct {
	configured   bool
	onlyExisting bool
	excluded     string             // The config's lists.
	folder       string             // Where the config says that the copies of src are, with a slash.
	maps         map[string]string  // Our folder for each of upstream's.
	files        map[string]*source // Those in these folders.
	renames      bool
	patches      series
	transforms   []transform
	formats      bool // The config names the formatter that works.
	generates    bool
	output       *source           // The generator's.
	originals    map[string]string // Upstream's files, if they are in this repository.
	baselines    map[string]string // By their paths.
	baseline     string            // All of them.
	pins         []string          // Commits, or an archive's SHA-256.
	rows         []row
}

// row is as much of a baseline's row as the oracle needs.
type row struct {
	text, path string
	base       *source // Upstream's file when it was last carried.
	recorded   *source // Our copy; nil also if it was never on disk.
	awaited    *source // Upstream's file, if the row defers it.
	deferred   bool
}

// omits reports whether a row says that we do without its file, with a reason or still without one.
func (r row) omits() bool {
	return strings.HasSuffix(r.text, "\tomitted") || strings.HasSuffix(r.text, "\t-\tunreviewed")
}

// library holds every file that either side has had, by its blob's id.
type library map[string]string

func (l library) add(content string) { l[objectID("blob", content)] = content }

func (l library) source(id string) *source {
	if content, known := l[id]; known {
		return parse(content)
	}
	return nil
}

var (
	toLine      = regexp.MustCompile(`(?m)^to = "(\w+)"`)
	baselineKey = regexp.MustCompile(`(?m)^baseline = "(.*)"`)
	pinLine     = regexp.MustCompile(`^# upstream-(?:commit: |archive: .*\tsha256=)(\w+)`)
	excludeList = regexp.MustCompile(`(?m)^exclude = \[[^\]]*`)
)

func (w *world) newView(contents map[string]string) *view {
	config := contents[configFile]
	v := &view{
		folder: "lib/", maps: maps.Clone(w.furtherMaps), files: map[string]*source{}, originals: map[string]string{}, baselines: map[string]string{},
		onlyExisting: strings.Contains(config, "\nonly_existing = true"),
		excluded:     strings.Join(excludeList.FindAllString(config, -1), "\n"),
		renames:      strings.Contains(config, renameKey),
		patches:      readSeries(contents),
		transforms:   transformsIn(config),
		formats:      strings.Contains(config, formatter.run),
		generates:    strings.Contains(config, generator.table),
	}
	if to := toLine.FindStringSubmatch(config); to != nil {
		v.configured, v.folder = true, to[1]+"/"
	}
	v.maps[mapped] = v.folder
	for path, content := range contents {
		w.blobs.add(content)
		switch {
		case v.covers(path):
			v.files[path] = parse(content)
		case path == outputFile:
			v.output = parse(content)
		case folderOf(path) == mapped, folderOf(path) == unmapped:
			v.originals[path] = content
		}
	}
	for _, key := range baselineKey.FindAllStringSubmatch(config, -1) {
		v.readBaseline(key[1], contents[key[1]], w.blobs)
	}
	if len(v.baselines) == 0 {
		v.readBaseline(defaultBaseline, contents[defaultBaseline], w.blobs)
	}
	return v
}

func (v *view) readBaseline(path, content string, blobs library) {
	v.baselines[path] = content
	v.baseline += content
	for line := range strings.SplitSeq(content, "\n") {
		if pin := pinLine.FindStringSubmatch(line); pin != nil {
			v.pins = append(v.pins, pin[1])
		} else if !strings.HasPrefix(line, "#") && strings.Contains(line, "\t") {
			v.rows = append(v.rows, parseRow(line, blobs))
		}
	}
}

// covers reports whether a path is in a folder that a map fills.
func (v *view) covers(path string) bool {
	return slices.ContainsFunc(sortedKeys(v.maps), func(from string) bool { return strings.HasPrefix(path, v.maps[from]) })
}

func parseRow(line string, blobs library) row {
	cells := strings.Split(line, "\t")
	r := row{text: line, path: cells[0], base: blobs.source(cells[1]), deferred: slices.Contains(cells, "deferred")}
	if r.path == outputFile {
		return r // Its blobs hold every family, and it is the row of none.
	}
	if r.recorded = r.base; len(cells) > 2 {
		r.recorded = blobs.source(cells[2])
	}
	if r.deferred {
		r.awaited, r.base = r.base, nil
	}
	for _, cell := range cells {
		if id, isBase := strings.CutPrefix(cell, "base="); isBase {
			r.base = blobs.source(id)
		}
	}
	return r
}

func readWorktree(dir string) map[string]string {
	contents := map[string]string{}
	tree := os.DirFS(dir)
	must(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := fs.ReadFile(tree, path)
		contents[path] = string(content)
		return err
	}))
	return contents
}

// copies returns our files of a family. A rename on either side can leave two.
func (v *view) copies(f family) (copies []*source) {
	for _, path := range sortedKeys(v.files) {
		if v.files[path].belongsTo(f) {
			copies = append(copies, v.files[path])
		}
	}
	return copies
}

// names reports whether the baseline mentions a commit as a reason does, by its short id.
func (v *view) names(c change) bool {
	return strings.Contains(v.baseline, " "+c.after.id[:12]+":") || strings.Contains(v.baseline, " "+c.after.id[:12]+",")
}

// holdsInScope reports whether we have a copy that the config does not exclude.
func (v *view) holdsInScope(f family) bool {
	for path, file := range v.files {
		if file.belongsTo(f) && !strings.Contains(v.excluded, nameOf(path)+`"`) {
			return true
		}
	}
	return false
}

// hasUnlistedCopy reports whether a file of a family has no row under its name.
func (v *view) hasUnlistedCopy(f family) bool {
	return slices.ContainsFunc(sortedKeys(v.files), func(path string) bool {
		return v.files[path].belongsTo(f) && !slices.ContainsFunc(v.rows, func(r row) bool { return r.path == path })
	})
}

// places returns where each of our copies has a mark.
func (v *view) places(m mark) (places []place) {
	for _, file := range v.copies(m.family()) {
		places = append(places, file.at(m))
	}
	if places == nil {
		return []place{absent}
	}
	return places
}

func (v *view) has(m mark, at place) bool { return slices.Contains(v.places(m), at) }

func (v *view) disputes(m mark) bool {
	return slices.ContainsFunc(v.copies(m.family()), func(s *source) bool { return s.disputed[m] })
}

func (v *view) conflicted(f family) bool {
	return slices.ContainsFunc(v.copies(f), func(s *source) bool { return s.conflicted })
}

func (v *view) rowsOf(f family) []row {
	return slices.DeleteFunc(slices.Clone(v.rows), func(r row) bool {
		return !slices.ContainsFunc([]*source{r.base, r.recorded, r.awaited}, func(s *source) bool { return s.belongsTo(f) })
	})
}

// bases returns the merge bases that the rows name for a family. Without one, that is a file that does not exist.
func (v *view) bases(f family) (bases []*source) {
	for _, r := range v.rowsOf(f) {
		if r.base.belongsTo(f) {
			bases = append(bases, r.base)
		}
	}
	if bases == nil {
		return []*source{nil}
	}
	return bases
}

// state changes whenever a family's copies or rows do.
func (v *view) state(f family) string {
	var text strings.Builder
	for _, path := range sortedKeys(v.files) {
		if v.files[path].belongsTo(f) {
			text.WriteString(path + "\n" + join(v.files[path].lines))
		}
	}
	for _, r := range v.rowsOf(f) {
		text.WriteString(r.text + "\n")
	}
	return text.String()
}

// editable returns the paths of the copies that hold no conflict.
func (v *view) editable() []string {
	return slices.DeleteFunc(sortedKeys(v.files), func(path string) bool { return v.files[path].conflicted || v.files[path].family() == "" })
}
