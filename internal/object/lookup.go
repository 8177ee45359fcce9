package object

import (
	"strings"
)

// Resolve follows the symlinks at and on the way to a path, and returns where they lead and what is there.
// That is the zero File if a link dangles, loops or leaves the snapshot.
func Resolve(s Snapshot, path string) (target string, found File, err error) {
	const mostLinks = 40 // As on Linux.
	left, links := strings.Split(path, "/"), 0
	found = File{s.Root, Folder}
	for len(left) > 0 {
		name := left[0]
		left = left[1:]
		switch {
		case found.Mode != Folder, name == ".." && target == "":
			return "", File{}, nil
		case name == "", name == ".":
			continue
		case name == "..":
			target = Parent(target)
		default:
			target = Join(target, name)
		}
		if found, err = s.Entry(target); err != nil {
			return "", File{}, err
		}
		if found.Mode != Symlink {
			continue
		}
		text, err := s.Content(found)
		links++
		if err != nil || links > mostLinks || strings.HasPrefix(string(text), "/") {
			return "", File{}, err
		}
		left, target = append(strings.Split(string(text), "/"), left...), Parent(target)
		if found, err = s.Entry(target); err != nil {
			return "", File{}, err
		}
	}
	return target, found, nil
}

// CaseTwins returns, for each of the paths that has one, another in the snapshot that differs from it only in case.
func CaseTwins(s Snapshot, paths []string) (twins map[string]string, err error) {
	search := twinSearch{Snapshot: s, folders: map[ID]map[string][]Entry{}}
	twins = map[string]string{}
	for _, path := range paths {
		spellings, err := search.spellings(s.Root, "", path)
		if err != nil {
			return nil, err
		}
		for _, other := range spellings {
			if other != path {
				twins[path] = other
			}
		}
	}
	return twins, nil
}

type twinSearch struct {
	Snapshot
	folders map[ID]map[string][]Entry // Each tree's entries, by their names in lower case.
}

func (s *twinSearch) spellings(tree ID, folder, path string) (found []string, err error) {
	name, rest, isDeeper := strings.Cut(path, "/")
	entries, err := s.entries(tree)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries[strings.ToLower(name)] {
		if !isDeeper || entry.Mode != Folder {
			found = append(found, Join(folder, entry.Name))
			continue
		}
		below, err := s.spellings(entry.Blob, Join(folder, entry.Name), rest)
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

func (s *twinSearch) entries(id ID) (map[string][]Entry, error) {
	if known, isRead := s.folders[id]; isRead {
		return known, nil
	}
	tree, err := ReadTree(s.Snapshot, id)
	byName := map[string][]Entry{}
	for entry := (Entry{}); err == nil && NextEntry(&tree, &entry); {
		byName[strings.ToLower(entry.Name)] = append(byName[strings.ToLower(entry.Name)], entry)
	}
	s.folders[id] = byName
	return byName, err
}
