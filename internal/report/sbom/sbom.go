// Package sbom describes a workspace's copies in CycloneDX: a component for
// each upstream, with its commit, its licence, and our patches as its pedigree.
// Start with [TakeInventory], then [Write].
package sbom

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/audit"
	"github.com/driftgate/driftgate/internal/task/inspect"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/workspace"
)

// Write writes the document. The same files give the same bytes. Without an audit, it lists no vulnerabilities.
func Write(out io.Writer, taken *inspect.Inventory, audited *audit.Report, version string) (err error) {
	components := make([]cdx.Component, len(taken.Judged))
	for i, copies := range taken.Judged {
		if components[i], err = component(copies, cmp.Or(taken.URLs[copies.Name], copies.URL)); err != nil {
			return fmt.Errorf("describing %s: %w", copies.Name, err)
		}
	}
	bom := cdx.NewBOM()
	bom.Components = &components
	if audited != nil {
		bom.Vulnerabilities = vulnerabilities(audited)
	}
	bom.Metadata = &cdx.Metadata{Tools: &cdx.ToolsChoice{Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "driftgate", Version: version}}}}
	document, err := encode(bom)
	if err != nil {
		return err
	}
	bom.SerialNumber = serialNumber(document)
	if document, err = encode(bom); err != nil {
		return err
	}
	_, err = out.Write(quote.JSON(document))
	return err
}

// TakeInventory lists what the document describes. Files that git does not track are no part of the project, and may be private.
func TakeInventory(w *workspace.Workspace) (*inspect.Inventory, error) {
	taken, err := inspect.TakeInventory(w)
	if err != nil {
		return nil, err
	}
	status, err := w.Status()
	if err != nil {
		return nil, err
	}
	inIndex := map[string]bool{} // For the paths that differ from HEAD.
	for _, change := range status.Changes {
		inIndex[change.Path] = change.Index.Exists() || change.Unmerged
	}
	isUntracked := func(path string) bool {
		isTracked, isChanged := inIndex[path]
		if !isChanged && len(status.Ignored) > 0 {
			committed, _ := w.Head.File(path) // The comparison has read it.
			return !committed.Exists()
		}
		return isChanged && !isTracked
	}
	for _, copies := range taken.Judged {
		copies.Compared.Paths = slices.DeleteFunc(copies.Compared.Paths, func(p drift.Path) bool { return p.Downstream.Exists() && isUntracked(p.Name) })
		if series := copies.Side.Scope.Patches(); series != nil {
			for _, file := range series.Files {
				if isUntracked(file.Path) {
					file.Path, file.Subject = "a patch file that git does not track", ""
				}
			}
		}
	}
	return taken, nil
}

func reference(upstream string) string { return "upstream:" + upstream }

func component(copies *task.Judged, location string) (c cdx.Component, err error) {
	origin := publicURL(location)
	c = cdx.Component{
		BOMRef: reference(copies.Name), Type: cdx.ComponentTypeLibrary, Name: copies.Name, Version: copies.Commit,
		PackageURL: packageURL(copies.Name, copies.Commit, origin),
		Pedigree:   &cdx.Pedigree{Commits: &[]cdx.Commit{{UID: copies.Commit}}},
		Properties: properties(copies),
	}
	if origin != nil {
		c.ExternalReferences = &[]cdx.ExternalReference{{Type: cdx.ERTypeVCS, URL: origin.String()}}
	}
	switch side := copies.Side; {
	case side.Scope.SameRepository:
		c.Version, c.PackageURL, c.Pedigree.Commits = "", "", nil
	case side.Archive.Version != "":
		describeArchive(&c, side.Archive, publicURL(source.Location(location, side.Archive)))
	default:
		c.Version = cmp.Or(side.Releases.Of(side.Commit).Version, c.Version) // The pedigree has the commit.
	}
	if err := namePackages(&c, copies, location); err != nil {
		return c, err
	}
	if copies.Side.Scope.Digest() != "" {
		c.Pedigree.Notes = "The transforms in " + drift.ConfigFile + " rewrite upstream's files. The patches apply after them."
	}
	if c.Licenses, err = licences(copies); err != nil {
		return c, err
	}
	c.Pedigree.Patches, err = patches(copies)
	return c, err
}

func properties(copies *task.Judged) *[]cdx.Property {
	files := 0
	for i := range copies.Compared.Paths {
		if copies.Compared.Paths[i].Downstream.Exists() {
			files++
		}
	}
	list := []cdx.Property{
		{Name: "driftgate:verdict", Value: string(copies.Verdict)},
		{Name: "driftgate:files", Value: strconv.Itoa(files)},
	}
	for _, m := range copies.Side.Scope.Maps {
		list = append(list, cdx.Property{Name: "driftgate:map", Value: quote.LogPath(cmp.Or(m.From, ".")) + " -> " + quote.LogPath(cmp.Or(m.To, "."))})
	}
	return &list
}

func encode(bom *cdx.BOM) ([]byte, error) {
	var document bytes.Buffer
	err := cdx.NewBOMEncoder(&document, cdx.BOMFileFormatJSON).SetPretty(true).SetEscapeHTML(false).EncodeVersion(bom, cdx.SpecVersion1_6)
	return document.Bytes(), err
}

// serialNumber is a UUID of version 8 made from the content, where a random one would make every run differ.
func serialNumber(document []byte) string {
	id := sha256.Sum256(document)
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}
