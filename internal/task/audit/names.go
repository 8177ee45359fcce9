package audit

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
)

// readNames finds what records may call the upstream.
func (s *audited) readNames(ctx context.Context, configuredURL string) (err error) {
	for _, location := range sortedSet([]string{configuredURL, s.Scope.URL}) {
		s.urls = append(s.urls, s.addressesOf(ctx, location)...)
	}
	for _, address := range s.urls {
		s.repositories = append(s.repositories, osv.RepositoryName(address))
	}
	held := slices.Collect(maps.Values(s.copy.held))
	if s.Identity, err = identify(s.Scope, held, s.urls, s.copy.atPin.Upstream, s.Upstream); err != nil {
		return err
	}
	for _, p := range s.Packages {
		if p.Ecosystem == osv.Git {
			s.repositories = append(s.repositories, osv.RepositoryName(p.Name))
		}
	}
	for _, address := range s.urls {
		if library, isKnown := catalogue.ByRepository(address); isKnown {
			for _, other := range append([]string{library.Repository}, library.Mirrors...) {
				s.learn(osv.RepositoryName(other))
			}
		}
	}
	return nil
}

// likelyPackages guesses the packages of code that no manifest names. It is often published under the name of its repository, and in Go always.
func (s *audited) likelyPackages(repositories []string) (likely []osv.Package) {
	for _, name := range repositories {
		if s.unnamed == osv.Go {
			likely = append(likely, osv.Package{Ecosystem: osv.Go, Name: name})
		} else if s.unnamed != "" {
			likely = append(likely, osv.Package{Ecosystem: s.unnamed, Name: path.Base(name)})
		}
	}
	return likely
}

func (s *audited) mayNameUs(r osv.Range) bool {
	return slices.ContainsFunc(s.likelyPackages(s.repositories), r.Package.Is)
}

func (s *audited) hasLaterName(r osv.Range) bool { return slices.ContainsFunc(s.renamed, r.Package.Is) }

func (s *audited) learn(repository string) {
	if strings.Contains(repository, "/") && !s.isAt(repository) {
		s.repositories = append(s.repositories, repository)
	}
}

// addressesOf returns the URLs of the repository behind a location: its own, that of a forge's download, or a clone's remotes.
func (s *audited) addressesOf(ctx context.Context, location string) []string {
	isAddress := func(text string) bool { return git.IsURL(text) && !strings.HasPrefix(text, "file:") }
	switch {
	case location == "", s.Scope.SameRepository:
		return nil
	case s.Scope.Archive != "" && location != s.Scope.URL:
		if found := regexp.MustCompile(`^(https?://.+?)(/-)?/(archive|releases/download)/`).FindStringSubmatch(location); found != nil {
			return found[1:2]
		}
		return nil
	case isAddress(location):
		return []string{location}
	}
	dir := strings.TrimPrefix(location, "file://")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Workspace.Repo.Root, dir)
	}
	clone, err := git.Open(ctx, dir, s.Workspace.Trees)
	if err != nil {
		return nil // The source has opened it in some other way, and the report says that it has no name.
	}
	defer clone.Close()
	return slices.DeleteFunc(clone.RemoteURLs(), func(remote string) bool { return !isAddress(remote) })
}

// hasLogin reports an address that is likely private. The user git of an SSH address is everybody's.
func hasLogin(address string) bool {
	if !strings.Contains(address, "://") {
		user, _, hasUser := strings.Cut(address, "@")
		return hasUser && user != "git"
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return true
	}
	return parsed.User != nil && parsed.User.String() != "git"
}

// isAt reports whether a repository's key is that of the upstream.
func (s *audited) isAt(key string) bool {
	return slices.ContainsFunc(s.repositories, func(name string) bool { return strings.EqualFold(name, key) })
}

// isWithin reports whether a page's key is that of the upstream, or lies below it.
func (s *audited) isWithin(key string) bool {
	return slices.ContainsFunc(s.repositories, func(name string) bool {
		name = strings.ToLower(name)
		return object.Within(key, name) || strings.HasPrefix(key, name+".git/")
	})
}

// isAbout reports whether a range names the upstream's repository, or a commit that it has.
func (s *audited) isAbout(r osv.Range) bool {
	hasCommit := func(e osv.Event) bool { return r.Git && s.has(e.At) }
	return s.isAt(r.Repo) || slices.ContainsFunc(r.Events, hasCommit)
}

// manifestOf returns the index of our package that a record's name stands for, or -1.
// A Go record may name a directory of a module.
func (s *audited) manifestOf(named osv.Package) int {
	return slices.IndexFunc(s.Packages, func(m Manifest) bool {
		dir, isBelow := strings.CutPrefix(named.Name, m.Name+"/")
		if !isBelow || m.Ecosystem != osv.Go || named.Ecosystem != osv.Go {
			return m.Is(named)
		}
		// A tree that cannot be read has failed the comparison already.
		entry, _ := s.copy.atPin.Upstream.Entry(object.Join(m.Dir, dir))
		nested, _ := s.copy.atPin.Upstream.File(object.Join(m.Dir, dir+"/go.mod"))
		return entry.Mode == object.Folder && !nested.Exists()
	})
}

func (s *audited) namesOurPackage(r osv.Range) bool { return s.manifestOf(r.Package) >= 0 }

func (s *audited) isOurCommit(link osv.Link) bool { return s.isAt(link.Repo) || s.has(link.Commit) }

func (s *audited) isConcernedBy(record *osv.Record) bool {
	isProjects := func(r osv.Range) bool { return !r.Package.IsDistribution() }
	switch {
	case slices.ContainsFunc(record.Ranges, s.namesOurPackage), slices.ContainsFunc(record.Homes, s.isWithin):
		return true
	case slices.ContainsFunc(record.Ranges, s.isAbout), slices.ContainsFunc(record.Fixes, s.isOurCommit):
		return true
	case len(record.Ranges) > 0 && !slices.ContainsFunc(record.Ranges, isProjects):
		return false // A distribution's notice only repeats the project's own record.
	}
	return s.isLinkedBy(record) || slices.ContainsFunc(record.Ranges, s.mayNameUs) || slices.ContainsFunc(record.Ranges, s.hasLaterName)
}

func (s *audited) isLinkedBy(record *osv.Record) bool {
	return slices.ContainsFunc(slices.Concat(record.Pages, record.Homes), s.isWithin) || slices.ContainsFunc(slices.Concat(record.Fixes, record.Mentions), s.isOurCommit)
}

// learnFrom takes the name that a record gives to the repository of our commits. A fork shares only some of them.
func (s *audited) learnFrom(record *osv.Record) {
	for _, r := range record.Ranges {
		hasEnd := slices.ContainsFunc(r.Events, func(e osv.Event) bool { return e.Kind != osv.Introduced && !e.IsOpenEnd() })
		if r.Git && hasEnd && all(r.Events, func(e osv.Event) bool { return e.IsOpenEnd() || s.has(e.At) }) {
			s.learn(r.Repo)
		}
	}
	for _, link := range record.Fixes {
		if s.has(link.Commit) {
			s.learn(link.Repo)
		}
	}
}

// entries is the part of a record that speaks of our copy.
type entries struct {
	ranges []osv.Range
	doubt  string // Why they may be about something else, or "".
	other  string // Set if the record is about another package for certain.
}

// entriesOf goes from the surest sign to the weakest: our package's name, our commits, and then a mere link.
func (s *audited) entriesOf(record *osv.Record) (entries, error) {
	isNameless := func(r osv.Range) bool { return r.Package.Name == "" || r.Package.Ecosystem == osv.Git }
	isLocated := func(r osv.Range) bool {
		return slices.ContainsFunc(record.Ranges, func(other osv.Range) bool {
			isSameEntry := other.Package == r.Package && (other.Repo == r.Repo || r.Repo == "")
			return isSameEntry && s.isAbout(other)
		})
	}
	if slices.ContainsFunc(record.Ranges, s.namesOurPackage) {
		return entries{ranges: only(record.Ranges, func(r osv.Range) bool {
			if isNameless(r) {
				return isLocated(r)
			}
			return s.namesOurPackage(r)
		})}, nil
	}
	// Each major version of a Go module has a name of its own, but records often give the first for them all.
	if majors := only(record.Ranges, s.isOtherMajor); len(majors) > 0 {
		if ours := only(majors, s.reachesOurMajor); len(ours) > 0 {
			return entries{ranges: ours}, nil
		}
		return s.aboutOther(majors[0].Package.String()), nil
	}
	candidates := only(record.Ranges, isLocated)
	hasOurCommits := len(candidates) > 0
	if !hasOurCommits {
		candidates = only(record.Ranges, func(r osv.Range) bool { return r.Repo == "" })
	}
	var kept []osv.Range
	for _, r := range candidates {
		switch isOthers, err := s.hasOthersVersions(r.Package); {
		case err != nil:
			return entries{}, err
		case !isOthers:
			kept = append(kept, r)
		case r.Git && hasOurCommits:
			r.Versions = nil
			kept = append(kept, r)
		}
	}
	if hasOurCommits && len(kept) > 0 {
		return entries{ranges: kept}, nil
	}
	found := s.linkedEntries(record, kept)
	if found.other == "" {
		return found, nil
	}
	commit, err := s.mentionOfOurCode(record)
	if err != nil || commit.IsZero() {
		return found, err
	}
	return entries{doubt: fmt.Sprintf("%s, but it links to %s, which changes our files", found.other, s.name(commit))}, nil
}

// mentionOfOurCode returns a commit that a record links to, that the pin lacks and that changes our files, or the zero ID.
func (s *audited) mentionOfOurCode(record *osv.Record) (object.ID, error) {
	var links span
	if err := s.readMentions(&links, record); err != nil {
		return object.ID{}, err
	}
	for _, id := range slices.DeleteFunc(links.mentions, s.copy.isBehindPin) {
		if paths, _, err := s.copy.changedBy(id); err != nil || len(paths) > 0 {
			return id, err
		}
	}
	return object.ID{}, nil
}

// linkedEntries is for a record that has neither our package's name nor a range in our repository.
func (s *audited) linkedEntries(record *osv.Record, candidates []osv.Range) entries {
	if likely := only(candidates, s.mayNameUs); len(likely) > 0 && !s.isLinkedBy(record) {
		return entries{ranges: likely, doubt: fmt.Sprintf("the record is about %s, which has the name of our upstream but may not be our package; set package in the config", likely[0].Package)}
	}
	if renamed := only(candidates, s.hasLaterName); len(renamed) > 0 && !slices.ContainsFunc(record.Homes, s.isWithin) {
		return entries{ranges: renamed, doubt: fmt.Sprintf("the record is about %s, which is a later name of our package; if its versions go on from ours, set package in the config", renamed[0].Package)}
	}
	if namesakes := only(candidates, s.isNamesake); len(namesakes) > 0 {
		return entries{ranges: namesakes, doubt: s.doubts[record.ID]}
	}
	if len(record.Ranges) == 0 {
		return entries{}
	}
	named := record.Ranges[0]
	if len(candidates) > 0 {
		named = candidates[0]
	}
	subject := named.Package.String()
	if named.Package.Name == "" {
		subject = "another repository"
	}
	isHomed := slices.ContainsFunc(record.Homes, s.isWithin)
	isOnePackage := all(candidates, func(r osv.Range) bool { return r.Package == named.Package })
	switch {
	case len(candidates) > 0 && isHomed && isOnePackage:
		return entries{ranges: candidates}
	case len(candidates) > 0 && (isHomed || !s.rulesOut(named.Package)):
		return entries{ranges: candidates, doubt: fmt.Sprintf("the record links to our upstream, but it is about %s, which may not be our package; set package in the config", subject)}
	case slices.ContainsFunc(record.Fixes, s.isOurCommit), !s.IsWhole:
		return entries{}
	}
	return s.aboutOther(subject)
}

func (s *audited) aboutOther(subject string) entries {
	return entries{other: fmt.Sprintf("the record is about %s, and our copy is of %s", subject, s.Packages[0].Package)}
}

// ourMajor returns the major version, such as v2, of our Go module that has the same name as another but for that.
func (s *audited) ourMajor(named osv.Package) (major string, found bool) {
	theirs, _, _ := module.SplitPathVersion(named.Name)
	for _, m := range s.Packages {
		ours, suffix, _ := module.SplitPathVersion(m.Name)
		if m.Ecosystem == osv.Go && named.Ecosystem == osv.Go && strings.EqualFold(ours, theirs) {
			return module.PathMajorPrefix(suffix), true
		}
	}
	return "", false
}

func (s *audited) isOtherMajor(r osv.Range) bool {
	_, found := s.ourMajor(r.Package)
	return found
}

func (s *audited) reachesOurMajor(r osv.Range) bool {
	major, _ := s.ourMajor(r.Package)
	return slices.ContainsFunc(r.Events, func(e osv.Event) bool { return major != "" && semver.Major("v"+e.At) == major })
}

// isNamesake reports an entry that has no name, or that of our repository.
func (s *audited) isNamesake(r osv.Range) bool {
	isCalledSo := func(name string) bool { return strings.EqualFold(path.Base(name), r.Package.Name) }
	return r.Package.Name == "" || s.isAt(r.Package.Name) || slices.ContainsFunc(s.repositories, isCalledSo)
}

// hasOthersVersions reports a package that is not ours for certain: a distribution's build,
// or a package of the same repository of which we hold nothing.
func (s *audited) hasOthersVersions(named osv.Package) (_ bool, err error) {
	if named.IsDistribution() {
		return true, nil
	}
	if !s.IsWhole || named.Name == "" {
		return false, nil
	}
	if s.siblings == nil {
		s.siblings = []Manifest{}
		for _, upstream := range []object.Snapshot{s.copy.atPin.Upstream, s.Upstream} {
			found, err := allManifests(upstream)
			if err != nil {
				return false, err
			}
			s.siblings = append(s.siblings, found...)
		}
	}
	// One in the directory of ours is ours under a later name.
	return slices.ContainsFunc(s.siblings, func(m Manifest) bool {
		return m.Is(named) && !slices.ContainsFunc(s.Packages, func(ours Manifest) bool { return ours.Dir == m.Dir })
	}), nil
}
