package audit

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// gather gives each upstream the records that concern it. The others are dropped as they are read.
func gather(ctx context.Context, upstreams []*audited, options *Options, progress *meter, result *Report) error {
	visitor := osv.Visitor{
		Unreadable: func(err error) { result.Unreadable = append(result.Unreadable, err) },
		Record: func(record *osv.Record, place string) {
			result.Records++
			progress.show("Reading advisories: %d", result.Records)
			concerns := false
			for _, s := range upstreams {
				concerns = s.offer(record) || concerns
			}
			if defect := record.Defect(); defect != "" && !concerns {
				result.Warnings = append(result.Warnings, fmt.Sprintf("%s in %s was passed over: %s", quote.Path(record.ID), git.Redact(place), defect))
			}
		},
	}
	for _, path := range options.Databases {
		if !filepath.IsAbs(path) {
			path = filepath.Join(options.Dir, path)
		}
		if err := osv.Read(ctx, path, visitor); err != nil {
			return err
		}
	}
	if len(options.Databases) > 0 {
		return nil
	}
	for _, s := range upstreams {
		progress.clear()
		progress.show("Asking OSV about %s", quote.Path(s.Scope.Name))
		if err := s.ask(ctx, options.API, visitor); err != nil {
			return err
		}
	}
	return nil
}

// SharedRecords is what the records' source says of one upstream. Nothing changes it once it is read.
type SharedRecords struct {
	records    map[string]*osv.Record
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
		reading, err := options.Share(key, func() (SharedRecords, error) {
			var alone Report
			err := gather(ctx, []*audited{s}, options, progress, &alone)
			return SharedRecords{s.records, alone.Records, alone.Unreadable}, err
		})
		if err != nil {
			return err
		}
		s.records, result.Records = reading.records, result.Records+reading.read
		result.Unreadable = append(result.Unreadable, reading.unreadable...)
	}
	return nil
}

// sharingKey holds all that decides which records concern the upstream.
func (s *audited) sharingKey(options *Options) (string, error) {
	key := fmt.Sprintf("%q %s", s.urls, s.Commit)
	isBehindTip, err := s.Source.IsAncestor(s.pin, s.Commit)
	if asksByPin := len(options.Databases) == 0; asksByPin || !isBehindTip {
		key += " " + s.pin.String()
	}
	return key, err
}

// ask gets the records about every version of the upstream, since a copy may lack a fix that its pin has.
func (s *audited) ask(ctx context.Context, api *osv.Client, visitor osv.Visitor) error {
	for _, commit := range slices.Compact([]object.ID{s.pin, s.Commit}) {
		if err := api.ByCommit(ctx, commit.String(), visitor); err != nil {
			return err
		}
	}
	for _, name := range s.repositoryNames() {
		// Records spell a repository in both ways.
		for _, url := range []string{"https://" + name, "https://" + name + ".git"} {
			if err := api.ByRepository(ctx, url, visitor); err != nil {
				return err
			}
		}
	}
	return nil
}

// repositoryNames adds the names that the records so far give the upstream, whose url may be a path or a mirror.
func (s *audited) repositoryNames() []string {
	names := map[string]bool{}
	for _, url := range s.urls {
		if !strings.HasPrefix(url, "file:") {
			names[osv.RepositoryName(url)] = true
		}
	}
	for _, record := range s.records {
		for _, span := range record.Ranges {
			if span.Repo != "" && s.isAbout(span) {
				names[span.Repo] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
