package config

import (
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

const pinOrInstallFix = "pin an archive with ROCM_DISTRO_URL and ROCM_DISTRO_HASH, or install ROCm and set ROCM_PATH"

// requestedDownloads returns the ROCm downloads that are selected by name, through the variables of TensorFlow's rules.
func requestedDownloads(getenv func(envvar.Name) string) []xlatree.Name {
	var names []xlatree.Name
	if system, release := getenv(envvar.DistroOS), getenv(envvar.DistroRelease); system != "" && release != "" {
		names = append(names, xlatree.Name{System: system, Release: release})
	}
	if name := getenv(envvar.DistroName); name != "" {
		names = append(names, xlatree.Name{Release: name})
	}
	return names
}

// asVariables returns the variable settings that select a download, for a message.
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

// unresolvedDownloads returns the requested downloads that no other choice of an install overrides.
func unresolvedDownloads(getenv func(envvar.Name) string, request Request) []xlatree.Name {
	if request.IgnoreInstallVariables || request.Toolkit != "" || request.ROCmPath.Value != "" {
		return nil
	}
	return slices.DeleteFunc(requestedDownloads(getenv), func(name xlatree.Name) bool { return name.System == "" && installVariable(getenv) != "" })
}

// RefuseNamedDownloads reports an error for a requested download that the rules did not fetch. Ignoring it would build
// against another ROCm than the user asked for.
func RefuseNamedDownloads(getenv func(envvar.Name) string, request Request) finding.List {
	var list finding.List
	for _, name := range unresolvedDownloads(getenv, request) {
		variable := envvar.DistroName
		if name.System != "" {
			variable = envvar.DistroOS
		}
		list.Error(finding.Unsupported, asVariables(name)+" asks for a download by name, which needs a local build in a tree that has "+xlatree.ListFile,
			pinOrInstallFix+"; then unset "+string(variable))
	}
	return list
}

// NoteNamedDownloads warns the reader of doctor's report that a build would download a ROCm, and not use the local
// install.
func NoteNamedDownloads(getenv func(envvar.Name) string, request Request) finding.List {
	var list finding.List
	for _, name := range unresolvedDownloads(getenv, request) {
		list.Note(finding.Unsupported, asVariables(name)+" asks Bazel for a download by name, and this report describes the local install instead",
			"a tree that has "+xlatree.ListFile+" downloads it; in any other, "+pinOrInstallFix)
	}
	return list
}

// findNamedDownload looks up the requested download in the first of the checkouts that has a list of downloads. The result
// has no archives if no download is to be used.
func findNamedDownload(h *host.Host, trees []string) (xlatree.Download, finding.List) {
	var findings finding.List
	var list xlatree.List
	var err error
	for _, dir := range trees {
		if list, err = TreeAt(h, dir).Downloads(); list.File != "" {
			break
		}
	}
	asked := requestedDownloads(h.Getenv)
	if list.File == "" || len(asked) == 0 {
		return xlatree.Download{}, ReadErrors(h.Faults())
	}
	name := asked[max(slices.IndexFunc(asked, list.Has), 0)]
	local := installVariable(h.Getenv)
	if local != "" && name.System == "" && !list.NameWins {
		findings.Warn(finding.BadVariable, string(envvar.DistroName)+" is ignored, because "+string(local)+" is set",
			"to use the download, pass --repo_env="+string(local)+"=")
		return xlatree.Download{}, findings
	}
	if err != nil {
		findings.Error(finding.Unreadable, "cannot read the list of downloads: "+err.Error(),
			"correct the list, which may use nothing of Bazel's but struct; or "+pinOrInstallFix)
		return xlatree.Download{}, findings
	}
	if !list.Has(name) {
		var known []string
		for _, other := range list.Names() {
			known = append(known, "listed: "+asVariables(other))
		}
		findings.Error(finding.BadVariable, asVariables(name)+" is not in "+list.File,
			"choose a download that is listed there, or add this one; or "+pinOrInstallFix, known...)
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
