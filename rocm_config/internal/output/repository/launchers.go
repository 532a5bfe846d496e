package repository

import (
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/format/words"
)

// launcherDir holds a script for each of clang's tools, where those cannot find their libraries by themselves.
// They serve genrules. The driver tells the loader itself, and so starts no shell.
const launcherDir = "launchers"

// writeLaunchers returns the scripts' names in //rocm, clang's first.
func (b *builder) writeLaunchers() []string {
	if len(b.Clang.Loaded.Dirs) == 0 {
		return nil
	}
	fromScript := func(file string) string { return `"${0%/*}"/../` + words.Quote(b.place.InputName(file)) }
	var dirs, names []string
	for _, dir := range b.Clang.Loaded.Dirs {
		dirs = append(dirs, fromScript(dir))
	}
	for _, tool := range b.llvmTools() {
		if name := path.Join(launcherDir, path.Base(tool)); path.Ext(tool) != ".cfg" {
			names = append(names, name)
			b.files["rocm/"+name] = "#!/bin/sh\n# Written by rocm_config.\n" +
				"export LD_LIBRARY_PATH=" + strings.Join(dirs, ":") + `"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"` + "\n" +
				"exec " + fromScript(tool) + ` "$@"` + "\n"
		}
	}
	return names
}
