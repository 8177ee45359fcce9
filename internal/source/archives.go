package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/archive"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/version"
)

// ErrOtherBytes marks an archive that is not the one which a baseline knows under its version.
var ErrOtherBytes = errors.New("has other bytes than when it was pinned")

// Archives is an upstream whose versions are tar or zip files. The id of a version is the SHA-256 of its file.
type Archives struct {
	// Repository opens the repository that has the tags. It is nil if there is none.
	Repository func() (Source, error)
	// Earlier lists the releases that the baseline was once pinned to, the last first. It may be nil.
	Earlier func() []baseline.Archive

	ctx      context.Context //nolint:containedctx // A source lives for one job.
	template string
	series   version.Series
	fetcher  archive.Fetcher
	shelf    *git.Shelf

	mutex    sync.Mutex
	known    []baseline.Archive        // The last learned first.
	fetched  map[string]object.ID      // By location, so that each is asked for once.
	searched map[baseline.Archive]bool // The releases that were loaded for the sake of their blobs.
}

// OpenArchives opens an upstream that has an archive. Its blobs get ids in the given format.
func OpenArchives(ctx context.Context, scope *drift.Scope, format object.Format, options Options) (*Archives, error) {
	shelf, err := git.OpenShelf(ctx, git.Redact(scope.Archive), format, options.Access, options.Trees)
	if err != nil {
		return nil, err
	}
	return &Archives{
		ctx: ctx, template: scope.Archive, series: seriesOf(scope), shelf: shelf, fetched: map[string]object.ID{}, searched: map[baseline.Archive]bool{},
		fetcher: archive.Fetcher{Root: options.Root, Scratch: shelf.GitDir, Admit: options.AdmitArchive},
	}, nil
}

// Learn tells a source the version behind a baseline's pin, which a cold cache needs.
func Learn(source Source, rows *baseline.Baseline) {
	if a, isArchive := source.(*Archives); isArchive && rows.Archive() != (baseline.Archive{}) {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.known = append(a.known, rows.Archive())
	}
}

// Release returns the archive behind an id, or the zero Archive if the source has commits.
func Release(source Source, id object.ID) baseline.Archive {
	a, isArchive := source.(*Archives)
	if !isArchive {
		return baseline.Archive{}
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if i := slices.IndexFunc(a.known, func(known baseline.Archive) bool { return known.SHA256 == id }); i >= 0 {
		return a.known[i]
	}
	return baseline.Archive{}
}

// Location returns where a release is, given the config's archive.
func Location(template string, release baseline.Archive) string {
	return strings.NewReplacer(version.Placeholder, release.Version, version.TagPlaceholder, cmp.Or(release.Tag, release.Version)).Replace(template)
}

// Resolve takes a version, a tag or a SHA-256. It always asks what is there now.
func (a *Archives) Resolve(revision string) (git.Commit, error) {
	if id, _ := object.ParseID(revision); object.FormatOf(id) == object.SHA256 {
		return a.Commit(id)
	}
	release, err := a.releaseNamed(revision)
	if err != nil {
		return git.Commit{}, err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if release.SHA256, err = a.fetch(release); err != nil {
		return git.Commit{}, err
	}
	a.known = slices.Insert(a.known, 0, release)
	commit, _ := a.shelved(release.SHA256)
	return commit, nil
}

// fileName tells one archive from the next where there is no version.
func (a *Archives) fileName() string {
	name, _, _ := strings.Cut(path.Base(git.Redact(a.template)), "?")
	return name
}

func (a *Archives) releaseNamed(revision string) (baseline.Archive, error) {
	if revision == "" {
		return baseline.Archive{Version: a.fileName()}, nil
	}
	if strings.ContainsAny(revision, "?#\\") || strings.Contains(revision, "..") || quote.Line(revision) != revision {
		return baseline.Archive{}, fmt.Errorf("%w: %s is no version; give one such as 1.3", git.ErrNoRevision, quote.Always(revision))
	}
	tags, err := a.Tags()
	for _, tag := range tags {
		number := version.Dotted(a.series.Text(tag))
		if number != "" && slices.Contains([]string{"refs/tags/" + tag, tag, number}, revision) {
			return baseline.Archive{Version: number, Tag: tag}, nil
		}
	}
	return baseline.Archive{Version: revision}, err
}

// Commit returns a release that was learned or resolved. One behind a URL comes from the cache if it is there.
func (a *Archives) Commit(id object.ID) (git.Commit, error) {
	release := Release(a, id)
	if release.SHA256.IsZero() {
		return git.Commit{}, fmt.Errorf("%w: %s is no archive that the baseline names; run driftgate init --redo", git.ErrNoRevision, object.Short(id))
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.load(release)
}

func (a *Archives) load(release baseline.Archive) (git.Commit, error) {
	commit, isCached := a.shelved(release.SHA256)
	if isCached && archive.IsRemote(a.template) {
		return commit, nil
	}
	found, err := a.fetch(release)
	switch {
	case isCached && errors.Is(err, archive.ErrAbsent):
	case errors.Is(err, archive.ErrAbsent):
		return commit, fmt.Errorf("%w: %w", git.ErrNoRevision, err)
	case err != nil:
		return commit, err
	case found == release.SHA256:
		commit, _ = a.shelved(found)
	case !isCached || Location(a.template, release) != a.template:
		return git.Commit{}, a.otherBytes(release, found)
	}
	return commit, nil
}

// RefuseMislabelled is for a release whose version and bytes do not both agree with the pinned one's, or both differ.
func (a *Archives) RefuseMislabelled(pinned, now baseline.Archive) error {
	isSameVersion, isSameFile := now.Version == pinned.Version, now.SHA256 == pinned.SHA256
	// Such a location gives the same file whatever ref says, and the baseline would claim an update.
	ignoresRef := Location(a.template, now) == a.template && now.Version != a.fileName()
	switch {
	case isSameVersion && !isSameFile:
		return a.otherBytes(pinned, now.SHA256)
	case isSameFile && !isSameVersion && ignoresRef:
		return fmt.Errorf("the archive %s is still the file of version %s, and not %s; change archive in %s too, or if the baseline has the wrong version, run driftgate sync --allow-rewind",
			a, quote.Path(pinned.Version), quote.Path(now.Version), drift.ConfigFile)
	}
	return nil
}

// otherBytes returns the error for a release whose file now has another hash.
func (a *Archives) otherBytes(release baseline.Archive, found object.ID) error {
	return otherBytesError{fmt.Errorf("version %s, %s, %w: its SHA-256 is %s, and not %s; find out why, and if the new file is meant, run driftgate sync --allow-rewind",
		quote.Path(release.Version), quote.Path(git.Redact(Location(a.template, release))), ErrOtherBytes, found, release.SHA256)}
}

// otherBytesError is also an ErrNoRevision, since the pinned archive is gone.
type otherBytesError struct{ error }

func (o otherBytesError) Unwrap() []error { return []error{o.error, git.ErrNoRevision} }

// Tags returns those of the repository.
func (a *Archives) Tags() ([]string, error) {
	if a.Repository == nil {
		return nil, nil
	}
	repository, err := a.Repository()
	if err != nil {
		return nil, err
	}
	return repository.Tags()
}

// DateTags dates the repository's tags.
func (a *Archives) DateTags(names []string) map[string]git.Dated {
	if a.Repository == nil {
		return nil
	}
	repository, err := a.Repository()
	if err != nil {
		return nil
	}
	return repository.DateTags(names)
}

// Branch returns "", since archives have none.
func (a *Archives) Branch() (string, error) { return "", nil }

// History returns an [ErrNoHistory]. A repository's commits would not be the archive's, which often has other files.
func (a *Archives) History() (History, error) {
	return nil, fmt.Errorf("an archive %w; driftgate diff --incoming shows what a new version changes", ErrNoHistory)
}

// Close releases the cache.
func (a *Archives) Close() { a.shelf.Close() }

func (a *Archives) String() string { return quote.Path(git.Redact(a.template)) }
