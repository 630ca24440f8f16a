package secret

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"subagy/internal/lazy"
)

var (
	// secretWords count alone, and secretEndings also at the end of a longer word, as in PGPASSWORD.
	secretWords   = strings.Fields("pass pwd pw pat dsn auth salt cookie headers")
	secretEndings = strings.Fields("key keys token tokens secret secrets password passwords passwd passphrase credential credentials authorization")
	// publicWords mark a key that is meant to be seen, and ordinaryWords only end like a secret.
	publicWords   = strings.Fields("public publishable")
	ordinaryWords = strings.Fields("monkey turkey hockey hotkey hotkeys")
	// aboutWords end a name that describes a secret without being one, as TOKEN_URL does.
	aboutWords = strings.Fields(`url uri endpoint host domain port path file dir name user username email region issuer audience
		provider providers type method mode algorithm ttl expiry expiration length prefix enabled sock`)
)

// Named reports whether the name of a variable or setting says that its value is secret.
func Named(name string) bool {
	words := split(name)
	switch {
	case len(words) == 0 || slices.Equal(words, []string{"pwd"}):
		return false
	case slices.Contains(words, "webhook") && !slices.Contains(words, "path"): // its address is all that it takes to use it
		return true
	case slices.Contains(aboutWords, words[len(words)-1]):
		return false
	}
	public := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(publicWords, word) })
	return slices.ContainsFunc(words, func(word string) bool {
		if slices.Contains(ordinaryWords, word) || public && word == "key" {
			return false
		}
		return slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// split returns the words of a name, in lower case, however they are joined.
func split(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

var (
	envFiles    = strings.Fields(".env .env.* .env-* .env_* *.env .envrc .envrc.* .dev.vars .dev.vars.* .flaskenv")
	secretFiles = strings.Fields(`*.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.kdbx id_rsa id_ecdsa id_ed25519
		*.tfvars *.tfvars.json *.tfstate *.tfstate.* .netrc .pgpass .htpasswd kubeconfig`)
)

// EnvFile reports whether a file's name is of the kind that holds variables.
func EnvFile(file string) bool { return matches(envFiles, file) }

// File reports whether the name of a file or folder says that it holds secrets.
func File(file string) bool {
	base := path.Base(file)
	return EnvFile(file) || matches(secretFiles, file) || Named(strings.TrimSuffix(base, path.Ext(base[1:])))
}

func matches(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToLower(path.Base(file)))
		return matched
	})
}

// InKeyFile returns the lines of a file, named as a secret, that are one long word: a bare token, or a part of a key.
func InKeyFile(file, text string) (found []Secret) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); keyLine().MatchString(line) && strings.ContainsAny(line, "0123456789") {
			found = append(found, Secret{path.Base(file), line})
		}
	}
	return found[:min(len(found), 60)] // a bundle of certificates would slow every search
}

var keyLine = lazy.Regexp(`^[\w+/.~-]{12,}=*$`)
