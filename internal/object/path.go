package object

import "strings"

func isReserved(name string) bool {
	return name == "." || name == ".." || strings.EqualFold(name, ".git")
}

// ValidPath reports whether git could track path: relative, clean, and outside .git.
func ValidPath(path string) bool {
	for {
		name, rest, more := strings.Cut(path, "/")
		if name == "" || (name[0] == '.' && isReserved(name)) || strings.IndexByte(name, 0) >= 0 {
			return false
		}
		if !more {
			return true
		}
		path = rest
	}
}

// Below returns the part of path below folder, and whether path is the folder
// or lies in it. The folder "" is the root.
func Below(path, folder string) (rest string, ok bool) {
	switch {
	case folder == "":
		return path, true
	case !strings.HasPrefix(path, folder):
		return "", false
	case len(path) == len(folder):
		return "", true
	case path[len(folder)] == '/':
		return path[len(folder)+1:], true
	}
	return "", false
}

// Within reports whether path is the folder or lies in it.
func Within(path, folder string) bool {
	_, ok := Below(path, folder)
	return ok
}

// Join joins two paths, either of which may be "".
func Join(folder, rest string) string {
	if folder == "" || rest == "" {
		return folder + rest
	}
	return folder + "/" + rest
}

// Parent returns the folder that holds path, which is "" for the root.
func Parent(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// Places is a set of files and folders. A question about a path costs its depth, however many they are.
type Places struct {
	named, above map[string]bool
}

// NewPlaces returns the set of some paths, in which "" is the root.
func NewPlaces(paths []string) Places {
	p := Places{named: map[string]bool{}, above: map[string]bool{}}
	for _, path := range paths {
		p.named[path] = true
		for path != "" {
			path = Parent(path)
			p.above[path] = true
		}
	}
	return p
}

// Hold reports whether a path is one of the places, or lies in one.
func (p Places) Hold(path string) bool {
	for path != "" && !p.named[path] {
		path = Parent(path)
	}
	return p.named[path]
}

// Overlap is Hold, but also true for a folder above a place.
func (p Places) Overlap(path string) bool { return p.above[path] || p.Hold(path) }
