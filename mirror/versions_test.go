package mirror_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// The tables name each version of a file by the changes that it has, as in "fix+patch".
// "base" has none, and "-" is an absent file.
const absent = "-"

// change is one way in which a version differs from the base.
type change struct {
	name     string
	old, new string // An empty old puts new at the top.
	mode     object.Mode
}

// changes are in the order in which a name lists them. All merge cleanly, but for clash and near against fix.
var changes = []change{
	{name: "mine", old: "int line", new: "char *unrelated"}, // Another file altogether.
	{name: "fix", old: "int line05;", new: "int fixed;"},
	{name: "fix2", old: "int line12;", new: "int fixed_again;"},
	{name: "clash", old: "int line05;", new: "int clashing;"},
	{name: "resolved", old: "int line05;", new: "int both_at_once;"},
	{name: "near", old: "int line06;", new: "int neighbour;"},
	{name: "patch", old: "int line20;", new: "int " + keptText + ";"},
	{name: "edit", old: "int line28;", new: "int edited;"},
	{name: "cut", old: "int line33;\n", new: ""},
	{name: "space", old: "int line38;", new: "int line38; "},
	{name: "renamed", old: "upstream_api", new: "our_api"}, // What the transform of the tests does.
	{name: "header", new: "// A copy.\n"},
	{name: "spdx", new: "// SPDX-License-" + "Identifier: BUSL-1.1\n"},
	{name: "marked", new: "<<<<<<< ours\nint a;\n=======\nint b;\n>>>>>>> theirs\n"},
	{name: "binary", new: "\x00"},
	{name: "crlf", old: "\n", new: "\r\n"},
	{name: "exec", mode: object.Executable},
	{name: "link", mode: object.Symlink},
	{name: "submodule", mode: object.Submodule},
}

// keptText is what a row with keeps= promises. The change "patch" adds it.
const keptText = "our_alloc"

// version is a file with its bytes.
type version struct {
	drift.File
	content []byte
}

// versionOf builds the version with a name. A name that starts with "=" is the file's own text.
func versionOf(name string) version {
	if name == absent {
		return version{}
	}
	if text, literal := strings.CutPrefix(name, "="); literal {
		return newVersion(text, object.Regular)
	}
	text, mode := "int upstream_api;\n", object.Regular
	for i := 1; i <= 40; i++ {
		text += fmt.Sprintf("int line%02d;\n", i)
	}
	wanted := slices.DeleteFunc(strings.Split(name, "+"), func(word string) bool { return word == "base" })
	applied := 0
	for _, c := range changes {
		if !slices.Contains(wanted, c.name) {
			continue
		}
		applied++
		switch {
		case c.mode != 0:
			mode = c.mode
		case c.old == "":
			text = c.new + text
		default:
			text = strings.ReplaceAll(text, c.old, c.new)
		}
	}
	if applied != len(wanted) {
		panic("no such version: " + name)
	}
	return newVersion(text, mode)
}

func newVersion(text string, mode object.Mode) version {
	return version{drift.File{Blob: object.SHA1.Sum("blob", []byte(text)), Mode: mode}, []byte(text)}
}

// names holds the shortest name of each version with up to four changes.
var names = sync.OnceValue(func() map[drift.File]string {
	known := map[drift.File]string{{}: absent, versionOf("base").File: "base"}
	var extend func(name string, rest []change, depth int)
	extend = func(name string, rest []change, depth int) {
		for i, c := range rest {
			longer := strings.TrimPrefix(name+"+"+c.name, "+")
			file := versionOf(longer).File
			if earlier, taken := known[file]; !taken || strings.Count(earlier, "+") > depth {
				known[file] = longer
			}
			if depth < 3 {
				extend(longer, rest[i+1:], depth+1)
			}
		}
	}
	extend("", changes, 0)
	return known
})

// nameOf is the reverse of versionOf. A file that a sync has marked a conflict in is "markers".
func nameOf(file drift.File, content []byte) string {
	text := string(content)
	switch name, known := names()[file]; {
	case known:
		return name
	case isMarked(text, "int clashing;", "int fixed;"), isMarked(text, "int neighbour;", "int fixed;"), isMarked(text, "int line05;", "int both_at_once;"):
		return "markers"
	}
	return "=" + text
}

// isMarked reports whether a text has both lines, each on its own side of a conflict.
func isMarked(text, ours, theirs string) bool {
	for _, part := range []string{"<<<<<<< ", ours, "=======", theirs, ">>>>>>> "} {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}
