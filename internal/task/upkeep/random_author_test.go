package upkeep_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// file and tree model the files below upstream's src, or our lib.
type file struct {
	text       string
	executable bool
}

type tree map[string]file

// Every line that either side adds is unique, so its fate can be followed through merges and renames.
var (
	ourLine   = regexp.MustCompile(`ours \d+;`)
	theirLine = regexp.MustCompile(`fix \d+;`)
)

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) find(pattern *regexp.Regexp) (found []string) {
	for _, name := range t.names() {
		found = append(found, pattern.FindAllString(t[name].text, -1)...)
	}
	return found
}

func (t tree) hasRoomFor(name string) bool {
	return !slices.ContainsFunc(t.names(), func(other string) bool {
		return strings.HasPrefix(name+"/", other+"/") || strings.HasPrefix(other, name+"/")
	})
}

// author makes random changes.
type author struct {
	*rand.Rand
	serial int
}

func (a *author) line(word string) string {
	a.serial++
	return fmt.Sprintf("%s %d;\n", word, a.serial)
}

func (a *author) newFile(word string) (f file) {
	for range 12 {
		f.text += a.line(word)
	}
	if a.IntN(10) == 0 {
		f.text = "\x00\n" + f.text
	}
	return f
}

// newName draws from few names, so that files meet folders, their own old names, and those of the other side.
func (a *author) newName() string {
	names := []string{"a", "A", "b", "c", "d", "e f"}
	name := names[a.IntN(len(names))]
	if a.IntN(2) == 0 {
		name += "/" + names[a.IntN(len(names))]
	}
	return name
}

// edit adds a line, in place of a plain one or between two.
func (a *author) edit(f file, word string) file {
	lines := slices.Collect(strings.Lines(f.text))
	at := a.IntN(len(lines))
	end := at
	if strings.HasSuffix(strings.TrimRight(lines[at], "0123456789;\n"), "_name ") && a.IntN(2) == 0 {
		end++
	}
	f.text = strings.Join(slices.Replace(lines, at, end, a.line(word)), "")
	return f
}

// change makes one change. The file named keep only ever gets edits, so that the scope is never empty.
func (a *author) change(t tree, upstream bool) {
	word, plain := "ours", "ours"
	if upstream {
		word, plain = "old_name fix", "old_name"
	}
	names := t.names()
	name, target := names[a.IntN(len(names))], a.newName()
	f := t[name]
	switch choice := a.IntN(10); {
	case choice < 5 || name == "keep":
		t[name] = a.edit(f, word)
	case choice == 5:
		f.executable = !f.executable
		t[name] = f
	case choice == 6:
		delete(t, name)
	case choice == 7 || !upstream:
		if t.hasRoomFor(target) {
			t[target] = a.newFile(plain)
		}
	default:
		if delete(t, name); !t.hasRoomFor(target) {
			target = name
		}
		if t[target] = f; choice == 8 {
			t[target] = a.edit(f, word)
		}
	}
}
