package object

import (
	"strconv"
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
