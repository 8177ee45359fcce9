// Package vendoring reads what other tools have recorded of a project's copies:
// git subtree, git-subrepo, Braid, vendir and dfetch. Start with [Read], then [Entry.Fit]. It touches no disk.
package vendoring

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Entry is one copy that a tool has recorded.
type Entry struct {
	Tool   string
	Record string // The file that says so; "" for commit messages.
	drift.Map
	// BelowTop takes the place of Map if the archive turns out to have a single top folder. It may be nil.
	BelowTop *drift.Map
	Legal    []string // Patterns of the licences, which the tool keeps whatever its filters say.

	URL, Archive   string
	SameRepository bool
	Ref, Tags      string // What it follows. With neither, that is the default branch.
	Origin         string // The commit or the tag that was taken, or the archive's SHA-256. It may be "".
	Patches        []string

	Problem string // Why the config cannot express it, and what to do.
}

// Read returns the entries of every record in a snapshot and in some commit messages, which come newest first.
// A record that cannot be read is an entry with a Problem. An outer folder comes before what lies in it.
func Read(files object.Snapshot, messages []string) ([]Entry, error) {
	entries := subtrees(files, messages)
	walker := object.Walk(files, "", "", nil)
	for walker.Next() {
		r := record{files, string(walker.Path)}
		tool, read := r.reader()
		if read == nil || !walker.File.IsRegular() {
			continue
		}
		found, err := read()
		if err != nil {
			found = []Entry{{Map: drift.Map{To: r.path}, Problem: quote.Line(err.Error())}}
		}
		for _, entry := range found {
			entry.Tool, entry.Record = tool, r.path
			entries = append(entries, entry.checked())
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.To, b.To) })
	return entries, walker.Err()
}

func (e Entry) checked() Entry {
	e.To = path.Clean(e.To)
	switch {
	case e.Problem != "":
	case e.To != "." && !object.ValidPath(e.To):
		e.Problem = "its directory is outside the repository"
	case e.URL+e.Archive == "" && !e.SameRepository:
		e.Problem = "the record names no URL; add the copy with driftgate init"
	}
	return e
}

// record is one of another tool's files.
type record struct {
	files object.Snapshot
	path  string
}

func (r record) reader() (tool string, read func() ([]Entry, error)) {
	switch path.Base(r.path) {
	case ".gitrepo":
		return "git-subrepo", r.subrepo
	case ".braids.json":
		return "Braid", r.braid
	case "vendir.yml":
		return vendir, r.vendir
	case "dfetch.yaml":
		return dfetch, r.dfetch
	}
	return "", nil
}

// beside returns a path that a record gives from its own folder.
func (r record) beside(name string) string { return path.Join(path.Dir(r.path), name) }

// text returns "" for a file that is not there.
func (r record) text() (string, error) {
	file, err := r.files.File(r.path)
	if err != nil {
		return "", err
	}
	content, err := r.files.Content(file)
	if err != nil {
		return "", err
	}
	text, _, err := encoding.Decode(content)
	if err != nil {
		return "", fmt.Errorf("%s:1: %w", quote.Path(r.path), err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

func (r record) damaged(line int, cause string) error {
	return fmt.Errorf("%s:%d cannot be read (%s); fix it, or add its copies with driftgate init", quote.Path(r.path), line, cause)
}

// otherShape takes the place of the libraries' words, which name Go's types.
const otherShape = "this value has another shape than its tool writes"

// damagedYAML takes the line out of the library's error, which leaves out the first.
func (r record) damagedYAML(text string, err error) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if found := regexp.MustCompile(`line (\d+): (.*)`).FindStringSubmatch(cause); found != nil {
		line, _ = strconv.Atoi(found[1]) // The pattern has matched digits.
		cause = found[2]
	}
	if strings.HasPrefix(cause, "cannot unmarshal") {
		cause = otherShape
	}
	if strings.Contains(text, "\u00a0") {
		cause += "; the file has no-break spaces, which are no spaces to YAML"
	}
	return r.damaged(line, cause)
}

// documents decodes each YAML document of a record.
func documents[Document any](r record) (all []Document, err error) {
	text, err := r.text()
	if err != nil {
		return nil, err
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); err == nil; {
		var document Document
		err = decoder.Decode(&document)
		if err == nil {
			all = append(all, document)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, r.damagedYAML(text, err)
	}
	return all, nil
}

// follow sets what an entry follows. A commit is only where it came from: to follow one would be to watch nothing.
func (e *Entry) follow(ref, origin string) {
	if !namesCommit(ref, origin) {
		e.Ref = ref
	}
	e.Origin = cmp.Or(origin, ref)
}

// namesCommit also knows a shortened id. Digits alone may be a tag that is a date, unless the origin starts with them.
func namesCommit(ref, origin string) bool {
	const shortest = 7
	if len(ref) < shortest || strings.Trim(ref, "0123456789abcdefABCDEF") != "" {
		return false
	}
	if _, isKnown := object.ParseID(origin); isKnown {
		return strings.HasPrefix(origin, strings.ToLower(ref)) || len(ref) == len(origin)
	}
	_, isWhole := object.ParseID(ref)
	return isWhole || strings.Trim(ref, "0123456789") != ""
}
