package plugins

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"
)

const (
	codexMarket = "subagy-marketplace"
	codexPlugin = "subagy@" + codexMarket

	trustNote = `Codex skips the plugin's hooks until you accept its "Hooks need review" prompt, and asks again after each update. The hooks remind the planner of finished jobs and run the review gate.`
)

type codex struct {
	program
	home string
}

func (c codex) location(ctx context.Context) (string, error) {
	var list struct {
		Installed []struct{ PluginID, Version string }
	}
	err := c.plugin(ctx, &list, "list", "--json")
	for _, p := range list.Installed {
		if p.PluginID == codexPlugin {
			return filepath.Join(c.home, "plugins/cache", codexMarket, "subagy", p.Version), nil
		}
	}
	return "", err
}

func (c codex) add(ctx context.Context, dir string) error {
	source, err := c.source()
	if err == nil && source != "" && !sameFile(source, dir) { // Codex refuses a second source for one name
		err = c.plugin(ctx, nil, "marketplace", "remove", codexMarket)
	}
	if err != nil {
		return err
	}
	if err := c.plugin(ctx, nil, "marketplace", "add", dir); err != nil {
		return err
	}
	return c.plugin(ctx, nil, "add", codexPlugin)
}

func (c codex) remove(ctx context.Context) error {
	if source, err := c.source(); err != nil || source == "" {
		return err
	}
	if err := c.plugin(ctx, nil, "remove", codexPlugin); err != nil {
		return err
	}
	return c.plugin(ctx, nil, "marketplace", "remove", codexMarket)
}

// source is where Codex takes our marketplace from, or "". It is read from the
// settings because Codex's own listing fails once a source's folder is gone.
func (c codex) source() (string, error) {
	name := filepath.Join(c.home, "config.toml")
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var config struct {
		Marketplaces map[string]struct{ Source string }
	}
	if err := toml.Unmarshal(data, &config); err != nil {
		return "", &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return config.Marketplaces[codexMarket].Source, nil
}
