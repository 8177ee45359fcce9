package git

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Redact removes the secrets from every URL in text: a password, the user name of an HTTP URL,
// which is often a token, and each part of a query whose key names a secret.
// It alone decides what is secret. Whatever stores or shows a URL goes through it.
func Redact(text string) string { return withoutLogins(withoutSecretQueries(text)) }

// RefuseSecrets is for a config that is about to be committed. In a command, a URL may name a variable in place of its secret.
func RefuseSecrets(path string, content []byte) error {
	number := 0
	for line := range strings.Lines(string(content)) {
		number++
		namesVariable := strings.Contains(line, "=$") || strings.Contains(line, ":$") || strings.Contains(line, "//$")
		isLocation := slices.Contains([]string{"url", "archive"}, strings.TrimSpace(strings.SplitN(line, "=", 2)[0]))
		if namesVariable && !isLocation {
			continue
		}
		if Redact(line) != line {
			return fmt.Errorf("%s:%d: a URL holds a login or a token, which must not be committed, so nothing was written; "+
				"take it out, and give it to a git credential helper, to .netrc or to --upstream", quote.Path(path), number)
		}
	}
	return nil
}

// The greedy match takes in a password that holds an unescaped @ or /. The last group is a version after the @.
var userinfo = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(https?://)(?:[^\s/:@]*:\S*[^/\s]|[^\s/]*)@|([a-z+]+://[^\s/:@]*):[^\s/]*(@))(\{|v?\d+(?:\.\d+){0,2}[/-])?`)
})

func withoutLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.Contains(scheme, " ") {
		// The text may be one URL, with a password that no pattern can delimit: it holds a space, or ends in a slash.
		user, _, hasPassword := strings.Cut(rest[:max(0, strings.LastIndexByte(rest, '@'))], ":")
		if _, err := url.Parse(text); err != nil && hasPassword && !strings.ContainsAny(user, "/[") {
			text = scheme + "://" + user + ":hidden" + rest[strings.LastIndexByte(rest, '@'):]
		}
	}
	return userinfo().ReplaceAllStringFunc(text, func(login string) string {
		if withPort().MatchString(login) {
			return login
		}
		return userinfo().ReplaceAllString(login, "$1$2$3$4")
	})
}

// withPort matches where an @ is part of a path, as in http://host:8080/lib@1.2/lib.js.
// It needs the version, since a password may start with digits and a slash too.
var withPort = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^https?://[^\s/:@]*:\d{2,5}/[^\s:]*[^@]$`) })

// withQuery matches a URL up to the end of its query. Within a text, the punctuation after it is none of it.
var withQuery = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://[^\s"?]*\?[^\s"#]*[^\s"#'\\.,:;)>]`)
})

func withoutSecretQueries(text string) string {
	if !strings.Contains(text, "?") {
		return text
	}
	if scheme, _, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, " \"'=") && !strings.ContainsAny(text, " \n") {
		address, fragment, hasFragment := strings.Cut(text, "#")
		if hasFragment {
			fragment = "#" + fragment
		}
		text = withoutSecretQuery(address) + fragment
	}
	return withQuery().ReplaceAllStringFunc(text, withoutSecretQuery)
}

// withoutSecretQuery keeps the bytes of the other parts, which a server may need just so. Gitweb separates them by semicolons.
func withoutSecretQuery(address string) string {
	kept, query, hasQuery := strings.Cut(address, "?")
	if !hasQuery {
		return address
	}
	separator := "?"
	for query != "" {
		part, next := query, ""
		if end := strings.IndexAny(query, "&;"); end >= 0 {
			part, next = query[:end], query[end:end+1]
		}
		query = query[len(part)+len(next):]
		if key, _, hasValue := strings.Cut(part, "="); hasValue && namesSecret(key) {
			continue
		}
		kept, separator = kept+separator+part, next
	}
	return kept
}

var camelHump = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })

func namesSecret(key string) bool {
	if decoded, err := url.QueryUnescape(key); err == nil {
		key = decoded
	}
	whole := strings.ToLower(key) + " " + strings.ToLower(camelHump().ReplaceAllString(key, "$1 $2"))
	for word := range strings.FieldsFuncSeq(whole, func(r rune) bool { return r < 'a' || r > 'z' }) {
		has := func(part string) bool { return strings.Contains(word, part) }
		switch {
		case slices.Contains([]string{"monkey", "donkey", "turkey", "hockey", "hotkey"}, word):
		case strings.HasSuffix(word, "key"), strings.HasSuffix(word, "keyid"),
			slices.Contains([]string{"sig", "auth", "authorization", "pass", "pwd", "jwt", "hmac"}, word),
			slices.ContainsFunc([]string{"token", "secret", "signature", "passw", "credential"}, has):
			return true
		}
	}
	return false
}
