package vendoring

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// SubtreeTrailer starts the line by which git subtree marks its commits.
const SubtreeTrailer = "git-subtree-dir:"

// Subtree is the Tool of an entry that has no URL until a person gives one.
const Subtree = "git subtree"

// subtrees returns the latest record of each folder that is still there.
func subtrees(files object.Snapshot, messages []string) (entries []Entry) {
	for _, message := range messages {
		for _, entry := range slices.Backward(subtreesIn(message)) {
			held, _ := files.Entry(entry.To) // The walk reports a tree that cannot be read.
			isNew := !slices.ContainsFunc(entries, func(e Entry) bool { return e.To == entry.To })
			if held.Mode == object.Folder && isNew {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// subtreesIn reads one message. That of a squash merge can hold several records, and may indent them.
func subtreesIn(message string) (entries []Entry) {
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if folder, ok := strings.CutPrefix(line, SubtreeTrailer); ok {
			entries = append(entries, Entry{Tool: Subtree, Map: drift.Map{To: path.Clean(strings.TrimSpace(folder))}})
		} else if commit, ok := strings.CutPrefix(line, "git-subtree-split:"); ok && len(entries) > 0 {
			entries[len(entries)-1].Origin = strings.TrimSpace(commit)
		}
	}
	return entries
}

// subrepo reads a .gitrepo, which git config writes with one plain key on each line.
func (r record) subrepo() ([]Entry, error) {
	text, err := r.text()
	values := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(line, "<<<<<<<") {
			return nil, r.damaged(i+1, "a merge conflict is open")
		}
		if key, value, isPair := strings.Cut(line, "="); isPair {
			values[strings.ToLower(strings.TrimSpace(key))] = gitValue(value)
		}
	}
	entry := Entry{URL: values["remote"], Map: drift.Map{To: path.Dir(r.path), Exclude: []string{".gitrepo"}}}
	entry.follow(values["branch"], values["commit"])
	if entry.URL == "none" {
		entry.URL = ""
	}
	return []Entry{entry}, err
}

// gitValue takes off the quotes, or else a comment, as git config does.
func gitValue(value string) string {
	if quoted, isQuoted := strings.CutPrefix(strings.TrimSpace(value), `"`); isQuoted {
		value, _, _ = strings.Cut(quoted, `"`)
	} else if comment := strings.IndexAny(value, ";#"); comment >= 0 {
		value = value[:comment]
	}
	return strings.TrimSpace(value)
}

type braidMirror struct{ URL, Branch, Tag, Revision, Path string }

func (r record) braid() (entries []Entry, err error) {
	text, err := r.text()
	if err != nil {
		return nil, err
	}
	var config struct{ Mirrors map[string]braidMirror }
	err = json.Unmarshal([]byte(text), &config)
	if err == nil && config.Mirrors == nil {
		err = json.Unmarshal([]byte(text), &config.Mirrors) // Before config_version, they stood at the top.
	}
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return nil, r.damaged(1+strings.Count(text[:syntax.Offset], "\n"), err.Error())
	}
	if shape, isShape := errors.AsType[*json.UnmarshalTypeError](err); isShape {
		return nil, r.damaged(1+strings.Count(text[:shape.Offset], "\n"), otherShape)
	}
	if err != nil {
		return nil, r.damaged(1, err.Error())
	}
	for _, folder := range slices.Sorted(maps.Keys(config.Mirrors)) {
		mirror := config.Mirrors[folder]
		entry := Entry{URL: mirror.URL, Map: drift.Map{From: mirror.Path, To: r.beside(folder)}}
		entry.follow(cmp.Or(mirror.Tag, mirror.Branch), mirror.Revision)
		entries = append(entries, entry)
	}
	return entries, nil
}
