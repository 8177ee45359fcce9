package patch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// IsList reports whether the config's value names a quilt series, and not patches.
func IsList(pattern string) bool {
	name := path.Base(pattern)
	isNamedSo := name == "series" || strings.HasSuffix(name, ".series")
	return isNamedSo && !strings.ContainsAny(pattern, "*?[{")
}

// Folder returns where the patches of a glob or a quilt series lie.
func Folder(pattern string) string {
	if IsList(pattern) {
		return object.Parent(glob.Root(pattern))
	}
	return glob.Root(pattern)
}

// Load reads the patches that a glob matches, in name order, or those that a quilt series lists.
func Load(tree object.Snapshot, pattern string) (files []*File, err error) {
	list := ""
	var entries []entry
	if IsList(pattern) {
		list = glob.Root(pattern)
		entries, err = listed(tree, list)
	} else {
		entries, err = matching(tree, pattern)
	}
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		content, err := read(tree, e.path)
		if err != nil {
			return nil, err
		}
		file, err := Parse(e.path, content)
		if err != nil {
			return nil, err
		}
		// Quilt passes over an empty patch. A glob has more likely caught a file that is none.
		if len(file.Sections) == 0 && list == "" {
			return nil, fmt.Errorf("%s:1: no change is in it; write it with git diff, git format-patch or diff -u, or take it off the patches", file)
		}
		file.listedIn, file.Strip = list, e.strip
		files = append(files, file)
	}
	return files, nil
}

// Listed returns the paths that a quilt series names, or none if it has a fault. [Load] reports that.
func Listed(tree object.Snapshot, pattern string) (paths []string) {
	entries, _ := listed(tree, glob.Root(pattern))
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	return paths
}

// entry is a patch that a glob or a quilt series names.
type entry struct {
	path  string
	strip *int
}

func matching(tree object.Snapshot, pattern string) (entries []entry, err error) {
	var set glob.Set
	if err := set.Add(pattern); err != nil {
		return nil, err
	}
	files, err := set.Files(tree)
	for _, file := range files {
		entries = append(entries, entry{path: file.Path})
	}
	return entries, err
}

func find(tree object.Snapshot, name string) (object.File, error) {
	file, err := tree.File(name)
	if err == nil && !file.IsRegular() {
		err = fmt.Errorf("%s is missing, ignored by git or a symlink; add the file, or take it off the patches", quote.Path(name))
	}
	return file, err
}

func read(tree object.Snapshot, name string) ([]byte, error) {
	file, err := find(tree, name)
	if err != nil {
		return nil, err
	}
	content, err := tree.Content(file)
	if errors.Is(err, object.ErrTooLarge) {
		err = fmt.Errorf("%s is past the limit of %d MiB; split it into smaller patches", quote.Path(name), object.MaxContent>>20)
	}
	return content, err
}

func listed(tree object.Snapshot, list string) (entries []entry, err error) {
	content, err := read(tree, list)
	if err != nil {
		return nil, err
	}
	text, _, err := encoding.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", quote.Path(list), err)
	}
	for i, line := range linesOf(text) {
		name, options := listEntry(list, line)
		e := entry{path: name}
		switch err := e.readOptions(options); {
		case name == "":
			continue
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", quote.Path(list), i+1, err)
		case !object.ValidPath(name):
			return nil, fmt.Errorf("%s:%d: %s is outside the repository; name the patch from this file's directory", quote.Path(list), i+1, quote.Path(name))
		}
		if _, err := find(tree, name); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", quote.Path(list), i+1, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

var (
	reverseOption = regexp.MustCompile(` (-[A-Za-z]*R|--reverse)`)
	stripOption   = regexp.MustCompile(` (?:-[A-Za-z]*?p ?|--strip[= ])(\S*)`)
)

// readOptions takes what a series line passes to patch. The other options do not change what a patch that fits gives.
func (e *entry) readOptions(options []string) error {
	text := " " + strings.Join(options, " ")
	if reverseOption.MatchString(text) {
		return errors.New("-R reverses a patch; write the reversed patch itself")
	}
	found := stripOption.FindStringSubmatch(text)
	if found == nil {
		return nil
	}
	// Quilt's -pab is -p1, with the folders a and b.
	folders, err := strconv.ParseUint(strings.Replace(found[1], "ab", "1", 1), 10, 8)
	if err != nil {
		return errors.New("-p needs the number of leading directories, as in -p1")
	}
	e.strip = new(int(folders))
	return nil
}

// anyLine takes every kind of ending, so that a series reads the same once a line has left it.
var anyLine = regexp.MustCompile(`[^\r\n]*(?:\r\n?|\n|$)`)

func linesOf(text []byte) []string { return anyLine.FindAllString(string(text), -1) }

// listEntry reads a line of a quilt series. The name is "" for a comment or a blank line.
func listEntry(list, line string) (name string, options []string) {
	words := strings.Fields(line)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) == 0 {
		return "", nil
	}
	return path.Join(object.Parent(list), words[0]), words[1:]
}

// without returns a quilt series less the lines of some patches.
func without(list string, content []byte, gone []string) ([]byte, error) {
	text, savedAs, err := encoding.Decode(content)
	kept := slices.DeleteFunc(linesOf(text), func(line string) bool {
		name, _ := listEntry(list, line)
		return slices.Contains(gone, name)
	})
	return savedAs.Encode([]byte(strings.Join(kept, ""))), err
}
