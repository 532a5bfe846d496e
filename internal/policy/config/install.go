package config

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// hipMarkerFiles lists, for a message, the files that mark a directory as a ROCm install.
const hipMarkerFiles = "include/hip/hip_version.h, share/hip/version, bin/.hipVersion or lib/libamdhip64.so"

// chooseInstall uses the install that the user named, or reports why it cannot. It searches only if none was named.
func (r *resolver) chooseInstall() {
	if r.request.Lock != nil {
		r.useLock()
		return
	}
	if r.request.Toolkit != "" {
		r.useDownloadedToolkit(r.h.Abs(r.request.Toolkit))
		return
	}
	if r.request.IgnoreInstallVariables {
		r.useNamedInstall(r.request.ROCmPath, nil, "")
		return
	}
	root := r.flagOrVariable(r.request.ROCmPath, envvar.ROCmPath)
	otherPrefixes := r.h.Dirs(envvar.MultiplePaths)
	hipPath := r.h.Getenv(envvar.HIPPath)
	switch {
	case root.Value != "":
	case len(otherPrefixes) > 0:
		i := slices.IndexFunc(otherPrefixes, func(p string) bool { return install.Open(r.h, p).HIPVersion().Exists() })
		root = UserValue{otherPrefixes[max(i, 0)], origin.Variable(envvar.MultiplePaths)}
	case hipPath != "":
		root = UserValue{r.h.Abs(hipPath), origin.Variable(envvar.HIPPath)}
		if above := install.RootAbove(root.Value); len(install.Open(r.h, above).Releases()) > 0 {
			root.Value = above // Old releases have HIP in /opt/rocm/hip.
		}
	default:
		r.searchInstall()
		return
	}
	r.useNamedInstall(root, otherPrefixes, hipPath)
}

// firstWithHIP returns the first candidate that has HIP's development files, or else the first that has only its
// library.
func (r *resolver) firstWithHIP(candidates iter.Seq[install.Candidate]) (chosen install.Candidate, tried []string) {
	for _, read := range []func(*install.Install) install.Found{(*install.Install).HIPVersion, (*install.Install).RuntimeVersion} {
		tried = nil
		for c := range candidates {
			view := r.h
			if c.Guess {
				view = r.h.Lenient()
			}
			if view.IsDir(c.Root) && read(install.Open(view, c.Root)).Exists() {
				return c, tried
			}
			tried = append(tried, c.Root)
		}
	}
	return install.Candidate{}, tried
}

func asCandidates(roots iter.Seq[string]) iter.Seq[install.Candidate] {
	return func(yield func(install.Candidate) bool) {
		roots(func(root string) bool { return yield(install.Candidate{Root: root}) })
	}
}

// useInstall makes these prefixes the install, and reports whether they have HIP.
func (r *resolver) useInstall(from origin.Origin, prefixes ...string) bool {
	r.Install, r.InstallFrom = install.Open(r.h, prefixes...), from
	if r.hipVersion = r.Install.HIPVersion(); !r.hipVersion.Exists() {
		r.hipVersion = r.Install.RuntimeVersion()
	}
	return r.hipVersion.Exists()
}

func (r *resolver) searchInstall() {
	chosen, tried := r.firstWithHIP(install.Candidates(r.h))
	if chosen.Root != "" {
		r.useInstall(chosen.From, chosen.Root)
		if strings.HasPrefix(chosen.Root, install.DefaultRoot+"-") {
			r.Findings.Note(finding.InstallChosen, "using "+chosen.Root+": "+install.DefaultRoot+" "+r.whyNoInstall(install.DefaultRoot),
				"to use another, set ROCM_PATH")
		}
	} else if r.need.requiresHIP() || r.need.Bitcode && r.namedBitcode().Value == "" {
		var where []string
		for _, root := range tried {
			where = append(where, root+" "+r.whyNoInstall(root))
		}
		r.Findings.Error(finding.NoInstall, "no ROCm install was found; one needs HIP: "+hipMarkerFiles,
			"install ROCm, or set ROCM_PATH to where it is (in .bazelrc: "+RepoEnv(envvar.ROCmPath, "DIR")+")",
			append(where, "also searched: /opt/rocm-*, ROCm's tools on PATH, CONDA_PREFIX, VIRTUAL_ENV")...)
	}
}

// whyNoInstall says why root is not an install, in words that follow its path, such as "does not exist".
func (r *resolver) whyNoInstall(root string) string {
	if target, ok := r.h.Dangling(root); ok {
		return "is a link to " + target + ", which does not exist"
	}
	switch info, err := r.h.Stat(root); {
	case host.Absent(err):
		return "does not exist"
	case err != nil:
		return "cannot be read"
	case !info.Mode.IsDir():
		return "is not a directory"
	}
	return "has no HIP"
}

func (r *resolver) useDownloadedToolkit(dir string) {
	if chosen, _ := r.firstWithHIP(asCandidates(install.Unpacked(r.h, dir))); chosen.Root != "" {
		r.useInstall(origin.DownloadedToolkit, chosen.Root)
		r.Install.Trees = r.request.Trees
		return
	}
	r.Findings.Error(finding.BadInstall, "the downloaded toolkit has no HIP: "+hipMarkerFiles,
		"pin an archive of a whole ROCm, with its root at the top, one directory down, or in usr or opt/rocm*",
		"its top directory has: "+strings.Join(r.h.List(dir, ""), " "))
}

func (r *resolver) useNamedInstall(named UserValue, otherPrefixes []string, hipPath string) {
	root := r.h.Abs(named.Value)
	if chosen, _ := r.firstWithHIP(asCandidates(install.Inside(r.h, root))); chosen.Root != "" {
		root = chosen.Root
	} else if hipPath != "" && named.By != origin.Variable(envvar.HIPPath) && r.h.IsDir(root) && len(install.Open(r.h, root).Releases()) > 0 {
		otherPrefixes = append(otherPrefixes, r.h.Abs(hipPath)) // This ROCm has HIP in a separate prefix.
	}
	prefixes := []string{root}
	for _, prefix := range otherPrefixes {
		if !r.h.IsDir(prefix) {
			r.Findings.Error(finding.BadInstall, "a prefix of the install, "+prefix+", "+r.whyNoInstall(prefix),
				"correct "+string(envvar.MultiplePaths)+" or "+string(envvar.HIPPath))
		} else if !slices.ContainsFunc(prefixes, func(p string) bool { return r.h.Same(p, prefix) }) {
			prefixes = append(prefixes, prefix)
		}
	}
	usable := r.h.IsDir(root) && r.useInstall(named.By, prefixes...)
	if !usable && r.Install != nil && !r.need.requiresHIP() {
		usable = len(r.Install.Bitcodes()) > 0
	}
	if !usable {
		r.refuseNamedInstall(named, root)
		return
	}
	if hipPath != "" {
		r.checkHIPPath(r.h.Abs(hipPath))
	}
}

func (r *resolver) refuseNamedInstall(named UserValue, root string) {
	var where []string
	if r.Install != nil {
		where = finding.Labelled("looked for", []string{hipMarkerFiles})
	}
	r.Install = nil
	fix := "set " + named.By.String() + " to the root of a ROCm install"
	if !r.request.IgnoreInstallVariables {
		if all := NamesToUnset(r.h, named.By); all == named.By.String() {
			fix += ", or leave it unset to search"
		} else {
			fix += ", or unset " + all + " to search"
		}
	}
	if other, _ := r.firstWithHIP(install.Candidates(r.h.Lenient())); other.Root != "" {
		fix += "; there is one in " + other.Root
	}
	r.Findings.Error(finding.BadInstall, fmt.Sprintf("%s names %s, which %s", named.By, root, r.whyNoInstall(root)), fix, where...)
}

// checkHIPPath warns if HIP_PATH names a HIP outside the install. The build ignores that HIP.
func (r *resolver) checkHIPPath(dir string) {
	isHIPPath := func(prefix string) bool { return r.h.Same(prefix, dir) || r.h.Same(path.Join(prefix, "hip"), dir) }
	if !slices.ContainsFunc(r.Install.Prefixes, isHIPPath) && !install.Within(r.Install.Root(), dir) {
		r.Findings.Warn(finding.MixedInstalls, "HIP_PATH names "+dir+", which is not part of "+r.Install.Root()+", and is ignored",
			"unset HIP_PATH: hipcc and CMake would mix the two")
	}
}
