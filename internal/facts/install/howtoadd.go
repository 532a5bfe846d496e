package install

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/gfx"
)

// Purpose holds what the choice of packages can depend on. A field that is not known is zero.
type Purpose struct {
	Release version.Version
	Targets []gfx.Target
	// Clang is the major version of the compiler of device code.
	Clang int
	// KernelsOnly is set if the parts are installed, and only their kernels for the targets are missing.
	KernelsOnly bool
}

// processors returns the processors of the targets, without generic targets and SPIR-V, for which no kernels
// are packaged.
func (p Purpose) processors() []string {
	var names []string
	for _, t := range p.Targets {
		if !t.IsGeneric() && t.Processor != gfx.SPIRV {
			names = appendNew(names, t.Processor)
		}
	}
	return names
}

// HowToAdd returns advice on adding components or other parts to this install, with the package names of
// whoever packaged it. If the package manager is known, the advice starts with a command to paste.
func (in *Install) HowToAdd(p Purpose, parts ...string) string {
	if in.Lock != nil {
		return in.Lock.howToAdd(parts)
	}
	lenient := Open(in.h.Lenient(), in.Prefixes...)
	return lenient.howToAdd(p, parts)
}

func (in *Install) howToAdd(p Purpose, parts []string) string {
	if in.isWheel() {
		return in.wheelAdvice(p, parts)
	}
	d, root := distributionOf(in.h), in.h.Real(in.Root())
	if series, packaged := in.theRockSeries(); packaged {
		return installAdvice(parts, d.command, func(row packages) []string { return theRockNames(row, d.family, series, p.processors()) })
	}
	amd := func(row packages) []string { return strings.Fields(d.amdName(row.amd)) }
	switch {
	case in.TheRock() && d.family != archFamily && root != "/usr":
		return installAdvice(parts, describePackages, func(row packages) []string { return theRockNames(row, d.family, version.Version{}, nil) })
	case in.h.Exists(path.Join(root, "conda-meta")):
		return installAdvice(parts, in.condaCommand, func(row packages) []string { return numbered(row.conda, p.Clang) })
	case root == "/usr":
		return in.distributionAdvice(d, p, parts)
	case !strings.HasPrefix(in.Root(), DefaultRoot) && !strings.HasPrefix(root, DefaultRoot):
		return installAdvice(parts, describePackages, amd)
	case d.family == archFamily:
		return installAdvice(parts, d.command, func(row packages) []string { return strings.Fields(row.arch) })
	}
	// Releases that are installed side by side come from packages whose names end in the release.
	release, versioned := strings.CutPrefix(root, DefaultRoot+"-")
	if !versioned || !in.h.IsFile("/var/lib/dpkg/info/rocm-core"+release+".list") {
		return installAdvice(parts, d.command, amd)
	}
	return installAdvice(parts, d.command, func(row packages) []string {
		if row.amd == "" {
			return nil
		}
		return []string{row.amd + release}
	})
}

// describePackages describes what to add to an install that no package manager maintains.
func describePackages(names []string) string {
	return "add to this install what AMD packages as " + strings.Join(names, " ")
}

// installAdvice returns one command for the parts that have packages, followed by advice on where to get the others.
func installAdvice(parts []string, command func([]string) string, namesOf func(packages) []string) string {
	var names, titles, steps []string
	for _, part := range parts {
		row := packagesOf(part)
		switch found := namesOf(row); {
		case len(found) > 0:
			names = appendNew(names, found...)
		case part == EmulatorPart:
			steps = append(steps, "use a ROCm built by TheRock, with its amdrocm-"+row.theRock+" package or its rocm-sdk-devel wheel")
		case part == DXGPart:
			steps = append(steps, "install librocdxg from https://github.com/ROCm/librocdxg")
		default:
			titles = append(titles, titleOf(part))
		}
	}
	if titles != nil {
		steps = append(steps, "no package of "+strings.Join(titles,
			", ")+" is known for this kind of install: build from source, or use a ROCm from AMD's newest packages")
	}
	if names != nil {
		steps = slices.Insert(steps, 0, command(names))
	}
	return strings.Join(steps, "; ")
}

// titleOf returns the name of a component or another part as messages spell it.
func titleOf(part string) string {
	if c := componentAmong(Components(), part); c != nil {
		return c.Title
	}
	return part
}

// distributionAdvice returns the advice for a ROCm that the distribution packaged into /usr.
func (in *Install) distributionAdvice(d distribution, p Purpose, parts []string) string {
	if d.family == unnamedFamily {
		if len(in.existingDirs("lib/"+loader.Triplets()[0])) > 0 {
			d.family = debianFamily
		} else if len(in.existingDirs("lib/llvm")) == 0 { // that directory is Gentoo's
			d.family = fedoraFamily
		}
	}
	release := debianReleaseOf(d.debian)
	namesOf := func(row packages) []string {
		switch isBitcode := row == packagesOf(BitcodePart); {
		case isBitcode && release.bitcode != "":
			return []string{release.bitcode}
		case isBitcode && p.Clang < firstNumberedBitcode:
			return numbered(d.nameIn(row), 0)
		case slices.Contains(strings.Fields(release.never), row.debian):
			return nil
		}
		return numbered(d.nameIn(row), p.Clang)
	}
	if d.nameIn(packagesOf(HIP)) == "" {
		return installAdvice(parts, describePackages, func(row packages) []string { return strings.Fields(row.amd) })
	}
	var available, later []string
	for _, part := range parts {
		if slices.Contains(strings.Fields(release.addedLater), packagesOf(part).debian) {
			later = append(later, part)
		} else {
			available = append(available, part)
		}
	}
	lacks := "Debian " + strconv.Itoa(d.debian) + " has no package for "
	switch {
	case later == nil:
		return installAdvice(available, d.command, namesOf)
	case available == nil:
		return lacks + "that: use AMD's packages, or on a newer Debian, " + installAdvice(later, d.command, namesOf)
	}
	return installAdvice(available, d.command, namesOf) + "; " + lacks + "the rest: use AMD's packages, or on a newer Debian, " + installAdvice(later,
		d.command, namesOf)
}

// nameIn returns the name of this family's package in a row, or "".
func (f family) nameIn(row packages) string {
	switch f {
	case debianFamily:
		return row.debian
	case fedoraFamily:
		return row.fedora
	case archFamily:
		return row.arch
	}
	return ""
}

// HowToAddToSystem returns the command that installs a part which always comes from the distribution, such as
// g++. major is the version of GCC, or 0.
func HowToAddToSystem(h *host.Host, part string, major int) string {
	d, row := distributionOf(h), packagesOf(part)
	name := d.nameIn(row)
	if d.family == suseFamily {
		name = row.fedora
	} else if name == "" {
		name = row.debian
	}
	return d.command(numbered(name, major))
}

// HowToAddLibrary returns advice on installing a library that is not part of ROCm. If in is a conda
// environment, the advice is for conda. It may be nil.
func HowToAddLibrary(h *host.Host, in *Install, soname string) string {
	d := distributionOf(h)
	var row packages
	for _, known := range systemLibraries {
		if known.soname == soname {
			row = known.packages
		}
	}
	switch name := d.nameIn(row); {
	case in != nil && row.conda != "" && h.Lenient().Exists(path.Join(in.Root(), "conda-meta")):
		return in.condaCommand([]string{row.conda})
	case d.family == fedoraFamily || d.family == suseFamily: // rpm knows packages by their sonames
		return d.command([]string{words.Quote(soname + "()(64bit)")})
	case name != "" && soname == "libxml2.so.2" && d.family == debianFamily:
		return d.command([]string{name}) + "; where the distribution has only libxml2.so.16, use a ROCm that was built for it"
	case name != "":
		return d.command([]string{name})
	case d.family == debianFamily:
		return "install the package that apt-file search " + words.Quote(soname) + " names, or add the library's directory to LD_LIBRARY_PATH"
	case d.family == archFamily:
		return "install the package that pacman -F " + words.Quote(soname) + " names, or add the library's directory to LD_LIBRARY_PATH"
	}
	return "install the package that has " + soname + ", or add the library's directory to LD_LIBRARY_PATH"
}

func (in *Install) condaCommand(names []string) string {
	return words.Join(append([]string{"conda", "install", "-c", "conda-forge", "-p", in.Root()}, names...))
}

// numbered splits a list of package names, and replaces each # by a major version. If that is 0, it returns
// the unversioned names.
func numbered(names string, major int) []string {
	if major == 0 {
		return strings.Fields(strings.NewReplacer("-#", "", "=#", "").Replace(names))
	}
	return strings.Fields(strings.ReplaceAll(names, "#", strconv.Itoa(major)))
}

// PairedClang returns the major version of the clang whose device libraries suit a version of HIP. That is
// the clang with which Debian builds this HIP, if clangs has it or is empty. Otherwise it is the first of
// clangs, or 0.
func PairedClang(hip version.Version, clangs []Clang) int {
	for _, row := range debianClangs {
		isPaired := func(c Clang) bool { return c.Major == row.clang }
		if row.major == hip.Major && row.minor == hip.Minor && (len(clangs) == 0 || slices.ContainsFunc(clangs, isPaired)) {
			return row.clang
		}
	}
	if len(clangs) == 0 {
		return 0
	}
	return clangs[0].Major
}
