package manifest

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// pythonToken matches a comment, a string, a word or a sign.
var pythonToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S`)
})

// parseSetupPy runs nothing. It finds the name that setup is given, as a literal or a constant that holds one.
// If the call has none, the name may come from a dict or a constant NAME. A wrong name is worse than none, since it rules records out.
func parseSetupPy(content []byte) declared {
	var tokens []string
	script := pythonToken().ReplaceAllStringFunc(string(content), func(token string) string {
		if strings.HasPrefix(token, "#") {
			return ""
		}
		tokens = append(tokens, token)
		return token
	})
	const literal = `['"]([\w.-]+)['"]`
	constant := func(indent, name string) string {
		return firstGroup(`(?m)^`+indent+regexp.QuoteMeta(name)+`\s*(?::\s*\w+\s*)?=\s*`+literal, script)
	}
	names := nameArguments(tokens)
	value := cmp.Or(names["setup"], names["dict"], names["update"])
	if value == "" {
		return declared{name: cmp.Or(constant("", "NAME"), constant("", "name"))}
	}
	return declared{name: cmp.Or(firstGroup(`^`+literal+`$`, value), constant("", value), constant(`\s+`, value))}
}

// nameArguments returns, by the function that is called, the first token of the first argument "name".
func nameArguments(tokens []string) map[string]string {
	names := map[string]string{}
	var calls []string // The token before each open bracket.
	for i := 1; i+2 < len(tokens); i++ {
		switch tokens[i] {
		case "(", "[", "{":
			calls = append(calls, tokens[i-1])
		case ")", "]", "}":
			calls = calls[:max(len(calls)-1, 0)]
		case "name":
			if len(calls) > 0 && tokens[i+1] == "=" {
				called := calls[len(calls)-1]
				names[called] = cmp.Or(names[called], tokens[i+2])
			}
		}
	}
	return names
}
