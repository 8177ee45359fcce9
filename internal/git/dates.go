package git

import (
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/object"
)

// DateTags returns the commits of some tags, with their dates. It leaves out those that cannot be read.
func (r *Repo) DateTags(names []string) map[string]Commit {
	return r.dateEach(names, func(name string) string { return "refs/tags/" + name })
}

// DateTags is [Repo.DateTags], and fetches the commits in one batch.
func (rm *Remote) DateTags(names []string) map[string]Commit {
	refs, _ := rm.Refs() // Without them, no tag can be read.
	var ids []object.ID
	for _, name := range names {
		if id, listed := refs["refs/tags/"+name]; listed {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 || rm.ensure(ids...) != nil {
		return nil
	}
	return rm.cache.dateEach(names, func(name string) string { return refs["refs/tags/"+name].String() })
}

func (r *Repo) dateEach(names []string, revision func(name string) string) map[string]Commit {
	dated := map[string]Commit{}
	for _, name := range names {
		commit, err := r.Resolve(revision(name))
		if err != nil {
			continue
		}
		if text, err := r.CommitText(commit.ID); err == nil {
			commit.Date = committerDate(text)
			dated[name] = commit
		}
	}
	return dated
}

// committerDate reads the line "committer NAME <ADDRESS> SECONDS ZONE". Like git, it takes a bad date for 1970.
func committerDate(commit string) time.Time {
	_, line, _ := strings.Cut(commit, "\ncommitter ")
	line, _, _ = strings.Cut(line, "\n")
	number, _, _ := strings.Cut(strings.TrimSpace(line[strings.LastIndexByte(line, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(number, 10, 64)
	return time.Unix(seconds, 0).UTC()
}
