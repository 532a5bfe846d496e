package config

import (
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/finding"
)

const pinOrInstall = "pin an archive with ROCM_DISTRO_URL and ROCM_DISTRO_HASH, or install ROCm and set ROCM_PATH"

// askedNames returns the downloads that the variables of TensorFlow's rules ask for.
func askedNames(getenv func(envvar.Name) string) []xlatree.Name {
	var names []xlatree.Name
	if system, release := getenv(envvar.DistroOS), getenv(envvar.DistroRelease); system != "" && release != "" {
		names = append(names, xlatree.Name{System: system, Release: release})
	}
	if name := getenv(envvar.DistroName); name != "" {
		names = append(names, xlatree.Name{Release: name})
	}
	return names
}

// asVariables spells a name as the user gives it.
func asVariables(name xlatree.Name) string {
	if name.System == "" {
		return string(envvar.DistroName) + "=" + name.Release
	}
	return string(envvar.DistroOS) + "=" + name.System + " with " + string(envvar.DistroRelease) + "=" + name.Release
}

// installVariable returns the variable that names a local install, or "".
func installVariable(getenv func(envvar.Name) string) envvar.Name {
	for _, name := range []envvar.Name{envvar.ROCmPath, envvar.MultiplePaths} {
		if getenv(name) != "" {
			return name
		}
	}
	return ""
}

// unmetNames returns the downloads that are asked for and that nothing else outranks.
func unmetNames(getenv func(envvar.Name) string, request Request) []xlatree.Name {
	if request.OwnInstall || request.Toolkit != "" || request.ROCmPath.Value != "" {
		return nil
	}
	return slices.DeleteFunc(askedNames(getenv), func(name xlatree.Name) bool { return name.System == "" && installVariable(getenv) != "" })
}

// RefuseNamedDownloads fails on a download by name that no list supplied. Ignoring it would build
// against another ROCm than the one that was asked for.
func RefuseNamedDownloads(getenv func(envvar.Name) string, request Request) finding.List {
	var list finding.List
	for _, name := range unmetNames(getenv, request) {
		variable := envvar.DistroName
		if name.System != "" {
			variable = envvar.DistroOS
		}
		list.Error(finding.Unsupported, asVariables(name)+" asks for a download by name, which needs a local build in a tree that has "+xlatree.ListFile,
			pinOrInstall+"; then unset "+string(variable))
	}
	return list
}

// NoteNamedDownloads tells whoever examines this machine's install that a build would use another.
func NoteNamedDownloads(getenv func(envvar.Name) string, request Request) finding.List {
	var list finding.List
	for _, name := range unmetNames(getenv, request) {
		list.Note(finding.Unsupported, asVariables(name)+" asks Bazel for a download by name, and this report is of the machine's own install",
			"a tree that has "+xlatree.ListFile+" downloads it; in any other, "+pinOrInstall)
	}
	return list
}

// FindDownload looks the name that the variables give up in the first of the trees that has a list.
// The download has no archive if none is to be used.
func FindDownload(h *host.Host, trees []string) (xlatree.Download, finding.List) {
	var findings finding.List
	var list xlatree.List
	var err error
	for _, dir := range trees {
		if list, err = TreeAt(h, dir).Downloads(); list.File != "" {
			break
		}
	}
	asked := askedNames(h.Getenv)
	if list.File == "" || len(asked) == 0 {
		return xlatree.Download{}, Faults(h.Faults())
	}
	name := asked[max(slices.IndexFunc(asked, list.Has), 0)]
	local := installVariable(h.Getenv)
	if local != "" && name.System == "" && !list.NameWins {
		findings.Warn(finding.BadVariable, string(envvar.DistroName)+" is ignored, because "+string(local)+" is set", "to use the download, pass --repo_env="+string(local)+"=")
		return xlatree.Download{}, findings
	}
	if err != nil {
		findings.Error(finding.Unreadable, "cannot read the list of downloads: "+err.Error(), "write it out as strings, lists, dictionaries and structs; or "+pinOrInstall)
		return xlatree.Download{}, findings
	}
	if !list.Has(name) {
		var known []string
		for _, other := range list.Names() {
			known = append(known, "it has "+asVariables(other))
		}
		findings.Error(finding.BadVariable, asVariables(name)+" is not in "+list.File, "choose one that it has, or add this one to it; or "+pinOrInstall, known...)
		return xlatree.Download{}, findings
	}
	download, err := list.Get(name)
	if err != nil {
		findings.Error(finding.Unreadable, "the entry for "+asVariables(name)+" in "+list.File+" cannot be used", "correct it", strings.Split(err.Error(), "\n")...)
		return xlatree.Download{}, findings
	}
	if local != "" {
		findings.Warn(finding.BadVariable, string(local)+" is ignored, because this tree prefers "+asVariables(name), "unset one of them")
	}
	return download, findings
}
