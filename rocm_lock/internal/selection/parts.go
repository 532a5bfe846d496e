package selection

import (
	"slices"

	"rules_rocm/internal/facts/install"
)

// A part is a component or a piece of the toolchain, with its deb packages. A # in a package's name stands for clang's major version.
type part struct {
	Name string
	// A name in PackageNames is "" if that packager has no known package.
	install.PackageNames
	// Deps are the components that its Bazel target depends on.
	Deps []string
}

func partsNamed(names ...string) []part {
	var parts []part
	for _, name := range names {
		parts = append(parts, part{Name: name, PackageNames: install.PackageNamesOf(name)})
	}
	return parts
}

// componentParts returns the components that have a Bazel target, with HIP first.
func componentParts() []part {
	var parts []part
	for _, c := range install.Components() {
		parts = append(parts, part{c.Name, install.PackageNamesOf(c.Name), c.Deps})
	}
	return parts
}

var (
	hipPart = componentParts()[0]
	// toolchainParts are what every HIP compile needs besides HIP, and optionalParts are locked only on request.
	toolchainParts = partsNamed(install.ClangPart, install.LinkerPart, install.BundlerPart, install.BitcodePart)
	optionalParts  = partsNamed(install.OpenMPPart, install.EmulatorPart)
	// requestable are the parts that --components can name.
	requestable = slices.Concat(componentParts(), optionalParts)
)
