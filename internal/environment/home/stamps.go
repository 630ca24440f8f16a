package home

import (
	"encoding/json"
	"fmt"
	"os"
)

// stamps tell whether files have changed.
type stamps map[string]string

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func (s stamps) add(paths ...string) {
	for _, path := range paths {
		s[path] = stampOf(path)
	}
}

func (s stamps) current() bool {
	for path, old := range s {
		if stampOf(path) != old {
			return false
		}
	}
	return true
}

func readJSON(file string, into any) {
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, into) // what is missing or broken is made again
}

func writeJSON(file string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return update(file, string(text))
}
