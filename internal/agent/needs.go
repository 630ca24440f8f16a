package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// sharedInstructions are the skills and rules that many agents read.
const sharedInstructions = ".agents"

// inHome makes paths under the user's home folder; with no home there are none.
func inHome(paths ...string) []string {
	return within(os.Getenv("HOME"), paths...)
}

// within makes paths under dir, or none unless dir is absolute.
func within(dir string, paths ...string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	joined := make([]string, len(paths))
	for i, path := range paths {
		joined[i] = filepath.Join(dir, path)
	}
	return joined
}

// stateDir is a program's own folder: where the variable says, or else under home.
func stateDir(variable, usual string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(os.Getenv("HOME"), usual))
}

const gcloudState = ".config/gcloud"

// cloudLogin names Google Cloud's credentials: a key file if one is named, and
// gcloud's own if one of the variables says that the program signs in with them.
func cloudLogin(variables ...string) []string {
	keyFile := named("GOOGLE_APPLICATION_CREDENTIALS")
	for _, name := range variables {
		if os.Getenv(name) != "" {
			return append(inHome(gcloudState), keyFile...)
		}
	}
	return keyFile
}

// named returns the absolute paths that the variables hold.
func named(variables ...string) (paths []string) {
	for _, name := range variables {
		if path := os.Getenv(name); filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// keychain is where a program on macOS keeps its login, and saves a renewed one.
func keychain() []string {
	if runtime.GOOS != "darwin" {
		return nil
	}
	return inHome("Library/Keychains")
}
