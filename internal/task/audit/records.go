package audit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// gathered is what the records' source says of one upstream.
type gathered struct {
	records map[string]*osv.Record
	doubts  map[string]string // Why a record may be about something else, by its id.
	// repositories are the upstream's names, as [osv.RepositoryName] spells them. Records can add to them.
	repositories []string
}

// gather gives each upstream the records that concern it. The others are dropped as they are read.
func gather(ctx context.Context, upstreams []*audited, options *Options, progress *meter, result *Report) error {
	names := func() (n int) {
		for _, s := range upstreams {
			n += len(s.repositories)
		}
		return n
	}
	known := names()
	read, err := readAll(ctx, upstreams, options, progress)
	// A name that was learned on the way may be in a record that had gone by.
	if err == nil && len(options.Databases) > 0 && names() > known {
		read, err = readAll(ctx, upstreams, options, progress)
	}
	result.Records, result.Unreadable, result.Warnings = read.records, read.unreadable, read.warnings
	return err
}

// reading is one pass over the records.
type reading struct {
	upstreams  []*audited
	records    int
	unreadable []error
	warnings   []string
	nameless   []placedRecord
	groups     map[recordGroup]*groupCounts
}

type placedRecord struct {
	*osv.Record
	recordGroup recordGroup
}

// recordGroup names the records of one directory or, with a prefix, those of them whose ids start alike.
type recordGroup struct{ dir, prefix string }

// groupCounts counts the records of a group that say what they are about.
type groupCounts struct {
	named int
	about map[*audited]int
}

func readAll(ctx context.Context, upstreams []*audited, options *Options, progress *meter) (*reading, error) {
	r := &reading{upstreams: upstreams, groups: map[recordGroup]*groupCounts{}}
	visitor := osv.Visitor{
		Unreadable: func(err error) { r.unreadable = append(r.unreadable, err) },
		Record: func(record *osv.Record, place string) {
			r.records++
			progress.show("Reading advisories: %d", r.records)
			r.offer(record, place)
		},
	}
	for _, path := range options.Databases {
		if !filepath.IsAbs(path) {
			path = filepath.Join(options.Dir, path)
		}
		if err := osv.Read(ctx, path, visitor); err != nil {
			return r, err
		}
	}
	for _, s := range upstreams {
		if len(options.Databases) == 0 {
			progress.clear()
			progress.show("Asking OSV about %s", quote.Path(s.Scope.Name))
			if err := s.ask(ctx, options.API, visitor); err != nil {
				return r, err
			}
		}
		r.placeNameless(s)
	}
	return r, nil
}

func (r *reading) offer(record *osv.Record, place string) {
	concerned := only(r.upstreams, func(s *audited) bool { return s.offer(record) })
	if defect := record.Defect(); defect != "" && len(concerned) == 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("%s in %s was skipped: %s", quote.Path(record.ID), git.Redact(place), defect))
	}
	prefix, _, _ := strings.Cut(record.ID, "-")
	own := recordGroup{filepath.Dir(strings.TrimPrefix(place, `"`)), prefix}
	if len(concerned) == 0 && namesNothing(record) {
		r.nameless = append(r.nameless, placedRecord{record, own})
		return
	}
	for _, key := range []recordGroup{own, {dir: own.dir}} {
		if r.groups[key] == nil {
			r.groups[key] = &groupCounts{about: map[*audited]int{}}
		}
		r.groups[key].named++
		for _, s := range concerned {
			r.groups[key].about[s]++
		}
	}
}

func namesNothing(record *osv.Record) bool {
	isNameless := func(r osv.Range) bool { return r.Package.Name == "" && r.Repo == "" }
	return len(record.Homes)+len(record.Fixes) == 0 && all(record.Ranges, isNameless)
}

// placeNameless judges a record that names no package and no repository by its neighbours. A project's own database often leaves those out.
func (r *reading) placeNameless(s *audited) {
	for _, record := range r.nameless {
		beside := r.groups[record.recordGroup]
		if beside == nil {
			beside = r.groups[recordGroup{dir: record.recordGroup.dir}]
		}
		hasOnlyVersions := len(record.Ranges) > 0 && !slices.ContainsFunc(record.Ranges, func(r osv.Range) bool { return r.Git })
		switch {
		case beside != nil && beside.about[s] == beside.named:
			s.keep(record.Record)
		case beside != nil && beside.about[s] == 0, !hasOnlyVersions:
		default:
			s.keep(record.Record)
			s.doubts[record.ID] = "the record names no package or repository, so it may not be about our upstream"
		}
	}
}

// offer keeps a record if it concerns the upstream.
func (s *audited) offer(record *osv.Record) (concerns bool) {
	// A withdrawal may come without the ranges.
	isRetraction := s.records[record.ID] != nil && !record.Withdrawn.IsZero()
	if !isRetraction && !s.isConcernedBy(record) {
		return false
	}
	s.learnFrom(record)
	s.keep(record)
	return true
}

// keep takes the later of two records with one id.
func (s *audited) keep(record *osv.Record) {
	if kept := s.records[record.ID]; kept == nil || !record.Modified.Before(kept.Modified) {
		s.records[record.ID] = record
	}
}

// SharedRecords is what the records' source says of one upstream. Nothing changes it once it is read.
type SharedRecords struct {
	gathered
	read       int
	unreadable []error
}

// gatherShared reads for each upstream alone, so that the many holders of one upstream need one reading.
func gatherShared(ctx context.Context, upstreams []*audited, options *Options, progress *meter, result *Report) error {
	for _, s := range upstreams {
		key, err := s.sharingKey(options)
		if err != nil {
			return err
		}
		shared, err := options.Share(key, func() (SharedRecords, error) {
			var alone Report
			if err := gather(ctx, []*audited{s}, options, progress, &alone); err != nil {
				return SharedRecords{}, err
			}
			return SharedRecords{s.gathered, alone.Records, alone.Unreadable}, s.err
		})
		if err != nil {
			return err
		}
		s.gathered, result.Records = shared.gathered, result.Records+shared.read
		result.Unreadable = append(result.Unreadable, shared.unreadable...)
	}
	return nil
}

// sharingKey holds all that decides which records concern the upstream.
func (s *audited) sharingKey(options *Options) (string, error) {
	key := fmt.Sprintf("%q %s %t %s %s", s.urls, s.Commit, s.asksByCommitOnly(), s.unnamed, s.renamed)
	for _, m := range s.Packages {
		key += " " + m.String()
	}
	isBehindTip, err := s.Source.IsAncestor(s.pin, s.Commit)
	if asksByPin := len(options.Databases) == 0; asksByPin || !isBehindTip {
		key += " " + s.pin.String()
	}
	return key, err
}

func (s *audited) asksByCommitOnly() bool {
	isPrivate := s.Scope.Private || slices.ContainsFunc(s.urls, hasLogin) || (git.IsURL(s.Scope.Archive) && hasLogin(s.Scope.Archive))
	return isPrivate && len(s.Scope.Package) == 0
}

// ask gets the records about every version of the upstream, since a copy may lack a fix that its pin has.
func (s *audited) ask(ctx context.Context, api *osv.Client, visitor osv.Visitor) error {
	var commits []object.ID
	if s.HasHistory() {
		commits = slices.Compact([]object.ID{s.pin, s.Commit})
	} else if s.asksByCommitOnly() {
		return fmt.Errorf("%s is private and has no commits, so OSV cannot be asked about it; set package, or give --osv", quote.Path(s.Scope.Name))
	}
	for _, commit := range commits {
		if err := api.ByCommit(ctx, commit.String(), visitor); err != nil {
			return err
		}
	}
	for _, p := range s.publicNames() {
		if err := api.ByPackage(ctx, p, visitor); err != nil {
			return err
		}
	}
	return nil
}

// publicNames returns the packages and repositories that the API may be told of. It is called once the records about our commits have added theirs.
func (s *audited) publicNames() (names []osv.Package) {
	if s.asksByCommitOnly() {
		return nil
	}
	for _, m := range s.Packages {
		names = append(names, m.Package)
	}
	isPrivate := func(name string) bool {
		return slices.ContainsFunc(s.urls, func(address string) bool {
			return (s.Scope.Private || hasLogin(address)) && osv.RepositoryName(address) == name
		})
	}
	public := slices.DeleteFunc(sortedSet(s.repositories), isPrivate)
	for _, name := range public {
		// Records spell a repository in both ways.
		names = append(names, osv.Package{Ecosystem: osv.Git, Name: "https://" + name}, osv.Package{Ecosystem: osv.Git, Name: "https://" + name + ".git"})
	}
	return slices.Concat(names, s.renamed, s.likelyPackages(public))
}
