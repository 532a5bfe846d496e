package repository

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/format/words"
)

// toolkitFiles returns the files of a pinned toolkit that compiling and linking read, apart from ROCm's headers.
func (b *builder) toolkitFiles() []string {
	if !b.place.Pinned() {
		return nil
	}
	steps := b.Clang.Probe.Steps
	paths := append(b.llvmTools(), steps.Linker, steps.Bundler, b.Bitcode.Dir, b.Component(install.HIP).Library.Path)
	paths = append(paths, b.Clang.SharedLibraries.Files...)
	if dir := b.Clang.ResourceDir; dir != "" {
		paths = append(paths, dir+"/include", dir+"/share", dir+"/lib/linux", dir+"/lib/"+b.Clang.Probe.Triple)
	}
	for _, dir := range append(b.Install.LibDirs(), b.Clang.Prefix()+"/lib") {
		for _, name := range b.h.List(dir, "lib") {
			if stem, _, shared := strings.Cut(name, ".so"); shared && (strings.HasPrefix(stem, "libLLVM") || stem == "libclang-cpp") {
				paths = append(paths, path.Join(dir, name))
			}
		}
		for _, name := range b.h.List(dir+"/rocm_sysdeps/lib", "lib") {
			paths = append(paths, path.Join(dir, "rocm_sysdeps/lib", name))
		}
	}
	var entries []install.Entry
	for _, p := range paths {
		if b.place.IsInput(p) {
			entries = append(entries, install.Entry{Name: b.place.InputName(p), Path: p})
		}
	}
	var names []string
	for _, file := range install.Files(b.h.Lenient(), entries) {
		if validInLabel(file.Name) {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// launcherDir holds a wrapper script for each of a pinned clang's tools that needs LD_LIBRARY_PATH. The scripts are for
// genrules: the driver sets the variable itself, and so starts no shell.
const launcherDir = "launchers"

// writeLaunchers writes the scripts and returns their names in //rocm, clang's first.
func (b *builder) writeLaunchers() []string {
	if len(b.Clang.SharedLibraries.Dirs) == 0 {
		return nil
	}
	fromScript := func(file string) string { return `"${0%/*}"/../` + words.Quote(b.place.InputName(file)) }
	var dirs, names []string
	for _, dir := range b.Clang.SharedLibraries.Dirs {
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
