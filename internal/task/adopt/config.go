package adopt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

// withUpstream returns a config, which may be nil, with one more upstream at its end.
func withUpstream(config []byte, u *drift.Upstream) ([]byte, error) {
	text, savedAs, err := encoding.Decode(config)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", drift.ConfigFile, err)
	}
	newline := encoding.Newline(text)
	separator := "\n"
	if len(text) == 0 {
		separator = "# Where our copies come from. driftgate check compares them, and driftgate sync updates them.\n\n"
	} else if !strings.HasSuffix(string(text), newline) {
		separator = "\n\n"
	}
	return savedAs.Encode(slices.Concat(text, []byte(strings.ReplaceAll(separator+table(u), "\n", newline)))), nil
}

// tables is the text of an upstream's part of the config.
type tables struct{ text strings.Builder }

func (t *tables) line(key, value, comment string) {
	if comment != "" {
		comment = "  # " + comment
	}
	fmt.Fprintf(&t.text, "%s = %s%s\n", key, value, comment)
}

func (t *tables) list(key string, values []string) {
	if len(values) > 0 {
		t.line(key, tomlfile.List(values), "")
	}
}

// renames must come last in its map, since a long one is a table of its own.
func (t *tables) renames(names map[string]string) {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(names)) {
		pairs = append(pairs, tomlfile.String(old)+" = "+tomlfile.String(names[old]))
	}
	switch short := "{ " + strings.Join(pairs, ", ") + " }"; {
	case len(pairs) == 0:
	case len(short) <= tomlfile.Width:
		t.line("rename", short, "")
	default:
		t.text.WriteString("[upstream.map.rename]\n" + strings.Join(pairs, "\n") + "\n")
	}
}

func table(u *drift.Upstream) string {
	var t tables
	t.text.WriteString("[[upstream]]\n")
	t.line("name", tomlfile.String(u.Name), "")
	t.source(u)
	if u.Baseline != drift.DefaultBaseline {
		t.line("baseline", tomlfile.String(u.Baseline), "")
	}
	for _, m := range u.Maps {
		t.text.WriteString("\n[[upstream.map]]\n")
		t.line("from", tomlfile.String(cmp.Or(m.From, ".")), "in the upstream")
		t.line("to", tomlfile.String(cmp.Or(m.To, ".")), "here")
		t.list("include", m.Include)
		t.list("exclude", m.Exclude)
		if m.OnlyExisting {
			t.line("only_existing", "true", "upstream's other files are not our concern")
		}
		t.renames(m.Rename)
	}
	for _, transform := range u.Transforms {
		t.text.WriteString("\n[[upstream.transform]]\n")
		t.line("patches", tomlfile.String(transform.Patches), "")
	}
	return t.text.String()
}

// source writes where the originals are, and which version of them to follow.
func (t *tables) source(u *drift.Upstream) {
	if u.SameRepository {
		t.line("same_repository", "true", "")
	}
	if u.Archive != "" {
		t.line("archive", tomlfile.String(u.Archive), "")
	}
	if u.URL != "" {
		t.line("url", tomlfile.String(u.URL), "")
	}
	if u.Private {
		t.line("private", "true", "it takes a login, so an audit keeps its name to itself")
	}
	switch {
	case u.Tags != "":
		t.line("tags", tomlfile.String(u.Tags), "the highest tag in this range")
	case u.Archive != "" && u.Ref != "":
		t.line("ref", tomlfile.String(u.Ref), "the version; to update, change it and run driftgate sync")
	case u.Ref != "":
		t.line("ref", tomlfile.String(u.Ref), `to follow releases, write tags = "^1.0" instead`)
	case u.Archive == "" && !u.SameRepository:
		t.line("ref", `"HEAD"`, `its default branch; to follow releases, write tags = "^1.0" instead`)
	}
	if len(u.TagPattern) == 1 {
		t.line("tag_pattern", tomlfile.String(u.TagPattern[0]), "")
	} else {
		t.list("tag_pattern", u.TagPattern)
	}
}

// nameForArchive takes a name from what stands before the version in the file's name, or else from the nearest folder that may be the project's.
func nameForArchive(location string) string {
	for ; location != "." && location != "/"; location = path.Dir(location) {
		name := regexp.MustCompile(`[-_]?v?\{.*|\..*`).ReplaceAllString(path.Base(location), "")
		if !slices.Contains([]string{"", "archive", "refs", "tags", "download", "releases", "@v"}, name) {
			return nameFor(name)
		}
	}
	return nameFor("")
}

// nameFor takes a name from the last part of a URL or a path.
func nameFor(location string) string {
	last := path.Base(strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(location), "/"), ".git"))
	last = last[strings.LastIndexByte(last, ':')+1:]
	return cmp.Or(strings.Trim(regexp.MustCompile(`[^\pL\pN_]+`).ReplaceAllString(last, "-"), "-"), "upstream")
}

// storedLocation is how the config names an upstream that the user typed in dir:
// a relative path starts at the root, and a URL has no password.
func storedLocation(typed, dir, root string) (string, error) {
	if git.IsURL(typed) {
		return git.Redact(typed), nil
	}
	if filepath.IsAbs(typed) {
		return typed, nil
	}
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, filepath.Join(start, typed))
	return filepath.ToSlash(relative), err
}
