package forge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
)

// CheckPattern reports what is wrong with a repository pattern. A pattern is a
// full name, or an owner and a glob: "acme/lib-*". Case is ignored. On GitLab
// "acme/*" stops at subgroups, and "acme/**" enters them.
func CheckPattern(pattern string) error {
	owner, rest := ownerAndName(pattern)
	if !plainName(owner) || rest == "" {
		return errors.New(`a pattern must start with its owner's name in full, as in "acme/app" or "acme/lib-*"`)
	}
	if !doublestar.ValidatePattern(pattern) {
		return doublestar.ErrBadPattern
	}
	return nil
}

// plainName reports whether part can be an owner or a name: it has no wildcard, and nothing that a URL reads.
func plainName(part string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+"
	return part != "" && part != "." && part != ".." && strings.Trim(part, allowed) == ""
}

// ownerAndName splits a full name at its first slash.
func ownerAndName(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return owner, name
}

const concurrentLookups = 8

// globOwner returns the whole names ahead of the first wildcard, if there is one.
func globOwner(pattern string) (owner string, glob bool) {
	parts := strings.Split(strings.ToLower(pattern), "/")
	first := slices.IndexFunc(parts, func(part string) bool { return !plainName(part) })
	if first < 0 {
		return "", false
	}
	return strings.Join(parts[:first], "/"), true
}

func (c *client) Repo(ctx context.Context, repo string) (Repo, error) {
	return ask(c, "read the repository", repo, func() (Repo, error) {
		found, err := c.driver.Repo(ctx, repo)
		if err != nil {
			return Repo{}, err
		}
		return c.complete(ctx, found)
	})
}

func (c *client) complete(ctx context.Context, repo Repo) (Repo, error) {
	if err := c.checkName(repo.FullName); err != nil {
		return Repo{}, fmt.Errorf("the forge answered with the name %q", repo.FullName)
	}
	repo.CloneURL = c.site + "/" + repo.FullName + ".git"
	var err error
	if repo.Empty {
		repo.Empty, err = c.driver.ConfirmEmpty(ctx, repo.FullName)
	}
	return repo, err
}

// listings holds one list for each owner, fetched once however many globs need it.
type listings map[string]func() ([]Repo, error)

func (c *client) Repos(ctx context.Context, patterns []string) ([]Repo, []*PatternError) {
	owners := listings{}
	for _, pattern := range patterns {
		if owner, glob := globOwner(pattern); glob {
			owners[owner] = sync.OnceValues(func() ([]Repo, error) { return c.driver.OwnedRepos(ctx, owner) })
		}
	}
	matches := make([][]Repo, len(patterns))
	problems := make([]error, len(patterns))
	var lookups errgroup.Group
	lookups.SetLimit(concurrentLookups)
	for i, pattern := range patterns {
		lookups.Go(func() error {
			matches[i], problems[i] = c.match(ctx, pattern, owners)
			return nil
		})
	}
	_ = lookups.Wait() // each pattern keeps its own error

	byName := map[string]Repo{}
	var failures []*PatternError
	for i, pattern := range patterns {
		for _, repo := range matches[i] {
			byName[repo.FullName] = repo
		}
		if problems[i] != nil {
			failures = append(failures, &PatternError{Pattern: pattern, Err: c.withoutToken(problems[i])})
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Repo) int {
		return strings.Compare(a.FullName, b.FullName)
	}), failures
}

// match may return both repositories and an error: one bad repository hides no other.
func (c *client) match(ctx context.Context, pattern string, owners listings) ([]Repo, error) {
	if err := CheckPattern(pattern); err != nil {
		return nil, err
	}
	owner, glob := globOwner(pattern)
	if !glob {
		repo, err := c.Repo(ctx, pattern)
		if err != nil {
			return nil, err
		}
		return []Repo{repo}, nil
	}
	if strings.Contains(owner, "/") && !c.dialect.Subgroups {
		return nil, errors.New("only GitLab has subgroups")
	}
	owned, err := owners[owner]()
	if err != nil {
		return nil, err
	}
	var matched []Repo
	var problems []error
	for _, listed := range owned {
		if !doublestar.MatchUnvalidated(strings.ToLower(pattern), strings.ToLower(listed.FullName)) {
			continue
		}
		if repo, err := c.complete(ctx, listed); err != nil {
			problems = append(problems, err)
		} else {
			matched = append(matched, repo)
		}
	}
	if len(matched) == 0 && len(problems) == 0 {
		return nil, fmt.Errorf("no repository matches: %w", ErrNotFound)
	}
	return matched, errors.Join(problems...)
}
