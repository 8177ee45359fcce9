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
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/version"
)

// errOtherBytes marks an archive that is not the one which a baseline knows under its version.
var errOtherBytes = errors.New("has other bytes than when it was pinned")

// Archives is an upstream whose versions are tar or zip files, or one published file each. The id of a version is the SHA-256 of its file.
type Archives struct {
	withoutGraph
	// Repository opens the repository that has the tags. It is nil if there is none.
	Repository func() (Source, error)
	// Earlier lists the releases that the baseline was once pinned to, the last first. It may be nil.
	Earlier func() []baseline.Archive

	ctx        context.Context //nolint:containedctx // A source lives for one job.
	template   string
	configured string // The template as a baseline remembers it: the config's own, without secrets.
	options    Options
	series     version.Series
	fetcher    archive.Fetcher
	cache      *git.ArchiveCache

	mutex        sync.Mutex
	known        []baseline.Archive                      // The resolved ones, the last first, and then those that baselines name.
	fetched      map[string]object.ID                    // By location, so that each is asked for once.
	packedAgain  map[object.ID]object.ID                 // For a release that was loaded, the file that has given its files.
	searched     map[baseline.Archive]bool               // The releases that were loaded for the sake of their blobs.
	listed       map[object.ID]bool                      // The releases that Log has returned.
	predecessors map[baseline.Archive][]baseline.Archive // Of each release, those that its tags lead to.
}

// OpenArchives opens an upstream that has an archive. Its blobs get ids in the given format.
func OpenArchives(ctx context.Context, scope *drift.Scope, format object.Format, options Options) (*Archives, error) {
	a, err := openArchives(ctx, scope.Archive, format, options)
	if err != nil {
		return nil, err
	}
	a.series, a.configured = seriesOf(scope), git.Redact(scope.ConfiguredArchive())
	return a, nil
}

func openArchives(ctx context.Context, template string, format object.Format, options Options) (*Archives, error) {
	cache, err := git.OpenArchiveCache(ctx, git.Redact(template), format, options.Access, options.Trees)
	if err != nil {
		return nil, err
	}
	return &Archives{
		ctx: ctx, template: template, options: options, cache: cache,
		fetched: map[string]object.ID{}, packedAgain: map[object.ID]object.ID{}, searched: map[baseline.Archive]bool{},
		listed: map[object.ID]bool{}, predecessors: map[baseline.Archive][]baseline.Archive{},
		fetcher: archive.Fetcher{Root: options.Root, Scratch: cache.GitDir, Admit: options.AdmitArchive},
	}, nil
}

// Learn tells the source the version behind a baseline's pin, which a cold cache needs.
func (a *Archives) Learn(rows LazyBaseline) error {
	pinned, err := rows()
	if err != nil {
		return err
	}
	a.learn(pinned.Archive())
	return nil
}

func (a *Archives) learn(release baseline.Archive) {
	if release == (baseline.Archive{}) {
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.known = append(a.known, release)
}

// Pinned returns the archive that a baseline names.
func (a *Archives) Pinned(pin object.ID, release baseline.Archive) (history.Commit, error) {
	a.learn(release)
	return a.Commit(pin)
}

// Release returns the archive behind an id that was learned or resolved.
func (a *Archives) Release(id object.ID) baseline.Archive {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if i := indexOf(a.known, id); i >= 0 {
		return a.known[i]
	}
	return baseline.Archive{}
}

// Location returns where a release is, given the config's archive.
func Location(template string, release baseline.Archive) string {
	return strings.NewReplacer(version.Placeholder, release.Version, version.TagPlaceholder, cmp.Or(release.Tag, release.Version)).Replace(template)
}

// hasVersionInLocation is false for a location that serves one release after another.
func (a *Archives) hasVersionInLocation() bool {
	return Location(a.template, baseline.Archive{}) != a.template
}

// Resolve takes a version, a tag or a SHA-256. It always asks what is there now.
func (a *Archives) Resolve(revision string) (history.Commit, error) {
	if id, _ := object.ParseID(revision); object.FormatOf(id) == object.SHA256 {
		return a.Commit(id)
	}
	release, err := a.releaseNamed(revision)
	if err != nil {
		return history.Commit{}, err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if release.SHA256, err = a.fetch(release); err != nil {
		return history.Commit{}, err
	}
	commit, _ := a.cached(release.SHA256)
	release.Files, release.Location = release.FilesOf(commit.Root), a.configured
	a.known = slices.Insert(a.known, 0, release)
	return commit, nil
}

// Tip is Resolve.
func (a *Archives) Tip(ref string) (history.Commit, error) { return a.Resolve(ref) }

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
		number := versionOfTag(a.series, tag)
		if number != "" && slices.Contains([]string{"refs/tags/" + tag, tag, number}, revision) {
			return baseline.Archive{Version: number, Tag: tag}, nil
		}
	}
	return baseline.Archive{Version: revision}, err
}

// Commit returns a release that was learned, resolved or listed. One behind a URL comes from the cache if it is there.
func (a *Archives) Commit(id object.ID) (history.Commit, error) {
	release := a.Release(id)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if release.SHA256.IsZero() {
		if commit, isCached := a.cached(id); isCached && a.listed[id] {
			return commit, nil
		}
		return history.Commit{}, fmt.Errorf("%w: %s is no archive that the baseline names; run driftgate init --redo", git.ErrNoRevision, object.Short(id))
	}
	return a.load(release)
}

// RefuseMislabelled refuses other bytes under the pinned version, and the pinned bytes under another.
func (a *Archives) RefuseMislabelled(id object.ID, rows LazyBaseline) error {
	saved, err := rows()
	if err != nil {
		return err
	}
	pinned, now := saved.Archive(), a.Release(id)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	commit, _ := a.cached(id)
	isSameVersion, isSameFile := now.Version == pinned.Version, now.SHA256 == pinned.SHA256
	// A location without a version gives the same file whatever ref says, and a file on disk can have any name.
	isUnverifiable := !a.hasVersionInLocation() || !archive.IsRemote(a.template)
	// Where a file's name stands in for the version, the same name at another address is another release.
	isElsewhere := now.Version == a.fileName() && pinned.Location != "" && pinned.Location != a.configured
	switch {
	case isSameVersion && !isSameFile:
		if pinned.Files == "" {
			_, _ = a.load(pinned) // Then only the old file can show that it has the same files.
		}
		if isElsewhere || a.hasFilesOf(id, pinned) {
			return nil
		}
		return a.otherBytes(pinned, now.SHA256)
	case isSameVersion && isUnverifiable && pinned.Files != "" && pinned.Files != pinned.FilesOf(commit.Root):
		return fmt.Errorf("the baseline names version %s, but %s was pinned under another; change archive in %s to that version's file, or if the new name is right, run driftgate sync --allow-rewind",
			quote.Path(pinned.Version), a, drift.ConfigFile)
	case isSameVersion, now.Version == a.fileName(), !isSameFile:
		return nil
	case isUnverifiable:
		return fmt.Errorf("the archive %s is still the file of version %s, and not %s; change archive in %s too, or if the baseline has the wrong version, run driftgate sync --allow-rewind",
			a, quote.Path(pinned.Version), quote.Path(now.Version), drift.ConfigFile)
	}
	// Two releases can be one file, if the server says so of both.
	_, err = a.load(pinned)
	return err
}

// otherBytes returns the error for a release whose file now has another hash.
func (a *Archives) otherBytes(release baseline.Archive, found object.ID) error {
	return otherBytesError{fmt.Errorf("version %s, %s, %w: its SHA-256 is %s, and not %s; find out why, and if the new file is meant, run driftgate sync --allow-rewind",
		quote.Path(release.Version), quote.Path(git.Redact(Location(a.template, release))), errOtherBytes, found, release.SHA256)}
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
func (a *Archives) DateTags(names []string) map[string]history.Commit {
	if a.Repository == nil {
		return nil
	}
	repository, err := a.Repository()
	if err != nil {
		return nil
	}
	return repository.DateTags(names)
}

// JudgeMove goes by the versions of the two archives.
func (a *Archives) JudgeMove(move Move) (MoveVerdict, error) {
	verdict, err := judgeByVersions(a, move)
	verdict.Tampered = errors.Is(verdict.Gone, errOtherBytes) && a.hasVersionInLocation()
	return verdict, err
}

// ForDownstream returns the same archives.
func (a *Archives) ForDownstream(history.Commit) Source { return a }

// Close releases the cache.
func (a *Archives) Close() { a.cache.Close() }

func (a *Archives) String() string { return quote.Path(git.Redact(a.template)) }
