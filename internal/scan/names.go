package scan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/catalogue"
	"github.com/driftgate/driftgate/internal/osv"
)

// pattern compiles on first use, so that other commands pay nothing at start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// firstGroup returns "" if there is no match.
func firstGroup(expression func() *regexp.Regexp, text string) string {
	if found := expression().FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// isOneOf looks for a word in a list that has a space between its words. A list that starts with a space also has "".
func isOneOf(word, list string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if listed == word {
			return true
		}
	}
	return false
}

func isNoLetterOrDigit(r rune) bool { return r < 0x80 && (r < 'a' || r > 'z') && (r < '0' || r > '9') }

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), isNoLetterOrDigit)
}

const versionNumber = `\d+(?:\.\d+)+(?:[-.]?(?:alpha|beta|rc|dev|post)\.?\d*|[a-z]\b)?`

var (
	versionInName = pattern(`[-_.@]v?(` + versionNumber + `)`)
	versionInText = pattern(`(?:^|[\s(|,:=*` + "`" + `"'])[vV]?(` + versionNumber + `)`)
)

// nameOfPath returns what a folder or a file is called, without a version or extensions.
func nameOfPath(name string, isFolder bool) string {
	name = path.Base(name)
	if at := versionInName().FindStringIndex(name); at != nil && at[0] > 0 {
		return name[:at[0]]
	}
	if stem, _, _ := strings.Cut(name, "."); !isFolder && stem != "" {
		return stem
	}
	return name
}

func stemOf(name string) string {
	stem, _, _ := strings.Cut(lowerBase(name), ".")
	return stem
}

// keyOf spells the names of one library alike: libpng and png, python-certifi and certifi, sqlite3 and SQLite.
func keyOf(name string) string {
	words := wordsOf(name)
	if own := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return isOneOf(w, "lib c cpp hpp js py python go") }); len(own) > 0 {
		words = own
	}
	key := strings.Join(words, "")
	if short := strings.TrimPrefix(key, "lib"); len(short) >= 2 {
		key = short
	}
	if short := strings.TrimRight(key, "0123456789"); len(short) >= 2 {
		key = short
	}
	return key
}

// resembles reports whether two names are one library's, if one has a prefix or a suffix.
func resembles(a, b string) bool {
	const shortestPart = 4
	short, long := keyOf(a), keyOf(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	if short == long {
		return short != ""
	}
	hasAffix := strings.HasPrefix(long, short) || strings.HasSuffix(long, short)
	return hasAffix && len(short) >= shortestPart && !isGeneric(short)
}

// isAnyOf is the strict form of resemblesAny, which allows no prefix or suffix.
func isAnyOf(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return other != "" && keyOf(name) == keyOf(other) })
}

func resemblesAny(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return resembles(name, other) })
}

// isGeneric reports whether a folder's name says what is in it, and not whose that is.
func isGeneric(name string) bool {
	return isOneOf(strings.ToLower(name), "src source sources lib libs library include includes inc core common util utils test tests tools main base code dist js css static scripts")
}

var (
	urlInText = pattern(`(?i)(?:(?:https?|git|ssh)://|\bgit@)[\w.~:/?#@!&+=%-]*[\w/]`)
	// The scheme, host, port and path. No host starts with a dash, as an option does.
	urlParts = pattern(`^(\w+)://(?:[^/?#]*@)?(\w[\w.-]*)(:\d+)?(/[^?#]*)?(?:[?#]|$)`)
	// A repository's path, where a forge's page of it or a ref follows.
	beforePage = pattern(`^(.+?\.git|(?:/[^/]+){2,}?)(?:@|/(?:tree|blob|raw|commit|archive|releases/(?:tag|download)|src/(?:branch|tag|commit))/)`)
	// The words before an address that call it a repository, and those that only call it the source, as a home page may be too.
	repositoryLabel = pattern(`(?i)(?:\brepo(?:sitory)?\W*|\bgit clone\s(?:[^;&|]*\W)?|\bgit\+)$`)
	sourceLabel     = pattern(`(?i)\b(?:upstream|origin|source(?: code)?|copy of|(?:copied|taken|vendored|imported) from)\W*$`)
)

const forges = "github.com gitlab.com bitbucket.org codeberg.org"

// repositoryAt returns the repository that an address belongs to, without any login, and whether its shape shows that it is one.
// It returns "" for what is no address.
func repositoryAt(address string) (repository string, isSure bool) {
	address = urlInText().FindString(address)
	if rest, isShort := strings.CutPrefix(address, "git@"); isShort {
		address = "ssh://git@" + strings.Replace(rest, ":", "/", 1)
	}
	found := urlParts().FindStringSubmatch(address)
	if found == nil {
		return "", false
	}
	server := strings.ToLower(found[1]) + "://" + found[2] + found[3]
	host := strings.TrimPrefix(strings.ToLower(found[2]), "www.")
	where, _, _ := strings.Cut(found[4], "/+")
	where, _, _ = strings.Cut(where, "/-/")
	parts := strings.Split(strings.Trim(where, "/"), "/")
	if host == "raw.githubusercontent.com" || host == "codeload.github.com" {
		host = "github.com"
	}
	if isOneOf(host, forges) {
		if len(parts) < 2 || isOneOf(parts[0], "sponsors orgs users") {
			return "", false
		}
		if host != "gitlab.com" { // Only GitLab has groups within groups.
			parts = parts[:2]
		}
		name, _, _ := strings.Cut(strings.Join(parts, "/"), "@")
		return "https://" + host + "/" + strings.TrimSuffix(name, ".git"), true
	}
	where = cmp.Or(firstGroup(beforePage, where), where)
	isSure = strings.HasSuffix(where, ".git") || strings.HasPrefix(host, "git") || strings.HasSuffix(host, ".googlesource.com")
	return server + strings.TrimRight(where, "/"), isSure && !isOneOf(parts[len(parts)-1], " gitweb cgit")
}

// mayBeRepository reports whether an address has an owner and a name, and is no page or download. A number in its path is a post's.
func mayBeRepository(address string) bool {
	parts := strings.Split(address, "/")
	const beforePath = 3 // As in "https:", "" and the host.
	return len(parts) >= beforePath+2 && !isOneOf(parts[beforePath], "project projects package packages software wiki doc docs download downloads pub licenses") &&
		isOneOf(path.Ext(address), " .js") && !slices.ContainsFunc(parts[beforePath:], func(part string) bool { return strings.Trim(part, "0123456789") == "" })
}

// likelyRepository returns the first address in a text if that is or may be a repository, and else "".
func likelyRepository(text string) string {
	if repository, isSure := repositoryAt(text); isSure || mayBeRepository(repository) {
		return repository
	}
	return ""
}

// repositoriesIn returns those that a text surely links to, by their shape or by the words before them.
func repositoriesIn(text string) (repositories []string) {
	const longestLabel = 80
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "://") && !strings.Contains(line, "git@") {
			continue // The pattern is a hundred times slower.
		}
		for _, at := range urlInText().FindAllStringIndex(line, -1) {
			repository, isSure := repositoryAt(line[at[0]:at[1]])
			label := line[max(at[0]-longestLabel, 0):at[0]]
			isSure = isSure || (strings.Count(repository, "/") > 2 && repositoryLabel().MatchString(label)) || (mayBeRepository(repository) && sourceLabel().MatchString(label))
			if isSure && !seen[repository] {
				repositories = append(repositories, repository)
				seen[repository] = true
			}
		}
	}
	return repositories
}

func repositoryName(address string) string {
	if address == "" {
		return ""
	}
	return path.Base(osv.RepositoryName(address))
}

// areOneRepository also knows the mirrors that the catalogue lists.
func areOneRepository(a, b string) bool {
	key := func(address string) string {
		if library, isKnown := catalogue.ByRepository(address); isKnown {
			address = library.Repository
		}
		return osv.RepositoryKey(address)
	}
	return key(a) == key(b)
}

// repositoryOf returns where the catalogue says that a package lives, or "".
func repositoryOf(published osv.Package) string {
	if library, isKnown := catalogue.ByPackage(published.PURL("")); isKnown {
		return library.Repository
	}
	if repository, isSure := repositoryAt("https://" + published.Name); isSure && published.Ecosystem == osv.Go {
		return repository
	}
	return ""
}
