// Package drift compares a downstream's copies with their upstream, and returns findings.
//
// It never gives a verdict: no findings prove nothing until the controls have
// shown that the comparison can fail. Most programs want package gate, which does both.
// Here, start with [ParseConfig] and [Compare]; rule.go decides each path's finding.
// This package touches no disk, network or clock.
package drift

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/internal/glob"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
	"github.com/driftgate/driftgate/internal/version"
)

// The names of the config, and of a baseline that the config does not name, at the downstream's root.
const (
	ConfigFile      = "driftgate.toml"
	DefaultBaseline = "drift-baseline.tsv"
)

// Upstream is one [[upstream]] table of the config, with the defaults filled in.
type Upstream struct {
	Name            string      `toml:"name"`
	URL             string      `toml:"url"`
	Ref             string      `toml:"ref"`
	Tags            string      `toml:"tags"`        // A semver range, in place of Ref.
	TagPattern      Patterns    `toml:"tag_pattern"` // How the tags spell their versions, as in "R_{version}".
	Package         Patterns    `toml:"package"`     // Its names in advisories, as package URLs. The default comes from its manifests.
	Private         bool        `toml:"private"`     // No advisory service is told its names.
	Baseline        string      `toml:"baseline"`
	DownstreamEdits string      `toml:"downstream_edits"` // "record" or "allow".
	LicenceChanges  string      `toml:"licence_changes"`  // "note"; "stop" or "" for the default.
	Conflicts       string      `toml:"conflicts"`        // "markers"; "assisted" or "" for the default.
	Watch           []string    `toml:"watch"`
	Frozen          []string    `toml:"frozen"`
	Maps            []Map       `toml:"map"`
	Transforms      []Transform `toml:"transform"`
	Verify          []Verify    `toml:"verify"`

	Archive        string      `toml:"archive"`         // A tar or zip file. URL then gives only the tags.
	SameRepository bool        `toml:"same_repository"` // The originals are in the downstream itself.
	Generators     []Generator `toml:"generate"`
	Formatters     []Formatter `toml:"format"`
}

// Location says where the originals are: the archive, the repository's URL, or "." for the downstream itself.
func (u *Upstream) Location() string {
	if u.SameRepository {
		return "."
	}
	return cmp.Or(u.Archive, u.URL)
}

// Patterns is a list for which the config also takes a single string.
type Patterns []string

// UnmarshalText makes a list of one.
func (p *Patterns) UnmarshalText(text []byte) error {
	*p = Patterns{string(text)}
	return nil
}

// Map places a folder or a file of the upstream in the downstream. The root is "".
type Map struct {
	From         string   `toml:"from"`
	To           string   `toml:"to"`
	Include      []string `toml:"include"`
	IncludeFrom  []string `toml:"include_from"`
	Exclude      []string `toml:"exclude"`
	OnlyExisting bool     `toml:"only_existing"`

	Rename map[string]string `toml:"rename"` // Patterns of names below To, by patterns of names below From.
}

// Transform turns upstream's bytes into the bytes that we expect.
// One of Replace, Regex, Words, Prepend, Header, EOL and Patches is set.
type Transform struct {
	Paths   []string `toml:"paths"`
	Replace string   `toml:"replace"`
	Regex   string   `toml:"regex"`
	With    *string  `toml:"with"`
	Prepend string   `toml:"prepend"`
	EOL     string   `toml:"eol"`
	Header  string   `toml:"header"` // As Prepend, but below a byte-order mark, a #! line or an XML declaration.

	Words   map[string]string `toml:"words"`   // New identifiers by the old.
	Exclude []string          `toml:"exclude"` // Globs that win over Paths.
	Patches string            `toml:"patches"` // A glob of patch files, or a quilt series. See [Scope.WithPatches].
}

// Verify is a command that must pass after a sync.
type Verify struct {
	Run       []string `toml:"run"`
	Artifacts []string `toml:"artifacts"`
	Optional  bool     `toml:"optional"`
}

// AllowsEdits reports whether the downstream may edit its copies without recording a reason.
func (u *Upstream) AllowsEdits() bool { return u.DownstreamEdits == "allow" }

// StopsAtNewLicence reports whether another licence upstream needs a person's approval before anything is written.
func (u *Upstream) StopsAtNewLicence() bool { return u.LicenceChanges != "note" }

// ProposesResolutions reports whether a conflict gets a likely resolution in place of its markers, where there is one.
func (u *Upstream) ProposesResolutions() bool { return u.Conflicts != "markers" }

// ErrNoUpstream marks a config that names no upstream.
var ErrNoUpstream = errors.New("no [[upstream]] table")

type configFile struct {
	Covers    []string   `toml:"covers"`
	Ours      []string   `toml:"ours"`
	Upstreams []Upstream `toml:"upstream"`
}

// ParseConfig reads the content of [ConfigFile], and returns a scope for each
// upstream. It calls read, which may be nil, for each include_from file. Errors name the file and the line.
func ParseConfig(content []byte, read func(path string) ([]byte, error)) ([]*Scope, error) {
	config, top, err := tomlfile.Decode[configFile](ConfigFile, content)
	if err != nil {
		return nil, err
	}
	if len(config.Upstreams) == 0 {
		return nil, top.Errorf("%w; driftgate init URL PATH adds one", ErrNoUpstream)
	}
	if read == nil {
		read = func(path string) ([]byte, error) { return nil, fmt.Errorf("%s: %w", quote.Path(path), fs.ErrNotExist) }
	}
	scopes := make([]*Scope, len(config.Upstreams))
	for i := range config.Upstreams {
		upstream, at := &config.Upstreams[i], top.Item("upstream", i)
		if upstream.Name == "" && len(config.Upstreams) == 1 {
			upstream.Name = "upstream"
		}
		if err := upstream.validate(at, config.Upstreams[:i]); err != nil {
			return nil, err
		}
		if scopes[i], err = compile(upstream, at, read); err != nil {
			return nil, err
		}
	}
	linkScopes(scopes)
	if scopes[0].coverage, err = newCoverage(config, top, scopes); err != nil {
		return nil, err
	}
	for _, scope := range scopes {
		scope.allCoverage = &scopes[0].coverage
	}
	return scopes, nil
}

// validate also fills in defaults and cleans paths.
func (u *Upstream) validate(at tomlfile.Place, earlier []Upstream) (err error) {
	u.DownstreamEdits = cmp.Or(u.DownstreamEdits, "record")
	if u.Baseline, err = filePath(cmp.Or(u.Baseline, DefaultBaseline)); err != nil {
		return at.Key("baseline").Errorf("baseline: %w", err)
	}
	if err := cmp.Or(u.checkValues(at), u.checkTagPattern(at), u.checkKind(at), u.checkUnique(at, earlier)); err != nil {
		return err
	}
	if err := filePaths(u.Watch); err != nil {
		return at.Key("watch").Errorf("watch: %w", err)
	}
	for i := range u.Verify {
		if err := u.Verify[i].validate(at.Item("verify", i)); err != nil {
			return err
		}
	}
	if u.Tags == "" && u.Archive == "" {
		u.Ref = cmp.Or(u.Ref, "HEAD")
	}
	if len(u.Maps)+len(u.Generators) == 0 {
		u.Maps = []Map{{}}
	}
	return nil
}

func (u *Upstream) checkValues(at tomlfile.Place) error {
	switch {
	case u.Name == "":
		return at.Key("name").Errorf(`each of several upstreams needs a name; add one, as in name = "zlib"`)
	case !validName(u.Name):
		return at.Key("name").Errorf(`name %s will not do; it becomes part of a branch's name, so use letters, digits, "-", "_" and single dots`, quote.Always(u.Name))
	case strings.HasPrefix(u.URL, "-") || quote.Line(u.URL) != u.URL:
		return at.Key("url").Errorf(`url must not start with "-" or hold control characters; give a URL or a path`)
	case strings.HasPrefix(u.Ref, "-") || quote.Line(u.Ref) != u.Ref:
		return at.Key("ref").Errorf("ref %s is not a name that git allows; give a branch, a tag or a commit", quote.Always(u.Ref))
	case u.Ref != "" && u.Tags != "":
		return at.Key("tags").Errorf("ref and tags both say what to follow; keep one")
	case u.DownstreamEdits != "record" && !u.AllowsEdits():
		return at.Key("downstream_edits").Errorf(`downstream_edits is %s; use "record" or "allow"`, quote.Always(u.DownstreamEdits))
	case !slices.Contains([]string{"", "stop", "note"}, u.LicenceChanges):
		return at.Key("licence_changes").Errorf(`licence_changes is %s; use "note" or "stop"`, quote.Always(u.LicenceChanges))
	case !slices.Contains([]string{"", "assisted", "markers"}, u.Conflicts):
		return at.Key("conflicts").Errorf(`conflicts is %s; use "markers" or "assisted"`, quote.Always(u.Conflicts))
	case u.Baseline == ConfigFile:
		return at.Key("baseline").Errorf("the config cannot be the baseline; name another file")
	case u.Tags != "" && !version.ValidRange(u.Tags):
		return at.Key("tags").Errorf(`tags %s is not a semver range; write one such as "^1.3" or ">=2, <4"`, quote.Always(u.Tags))
	}
	return nil
}

func (u *Upstream) checkTagPattern(at tomlfile.Place) error {
	at = at.Key("tag_pattern")
	if len(u.TagPattern) > 0 && u.Tags == "" {
		return at.Errorf(`tag_pattern goes with tags; add a range, such as tags = "*", in place of ref`)
	}
	for _, pattern := range u.TagPattern {
		if err := version.CheckPattern(pattern); err != nil {
			return at.Errorf("tag_pattern %s: %w", quote.Always(pattern), err)
		}
	}
	return nil
}

// checkKind checks the keys that say where the originals are against each other.
func (u *Upstream) checkKind(at tomlfile.Place) error {
	hasVersion := strings.Contains(u.Archive, version.Placeholder) || strings.Contains(u.Archive, version.TagPlaceholder)
	switch archive := at.Key("archive"); {
	case u.SameRepository && u.URL+u.Archive+u.Ref+u.Tags != "":
		return at.Key("same_repository").Errorf("same_repository takes the originals from the snapshot that is checked; delete url, archive, ref and tags")
	case u.SameRepository && len(u.Maps)+len(u.Generators) == 0:
		return at.Key("same_repository").Errorf("same_repository needs an [[upstream.map]] whose from is the originals and whose to is the copies")
	case u.Archive == "":
		return nil
	case quote.Line(u.Archive) != u.Archive:
		return archive.Errorf("archive must not hold control characters; give a URL or a path")
	case hasVersion && u.Ref+u.Tags == "":
		return archive.Errorf(`archive needs a version; add ref = "1.0", or url and tags`)
	case u.Tags != "" && !hasVersion:
		return archive.Errorf("tags cannot choose an archive that has no %s in it; put that in place of the version", version.Placeholder)
	case u.Tags != "" && u.URL == "":
		return at.Key("tags").Errorf("an archive has no tags; add the url of the repository that has them, or give the version as ref")
	}
	return nil
}

func (u *Upstream) checkUnique(at tomlfile.Place, earlier []Upstream) error {
	for _, other := range earlier {
		if other.Name == u.Name {
			return at.Key("name").Errorf("a second upstream named %q; give each its own name", u.Name)
		}
		if other.Baseline == u.Baseline {
			return at.Key("baseline").Errorf(`%s is already the baseline of %q; add baseline = "drift-baseline-%s.tsv"`, quote.Path(u.Baseline), other.Name, u.Name)
		}
	}
	return nil
}

func (v *Verify) validate(at tomlfile.Place) error {
	if len(v.Run) == 0 || v.Run[0] == "" {
		return at.Key("run").Errorf(`verify needs a command, such as run = ["make", "test"]`)
	}
	if err := filePaths(v.Artifacts); err != nil {
		return at.Key("artifacts").Errorf("artifacts: %w", err)
	}
	return nil
}

func validName(name string) bool {
	illegal := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.+", r)
	}
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, illegal) &&
		!strings.Contains(name+".", "..") && !strings.HasSuffix(name, ".lock")
}

// folderPath cleans a path within a repository. The root is "".
func folderPath(text string) (string, error) {
	clean := path.Clean(text)
	if clean == "." {
		return "", nil
	}
	if !object.ValidPath(clean) {
		return "", fmt.Errorf(`%s is not a path inside the repository; write it from the root, without a leading "/", ".." or ".git"`, quote.Always(text))
	}
	return clean, nil
}

func filePath(text string) (string, error) {
	clean, err := folderPath(text)
	if clean == "" && err == nil {
		err = errors.New("the path is empty; name a file")
	}
	return clean, err
}

func filePaths(paths []string) (err error) {
	for i := range paths {
		if paths[i], err = filePath(paths[i]); err != nil {
			return err
		}
	}
	return nil
}

func addGlobs(set *glob.Set, patterns []string, table tomlfile.Place, key string) error {
	for _, pattern := range patterns {
		if err := set.Add(pattern); err != nil {
			return table.Key(key).Errorf("%s: %w", key, err)
		}
	}
	return nil
}
