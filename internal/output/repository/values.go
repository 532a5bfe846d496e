package repository

import (
	"slices"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// configValues holds what config.bzl tells the templates, beside the constants of "show --format=bzl". With ROCm off
// nearly every field is zero, so the same templates serve both cases.
type configValues struct {
	enabled, hipBLASLt bool
	libraries          map[string]library
	openMP             library
	umbrella           []string
	defines, includes  []string
	// headerDeps are additional deps of rocm_headers, as labels in the user's workspace.
	headerDeps []string
	// rpaths are linkopts. hermeticRpaths go before them when the user asks that libraries be loaded from the runfiles.
	rpaths, hermeticRpaths []string
	unwantedKernels        []string
	// These are the srcs of the filegroups with the same names.
	bundler, rocminfo, toolkit []string
	compilerFiles, launchers   []string
	groups                     map[string]lazyGroup
	resourceName               string
	crosstool                  crosstoolValues
	hip                        hipValues
}

// hipValues is what the HIP rules need.
type hipValues struct {
	supportsSplitCompile, hasGPU, isLocal bool
	major                                 int
	forTests                              config.ForTests
	targetExpansions                      map[string][]gfx.Target
	emulation                             emulation
}

func (b *builder) configValues(s *toolkit.Settings) configValues {
	rpaths := b.rpaths()
	v := configValues{
		enabled:         true,
		hipBLASLt:       b.Component(install.HipBLASLt).Usable() && !b.Compat.HideHipBLASLt,
		libraries:       map[string]library{},
		openMP:          b.openMP(),
		umbrella:        b.umbrellaDeps(),
		defines:         slices.Concat([]string{"__HIP_PLATFORM_AMD__"}, b.Compat.Defines),
		includes:        b.includeDirs(b.Compat.BareIncludes),
		headerDeps:      b.headerDeps(),
		rpaths:          escapeForAttribute(b.rpathFlags(rpaths.Always)...),
		hermeticRpaths:  escapeForAttribute(linkerOptionForEach("-rpath", rpaths.Hermetic)...),
		unwantedKernels: b.unwantedKernels(),
		bundler:         b.ifLinked(placement.DistView + "/llvm/bin/clang-offload-bundler"),
		rocminfo:        b.ifLinked(placement.DistView + "/bin/rocminfo"),
		compilerFiles:   b.compilerFiles(),
		toolkit:         b.toolkitFiles(),
		launchers:       b.writeLaunchers(),
		groups:          b.lazyGroups(),
		resourceName:    resourceName(b.Clang.ResourceDir, b.Clang.Major),
		crosstool:       b.crosstool(s),
		hip:             hipValues{s.Tools.Known(), len(b.GPUs) > 0, b.place.IsLocal(), b.Component(install.HIP).Found.Major, b.ForTests, b.TargetExpansions, b.emulation()},
	}
	v.libraries[smiTarget] = b.smi()
	for _, c := range b.components {
		switch l := b.library(c); {
		case c.Name != headersTarget:
			v.libraries[c.Name] = l
		case l.errorFile == "":
			v.defines, v.includes = union(v.defines, l.defines), union(v.includes, l.includes)
		default: // Every target depends on rocm_headers, so fail now.
			b.Findings.Error(finding.BadInstall, "the install lacks headers that were added to "+headersTarget,
				"install them, or correct that library's headers", b.missingUserFiles(c.Component)...)
		}
	}
	return v
}

// LibraryNames returns, in order, the names of the built-in libraries of //rocm.
func LibraryNames() []string {
	names := []string{smiTarget}
	for _, row := range install.Components() {
		names = append(names, row.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Off returns the files of a repository with ROCm off, by their names in it.
func Off() map[string]string {
	c := &config.Config{}
	for _, row := range install.Components() {
		c.Components = append(c.Components, config.Component{Component: row})
	}
	v := configValues{libraries: map[string]library{}}
	for _, name := range LibraryNames() {
		v.libraries[name] = library{}
	}
	return map[string]string{ConfigFile: v.bzl(c, placement.Placement{}), HeaderFile: render.Header(c, install.DefaultRoot)}
}
