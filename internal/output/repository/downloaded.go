package repository

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/policy/placement"
)

// compilerFiles returns the programs of a downloaded toolkit's clang, and the libraries that they load.
func (b *builder) compilerFiles() []string {
	if !b.place.Downloaded() {
		return nil
	}
	tools := b.Clang.Probe.Tools
	paths := slices.Concat(b.llvmTools(), []string{tools.Linker, tools.Bundler}, b.Clang.SharedLibraries.Files)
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
	return b.inputNames(paths)
}

// toolkitFiles returns the other files of a downloaded toolkit that compiling and linking read, apart from ROCm's headers.
func (b *builder) toolkitFiles() []string {
	if !b.place.Downloaded() {
		return nil
	}
	paths := []string{b.Bitcode.Dir, b.Component(install.HIP).Library.Path}
	if dir := b.Clang.ResourceDir; dir != "" {
		paths = append(paths, dir+"/include", dir+"/share", dir+"/lib/linux", dir+"/lib/"+b.Clang.Probe.Triple)
	}
	return b.inputNames(paths)
}

// foreignDir holds a header for each ROCm header that only this machine's own install has.
const foreignDir = "rocm/foreign"

// refuseForeignHeaders keeps a cc_library from falling back on the ROCm in /usr/include where a downloaded toolkit lacks a header.
// The header may also be in a group of the lock, whose directory can come later in the search.
func (b *builder) refuseForeignHeaders() {
	if !b.place.Downloaded() {
		return
	}
	h := b.h.Lenient()
	for _, dir := range toolkit.SystemIncludeDirs {
		for _, top := range b.Install.ROCmIncludeNames() {
			names := []string{"."}
			if h.IsDir(path.Join(dir, top)) {
				names = b.survey(path.Join(dir, top)).Files
			} else if !h.IsFile(path.Join(dir, top)) {
				continue
			}
			for _, name := range names {
				if name = path.Join(top, name); validInLabel(name) && !strings.ContainsAny(name, `">`) && !b.hasHeader(name) {
					b.files[path.Join(foreignDir, name)] = fmt.Sprintf(foreignHeader, name, placement.IncludeView)
				}
			}
		}
	}
}

const foreignHeader = `#if __has_include(<%[2]s/%[1]s>)
#include <%[2]s/%[1]s>
#else
#error "This source is compiled with a downloaded toolkit, and %[1]s would be that of this machine's own ROCm. \
Add that library to deps, as with @rocm//:rocrand, and see that the toolkit has it. List a project's own copy before ROCm's libraries."
#endif
`

// hasHeader reports whether the install has a file in its include directory.
func (b *builder) hasHeader(name string) bool {
	return slices.ContainsFunc(b.includes, func(entry install.Entry) bool {
		return install.Within(name, entry.Name) && b.h.Lenient().IsFile(entry.Path+name[len(entry.Name):])
	})
}

// inputNames returns the names in //rocm of those files, in and below some paths, that are a downloaded toolkit's.
func (b *builder) inputNames(paths []string) []string {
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

// launcherDir holds a wrapper script for each of a downloaded clang's tools that needs LD_LIBRARY_PATH. The scripts are for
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
