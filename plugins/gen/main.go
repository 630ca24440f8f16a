// Command gen renders plugins/source into each host's plugin, under
// plugins/hosts, and into the manifests at the root of the repository.
// `go generate` runs it in plugins/.
package main

import (
	"log"
	"os"
	"path/filepath"

	"subagy/plugins"
)

func main() {
	if err := generate(".."); err != nil {
		log.Fatal(err)
	}
}

func generate(repo string) error {
	files, err := render(os.DirFS(filepath.Join(repo, "plugins/source")))
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(repo, outDir)); err != nil {
		return err
	}
	for name, text := range files {
		if err := plugins.WriteFile(filepath.Join(repo, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
