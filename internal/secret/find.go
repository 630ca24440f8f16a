package secret

import (
	"net/url"
	"slices"
	"strings"

	"subagy/internal/lazy"
)

var (
	// inURL finds a URL's password, a token that stands alone before its host, or conda's token in its path.
	inURL = lazy.Regexp(`://(?:[^/@:\s"']*:([^/\s"']*|[^/\s"'@:,]*[^\d/\s"'@:,][^/\s"'@:,]*/[^\s"'@:,]*[^/\s"'@])|([^/@:\s"']{20,}))@|://[^/\s]+/t/([\w-]{8,})/`)
	// parameter finds a setting in a URL's query, or in a connection string.
	parameter = lazy.Regexp(`(?:^|[?&; ])([A-Za-z][\w.-]*)=([^&;#\s"']{8,})`)
	// block finds a value that goes on below its name: YAML's blocks, and TOML's long strings.
	block   = lazy.Regexp(`^(?:[|>][+-]?[ \t\r]*\n|(?s:"""(.*?)"""|'''(.*?)'''))`)
	oneWord = lazy.Regexp(`^\s*\w[\w+/.~=-]*\s*$`)
	// assignment finds a name, and the sign after it, in the formats of tools' settings.
	assignment = lazy.Regexp(`<([\w.-]+)>|([\w.-]+)(?:["']?[ \t]*[=:][ \t]*|["']?[ \t]+["'])`)
	// notSecret matches a switch, a version, or the path of a file.
	notSecret = lazy.Regexp(`^((?i:true|false|yes|no|on|off|null|none|latest)|\d{1,3}(\.\d+)*|(~|\.\.?|/[a-z]+|/Users|/Library)/[\w./@ -]+)?$`)
	// variable finds an entry of a .env file, whose value may be quoted and then span lines.
	variable = lazy.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|\x60([^\x60]*)\x60|(.*))`)
)

// InURLs returns the passwords of the URLs in text, under the given name.
func InURLs(name, text string) []Secret {
	_, found := WithoutPasswords(name, text)
	return found
}

// WithoutPasswords returns text with no sign-in in its URLs, and what it took out.
func WithoutPasswords(name, text string) (clean string, found []Secret) {
	if !strings.Contains(text, "://") || !strings.Contains(text, "@") && !strings.Contains(text, "/t/") {
		return text, nil
	}
	clean = inURL().ReplaceAllStringFunc(text, func(match string) string {
		groups := inURL().FindStringSubmatch(match)
		value := groups[1] + groups[2] + groups[3]
		if user, _, _ := strings.Cut(match[len("://"):], ":"); groups[3] == "" && (value == "" || value == "x-oauth-basic") {
			value = user // GitHub takes a token there
		}
		found = append(found, Secret{name, value})
		if plain, err := url.PathUnescape(value); err == nil && plain != value {
			found = append(found, Secret{name, plain})
		}
		if groups[3] != "" {
			return strings.TrimSuffix(match, "t/"+value+"/")
		}
		return "://"
	})
	return clean, found
}

// InVariables returns the secrets among NAME=value entries.
func InVariables(entries []string) (found []Secret) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) >= shortest && Named(name) && !notSecret().MatchString(value) {
			found = append(found, Secret{name, value})
			if lines := strings.Split(value, "\n"); len(lines) > 1 { // output is handled by the line
				for _, line := range slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "-----") }) {
					found = append(found, Secret{name, strings.TrimSpace(line)})
				}
			}
		}
		found = slices.Concat(found, InURLs(name, value), inParameters(name, value))
	}
	return found
}

// inParameters returns the secrets in a value such as host/db?password=X or Server=a;Password=X.
func inParameters(name, value string) (found []Secret) {
	for _, match := range parameter().FindAllStringSubmatch(value, -1) {
		if words := split(match[1]); Named(match[1]) && Named(words[len(words)-1]) && !notSecret().MatchString(match[2]) && !strings.HasPrefix(match[2], "$") {
			found = append(found, Secret{name, match[2]})
		}
	}
	return found
}

// InEnvFile returns the secrets in the text of a .env file. Where the programs
// that read such files disagree about a value, it returns each reading.
func InEnvFile(text string) []Secret {
	var entries []string
	for _, match := range variable().FindAllStringSubmatch(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\uFEFF"), -1) {
		value := match[2] + match[3] + match[4]
		readings := []string{value, strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(value)}
		if bare := match[5]; bare != "" {
			beforeComment, _, _ := strings.Cut(strings.ReplaceAll(bare, "\t#", " #"), " #")
			beforeHash, _, _ := strings.Cut(bare, "#")
			readings = []string{strings.TrimSpace(beforeComment), strings.TrimSpace(beforeHash)}
		}
		for _, value := range slices.Compact(readings) {
			if !strings.HasPrefix(value, "${") && !strings.HasPrefix(value, "$(") { // it only says where to find one
				entries = append(entries, match[1]+"="+value)
			}
		}
	}
	return InVariables(entries)
}

// Scrub empties the secret values in a settings file, be it INI, TOML, YAML,
// JSON, XML or Java properties, and returns what it took out.
func Scrub(text string) (clean string, found []Secret) {
	var out strings.Builder
	for rest := text; ; {
		at := assignment().FindStringSubmatchIndex(rest)
		if at == nil {
			out.WriteString(rest)
			break
		}
		inXML := at[2] >= 0
		name, start := rest[max(at[2], at[4]):max(at[3], at[5])], at[1]
		if c := rest[start-1]; c == '"' || c == '\'' {
			start--
		}
		out.WriteString(rest[:start])
		rest = rest[start:]
		if !Named(name) && (!inXML || name != "value") { // Maven's HTTP headers are values
			continue
		}
		value, length := valueAt(rest, inXML, lineBefore(text, len(text)-len(rest)))
		if notSecret().MatchString(value) {
			continue
		}
		if found = append(found, Secret{name, value}); strings.Contains(value, "\n") { // output is handled by the line
			_, inside := Scrub(value)
			found = slices.Concat(found, inside, InKeyFile(name, value))
		}
		if !inXML && strings.ContainsAny(rest[:1], "\r\n") { // YAML needs a space after the colon
			out.WriteString(" ")
		}
		rest = rest[length:]
		if !inXML {
			out.WriteString(`""`)
		}
	}
	clean, passwords := WithoutPasswords("password", out.String())
	return clean, append(found, passwords...)
}

// lineBefore returns the part of a line that comes before an offset.
func lineBefore(text string, offset int) string {
	return text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// valueAt returns the value that text starts with, and its length with any quotes.
// lead is the line before it, which has its name.
func valueAt(text string, inXML bool, lead string) (value string, length int) {
	if inXML {
		value, _, _ = strings.Cut(text, "<")
		return strings.TrimSpace(value), len(value)
	}
	if match := block().FindStringSubmatch(text); match != nil && !strings.HasSuffix(match[0], "\n") {
		return strings.TrimSpace(match[1] + match[2]), len(match[0])
	} else if match != nil {
		return below(text, lead, true)
	}
	line, _, _ := strings.Cut(text, "\n")
	switch line = strings.TrimRight(line, " \t\r"); line {
	case "{", "[":
		return "", 0
	case "", `\`:
		return below(text, lead, line != "")
	}
	if quote := line[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(line); i++ {
			if line[i] == quote {
				return line[1:i], i + 1
			} else if line[i] == '\\' && quote == '"' {
				i++
			}
		}
	}
	return line, len(line)
}

// below returns the value on the lines after text's first, which are indented further than its name.
// Unless it is known to be a value, it must be one word to a line, below a name that stands alone.
func below(text, lead string, known bool) (value string, length int) {
	end := strings.IndexByte(text, '\n') + 1
	for start := end; end > 0 && end < len(text) && indentOf(text[end:]) > indentOf(lead); {
		line, _, _ := strings.Cut(text[end:], "\n")
		if !known && (len(strings.Fields(lead)) > 1 || !oneWord().MatchString(line)) {
			return "", 0
		}
		length = end + len(strings.TrimRight(line, "\r"))
		value, end = strings.TrimSpace(text[start:length]), end+len(line)+1
	}
	return value, length
}
