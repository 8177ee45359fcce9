// Package git is all contact with go-git and the git program.
//
// Objects and plain refs are read in process. The git program does what only it
// does right, in batches: the network, history, the index, the working tree and commits.
//
// Start with [Discover] or [Open] for a repository on disk, and [OpenRemote] for a URL. Both are a history.History.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/driftgate/driftgate/internal/git/odb"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	Root   string // The working tree; "" in a bare repository.
	GitDir string
	Format object.Format
	// IgnoresCase is what git found of the disk when it made the repository.
	IgnoresCase bool
	// HeadIsNamed makes [Repo.Tip] take HEAD for what is checked out, and not for the default branch.
	HeadIsNamed bool

	// ctx bounds the git processes that reads start, such as a partial clone's fetches.
	ctx       context.Context //nolint:containedctx // A Repo lives for one job.
	label     string
	commonDir string
	env       []string // For git, on top of the cleaned environment.
	settings  []setting
	indexFile string
	reftable  bool
	promisor  string                    // The remote that has what a partial clone lacks.
	branches  map[string]config.Options // The config of each local branch.
	remotes   map[string]bool           // Those that the config names.
	objects   *odb.DB
	trees     *TreeCache
	remote    *Remote // Set for the cache of a URL.
	isCache   bool
	network   func() ([]setting, error) // It is networkSettings, read once for all upstreams.

	fetching sync.Mutex
	cleanup  []string // Scratch folders.
}

// Open opens the repository at exactly dir. It does not look upwards: an
// upstream's empty folder would resolve to the downstream around it, which always equals itself.
func Open(ctx context.Context, dir string, trees *TreeCache) (*Repo, error) {
	r, err := at(dir)
	if errors.Is(err, errNoRepository) {
		return nil, fmt.Errorf("%s is not the root of a git repository; give the directory that holds .git, a bare repository, or a URL", quote.Path(dir))
	}
	if err != nil {
		return nil, err
	}
	return r, r.open(ctx, trees, nil)
}

// Discover opens the repository that holds dir. Within a git hook, it honours
// the variables that git set, if they describe that repository.
func Discover(ctx context.Context, dir string, trees *TreeCache) (*Repo, error) {
	r, err := enclosing(dir)
	ambient, ambientErr := fromEnvironment()
	isSameRepo := err == nil && ambientErr == nil && sameFile(r.GitDir, ambient.GitDir)
	isHere := ambientErr == nil && sameFile(dir, ".")
	if isSameRepo || isHere {
		if isSameRepo && os.Getenv("GIT_WORK_TREE") == "" {
			ambient = r // The hook may have changed folder.
		}
		return ambient, ambient.open(ctx, trees, ambient.adoptEnvironment())
	}
	if os.Getenv("GIT_DIR") != "" && sameFile(dir, ".") {
		return nil, ambientErr
	}
	if err != nil {
		return nil, err
	}
	return r, r.open(ctx, trees, nil)
}

var errNoRepository = errors.New("not a git repository")

func enclosing(dir string) (*Repo, error) {
	start, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		if r, err := at(folder); !errors.Is(err, errNoRepository) {
			return r, err
		}
		if folder == filepath.Dir(folder) {
			return nil, fmt.Errorf("%s is not in a git repository; run driftgate in the one that holds the copies, or name it with -C DIR", quote.Path(start))
		}
	}
}

func fromEnvironment() (*Repo, error) {
	gitDir := os.Getenv("GIT_DIR")
	if gitDir == "" {
		return enclosing(".")
	}
	r, err := at(gitDir)
	if err != nil {
		return nil, fmt.Errorf("GIT_DIR is %s: %w; unset it", quote.Path(gitDir), err)
	}
	r.Root, err = realPath(os.Getenv("GIT_WORK_TREE"))
	r.env = []string{"GIT_DIR=" + r.GitDir}
	return r, err
}

// adoptEnvironment takes over a hook's index, and returns its quarantined object folders.
func (r *Repo) adoptEnvironment() (objectFolders []string) {
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		r.indexFile = from(r.Root, index)
		r.env = append(r.env, "GIT_INDEX_FILE="+r.indexFile)
	}
	for _, name := range []string{"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"} {
		if value := os.Getenv(name); value != "" {
			r.env = append(r.env, name+"="+value)
			objectFolders = append(objectFolders, filepath.SplitList(value)...)
		}
	}
	return objectFolders
}

// at recognises a working tree's root or a git folder.
func at(dir string) (*Repo, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: dir, GitDir: filepath.Join(dir, ".git")}
	if link, err := os.ReadFile(r.GitDir); err == nil {
		target, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
		r.GitDir = from(dir, target)
		if !ok || !r.findCommonDir() {
			return nil, fmt.Errorf("%s points to no repository; run git worktree repair, or clone again", quote.Path(filepath.Join(dir, ".git")))
		}
	} else if !r.findCommonDir() {
		r.Root, r.GitDir = "", dir
		if !r.findCommonDir() {
			return nil, errNoRepository
		}
	}
	return r, nil
}

func (r *Repo) findCommonDir() bool {
	r.commonDir = r.GitDir
	if common, err := os.ReadFile(filepath.Join(r.GitDir, "commondir")); err == nil {
		r.commonDir = from(r.GitDir, strings.TrimSpace(string(common)))
	}
	return exists(filepath.Join(r.GitDir, "HEAD")) && exists(filepath.Join(r.commonDir, "objects")) && exists(filepath.Join(r.commonDir, "refs"))
}

func (r *Repo) open(ctx context.Context, trees *TreeCache, objectFolders []string) error {
	r.ctx, r.trees = ctx, trees
	r.network = sync.OnceValues(r.networkSettings)
	if trees == nil {
		r.trees = &TreeCache{}
	}
	if err := r.readConfig(); err != nil {
		return err
	}
	r.label = r.folder()
	if r.indexFile == "" {
		r.indexFile = filepath.Join(r.GitDir, "index")
	}
	r.objects = odb.Open(r.Format, append(objectFolders, filepath.Join(r.commonDir, "objects"))...)
	return nil
}

// readConfig learns the repository's layout. It takes only what it needs from
// the file: go-git's own reading fails on settings that git accepts.
func (r *Repo) readConfig() error {
	path := filepath.Join(r.commonDir, "config")
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	settings := config.New()
	if config.NewDecoder(bytes.NewReader(content)).Decode(settings) != nil {
		if settings, err = r.configByGit(path); err != nil {
			return err
		}
	}
	extensions := settings.Section("extensions")
	r.Format = object.SHA1
	if strings.EqualFold(extensions.Option("objectformat"), "sha256") {
		r.Format = object.SHA256
	}
	r.reftable = exists(filepath.Join(r.commonDir, "reftable"))
	workTreeIsNamed := len(r.env) > 0 && os.Getenv("GIT_WORK_TREE") != ""
	if isTrue(settings.Section("core").Option("bare")) && r.GitDir == r.commonDir && !workTreeIsNamed {
		r.Root = ""
	}
	r.IgnoresCase = isTrue(settings.Section("core").Option("ignorecase"))
	r.branches = map[string]config.Options{}
	for _, branch := range settings.Section("branch").Subsections {
		r.branches[branch.Name] = branch.Options
	}
	r.promisor = extensions.Option("partialclone")
	r.remotes = map[string]bool{}
	for _, remote := range settings.Section("remote").Subsections {
		r.remotes[remote.Name] = true
		if r.promisor == "" && isTrue(remote.Option("promisor")) {
			r.promisor = remote.Name
		}
	}
	return nil
}

func (r *Repo) configByGit(path string) (*config.Config, error) {
	listing, err := r.git("config", "--null", "--list", "--file", path).output()
	settings := config.New()
	for _, item := range fields(listing) {
		key, value, _ := strings.Cut(item, "\n")
		if first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.'); first >= 0 {
			settings.SetOption(key[:first], key[min(first+1, last):last], key[last+1:], value)
		}
	}
	return settings, err
}

// Close releases the repository and removes its scratch files. Snapshots of it end with it.
func (r *Repo) Close() {
	r.objects.Close()
	for _, folder := range r.cleanup {
		_ = os.RemoveAll(folder) // They are in the system's temporary folder.
	}
}

// String names the repository for messages, without credentials.
func (r *Repo) String() string { return quote.Path(r.label) }

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no directory %s; check the path", quote.Path(path))
	}
	return absolute, err
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(filepath.Clean(a))
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Name returns what people call the repository: the last two parts of its origin's URL, or else its folder's name.
func (r *Repo) Name() string {
	origin, _ := r.git("config", "--get", "remote.origin.url").output() // There may be no origin, or no git.
	origin, _, _ = strings.Cut(Redact(strings.TrimSpace(origin)), "?")
	parts := strings.FieldsFunc(origin, func(c rune) bool { return c == '/' || c == ':' })
	if !IsURL(origin) || strings.HasPrefix(origin, "file:") || len(parts) < 2 {
		return strings.TrimSuffix(filepath.Base(r.folder()), ".git")
	}
	return strings.TrimSuffix(strings.Join(parts[len(parts)-2:], "/"), ".git")
}

// RemoteURLs returns the addresses of a clone's remotes, as its config spells them.
func (r *Repo) RemoteURLs() (urls []string) {
	out, _ := r.git("config", "--local", "--get-regexp", `^remote\..*\.url$`).output() // It fails where there is none.
	for line := range strings.Lines(out) {
		if _, url, found := strings.Cut(strings.TrimSpace(line), " "); found {
			urls = append(urls, url)
		}
	}
	return urls
}
