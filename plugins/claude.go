package plugins

import (
	"cmp"
	"context"
	"slices"
)

const (
	claudeMarket = "subagy"
	claudePlugin = "subagy@" + claudeMarket
)

type claude struct{ program }

func (c claude) location(ctx context.Context) (string, error) {
	var list []struct{ ID, Scope, InstallPath, ReadFromFolder string }
	err := c.plugin(ctx, &list, "list", "--json")
	for _, p := range list {
		if p.ID == claudePlugin && p.Scope == "user" {
			return cmp.Or(p.ReadFromFolder, p.InstallPath), nil
		}
	}
	return "", err
}

// add relies on Claude Code to point a marketplace of the same name at dir.
// The update replaces a copy that came from the old source.
func (c claude) add(ctx context.Context, dir string) error {
	for _, args := range [][]string{{"marketplace", "add", dir}, {"install", claudePlugin}, {"update", claudePlugin}} {
		if err := c.plugin(ctx, nil, args...); err != nil {
			return err
		}
	}
	return nil
}

// remove drops the marketplace, which takes its plugin with it.
func (c claude) remove(ctx context.Context) error {
	type market struct{ Name string }
	var markets []market
	if err := c.plugin(ctx, &markets, "marketplace", "list", "--json"); err != nil || !slices.Contains(markets, market{claudeMarket}) {
		return err
	}
	return c.plugin(ctx, nil, "marketplace", "remove", claudeMarket)
}
