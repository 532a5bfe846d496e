package doctor

import (
	"fmt"
	"path"
	"slices"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/output/repository"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// danglingLinks looks where ROCm's packages make links, since a removed release leaves them behind.
func danglingLinks(e *exam) {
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
	cure := "remove each link, or reinstall the package that it led into"
	if in := e.Config.Install; in != nil && slices.Equal(seen, []string{install.DefaultRoot}) && !in.Shared(in.Root()) {
		cure = "sudo ln -sfn " + in.Root() + " " + install.DefaultRoot
	}
	e.Findings.Warn(finding.DanglingLink, "found "+count(len(where), "link")+" to what does not exist", cure, brief(where)...)
}

// foreignHIP returns the install at root, if it has development files of another HIP than ours.
func (e *exam) foreignHIP(root string) (*install.Install, install.Found) {
	other := install.Open(e.h, root)
	found, own := other.HIPVersion(), e.Config.Component(install.HIP).Found
	if !found.Exists() || e.h.Same(found.From, own.From) || slices.ContainsFunc(e.Config.Install.Prefixes, func(p string) bool { return e.h.Same(p, root) }) {
		return nil, found
	}
	return other, found
}

// systemFiles returns the files of another HIP in a prefix that compilers and the loader search unasked.
func (e *exam) systemFiles(root string) (install.Found, []string) {
	other, found := e.foreignHIP(root)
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

// systemInstall is silent about releases side by side in /opt, which do not get in each other's way.
func systemInstall(e *exam) {
	for _, root := range systemPrefixes() {
		if found, files := e.systemFiles(root); files != nil {
			e.Findings.Warn(finding.OtherInstall,
				fmt.Sprintf("%s has HIP %s, and compilers and the loader find it without being asked; the build uses %s", root, found, e.describeInstall()),
				"remove the packages that these files belong to, or set ROCM_PATH="+root+" to use them", brief(files)...)
		}
	}
}

func hipccOnPath(e *exam) {
	hipcc := e.h.Which("hipcc")
	if hipcc == "" {
		return
	}
	root := install.RootAbove(path.Dir(path.Dir(e.h.Real(hipcc))))
	if other, found := e.foreignHIP(root); other != nil && !slices.Contains(systemPrefixes(), root) && found.Version != e.Config.Component(install.HIP).Found.Version {
		e.Findings.Note(finding.OtherInstall, fmt.Sprintf("the hipcc on PATH is that of HIP %s in %s; the build uses %s", found, root, e.describeInstall()),
			"put "+path.Join(e.Config.Install.Root(), "bin")+" first on PATH, or set ROCM_PATH="+root, hipcc)
	}
}

func (e *exam) describeInstall() string {
	return fmt.Sprintf("HIP %s in %s", e.Config.Component(install.HIP).Found, e.Config.Install.Root())
}

// isInside reports whether p leads into a prefix that holds nothing but the install.
func (e *exam) isInside(p string) bool {
	in := e.Config.Install
	return slices.ContainsFunc(in.Prefixes, func(prefix string) bool { return !in.Shared(prefix) && install.Within(e.h.Real(p), e.h.Real(prefix)) })
}

// lenientInstall reopens the chosen install on doctor's host, where an unreadable file counts as absent.
func (e *exam) lenientInstall() *install.Install {
	return install.Open(e.h, e.Config.Install.Prefixes...)
}

// bitcodeForXLA gives the advice that show and the repository rule give.
func bitcodeForXLA(e *exam) {
	before := len(e.Config.Findings)
	e.Config.AdviseXLA(e.h)
	e.Findings = append(e.Findings, e.Config.Findings[before:]...)
}

// unusablePaths finds what only the repository rule would refuse.
func unusablePaths(e *exam) {
	if !e.Config.Findings.Failed() {
		e.Findings = append(e.Findings, repository.RefusePaths(e.h, e.Config)...)
	}
}
