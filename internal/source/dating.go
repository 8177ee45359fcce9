package source

import (
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/git"
)

// This file reads the dates of tags. A project may have thousands, and from a URL each must be fetched, so it reads few.

// dateAround reads those tags of a family that can lie near a date.
//
// Versions are not in the order of time where old minor versions still get fixes. But the first releases of
// the minor versions are, and so are the releases within each. So it finds those that were alive at the date, and looks into each.
func (r *Releases) dateAround(f family, date time.Time) {
	if len(f.tags) <= r.batch() {
		r.date(f.tags...)
		return
	}
	minors := r.byMinor(f)
	var firsts []string
	for _, tags := range minors {
		firsts = append(firsts, tags[0])
	}
	r.narrowTo(date, firsts)

	const mostAlive = 12
	var begun [][]string
	var lasts []string
	// From the highest minor down, wherever the first releases cross back over the date, the next few may have been alive.
	left, isEarlier := 0, false
	for _, tags := range slices.Backward(minors) {
		if first := r.dated[tags[0]]; !first.ID.IsZero() && isEarlier == first.Date.After(date) {
			left, isEarlier = mostAlive, !isEarlier
		}
		if isEarlier && left > 0 {
			begun, lasts = append(begun, tags), append(lasts, tags[len(tags)-1])
			left--
		}
	}
	r.date(lasts...)
	r.narrowTo(date, slices.DeleteFunc(begun, func(tags []string) bool { return r.dated[tags[len(tags)-1]].Date.Before(date) })...)
}

// byMinor splits a family where the first two numbers of the version change.
func (r *Releases) byMinor(f family) (minors [][]string) {
	var previous []string
	for _, tag := range f.tags {
		numbers := strings.SplitN(r.release(f, tag).Version, ".", 3)
		minor := numbers[:min(len(numbers), 2)]
		if !slices.Equal(minor, previous) {
			minors, previous = append(minors, nil), minor
		}
		minors[len(minors)-1] = append(minors[len(minors)-1], tag)
	}
	return minors
}

// narrowTo reads the tags next to a date, in lists that are each mostly in the order of time. Of a long one it reads
// an even sample, and goes on between two neighbours where the date lies between theirs, or where they go back in time.
func (r *Releases) narrowTo(date time.Time, lists ...[]string) {
	batch := r.batch()
	at := func(tags []string, i int) int { return i * (len(tags) - 1) / (batch - 1) }
	for len(lists) > 0 {
		var sample []string
		for _, tags := range lists {
			for i := range batch {
				sample = append(sample, tags[at(tags, i)])
			}
		}
		r.date(slices.Compact(sample)...)
		var gaps [][]string
		for _, tags := range lists {
			for i := range batch - 1 {
				start, end := at(tags, i), at(tags, i+1)
				from, to := r.dated[tags[start]].Date, r.dated[tags[end]].Date
				holdsDate := !to.Before(date) || to.Before(from)
				if end-start > 1 && holdsDate && !from.After(date) {
					gaps = append(gaps, tags[start+1:end])
				}
			}
		}
		lists = gaps
	}
}

// batch is how many tags are worth reading at once.
func (r *Releases) batch() int {
	if g, isGit := r.source.(gitSource); isGit {
		if _, isRemote := g.repository.(*git.Remote); isRemote {
			return 32
		}
	}
	return 256
}

// date reads those of some tags that are not in r.dated yet.
func (r *Releases) date(tags ...string) {
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		_, isRead := r.dated[tag]
		return isRead
	})
	if len(tags) == 0 {
		return
	}
	commits := r.source.DateTags(tags)
	for _, tag := range tags {
		r.dated[tag] = commits[tag]
	}
}
