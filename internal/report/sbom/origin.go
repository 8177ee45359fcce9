package sbom

import (
	"cmp"
	"net/url"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/osv"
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

// namePackage gives a release the purl of its registry, which is what other scanners match. They can do nothing with a commit there.
func namePackage(c *cdx.Component, copies *task.Judged, location string) error {
	if c.Version == copies.Commit || !osv.OrderOf("").Reads(c.Version) {
		return nil
	}
	id, err := audit.Identify(copies.Side.Scope, copies.Compared.Paths, []string{location, copies.Side.Scope.URL}, copies.Side.Upstream)
	if err != nil {
		return err
	}
	main, hasMain := id.Main()
	number := strings.TrimPrefix(c.Version, "v")
	// A package in a directory may have numbers of its own, which the tag does not give.
	hasOwnNumbers := main.Dir != "" && main.Version != "" && main.Version != number
	if hasMain && !hasOwnNumbers {
		c.PackageURL = cmp.Or(main.PURL(number), c.PackageURL)
	}
	return nil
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
