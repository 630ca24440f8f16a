package source

import (
	"slices"
	"testing"
)

func TestDangling(t *testing.T) {
	removed := []string{"src/app/helper.py", "src/app/logging.py", "lib/config.js", "lib/util/index.ts", "lib/moved.js", "lib/Old.vue", "src/app/split.py"}
	for file, want := range map[File]bool{
		{"src/app/a.py", "from app import other, helper as h"}:        true,
		{"src/app/a.py", "from app import (\n  other,\n  helper,\n)"}: true,
		{"src/app/a.py", "def f():\n  import os, app.helper"}:         true,
		{"src/app/sub/a.py", "from ..helper import x"}:                true,
		{"src/app/a.py", "from . import helper"}:                      true,
		{"src/app/a.py", "import logging"}:                            false,
		{"src/app/a.py", "from other import helper # app.helper"}:     false,
		{"lib/a.js", "const c = require('./config')"}:                 true,
		{"bin/a.ts", "import { x } from '../lib/util'"}:               true,
		{"lib/a.js", "require('./config.json')"}:                      false,
		{"bin/a.js", "require('./config')"}:                           false,
		{"lib/App.vue", "<script>import c from './config'</script>"}:  true,
		{"lib/a.js", "import Old from './Old.vue'"}:                   true,
		{"src/app/split/a.py", "from app.split import b"}:             false,
		{"lib/a.js", "import './moved.js'"}:                           false,
	} {
		remaining := []File{file, {Path: "src/__init__.py"}, {Path: "src/app/__init__.py"}, {Path: "lib/moved.ts"}}
		if found := Dangling(removed, slices.Values(remaining)); len(found) > 0 != want {
			t.Errorf("%s, %q: %v", file.Path, file.Text, found)
		}
	}
	inlined := []File{{"app/__init__.py", "def helper(): pass"}, {"a.py", "from app import helper"}}
	if found := Dangling([]string{"app/helper.py"}, slices.Values(inlined)); found != nil {
		t.Errorf("a name that its package now holds is missed: %v", found)
	}
}
