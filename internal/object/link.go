package object

import "strings"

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
