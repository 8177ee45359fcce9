package drift

import "github.com/driftgate/driftgate/internal/object"

// File is one state of a file: its Blob and its Mode. The zero File is an absent one.
type File = object.File

// Snapshot is one version of a repository's files. It is immutable.
//
// A Snapshot with only a Format is empty. Put(path, mode, content) returns an
// [Edit], and With(edits...) the snapshot after them, in memory. File(path) and
// Content(file) read it. For the snapshots of real repositories, see Open in package gate.
type Snapshot = object.Snapshot

// Edit puts a File at a Path, or removes the file there if File is zero.
// Its Content is nil where the snapshot's [Store] already has the bytes.
type Edit = object.Edit

// Format is a repository's hash function. Sum("blob", content) returns the id that git gives to content.
type Format = object.Format

// The formats that git has.
const (
	SHA1   Format = object.SHA1
	SHA256 Format = object.SHA256
)

// Mode is the mode of an entry in a git tree.
type Mode = object.Mode

// The modes that git stores.
const (
	Regular    Mode = object.Regular
	Executable Mode = object.Executable
	Symlink    Mode = object.Symlink
	Submodule  Mode = object.Submodule
	Folder     Mode = object.Folder // Only a snapshot's Entry method returns it.
)

// Store is where a [Snapshot] reads its trees and blobs. It is safe for concurrent use.
type Store = object.Store

// Tree is a folder as a [Store] returns it. It is opaque: read it through a [Snapshot].
type Tree = object.Tree

// Blob is one version of a file, whose bytes are read only if they are needed.
type Blob = object.Blob
