package repository

import (
	"slices"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// values is what the templates are told, beside the constants of "show --format=bzl". With ROCm
// off nearly all of it is zero, so that on and off share the templates.
type values struct {
	enabled, hipBLASLt bool
	libraries          map[string]library
	openMP             library
	umbrella           []string
	defines, includes  []string
	// headerDeps are labels of the tree that rocm_headers brings with it.
	headerDeps []string
	// rpaths are linkopts, and hermeticRpaths go before them when a flag asks for runfiles.
	rpaths, hermeticRpaths []string
	unwantedKernels        []string
	// These are the srcs of the filegroups with the same names.
	bundler, rocminfo, toolkit []string
	launchers                  []string
	groups                     map[string]lazyGroup
	resourceName               string
	crosstool                  crosstool
	hip                        hipValues
}

// hipValues is what the HIP rules need.
type hipValues struct {
	splits, hasGPU, isLocal bool
	spellings               map[string][]gfx.Target
	emulation               emulation
}

func (b *builder) values(s *driver.Settings) values {
	rpaths := b.rpaths()
	v := values{
		enabled:         true,
		hipBLASLt:       b.Component(install.HipBLASLt).Usable() && !b.Compat.HideHipBLASLt,
		libraries:       map[string]library{},
		openMP:          b.openMP(),
		umbrella:        b.umbrellaDeps(),
		defines:         slices.Concat([]string{"__HIP_PLATFORM_AMD__"}, b.Compat.Defines),
		includes:        b.includeDirs(b.Compat.BareIncludes),
		headerDeps:      b.headerDeps(),
		rpaths:          asLinkopts(b.rpathFlags(rpaths.Always)...),
		hermeticRpaths:  asLinkopts(searchFlags("-rpath", rpaths.Hermetic)...),
		unwantedKernels: b.unwantedKernels(),
		bundler:         b.ifLinked(placement.DistView + "/llvm/bin/clang-offload-bundler"),
		rocminfo:        b.ifLinked(placement.DistView + "/bin/rocminfo"),
		toolkit:         b.toolkitFiles(),
		launchers:       b.writeLaunchers(),
		groups:          b.lazyGroups(),
		resourceName:    resourceName(b.Clang.ResourceDir, b.Clang.Major),
		crosstool:       b.crosstool(s),
		hip:             hipValues{s.Steps.Known(), len(b.GPUs) > 0, b.place.IsLocal(), b.Spellings, b.emulation()},
	}
	v.libraries[smiTarget] = b.smi()
	for _, c := range b.components {
		switch l := b.library(c); {
		case c.Name != headersTarget:
			v.libraries[c.Name] = l
		case l.missing == "":
			v.defines, v.includes = union(v.defines, l.defines), union(v.includes, l.includes)
		default: // Every target depends on rocm_headers, so fail now.
			b.Findings.Error(finding.BadInstall, "the install lacks headers that were added to "+headersTarget,
				"install them, or correct that library's headers", b.lacksOfAddition(c.Component)...)
		}
	}
	return v
}

// Off returns the files of a repository with ROCm off, by their names in it.
func Off() map[string]string {
	c := &config.Config{}
	v := values{libraries: map[string]library{smiTarget: {}}}
	for _, row := range install.Components() {
		c.Components = append(c.Components, config.Component{Component: row})
		v.libraries[row.Name] = library{}
	}
	return map[string]string{
		ConfigFile: v.bzl(c, placement.Placement{}),
		HeaderFile: render.Header(c, install.DefaultRoot),
	}
}
