package proc

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed seatbelt.sb
var baseProfile string

const (
	// keychainServices hand out logins, so only a command that is given the keychain's files may ask them.
	keychainServices = `(allow mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc") (global-name "com.apple.secd"))` + "\n"
	listFolders      = "(allow file-read-data (vnode-type DIRECTORY))\n"
)

// seatbeltArgs returns the arguments that make macOS's sandbox-exec enforce
// rules. Paths go in as parameters, so that none is read as part of the profile.
// It is built on every system so that it can be tested on any.
func seatbeltArgs(rules *Rules) []string {
	type clause struct{ action, path string }
	var clauses []clause
	for _, path := range rules.Writable {
		clauses = append(clauses, clause{"allow file-read-data file-write* file-link", path})
	}
	for _, path := range rules.Readable {
		clauses = append(clauses, clause{"allow file-read-data", path})
	}
	for _, path := range rules.Touchable {
		clauses = append(clauses, clause{"allow file-write-times", path})
	}
	for _, path := range slices.Concat(rules.Protected, rules.Sealed) {
		clauses = append(clauses, clause{"deny file-write* file-link", path})
	}
	for _, path := range rules.Unreadable {
		clauses = append(clauses, clause{"deny file-read-data file-write* file-link", path})
	}
	// The last clause that matches decides, so inner paths go after outer ones,
	// and of two for the same path the denial goes last.
	slices.SortStableFunc(clauses, func(a, b clause) int { return cmp.Compare(len(a.path), len(b.path)) })

	var args []string
	var profile strings.Builder
	profile.WriteString(baseProfile)
	if slices.ContainsFunc(slices.Concat(rules.Readable, rules.Writable), func(path string) bool { return strings.Contains(path, "/Library/Keychains") }) {
		profile.WriteString(keychainServices)
	}
	for i, c := range clauses {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, c.path))
		fmt.Fprintf(&profile, "(%s (subpath (param \"P%d\")))\n", c.action, i)
	}
	profile.WriteString(listFolders)
	return append(args, "-p", profile.String())
}
