package doctor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// missingRocBLASKernels reports the targets on which rocBLAS would abort at its first matrix product.
func missingRocBLASKernels(e *checker) {
	dir := e.tensileDir()
	present := e.tensileProcessors(dir)
	var missing []string
	for _, t := range e.realTargets() {
		served := slices.ContainsFunc(present, func(name string) bool { return gfx.Target{Processor: name}.RunsOn(t) })
		if !served && !config.IsPortable(t) {
			missing = appendNew(missing, t.Processor)
		}
	}
	if present == nil || missing == nil {
		return
	}
	fix := "use a rocBLAS that was built for " + strings.Join(missing, ", ")
	if i := slices.IndexFunc(e.GPUs, func(g GPU) bool { return g.RunsAs == missing[0] && slices.Contains(present, g.Processor) }); i >= 0 && len(missing) == 1 {
		fix = e.adviseUnsettingOverride(e.GPUs[i]) + ": it has kernels for the real " + e.GPUs[i].Processor
	} else if e.Config.Install.PackagedByTarget(e.Config.Release.Version) {
		fix = e.howToAddKernels([]string{install.RocBLAS}, missing)
	} else if family := gfx.Describe(missing[0]).Generic; len(missing) == 1 && (family == "gfx10-3-generic" || family == "gfx11-generic") {
		if i := slices.IndexFunc(present, func(name string) bool { return gfx.Describe(name).Generic == family }); i >= 0 {
			digits := strings.TrimPrefix(present[i], "gfx")
			fix += fmt.Sprintf("; or, unsupported by AMD, build for %s and run with %s=%s.%c.%c", present[i], envvar.Override, digits[:2], digits[2], digits[3])
		}
	}
	e.Findings.Warn(finding.NoKernels, "rocBLAS has no kernels for "+strings.Join(missing, ", ")+": programs that use it build, and fail there", fix,
		dir+" has "+strings.Join(present, ", "))
}

// tensileDir returns the directory from which rocBLAS loads its kernels, or "".
func (e *checker) tensileDir() string {
	if dir := e.h.Getenv(envvar.TensilePath); dir != "" {
		return e.h.Abs(dir)
	}
	for _, data := range e.Config.Install.Data(install.Named(install.RocBLAS)) {
		if path.Base(data.Path) == "library" {
			return data.Path
		}
		for _, dir := range append([]string{data.Path}, e.h.Newest(data.Path, "")...) { // Debian has a directory named after the version.
			if e.h.IsDir(dir + "/library") {
				return dir + "/library"
			}
		}
	}
	return ""
}

// tensileProcessors returns the processors that rocBLAS has kernels for. Among thousands of files, it lists only the
// kinds that exist once for each processor.
func (e *checker) tensileProcessors(dir string) []string {
	if dir == "" {
		return nil
	}
	var names []string
	for _, prefix := range []string{"TensileLibrary_lazy_gfx", "TensileLibrary_gfx", "Kernels.so-000-gfx", "gfx"} {
		for _, file := range e.h.List(dir, prefix) {
			name, _, _ := strings.Cut("gfx"+file[len(prefix):], ".")
			name, _, _ = strings.Cut(name, "-xnack")
			if t, err := gfx.Parse(name); err == nil {
				names = appendNew(names, t.Processor)
			}
		}
	}
	slices.SortFunc(names, gfx.Compare)
	return names
}

// staleKernelCaches reports the user's kernel caches from other versions of MIOpen.
func staleKernelCaches(e *checker) {
	miopen := e.Config.Component(install.MIOpen)
	if miopen.Number == 0 {
		return
	}
	cache := e.h.Getenv(envvar.MIOpenCache)
	if home := e.h.Getenv(envvar.Home); cache == "" && home == "" {
		return
	} else if cache == "" {
		cache = path.Join(home, ".cache/miopen")
	}
	stale := slices.DeleteFunc(e.h.Newest(e.h.Abs(cache), ""), func(dir string) bool {
		v, err := version.Parse(path.Base(dir))
		return err != nil || v == miopen.Found.Version || !e.h.IsDir(dir)
	})
	if len(stale) > 0 {
		e.Findings.Note(finding.StaleKernelCache, "MIOpen is "+miopen.Found.String()+", and there are kernel caches of other versions",
			"they are compiled again when needed, so they can be deleted: rm -r "+words.Join(stale), stale...)
	}
}
