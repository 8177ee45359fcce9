// Package osv reads security advisories in the OSV format: from files with
// [Read], and from OSV's API with a [Client]. It knows when two names are one [Package],
// and whether a version lies in a [Range]. It knows nothing of our copy.
package osv

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ossf/osv-schema/bindings/go/osvschema"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Record is what an audit needs of one advisory.
type Record struct {
	ID        string
	Aliases   []string
	Summary   string
	Modified  time.Time
	Withdrawn time.Time // Zero if it stands.
	Severity  Severity
	Ranges    []Range  // An entry without any has one with no events.
	Fixes     []Link   // The commits that its FIX references point to.
	Mentions  []Link   // Those that its other references point to.
	Pages     []string // All its references, as [RepositoryKey] spells them.
	// Homes are the repositories that it gives for its packages, in the same spelling.
	Homes []string
	// Crash has the functions at the top of the stack, without their classes, where OSS-Fuzz gives those.
	Crash []string
}

// Range is a stretch of commits or of versions that is affected.
type Range struct {
	Package  Package
	Git      bool   // The events are commit ids, and not versions.
	Repo     string // As [RepositoryKey] spells it; "" if its entry names none.
	Events   []Event
	Versions []string // The affected versions, where the record lists them.
	// OSS-Fuzz finds its events by bisection, and says so where that did not narrow down to one commit.
	StartIsVague bool
	FixedBetween [2]string // The last commit that is known to be flawed, and the first that is known not to be.
}

// Event is a point at which a range starts or ends.
type Event struct {
	Kind EventKind
	At   string
}

// EventKind is the name of an event in a record.
type EventKind string

// The kinds of event.
const (
	Introduced   EventKind = "introduced"
	Fixed        EventKind = "fixed"
	LastAffected EventKind = "last_affected"
	Limit        EventKind = "limit"
)

// IsOpenEnd reports whether an event stands for the start or the end of all history.
func (e Event) IsOpenEnd() bool {
	if e.Kind == Limit {
		return strings.Contains(e.At, "*")
	}
	return e.Kind == Introduced && e.At == "0"
}

// IsCalled reports whether a name is the record's id or one of its aliases.
func (r *Record) IsCalled(name string) bool {
	return strings.EqualFold(r.ID, name) || slices.ContainsFunc(r.Aliases, func(alias string) bool { return strings.EqualFold(alias, name) })
}

// Defect says what the schema forbids in a record's commit ranges, or is "".
func (r *Record) Defect() string {
	for _, span := range r.Ranges {
		if !span.Git {
			continue
		}
		if len(span.Events) == 0 {
			return "a GIT range has no events"
		}
		for _, event := range span.Events {
			if !event.IsOpenEnd() && !isCommitID(event.At) {
				return string(event.Kind) + " is " + quote.Always(event.At) + ", which is no commit id"
			}
		}
	}
	return ""
}

// decode reads one record from JSON. Later versions of the schema may add fields.
func decode(document []byte) (*Record, error) {
	var v osvschema.Vulnerability
	lenient := protojson.UnmarshalOptions{DiscardUnknown: true}
	err := lenient.Unmarshal(document, &v)
	if err != nil {
		err = lenient.Unmarshal(withStrictTimes(document), &v)
	}
	if err != nil {
		// The library varies its spaces on purpose, and its position is within the record.
		words := strings.Join(strings.Fields(err.Error()), " ")
		if _, cause, found := strings.Cut(words, "): "); found {
			words = cause
		}
		if value, isTime := strings.CutPrefix(words, "invalid google.protobuf.Timestamp value "); isTime {
			words = "the time " + value + " is not written like 2024-01-31T12:00:00Z"
		}
		return nil, errors.New(quote.Clip(words, 200))
	}
	if strings.TrimSpace(v.GetId()) == "" {
		return nil, errors.New("it has no id")
	}
	record := &Record{ID: v.GetId(), Aliases: v.GetAliases(), Summary: summary(&v), Severity: severity(&v), Modified: v.GetModified().AsTime()}
	record.Crash = crashState(v.GetDetails())
	if v.GetWithdrawn() != nil {
		record.Withdrawn = v.GetWithdrawn().AsTime()
	}
	for _, affected := range v.GetAffected() {
		record.addAffected(affected)
	}
	for _, reference := range v.GetReferences() {
		record.addReference(reference)
	}
	return record, nil
}

var timeField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("(?:modified|published|withdrawn)"\s*:\s*)"([^"]*)"`)
})

// withStrictTimes rewrites dates as people type them in the one form that the schema allows. An empty one is none.
func withStrictTimes(document []byte) []byte {
	return timeField().ReplaceAllFunc(document, func(field []byte) []byte {
		parts := timeField().FindSubmatch(field)
		if len(parts[2]) == 0 {
			return fmt.Appendf(nil, "%snull", parts[1])
		}
		if moment, isTime := parseTime(string(parts[2])); isTime {
			return fmt.Appendf(nil, "%s%q", parts[1], moment.Format(time.RFC3339Nano))
		}
		return field
	})
}

// parseTime takes UTC for a missing zone. It refuses 1/2/2024, whose day and month could be either.
func parseTime(typed string) (time.Time, bool) {
	typed = strings.NewReplacer("UTC", "Z", ",", "").Replace(strings.ToUpper(typed))
	for _, day := range []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"} {
				if moment, err := time.Parse(day+clock+zone, typed); err == nil {
					return moment, true
				}
			}
		}
	}
	return time.Time{}, false
}

// summary falls back on the details, since records that were converted from CVEs have only those.
func summary(v *osvschema.Vulnerability) string {
	const longest = 200
	text := []rune(strings.Join(strings.Fields(cmp.Or(v.GetSummary(), v.GetDetails())), " "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

func crashState(details string) (functions []string) {
	_, frames, _ := strings.Cut(details, "Crash state:")
	frames, _, _ = strings.Cut(frames, "```")
	for frame := range strings.Lines(frames) {
		// A frame may have a type before it, and be cut short within its parameters.
		if end := strings.IndexAny(frame, "<("); end >= 0 {
			frame = frame[:end]
		}
		frame = strings.TrimSpace(frame)
		if name := frame[strings.LastIndexAny(frame, " :.")+1:]; name != "" {
			functions = append(functions, name)
		}
	}
	return functions
}

func (r *Record) addAffected(affected *osvschema.Affected) {
	named := affected.GetPackage()
	entry := Range{Package: Package{named.GetEcosystem(), named.GetName()}, Versions: affected.GetVersions()}
	byURL, _ := ParsePURL(named.GetPurl()) // It only stands in for a name.
	if entry.Package.Name == "" {
		entry.Package = byURL
	}
	for _, p := range []Package{entry.Package, byURL} {
		if p.Ecosystem == Git || p.Ecosystem == Go {
			r.addHome(p.Name)
		}
	}
	if entry.Package.Ecosystem == Git {
		entry.Repo = RepositoryKey(entry.Package.Name)
	}
	for _, span := range affected.GetRanges() {
		entry.Repo = cmp.Or(entry.Repo, RepositoryKey(span.GetRepo()))
	}
	for _, span := range affected.GetRanges() {
		read := entry
		// A type that is missing or misspelt must not hide the commits.
		read.Git = span.GetType() != osvschema.Range_SEMVER && span.GetType() != osvschema.Range_ECOSYSTEM
		read.Repo, read.Events = cmp.Or(RepositoryKey(span.GetRepo()), entry.Repo), events(span)
		read.addBisection(affected.GetDatabaseSpecific().GetFields())
		read.addBisection(affected.GetEcosystemSpecific().GetFields())
		r.Ranges = append(r.Ranges, read)
	}
	saysSomething := entry.Package.Name != "" || len(entry.Versions) > 0
	if len(affected.GetRanges()) == 0 && saysSomething {
		r.Ranges = append(r.Ranges, entry)
	}
}

func (r *Range) addBisection(notes map[string]*structpb.Value) {
	r.StartIsVague = r.StartIsVague || notes["introduced_range"] != nil
	flawed, fixed, _ := strings.Cut(notes["fixed_range"].GetStringValue(), ":")
	if isCommitID(flawed) && slices.Contains(r.Events, Event{Fixed, fixed}) {
		r.FixedBetween = [2]string{flawed, fixed}
	}
}

func events(span *osvschema.Range) (all []Event) {
	for _, e := range span.GetEvents() {
		for _, event := range []Event{{Introduced, e.GetIntroduced()}, {Fixed, e.GetFixed()}, {LastAffected, e.GetLastAffected()}, {Limit, e.GetLimit()}} {
			if event.At != "" {
				all = append(all, event)
			}
		}
	}
	return all
}

func (r *Record) addReference(reference *osvschema.Reference) {
	address, err := url.Parse(reference.GetUrl())
	if err != nil {
		return
	}
	page, _, _ := strings.Cut(reference.GetUrl(), "#")
	r.Pages = append(r.Pages, RepositoryKey(page))
	switch link, isCommit := commitLink(address); {
	case reference.GetType() == osvschema.Reference_PACKAGE:
		r.addHome(page)
	case !isCommit, reference.GetType() == osvschema.Reference_INTRODUCED:
	case reference.GetType() == osvschema.Reference_FIX:
		r.Fixes = append(r.Fixes, link)
	default:
		r.Mentions = append(r.Mentions, link)
	}
}

func (r *Record) addHome(location string) {
	if key := RepositoryKey(location); key != "" {
		r.Homes = append(r.Homes, key)
	}
}

// Link is a commit that a web address shows.
type Link struct {
	Repo   string // As [RepositoryKey] spells it.
	Commit string // In lower case, and perhaps shortened.
}

// RepositoryKey spells all addresses of one repository alike: without the
// scheme, the login, the port and ".git", and in lower case.
func RepositoryKey(location string) string { return strings.ToLower(RepositoryName(location)) }

// RepositoryName is [RepositoryKey] in the case that the address has.
func RepositoryName(location string) string {
	_, rest, hasScheme := strings.Cut(strings.TrimSpace(location), "://")
	if !hasScheme {
		rest = strings.Replace(strings.TrimSpace(location), ":", "/", 1) // As in git@host:path.
	}
	rest, _, _ = strings.Cut(rest, "?")
	host, path, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	return strings.TrimSuffix(strings.TrimPrefix(host, "www.")+"/"+path, "/")
}

// commitLink knows the addresses of GitHub, GitLab, Gitea, Bitbucket, Gitiles, cgit and gitweb.
func commitLink(address *url.URL) (Link, bool) {
	repository := address.Host + address.Path
	for _, marker := range []string{"/pull/", "/-/", "/commit", "/+/", "/patch"} {
		repository, _, _ = strings.Cut(repository, marker)
	}
	link := Link{Repo: RepositoryKey("https://" + repository)}
	for _, pair := range strings.FieldsFunc(address.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		namesCommit := key == "id" || key == "h"
		isBugNumber := len(value) < 12 && strings.Trim(value, "0123456789") == ""
		if namesCommit && isAbbreviation(value) && !isBugNumber {
			link.Commit = strings.ToLower(value)
			return link, true
		}
	}
	for _, marker := range []string{"/commit/", "/commits/", "/+/", "/stable/c/", "/linus/"} {
		_, rest, _ := strings.Cut(address.Path, marker)
		if end := strings.IndexAny(rest, "./^"); end >= 0 {
			rest = rest[:end]
		}
		if isAbbreviation(rest) {
			link.Commit = strings.ToLower(rest)
			return link, true
		}
	}
	return Link{}, false
}

func isAbbreviation(text string) bool {
	return len(text) >= 7 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

func isCommitID(text string) bool {
	isWhole := len(text) == 40 || len(text) == 64
	return isWhole && isAbbreviation(text)
}
