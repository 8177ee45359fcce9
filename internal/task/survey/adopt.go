package survey

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/scan"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/vendoring"
	"github.com/driftgate/driftgate/internal/worktree"
)

// adopter is a survey that may go to upstreams.
type adopter struct {
	*survey
	batch    *adopt.Batch
	announce func(url string)
	named    map[string]string // The repositories that the user gave, as they are opened, by their names in a config.
	reached  map[string]error  // Each URL that has been announced, and why it could not be fetched.
	joined   map[string]bool   // The files that were adopted with a copy beside them, and so are no copy of their own.
}

// ErrNoUpstream is the refusal of a copy for which there is no URL to try.
var ErrNoUpstream = errors.New("nothing names its upstream")

// adoptAll first fetches the likeliest upstream of each wanted copy, side by side. Then it adopts them in
// the order of their paths, so that an outer copy comes before those in it, which may have come with it.
func (a *adopter) adoptAll(result *Result, found *scan.Result) error {
	var likeliest []string
	for _, f := range result.Copies {
		switch {
		case !a.wants(&f), len(f.Core) == 0, a.isWithinWanted(&f, result.Copies):
		case isComplete(f.Record):
			likeliest = append(likeliest, f.Record.URL)
		default:
			likeliest = append(likeliest, urlsOf(ranks(f.Candidates)[0])...)
		}
	}
	a.fetch(likeliest)
	for i := range result.Copies {
		if f := &result.Copies[i]; a.wants(f) && !a.split(*f)[0].Gated {
			a.adopt(f)
		}
	}
	var all []Found
	for _, f := range result.Copies {
		switch {
		case f.Gated:
			all = append(all, f)
		case f.Adopted == nil && !slices.ContainsFunc(f.Paths, func(name string) bool { return !a.joined[name] }):
		default:
			all = append(all, a.split(f)...)
		}
	}
	result.Copies = all
	a.nameLeft(result.Copies)
	if a.batch.Changes() == nil && (len(a.Scopes) == 0 || len(result.Open()) > 0) {
		return nil
	}
	saved := a.Config // If no copy was adopted, only covers can change it.
	err := a.cover(result, found)
	if result.Files = a.batch.Changes(); result.Files == nil && len(result.Covers) > 0 {
		result.Files = []worktree.File{{Path: drift.ConfigFile, Content: a.Config, Was: saved}}
	}
	return err
}

// nameLeft finds a free name for each copy that is left to init, if another has the one that its URL is likely to give.
func (a *adopter) nameLeft(all []Found) {
	taken := map[string]bool{}
	for _, scope := range a.Scopes {
		taken[strings.ToLower(scope.Name)] = true
	}
	for i := range all {
		f := &all[i]
		if f.Refusal == nil {
			continue
		}
		likely := strings.ToLower(strings.TrimSuffix(path.Base(cmp.Or(f.Upstream(), f.Name)), ".git"))
		likely = strings.Join(strings.FieldsFunc(likely, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }), "-")
		for n := 2; taken[cmp.Or(f.FreeName, likely)]; n++ {
			f.FreeName = likely + "-" + strconv.Itoa(n)
		}
		taken[cmp.Or(f.FreeName, likely)] = true
	}
}

// wants takes a managed copy only if the user gave its path.
func (a *adopter) wants(f *Found) bool {
	if f.Managed {
		return !f.Gated && slices.Contains(a.paths, f.Paths[0])
	}
	return !f.Gated && slices.ContainsFunc(f.Core, a.isChosen)
}

func (a *adopter) isWithinWanted(f *Found, all []Found) bool {
	return slices.ContainsFunc(all, func(outer Found) bool {
		return outer.Paths[0] != f.Paths[0] && outer.Holds(f.Paths[0]) && a.wants(&outer)
	})
}

// ranks returns the candidates to try first, and the hints, which count only if none of those fits.
func ranks(candidates []scan.Candidate) [2][]scan.Candidate {
	hints := slices.IndexFunc(candidates, func(c scan.Candidate) bool { return c.Trust == scan.ByHint })
	if hints <= 0 {
		return [2][]scan.Candidate{candidates}
	}
	return [2][]scan.Candidate{candidates[:hints], candidates[hints:]}
}

func urlsOf(candidates []scan.Candidate) (urls []string) {
	for _, c := range candidates {
		urls = append(urls, c.URL)
	}
	return urls
}

// admit guards each URL that comes from the project's files or the catalogue: it must be https, and is announced before its first use.
func (a *adopter) admit(url string) error {
	if _, isNamed := a.named[url]; isNamed {
		return nil
	}
	if !strings.HasPrefix(url, "https://") {
		return fmt.Errorf("%s is no https URL, so a scan does not follow it", quote.Path(url))
	}
	if _, isKnown := a.reached[url]; !isKnown {
		a.announce(git.Redact(url))
		a.reached[url] = nil
	}
	return a.reached[url]
}

// fetch gets the history of some repositories, side by side.
func (a *adopter) fetch(urls []string) {
	const atOnce = 8
	urls = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(urls))), func(url string) bool {
		_, isKnown := a.reached[url]
		return isKnown || a.named[url] != "" || a.admit(url) != nil
	})
	failures := make([]error, len(urls))
	var fetches errgroup.Group
	fetches.SetLimit(atOnce)
	for i, url := range urls {
		fetches.Go(func() error {
			src, err := a.Workspace.Connect(url)
			if err == nil {
				_, err = src.Tip("HEAD")
			}
			failures[i] = err
			return nil
		})
	}
	_ = fetches.Wait() // One failure must not stop the rest, so each is kept apart.
	for i, url := range urls {
		a.reached[url] = failures[i]
	}
}

// isComplete reports whether another tool's record says all that an adoption needs. That of git subtree has no URL.
func isComplete(record *vendoring.Entry) bool {
	return record != nil && record.Tool != vendoring.Subtree
}

func (a *adopter) adopt(f *Found) {
	trial, err := a.choose(f)
	if err != nil {
		f.Refusal = err
		return
	}
	a.batch.Keep(trial)
	f.Adopted = &trial.Adopted
	if !f.IsFolder {
		came := slices.DeleteFunc(slices.Clone(f.Beside), func(name string) bool { return trial.OriginalOf(name) == "" })
		for _, name := range came {
			a.joined[name] = true
		}
		f.Paths = slices.Sorted(slices.Values(slices.Concat(f.Paths, came)))
		f.Core = f.Paths
	}
	if trial.Layout.Newer.Path == "" {
		f.Version = cmp.Or(trial.Release.Version, f.Version)
	}
	f.Refusal = errors.New("the upstream of the files beside it has no original of it") // For any files that split finds still ungated.
}

// fit is a candidate that the content confirms.
type fit struct {
	scan.Candidate
	*adopt.Trial
}

// choose returns the trial of the one upstream that fits a copy.
func (a *adopter) choose(f *Found) (*adopt.Trial, error) {
	switch {
	case len(f.Core) == 0 && a.ours.Covers(f.Paths[0]):
		return nil, errors.New("ours lists it; take it out of that first")
	case len(f.Core) == 0:
		return nil, errors.New("this repository holds none of its code, so there is nothing to compare")
	case isComplete(f.Record) && (a.named[f.Upstream()] == "" || f.Upstream() == f.Record.URL):
		return a.tryRecord(f.Record)
	}
	var failures []string
	for _, candidates := range ranks(f.Candidates) {
		a.fetch(urlsOf(candidates))
		var fits []fit
		for _, c := range candidates {
			if trial, err := a.try(f, c.URL); err == nil {
				fits = append(fits, fit{c, trial})
			} else {
				failures = append(failures, err.Error())
			}
		}
		fits = preferNamed(fits)
		if len(fits) > 1 {
			return nil, fmt.Errorf("both %s and %s fit it, and content cannot tell which is the source", quote.Path(fits[0].URL), quote.Path(fits[1].URL))
		}
		if len(fits) == 1 {
			return fits[0].Trial, nil
		}
	}
	if failures == nil {
		return nil, ErrNoUpstream
	}
	return nil, errors.New(strings.Join(failures, "; and "))
}

// preferNamed drops the catalogue's library where the project or the user names another that fits as well: a fork, or a mirror.
func preferNamed(fits []fit) []fit {
	i := slices.IndexFunc(fits, func(f fit) bool { return f.Trust != scan.ByCatalogue })
	if i < 0 {
		return fits
	}
	equal := fits[i].Origin.Equal
	return slices.DeleteFunc(fits, func(f fit) bool { return f.Trust == scan.ByCatalogue && f.Origin.Equal <= equal })
}

func (a *adopter) tryRecord(record *vendoring.Entry) (*adopt.Trial, error) {
	for _, url := range []string{record.URL, record.Archive} {
		if url == "" {
			continue
		}
		if err := a.admit(url); err != nil {
			return nil, fmt.Errorf("%w; driftgate import takes %s's record at its word", err, record.Tool)
		}
	}
	return a.batch.TryRecord(*record)
}

// try adopts a copy from one repository. It takes the patch files only if they explain some of the differences.
func (a *adopter) try(f *Found, url string) (*adopt.Trial, error) {
	if err := a.admit(url); err != nil {
		return nil, err
	}
	find := adopt.Find{Name: path.Base(f.Paths[0]), Upstream: cmp.Or(a.named[url], url), Folder: f.Paths[0]}
	if scan.IsVendored(find.Name + "/") {
		find.Name = f.Name // The vendor directory is the copy, and its name says nothing.
	}
	if !f.IsFolder {
		find.Name, find.Folder, find.Only = f.Name, scan.CommonFolder(f.Paths), f.Paths
		find.Beside = slices.DeleteFunc(slices.Clone(f.Beside), func(name string) bool { return a.OwnerOf(name) != nil || a.ours.Covers(name) })
	}
	trial, err := a.batch.TryFind(find)
	if err != nil {
		return nil, err
	}
	if f.Patches != "" && trial.Unexplained() > 0 {
		if patched, err := a.batch.TryPatches(trial, f.Patches); err == nil && patched.Unexplained() < trial.Unexplained() {
			trial = patched
		}
	}
	return trial, a.confirm(f, trial, url)
}

// confirm is stricter than init, where a person names the upstream: most of a directory's code must be that upstream's own.
func (a *adopter) confirm(f *Found, trial *adopt.Trial, url string) error {
	var shared, rest []string
	own, vendored := 0, 0
	for _, name := range f.Core {
		original := trial.OriginalOf(name)
		if original == "" {
			rest = append(rest, name)
			continue
		}
		shared = append(shared, name)
		if scan.IsOwnWork(original) {
			own++
		} else if scan.IsVendored(original) {
			vendored++
		}
	}
	switch {
	case len(shared) == 0, f.IsFolder && !a.isMost(shared, rest):
		return fmt.Errorf("%s has the originals of only %d of its %s", quote.Path(url), len(shared), quote.Count(len(f.Core), "file"))
	case own == 0, 2*vendored > len(shared):
		return fmt.Errorf("%s has it only among its vendored code, examples or tests, and so may have copied it too", quote.Path(url))
	}
	return nil
}
