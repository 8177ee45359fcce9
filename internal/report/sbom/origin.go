package sbom

import (
	"net/url"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/audit"
)

// publicURL returns an upstream's address with no login and no query, which may
// hold a token. It is nil for a path, which means nothing on another machine.
func publicURL(location string) *url.URL {
	if !git.IsURL(location) {
		return nil
	}
	if !strings.Contains(location, "://") {
		host, path, _ := strings.Cut(location, ":")
		location = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	parsed, err := url.Parse(git.Redact(location))
	if err != nil || parsed.Scheme == "file" {
		return nil
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
}

// PackageURL names an upstream's commit as the document does.
func PackageURL(name, commit, location string) string {
	return packageURL(name, commit, publicURL(location))
}

func packageURL(name, commit string, origin *url.URL) string {
	generic := "pkg:generic/" + url.PathEscape(name) + "@" + commit
	if origin == nil {
		return generic
	}
	repository := strings.ToLower(strings.TrimSuffix(strings.Trim(origin.EscapedPath(), "/"), ".git"))
	if strings.EqualFold(origin.Host, "github.com") && strings.Count(repository, "/") == 1 {
		return "pkg:github/" + repository + "@" + commit
	}
	location := origin.String()
	if !strings.HasPrefix(origin.Scheme, "git") {
		location = "git+" + location
	}
	return generic + "?vcs_url=" + url.QueryEscape(location+"@"+commit)
}

// namePackages gives a release the purl of its registry, which is what other scanners match. They can do nothing with a commit there.
// The copy's further packages become components within it.
func namePackages(c *cdx.Component, copies *task.Judged, location string) error {
	if copies.Side.Scope.SameRepository {
		return nil
	}
	packages, err := audit.Published(copies.Side, copies.Compared.Paths, []string{location, copies.Side.Scope.URL})
	var inner []cdx.Component
	for i, p := range packages {
		switch purl := p.PURL(p.Version); {
		case p.Version == "" || purl == "":
		case i == 0:
			c.Version, c.PackageURL = p.Version, purl
		default:
			inner = append(inner, cdx.Component{BOMRef: c.BOMRef + ":" + p.Dir + ":" + purl, Type: cdx.ComponentTypeLibrary, Name: p.Name, Version: p.Version, PackageURL: purl})
		}
	}
	if len(inner) > 0 {
		c.Components = &inner
	}
	return err
}

// describeArchive names a release by its version and its hash, in place of a commit.
func describeArchive(c *cdx.Component, release baseline.Archive, download *url.URL) {
	c.Version, c.Pedigree.Commits, c.ExternalReferences = release.Version, nil, nil
	c.Hashes = &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: release.SHA256.String()}}
	c.PackageURL = "pkg:generic/" + url.PathEscape(c.Name) + "@" + url.PathEscape(release.Version) + "?checksum=sha256:" + release.SHA256.String()
	if download != nil {
		c.PackageURL += "&download_url=" + url.QueryEscape(download.String())
		c.ExternalReferences = &[]cdx.ExternalReference{{Type: cdx.ERTypeDistribution, URL: download.String()}}
	}
}
