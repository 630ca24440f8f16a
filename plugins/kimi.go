package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// kimi has no command for plugins, so we edit its list of them.
type kimi struct{ file string }

type kimiEntry struct {
	ID          string `json:"id"`
	Root        string `json:"root"`
	Source      string `json:"source"`
	Enabled     bool   `json:"enabled"`
	InstalledAt string `json:"installedAt"`
}

// kimiList is that file, with all that is not ours left undecoded.
type kimiList struct {
	fields map[string]json.RawMessage
	others []json.RawMessage
	ours   kimiEntry
}

func (k kimi) location(context.Context) (string, error) {
	list, err := k.read()
	return list.ours.Root, err
}

func (k kimi) add(_ context.Context, dir string) error {
	root := filepath.Join(dir, "kimi")
	list, err := k.read()
	if err != nil || list.ours.Root == root && list.ours.Enabled {
		return err
	}
	ours, err := json.Marshal(kimiEntry{"subagy", root, "local-path", true, time.Now().UTC().Format(time.RFC3339)})
	if err != nil {
		return err
	}
	return k.write(list.fields, append(list.others, ours))
}

func (k kimi) remove(context.Context) error {
	list, err := k.read()
	if err != nil || list.ours.ID == "" {
		return err
	}
	return k.write(list.fields, list.others)
}

func (k kimi) read() (list kimiList, err error) {
	data, err := os.ReadFile(k.file)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = []byte(`{"version": 1, "plugins": []}`), nil
	}
	if err != nil {
		return list, err
	}
	if json.Unmarshal(data, &list.fields) != nil || json.Unmarshal(list.fields["plugins"], &list.others) != nil {
		return list, fmt.Errorf("%s is not a list of plugins; mend or remove it", k.file)
	}
	list.others = slices.DeleteFunc(list.others, func(raw json.RawMessage) bool {
		var entry kimiEntry
		if json.Unmarshal(raw, &entry) != nil || entry.ID != "subagy" {
			return false
		}
		list.ours = entry
		return true
	})
	return list, nil
}

func (k kimi) write(fields map[string]json.RawMessage, entries []json.RawMessage) (err error) {
	if fields["plugins"], err = json.Marshal(entries); err != nil {
		return err
	}
	data, err := json.MarshalIndent(fields, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(k.file, append(data, '\n'))
}
