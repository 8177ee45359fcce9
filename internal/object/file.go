package object

import (
	"strconv"
	"strings"
)

// Mode is the mode of an entry in a git tree.
type Mode uint32

// The modes that git stores.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
	Folder     Mode = 0o040000
)

// String returns the mode in octal, as git prints it.
func (m Mode) String() string { return strconv.FormatUint(uint64(m), 8) }

// ParseMode reads the mode of a file, a symlink or a submodule.
func ParseMode(text string) (Mode, bool) {
	number, err := strconv.ParseUint(text, 8, 32)
	mode := Mode(number)
	known := mode == Regular || mode == Executable || mode == Symlink || mode == Submodule
	return mode, err == nil && known
}

// File is one state of a file: its blob and its mode. The zero File is an absent one.
type File struct {
	Blob ID
	Mode Mode
}

// Exists reports whether the file is present.
func (f File) Exists() bool { return !f.Blob.IsZero() }

// IsRegular reports whether the file is present, and neither a symlink nor a submodule.
func (f File) IsRegular() bool { return f.Mode == Regular || f.Mode == Executable }

func isReserved(name string) bool {
	return name == "." || name == ".." || strings.EqualFold(name, ".git")
}

// ValidPath reports whether git could track path: relative, clean, and outside .git.
func ValidPath(path string) bool {
	for {
		name, rest, more := strings.Cut(path, "/")
		if name == "" {
			return false
		}
		if name[0] == '.' && isReserved(name) {
			return false
		}
		if !more {
			return strings.IndexByte(path, 0) < 0
		}
		if strings.IndexByte(name, 0) >= 0 {
			return false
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
