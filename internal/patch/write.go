package patch

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Edit is a change to a patch file or to a quilt series.
type Edit struct {
	object.Edit
	Was   object.Edit
	Patch *File // Nil for a quilt series.
	// Dropped counts the files that the patch no longer changes. Without any left, the patch is deleted.
	Dropped int
}

// Edits returns the files that some rewrites change. All but the rewritten sections keeps its bytes.
func (s *Series) Edits(rewrites Rewrites) (edits []Edit, err error) {
	gone := map[string][]string{}
	for _, file := range s.Files {
		if !slices.ContainsFunc(file.Sections, func(section *Section) bool { return rewrites[section].Name != "" }) {
			continue
		}
		edit, err := s.rewritten(file, rewrites)
		if err != nil {
			return nil, fmt.Errorf("rewriting %s: %w", file, err)
		}
		edits = append(edits, edit)
		if !edit.File.Exists() && file.listedIn != "" {
			gone[file.listedIn] = append(gone[file.listedIn], file.Path)
		}
	}
	for _, list := range slices.Sorted(maps.Keys(gone)) {
		content, err := read(s.Tree, list)
		if err == nil {
			content, err = without(list, content, gone[list])
		}
		if err != nil {
			return nil, err
		}
		edits = append(edits, Edit{Edit: s.replace(list, content)})
	}
	for i := range edits {
		content, err := read(s.Tree, edits[i].Path)
		if err != nil {
			return nil, err
		}
		edits[i].Was = s.replace(edits[i].Path, content)
	}
	return edits, nil
}

func (s *Series) rewritten(file *File, rewrites Rewrites) (Edit, error) {
	edit := Edit{Edit: object.Edit{Path: file.Path}, Patch: file}
	var out bytes.Buffer
	staysAnyway := s.reachesBeyond(file)
	for _, section := range file.Sections {
		out.WriteString(section.above)
		switch rewrite, changes := rewrites[section]; {
		case !changes:
			out.WriteString(section.header + section.body)
		case section.isObsolete(rewrite):
			edit.Dropped++
			if staysAnyway {
				out.WriteString(section.spentLine())
			}
		default:
			if err := section.write(&out, s.Tree.Format, rewrite); err != nil {
				return edit, err
			}
		}
	}
	if edit.Dropped < len(file.Sections) {
		edit.Edit = s.replace(file.Path, file.save(append(out.Bytes(), file.tail...)))
	}
	return edit, nil
}

// reachesBeyond reports whether a patch also changes files outside the scope.
func (s *Series) reachesBeyond(file *File) bool {
	inScope := map[*Section]bool{}
	for _, stages := range s.Stages {
		for _, stage := range stages {
			if stage.Section != nil && stage.Section.File == file {
				inScope[stage.Section] = true
			}
		}
	}
	return len(inScope) < len(file.Sections)
}

func (s *Section) spentLine() string {
	if s.hasLostPrefix() {
		return spentMark + patchPath("b/"+s.Name) + "\n"
	}
	return spentMark + patchPath(s.Name) + "\n"
}

// replace keeps the mode of a file that has been read.
func (s *Series) replace(path string, content []byte) object.Edit {
	file, _ := s.Tree.File(path)
	return s.Tree.Put(path, cmp.Or(file.Mode, object.Regular), content)
}

// isObsolete reports whether a rewrite leaves the section nothing to do.
func (s *Section) isObsolete(r Rewrite) bool {
	renames := s.From != "" && r.Before.Exists()
	return r.Before.Equal(r.After) && !renames
}

// refuseUnwritable is for a rewrite that would read back as another.
func (s *Section) refuseUnwritable(r Rewrite) error {
	isBinary := merge.IsBinary(r.Before.Content) || merge.IsBinary(r.After.Content)
	hasHunks := !isBinary && !bytes.Equal(r.Before.Content, r.After.Content)
	changesMode := r.After.Exists() && r.After.Mode != cmp.Or(r.Before.Mode, object.Regular)
	needsGit := !hasHunks || changesMode
	switch {
	case r.Before.Equal(r.After):
	case needsGit && !s.IsGit:
		return fmt.Errorf("%s is a plain diff, which cannot hold a mode, a binary file or an empty one", s.File)
	case hasHunks && s.File.savedCR && !endsLinesAlike(r.Before.Content, r.After.Content):
		return fmt.Errorf("%s is saved with CRLF, so it cannot say how the file's own lines end", s.File)
	}
	return nil
}

// endsLinesAlike reports whether every line of two texts ends as [Section.applyHunks] would guess from the first.
func endsLinesAlike(before, after []byte) bool {
	both, crlf := slices.Concat(before, after), []byte("\r\n")
	if bytes.Contains(before, crlf) {
		return bytes.Count(both, crlf) == bytes.Count(both, []byte("\n"))
	}
	return !bytes.Contains(after, crlf)
}

// write keeps the section's own format.
func (s *Section) write(out *bytes.Buffer, format object.Format, r Rewrite) error {
	switch {
	case s.IsGit && s.isBare:
		return prefixes{}.writeGit(out, format, r.Name, r.Name, r.Before, r.After)
	case s.IsGit:
		return WriteGit(out, format, cmp.Or(s.From, r.Name), r.Name, r.Before, r.After)
	case !r.Before.Exists():
		fmt.Fprintf(out, "--- /dev/null\n+++ %s\n", patchPath(r.Name))
	case !r.After.Exists():
		fmt.Fprintf(out, "--- %s\n+++ /dev/null\n", patchPath(r.Name))
	case r.Name != s.Name || s.change.IsNew || s.change.IsDelete:
		fmt.Fprintf(out, "--- %s\n+++ %s\n", patchPath(s.oldName(r.Name)), patchPath(r.Name))
	default:
		out.WriteString(s.header)
	}
	return writeHunks(out, r.Before, r.After)
}

// oldName spells the old side of a plain diff, so that its first folder still shows whether it is to be taken off.
func (s *Section) oldName(name string) string {
	folder, rest, hasFolder := strings.Cut(name, "/")
	switch {
	case folder == "a", folder == "b":
		return "a/" + rest
	case !s.hasPrefix, !hasFolder:
		return name
	}
	return folder + ".orig/" + rest
}

// WriteGit writes the change of one file as git diff --binary does.
func WriteGit(out *bytes.Buffer, format object.Format, oldName, name string, before, after Version) error {
	return prefixes{"a/", "b/"}.writeGit(out, format, oldName, name, before, after)
}

// prefixes stand before the two names in git's format.
type prefixes struct{ old, new string }

func (p prefixes) writeGit(out *bytes.Buffer, format object.Format, oldName, name string, before, after Version) error {
	if before.Exists() && after.Exists() && (before.Mode == object.Symlink) != (after.Mode == object.Symlink) {
		// Git writes a change of type as a deletion and an addition.
		if err := p.writeGit(out, format, oldName, oldName, before, Version{}); err != nil {
			return err
		}
		oldName, before = name, Version{}
	}
	a, b := patchPath(p.old+oldName), patchPath(p.new+name)
	fmt.Fprintf(out, "diff --git %s %s\n", a, b)
	if oldName != name {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", patchPath(oldName), patchPath(name))
	}
	oldID, newID, zeros := format.Sum("blob", before.Content), format.Sum("blob", after.Content), strings.Repeat("00", int(format))
	switch {
	case !before.Exists():
		a = "/dev/null"
		fmt.Fprintf(out, "new file mode %s\nindex %s..%s\n", after.Mode, zeros, newID)
	case !after.Exists():
		b = "/dev/null"
		fmt.Fprintf(out, "deleted file mode %s\nindex %s..%s\n", before.Mode, oldID, zeros)
	case before.Mode != after.Mode:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\nindex %s..%s\n", before.Mode, after.Mode, oldID, newID)
	default:
		fmt.Fprintf(out, "index %s..%s %s\n", oldID, newID, after.Mode)
	}
	switch {
	case bytes.Equal(before.Content, after.Content):
		return nil
	case merge.IsBinary(before.Content), merge.IsBinary(after.Content):
		return writeBinary(out, after.Content)
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", a, b)
	return writeHunks(out, before, after)
}

func writeHunks(out *bytes.Buffer, before, after Version) error {
	hunks, err := merge.Diff(before.Content, after.Content)
	for _, hunk := range hunks {
		out.WriteString(hunk.Text)
	}
	return err
}

func patchPath(path string) string {
	if quote.Path(path) != path || strings.ContainsAny(path, ` "\`) {
		return quote.Always(path)
	}
	return path
}

// writeBinary writes the whole new content in git's own base 85, whose digits no library has.
func writeBinary(out *bytes.Buffer, content []byte) error {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	var deflated bytes.Buffer
	compressor := zlib.NewWriter(&deflated)
	if _, err := compressor.Write(content); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	fmt.Fprintf(out, "GIT binary patch\nliteral %d\n", len(content))
	for line := range slices.Chunk(deflated.Bytes(), 52) {
		out.WriteByte(digits[9+len(line)]) // A to Z, then a to z, count from 1 to 52.
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
				out.WriteByte(digits[value/place%85])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
	return nil
}
