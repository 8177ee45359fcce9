package osv

import (
	"cmp"
	"slices"
	"strings"

	"deps.dev/util/semver"
	gosemver "golang.org/x/mod/semver"

	"github.com/driftgate/driftgate/internal/version"
)

// Order compares the versions of one package. It can order any that [Order.Reads] accepts.
type Order struct{ system semver.System }

// OrderOf returns the order of an ecosystem. One that has none, as that of most C libraries, gets that of tags.
func OrderOf(ecosystem string) Order { return Order{ecosystems[ecosystem].order} }

func (o Order) parse(text string) *semver.Version {
	if o.system == semver.DefaultSystem {
		return nil
	}
	if o.system == semver.Go {
		text = "v" + text
	}
	parsed, err := o.system.Parse(text)
	if err != nil {
		return nil
	}
	return parsed
}

// Number returns the version that a tag's text stands for, as 2.8.1 for 2_8_1. In semver's ecosystems, 2.0.0-0 stays a pre-release.
func (o Order) Number(text string) string {
	isSemver := o.system == semver.NPM || o.system == semver.Cargo || o.system == semver.Go
	if isSemver && gosemver.IsValid("v"+text) {
		return text
	}
	return version.Dotted(text)
}

// Reads reports whether a text is a version.
func (o Order) Reads(text string) bool {
	text = strings.TrimPrefix(text, "v")
	_, isVersion := version.Parse(text)
	return isVersion || gosemver.IsValid("v"+text) || o.parse(text) != nil
}

// Compare orders two versions. Records and tags do not always keep to their ecosystem's grammar, as jQuery's 1.8rc1 does not.
func (o Order) Compare(a, b string) int {
	a, b = strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v")
	if x, y := o.parse(a), o.parse(b); x != nil && y != nil {
		return x.Compare(y)
	}
	x, readsA := version.Parse(a)
	y, readsB := version.Parse(b)
	if !gosemver.IsValid("v"+a) || !gosemver.IsValid("v"+b) {
		return x.Compare(y)
	}
	// A tag's 1.0.0-2 is a later build, and semver's comes before 1.0.0.
	hasBareNumber := version.Dotted(a) != a || version.Dotted(b) != b
	if hasBareNumber || !readsA || !readsB {
		return gosemver.Compare("v"+a, "v"+b)
	}
	return x.Compare(y)
}

// Order returns that of the range's versions.
func (r *Range) Order() Order { return OrderOf(r.Package.Ecosystem) }

// HasVersionEvents reports a range of versions, as opposed to one of commits or a bare list.
func (r *Range) HasVersionEvents() bool { return !r.Git && len(r.Events) > 0 }

// IsOrdered reports whether every event of a range of versions can be read.
func (r *Range) IsOrdered() bool {
	return !slices.ContainsFunc(r.Events, func(e Event) bool { return !e.IsOpenEnd() && !r.Order().Reads(e.At) })
}

// Spans reports whether a version lies in a range of versions, by the algorithm of OSV's schema.
// It also returns the event that ends its stretch or, if it is outside, the last one that ended a stretch before it.
func (r *Range) Spans(release string) (isInside bool, end Event) {
	if !r.HasVersionEvents() || !r.IsOrdered() || !r.isBelowALimit(release) {
		return false, end
	}
	// A range without a start is against the schema. It rules nothing out.
	isInside = !slices.ContainsFunc(r.Events, func(e Event) bool { return e.Kind == Introduced })
	for _, e := range r.sortedEvents() {
		switch hasPassed := r.hasPassed(release, e); {
		case e.Kind == Introduced && hasPassed:
			isInside, end = true, Event{}
		case e.Kind == Introduced:
		case hasPassed:
			isInside, end = false, e
		case isInside:
			return true, e
		}
	}
	return isInside, end
}

func (r *Range) hasPassed(release string, e Event) bool {
	if e.IsOpenEnd() {
		return true
	}
	order := r.Order().Compare(release, e.At)
	return order > 0 || (order == 0 && e.Kind != LastAffected)
}

func (r *Range) isBelowALimit(release string) bool {
	limits := slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Kind != Limit })
	return len(limits) == 0 || slices.ContainsFunc(limits, func(e Event) bool { return e.IsOpenEnd() || r.Order().Compare(release, e.At) < 0 })
}

// sortedEvents leaves the limits out. At one version a fix comes before a start, so that adjoining stretches leave no gap.
func (r *Range) sortedEvents() []Event {
	events := slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Kind == Limit })
	kinds := []EventKind{Fixed, Introduced, LastAffected}
	slices.SortStableFunc(events, func(a, b Event) int {
		switch {
		case a == b:
			return 0
		case a.IsOpenEnd():
			return -1
		case b.IsOpenEnd():
			return 1
		}
		return cmp.Or(r.Order().Compare(a.At, b.At), slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind))
	})
	// A stretch that ends where it starts is empty, unless an earlier one was still open there.
	for i := range len(events) - 1 {
		isOpen := i > 0 && events[i-1].Kind == Introduced
		if !isOpen && events[i].Kind == Fixed && events[i+1] == (Event{Introduced, events[i].At}) {
			events[i], events[i+1] = events[i+1], events[i]
		}
	}
	return events
}
