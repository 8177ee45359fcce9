package manifest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pythonToken matches a comment, a string, a word or a sign.
var pythonToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S`)
})

// parseSetupPy runs nothing. It finds the name that setup is given, or else the constant NAME.
// A wrong name is worse than none, since it rules records out. So it must be one literal, or a constant that only ever holds one.
func parseSetupPy(content []byte) declared {
	var tokens []string
	script := pythonToken().ReplaceAllStringFunc(string(content), func(token string) string {
		if strings.HasPrefix(token, "#") {
			return ""
		}
		tokens = append(tokens, token)
		return token
	})
	values := nameArguments(tokens)
	if values == nil {
		values = []string{"NAME"}
	}
	if constant := firstGroup(`^(\w+)$`, sole(values)); constant != "" {
		values = nil
		for _, found := range regexp.MustCompile(`(?m)^[ \t]*`+constant+`\s*(?::\s*\w+\s*)?(\+?=.*)`).FindAllStringSubmatch(script, -1) {
			if value := strings.Trim(found[1], "= \t\r"); strings.TrimRight(value, ",)") != constant { // Else it is the argument itself.
				values = append(values, value)
			}
		}
	}
	return declared{name: firstGroup(`^['"]([\w.-]+)['"]$`, sole(values))}
}

// sole returns the value that all of some are, or "".
func sole(values []string) string {
	if values = slices.Compact(values); len(values) != 1 {
		return ""
	}
	return values[0]
}

// nameArguments returns each argument "name" that setup gets, directly or from a dict. One of several tokens is "".
func nameArguments(tokens []string) []string {
	names := map[string][]string{} // By the function that is called, or the dict that is filled.
	calls := []string{""}
	for i := 1; i+1 < len(tokens); i++ {
		called := calls[len(calls)-1]
		switch tokens[i] {
		case "(", "[", "{":
			called = tokens[i-1]
			if i >= 3 && (called == "dict" || called == "update") { // As in "facts = dict(" and "facts.update(".
				called = tokens[i-3]
			}
			calls = append(calls, called)
		case ")", "]", "}":
			calls = calls[:max(len(calls)-1, 1)]
		case "*":
			if given := names[tokens[i+1]]; given != nil && tokens[i-1] == "*" {
				names[called] = append(names[called], sole(slices.Clone(given)))
			}
		case "name":
			if i+3 < len(tokens) && tokens[i+1] == "=" {
				value := ""
				if tokens[i+3] == "," || tokens[i+3] == ")" {
					value = tokens[i+2]
				}
				names[called] = append(names[called], value)
			}
		}
	}
	return names["setup"]
}
