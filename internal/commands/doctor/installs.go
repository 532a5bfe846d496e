package doctor

import (
	"fmt"
	"path"
	"slices"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/tables/finding"
)

// danglingLinks reports broken symbolic links in the places where ROCm's packages make links, since removing a release
// leaves them behind.
func danglingLinks(e *checker) {
	var places []string
	for _, name := range e.h.List("/opt", "rocm") {
		places = append(places, "/opt/"+name)
	}
	roots := []string{install.DefaultRoot}
	if in := e.Config.Install; in != nil {
		roots = append(roots, in.Prefixes...)
		for _, dir := range in.LibDirs() {
			for _, c := range install.Components() {
				for _, name := range c.Libraries {
					places = append(places, path.Join(dir, name+".so"))
				}
			}
		}
	}
	for _, root := range roots {
		for _, name := range []string{"core", "bin", "include", "lib", "llvm", "amdgcn", "hip", "bin/hipcc", "bin/amdclang++"} {
			places = append(places, path.Join(root, name))
		}
	}
	var seen, where []string
	for _, p := range places {
		if target, dangling := e.h.Dangling(p); dangling {
			if link := path.Join(e.h.Real(path.Dir(p)), path.Base(p)); !slices.Contains(seen, link) {
				seen, where = append(seen, link), append(where, p+" -> "+target)
			}
		}
	}
	if where == nil {
		return
	}
	fix := "remove each link, or reinstall the package that held its target"
	if in := e.Config.Install; in != nil && slices.Equal(seen, []string{install.DefaultRoot}) && !in.Shared(in.Root()) {
		fix = "sudo ln -sfn " + in.Root() + " " + install.DefaultRoot
	}
	e.Findings.Warn(finding.DanglingLink, "found "+countOf(len(where), "link")+" whose target does not exist", fix, truncate(where)...)
}

// otherHIP returns the install at root if it has the development files of a HIP other than the chosen one, and nil
// otherwise.
func (e *checker) otherHIP(root string) (*install.Install, install.Found) {
	other := install.Open(e.h, root)
	found, ofInstall := other.HIPVersion(), e.Config.Component(install.HIP).Found
	if !found.Exists() || e.h.Same(found.From, ofInstall.From) || slices.ContainsFunc(e.Config.Install.Prefixes, func(p string) bool { return e.h.Same(p, root) }) {
		return nil, found
	}
	return other, found
}

// systemFiles returns the version and the files of another HIP in a prefix that compilers and the loader search by
// default.
func (e *checker) systemFiles(root string) (install.Found, []string) {
	other, found := e.otherHIP(root)
	if other == nil {
		return found, nil
	}
	files := []string{found.From}
	for _, c := range install.Components() {
		if lib := other.Library(c); lib.Soname != "" {
			files = append(files, e.bySoname(lib).Path)
		}
	}
	return found, files
}

func systemPrefixes() []string { return []string{"/usr/local", "/usr"} }

// systemInstall reports a second HIP in /usr or /usr/local. Releases side by side in /opt do not disturb each other,
// and are not reported.
func systemInstall(e *checker) {
	for _, root := range systemPrefixes() {
		if found, files := e.systemFiles(root); files != nil {
			e.Findings.Warn(finding.OtherInstall,
				fmt.Sprintf("%s has HIP %s, and compilers and the loader find it by default; the build uses %s", root, found, e.describeInstall()),
				"remove the packages that these files belong to, or set ROCM_PATH="+root+" to use them", truncate(files)...)
		}
	}
}

func hipccOnPath(e *checker) {
	hipcc := e.h.Which("hipcc")
	if hipcc == "" {
		return
	}
	root := install.RootAbove(path.Dir(path.Dir(e.h.Real(hipcc))))
	if other, found := e.otherHIP(root); other != nil && !slices.Contains(systemPrefixes(), root) && found.Version != e.Config.Component(install.HIP).Found.Version {
		e.Findings.Note(finding.OtherInstall, fmt.Sprintf("the hipcc on PATH is that of HIP %s in %s; the build uses %s", found, root, e.describeInstall()),
			"put "+path.Join(e.Config.Install.Root(), "bin")+" first on PATH, or set ROCM_PATH="+root, hipcc)
	}
}

func (e *checker) describeInstall() string {
	return fmt.Sprintf("HIP %s in %s", e.Config.Component(install.HIP).Found, e.Config.Install.Root())
}

// isInInstall reports whether p resolves into a prefix that holds only the install, unlike /usr.
func (e *checker) isInInstall(p string) bool {
	in := e.Config.Install
	return slices.ContainsFunc(in.Prefixes, func(prefix string) bool { return !in.Shared(prefix) && install.Within(e.h.Real(p), e.h.Real(prefix)) })
}

// lenientInstall reopens the chosen install on doctor's host, where an unreadable file counts as absent.
func (e *checker) lenientInstall() *install.Install {
	return install.Open(e.h, e.Config.Install.Prefixes...)
}

// bitcodeForXLA adds the advice for XLA that show and the repository rule also give.
func bitcodeForXLA(e *checker) {
	before := len(e.Config.Findings)
	e.Config.AdviseXLA(e.h)
	e.Findings = append(e.Findings, e.Config.Findings[before:]...)
}

// unusablePaths reports the paths that the repository rule would refuse.
func unusablePaths(e *checker) {
	if !e.Config.Findings.Failed() {
		e.Findings = append(e.Findings, repository.CheckPaths(e.h, e.Config)...)
	}
}
