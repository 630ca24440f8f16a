package config

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
)

// CreateRepo writes RepoFile in the checkout whose top is root. It fails if there is one.
func CreateRepo(root string, r Repo) error {
	text, err := toml.Marshal(struct {
		Setup  []string `toml:"setup,multiline,omitempty" comment:"Run in each tree of a job, to install what your checkout lacks."`
		Checks []string `toml:"checks,multiline" comment:"Run on every job's commit, before the checks of its plan."`
	}{r.Setup, r.Checks})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(root, RepoFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(file.Name())
	}
	return err
}
