package model

import (
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The maps take upstream's src and, in one shape, its inc. None takes its attic.
const (
	mapped     = "src/"
	alsoMapped = "inc/"
	unmapped   = "attic/"
)

// A repository is one of the upstreams, as the prefix that the model gives its paths.
type repository string

const (
	firstRepository  repository = ""
	secondRepository repository = "two/"
)

var repositories = []repository{firstRepository, secondRepository}

func repositoryOf(path string) repository {
	if strings.HasPrefix(path, string(secondRepository)) {
		return secondRepository
	}
	return firstRepository
}

// name is its directory, and its name in the config.
func (r repository) name() string { return cmp.Or(strings.TrimSuffix(string(r), "/"), "up") }

// own returns a path as the repository has it.
func (r repository) own(path string) string { return strings.TrimPrefix(path, string(r)) }

func isMapped(path string) bool { return path != "" && !strings.Contains(path, unmapped) }

func folderOf(path string) string { return path[:strings.LastIndex(path, "/")+1] }

func nameOf(path string) string { return strings.TrimPrefix(path, folderOf(path)) }

// upstream is one line of commits, each of which goes to one bare repository. Their objects are written
// directly, since a process for each commit would cost more than the product does.
type upstream struct {
	root    string   // The repositories are in it.
	folders []string // Those that a map takes.
	commits []upstreamCommit
	files   map[string]*source // The next commit's.
	homes   map[family]repository

	publishes bool // Each commit is a release too.
	isOurs    bool // The files are in the downstream's working tree.
}

type upstreamCommit struct {
	repository repository
	id         string
	files      map[string]*source // Those of every repository.

	isUncommitted bool // It has only been in our working tree.

	minor  int    // Of its release.
	sha256 string // Of its archive.
}

func (c upstreamCommit) isPinOf(v *view) bool {
	return slices.Contains(v.pins, c.id) || slices.Contains(v.pins, c.sha256)
}

// pin returns the commit that a baseline names, or one without files.
func (u *upstream) pin(r repository, v *view) upstreamCommit {
	if u.isOurs {
		return u.tip()
	}
	for _, c := range u.commits {
		if c.repository == r && c.isPinOf(v) {
			return c
		}
	}
	return upstreamCommit{}
}

func (u *upstream) dir(r repository) string { return filepath.Join(u.root, r.name()) }

func (u *upstream) tip() upstreamCommit { return u.commits[len(u.commits)-1] }

// reachable returns the versions that anyone can still get. An archive that was replaced is none, nor an original that was never committed.
func (u *upstream) reachable() (commits []upstreamCommit) {
	for i, c := range u.commits {
		isLast := i == len(u.commits)-1
		if isLast || (!c.isUncommitted && (!u.publishes || u.commits[i+1].minor != c.minor)) {
			commits = append(commits, c)
		}
	}
	return commits
}

// find returns a family's path and file, in or out of the map.
func (c upstreamCommit) find(f family) (string, *source) {
	for path, file := range c.files {
		if file.family() == f {
			return path, file
		}
	}
	return "", nil
}

// mapped returns a family's file, or nil if the map does not cover one.
func (c upstreamCommit) mapped(f family) *source {
	if path, file := c.find(f); isMapped(path) {
		return file
	}
	return nil
}

func (u *upstream) mappedPaths() []string {
	return slices.DeleteFunc(sortedKeys(u.files), func(path string) bool { return !isMapped(path) })
}

// countIn returns how many of some files are in a folder.
func countIn(files map[string]*source, folder string) int {
	return len(slices.DeleteFunc(sortedKeys(files), func(path string) bool { return folderOf(path) != folder }))
}

func makeRepository(gitDir, config string) {
	must(os.MkdirAll(filepath.Join(gitDir, "objects"), 0o700))
	must(os.MkdirAll(filepath.Join(gitDir, "refs", "heads"), 0o700))
	writeFile(filepath.Join(gitDir, "HEAD"), "ref: refs/heads/main\n")
	writeFile(filepath.Join(gitDir, "config"), config)
}

// commit makes a commit in each repository whose files have changed, or else an empty one in the first.
func (u *upstream) commit(subject string, when int64) {
	count := len(u.commits)
	for _, r := range repositories {
		if count > 0 && !maps.Equal(r.part(u.files), r.part(u.tip().files)) {
			u.commitTo(r, subject, when)
		}
	}
	if len(u.commits) == count {
		u.commitTo(firstRepository, subject, when)
	}
	if u.publishes {
		u.publish(len(u.commits))
	}
}

func (r repository) part(files map[string]*source) map[string]*source {
	part := maps.Clone(files)
	maps.DeleteFunc(part, func(path string, _ *source) bool { return repositoryOf(path) != r })
	return part
}

func (u *upstream) commitTo(r repository, subject string, when int64) {
	dir, files, folders := u.dir(r), r.part(u.files), map[string]string{}
	for _, path := range sortedKeys(files) {
		folder, name, _ := strings.Cut(r.own(path), "/")
		folders[folder] += treeEntry("100644", name, store(dir, "blob", files[path].text()))
	}
	var root strings.Builder
	for _, folder := range sortedKeys(folders) {
		root.WriteString(treeEntry("40000", folder, store(dir, "tree", folders[folder])))
	}
	head, branch := "tree "+store(dir, "tree", root.String())+"\n", filepath.Join(dir, "refs", "heads", "main")
	if parent, err := os.ReadFile(branch); err == nil {
		head += "parent " + string(parent)
	} else {
		makeRepository(dir, "[core]\nbare = true\n")
	}
	who := fmt.Sprintf("Test <test@example.invalid> %d +0000", when)
	id := store(dir, "commit", fmt.Sprintf("%sauthor %s\ncommitter %[2]s\n\n%s\n", head, who, subject))
	writeFile(branch, id+"\n")
	if len(u.commits) > 0 {
		for path, file := range u.tip().files {
			if repositoryOf(path) != r {
				files[path] = file
			}
		}
	}
	u.commits = append(u.commits, upstreamCommit{repository: r, id: id, files: files})
}

func treeEntry(mode, name, id string) string {
	raw, err := hex.DecodeString(id)
	must(err)
	return mode + " " + name + "\x00" + string(raw)
}

func framed(kind, content string) []byte {
	return fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
}

func objectID(kind, content string) string {
	return fmt.Sprintf("%x", sha1.Sum(framed(kind, content)))
}

var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

func store(gitDir, kind, content string) string {
	id := objectID(kind, content)
	path := filepath.Join(gitDir, "objects", id[:2], id[2:])
	if _, err := os.Stat(path); err == nil {
		return id
	}
	var packed strings.Builder
	compressor, _ := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_, err := compressor.Write(framed(kind, content))
	must(errors.Join(err, compressor.Close()))
	writeFile(path, packed.String())
	return id
}

func writeFile(path, content string) {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(content), 0o600))
}

// must stops at a fault of the test's own, or of the machine.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
