package board

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/task/audit"
)

// Holding is one upstream, and who keeps copies of it.
type Holding struct {
	Upstream string   `json:"upstream"` // Its address, as all its spellings have it.
	Holders  []Holder `json:"holders"`  // Those who need attention first.
}

// Holder is one repository's copy of an upstream.
type Holder struct {
	Repo   Key    `json:"repository"`
	WebURL string `json:"repository_url,omitempty"`
	Upstream
}

// Filter picks holders by a part of a repository's or an upstream's name, or of an advisory's id. The empty one picks all.
type Filter string

func (f Filter) isIn(texts ...string) bool {
	wanted := strings.ToLower(strings.TrimSpace(string(f)))
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
}

// Names reports whether the filter is about an advisory.
func (f Filter) Names(advisory Advisory) bool {
	return f.isIn(advisory.ID) || f.isIn(advisory.Aliases...)
}

func (f Filter) picksByName(repo Key, u *Upstream) bool {
	return f.isIn(repo.Name, u.Name, u.URL, addressOf(u))
}

// looksLikeID recognises ids such as CVE-2026-1 and GHSA-xxxx-xxxx-xxxx, which have two hyphens or a digit after one.
func (f Filter) looksLikeID() bool {
	_, rest, _ := strings.Cut(string(f), "-")
	return strings.ContainsAny(rest, "-0123456789")
}

// ByUpstream groups the copies that the filter picks by their upstream, the most urgent first.
func (s *Status) ByUpstream(filter Filter) []Holding {
	var all []Holder
	for i := range s.Repos {
		repo := &s.Repos[i]
		for _, u := range repo.Upstreams {
			all = append(all, Holder{repo.Key, repo.WebURL, u})
		}
	}
	groups := map[string][]Holder{}
	for _, holder := range filter.among(all) {
		address := addressOf(&holder.Upstream)
		groups[address] = append(groups[address], holder)
	}
	holdings := []Holding{}
	for _, address := range slices.Sorted(maps.Keys(groups)) {
		slices.SortStableFunc(groups[address], mostUrgentFirst)
		holdings = append(holdings, Holding{address, groups[address]})
	}
	slices.SortStableFunc(holdings, func(a, b Holding) int { return a.Holders[0].Audit.rank() - b.Holders[0].Audit.rank() })
	return holdings
}

func addressOf(u *Upstream) string { return cmp.Or(osv.RepositoryKey(u.URL), "the same repository") }

// among returns the holders that the filter picks. A search for an advisory must not hide a copy whose audit
// failed. So such a copy is picked too if its upstream has the address or the name (as a mirror or an archive may)
// of one that the advisory concerns. If the filter looks like an id and matches nothing, all such copies are picked.
func (f Filter) among(holders []Holder) []Holder {
	lacksFix := func(h *Holder) bool { return slices.ContainsFunc(h.Audit.Advisories, f.Names) }
	addresses, names, picksAny := map[string]bool{}, map[string]bool{}, false
	for i := range holders {
		if h := &holders[i]; lacksFix(h) {
			addresses[addressOf(&h.Upstream)], names[h.Name], picksAny = true, true, true
		} else if !picksAny {
			picksAny = f.picksByName(h.Repo, &h.Upstream)
		}
	}
	isUnknownAdvisory := !picksAny && f.looksLikeID()
	return slices.DeleteFunc(holders, func(h Holder) bool {
		isSuspect := isUnknownAdvisory || addresses[addressOf(&h.Upstream)] || names[h.Name]
		mayLackFix := isSuspect && h.Audit.hasFailed()
		return !f.picksByName(h.Repo, &h.Upstream) && !lacksFix(&h) && !mayLackFix
	})
}

// narrowed returns the repositories that hold something which the filter picks, or whose name it picks.
func (s *Status) narrowed(filter Filter) []Repo {
	picked := map[Key]bool{}
	for _, holding := range s.ByUpstream(filter) {
		for i := range holding.Holders {
			picked[holding.Holders[i].Repo] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Repos), func(repo Repo) bool { return !picked[repo.Key] && !filter.isIn(repo.Name) })
}

// Gaps counts what a search cannot see.
type Gaps struct {
	Unread    int `json:"unread_repositories"` // It is not known what they hold.
	Unaudited int `json:"unaudited_copies"`    // It is not known which advisories apply.
}

// Gaps returns what the board does not know, whatever the filter.
func (s *Status) Gaps() (gaps Gaps) {
	for i := range s.Repos {
		repo := &s.Repos[i]
		if len(repo.Upstreams) == 0 && repo.Verdict != Skipped {
			gaps.Unread++
		}
		for j := range repo.Upstreams {
			if !repo.Upstreams[j].Audit.IsComplete() {
				gaps.Unaudited++
			}
		}
	}
	return gaps
}

func (a Audit) hasFailed() bool { return a.Verdict != "" && !a.IsComplete() }

func (a Audit) rank() int {
	switch {
	case a.Count(string(audit.Affected)) > 0:
		return 0
	case a.LacksFix():
		return 1
	case a.hasFailed():
		return 2
	}
	return 3
}

// mostUrgentFirst puts an unknown date before the oldest.
func mostUrgentFirst(a, b Holder) int {
	return cmp.Or(a.Audit.rank()-b.Audit.rank(), a.Pin.Date.Compare(b.Pin.Date))
}
