package doctor

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// File describes the device code in a binary, and whether this machine's GPUs can run it.
type File struct {
	Path string `json:"path"`
	// Targets lists the targets of all its parts.
	Targets []string `json:"targets"`
	Parts   []Part   `json:"parts"`
	// Fits has an entry for each distinct target ID among the GPUs.
	Fits []Fit `json:"gpus"`

	soname string
}

// Part is the file itself, a member of an archive or wheel, or a directory of standalone code objects in a wheel.
type Part struct {
	Member      string   `json:"member"`
	Targets     []string `json:"targets"`
	Bundles     int      `json:"bundles"`
	Compressed  bool     `json:"compressed"`
	Relocatable bool     `json:"relocatable"`

	// KernelPacks are the search paths of a library whose device code is in separate .kpack files. Targets then lists
	// those that have such a file.
	KernelPacks []string `json:"kernel_packs,omitempty"`

	// bundleTargets holds the targets of each bundle. A GPU needs a match in every bundle.
	bundleTargets [][]string
	// narrowedTargets holds those of each bundle that is meant for only some GPUs.
	narrowedTargets [][]string
}

func (e *checker) examineFile(name string) {
	units, lib, err := e.scan(name)
	e.unloadableFile(name, lib)
	switch {
	case errors.Is(err, codeobject.ErrNewerFormat):
		e.Findings.Error(finding.Unsupported, "cannot read "+name+": "+err.Error(), "upgrade rules_rocm")
	case err != nil:
		lines := strings.Split(err.Error(), "\n")
		e.Findings.Error(finding.BadFile, "cannot read "+name+": "+lines[0], "name an intact object, library, executable, static archive or wheel", truncate(lines[1:])...)
	case len(units) == 0:
		e.Findings.Note(finding.NoDeviceCode, name+" holds no code for AMD GPUs",
			"if it uses a GPU, the code is in a library that it loads (see ldd), or is compiled as it runs")
	}
	e.reportMislabels(name, units)
	f := File{Path: name, Targets: []string{}, Parts: e.resolveKernelPacks(name, partsOf(units)), Fits: []Fit{}, soname: lib.Soname}
	for _, part := range f.Parts {
		f.Targets = addTargets(f.Targets, part.Targets)
	}
	for _, g := range e.GPUs {
		known := slices.IndexFunc(f.Fits, func(seen Fit) bool { return seen.targetID == g.TargetID })
		if known >= 0 {
			f.Fits[known].Visible = f.Fits[known].Visible || g.Visible
		} else if g.RunsAs != "" && len(f.Parts) > 0 {
			f.Fits = append(f.Fits, f.fit(g.TargetID, g.Visible))
		}
	}
	e.Files = append(e.Files, f)
	e.knownForCode(f)
	e.checkFileAgainstGPUs(f)
}

// reportMislabels reports the entries that the runtime would choose by their label, and then fail to load. They count for no target.
func (e *checker) reportMislabels(name string, units []codeobject.Unit) {
	var lines []string
	for _, unit := range units {
		for i, bundle := range unit.Bundles {
			for _, wrong := range bundle.Mislabels {
				lines = appendNew(lines, strings.TrimPrefix(unit.Member+": the code labelled "+wrong.Label+" is for "+wrong.Processor, ": "))
				unit.Bundles[i].Targets = slices.DeleteFunc(unit.Bundles[i].Targets, func(target string) bool { return target == wrong.Label })
			}
		}
	}
	if lines != nil {
		e.Findings.Error(finding.BadFile, name+" has device code under the wrong GPU target",
			"build it again, without options such as --no-offload-arch that change the processor of one pass", truncate(lines)...)
	}
}

// scan reads a file's device code and its dynamic section. The Library is zero for a file that has none, such as an
// archive.
func (e *checker) scan(name string) ([]codeobject.Unit, binfmt.Library, error) {
	file, size, err := e.h.OpenBinary(name)
	if err != nil {
		return nil, binfmt.Library{}, err
	}
	defer func() { _ = file.Close() }()
	units, err := codeobject.Scan(file, size)
	lib, _ := binfmt.ReadLibrary(file)
	return units, lib, err
}

// resolveKernelPacks sets the targets of a library from the kernel packs that are installed for it. For a library
// inside a wheel the packs are in other wheels, so it gets only a note.
func (e *checker) resolveKernelPacks(name string, parts []Part) []Part {
	var members []string
	parts = slices.DeleteFunc(parts, func(p Part) bool {
		if p.KernelPacks != nil && p.Member != "" {
			members = append(members, p.Member)
		}
		return p.KernelPacks != nil && p.Member != ""
	})
	if members != nil {
		e.Findings.Note(finding.NoDeviceCode, name+" has split libraries, whose code is in the kernel packs of other wheels",
			"install the wheels, and name the installed library", truncate(members)...)
	}
	for i, p := range parts {
		if p.KernelPacks != nil {
			h := e.h.OfBinaries()
			parts[i].Targets = packedTargets(h, h.Abs(name), p.KernelPacks)
			parts[i].KernelPacks, parts[i].bundleTargets = packPatterns(h, h.Abs(name), p.KernelPacks), [][]string{parts[i].Targets}
		}
	}
	return parts
}

// partsOf turns scanned units into parts. The standalone code objects of a directory form one part, since a library
// picks the one for its GPU and each is meant to have only one target.
func partsOf(units []codeobject.Unit) []Part {
	parts, pools := []Part{}, map[string]int{}
	for _, unit := range units {
		i, loose := len(parts), slices.Contains([]string{".hsaco", ".co", ".hipfb"}, path.Ext(unit.Member))
		if loose {
			unit.Member = path.Dir(unit.Member) + "/"
			if pool, seen := pools[unit.Member]; seen {
				i = pool
			}
			pools[unit.Member] = i
		}
		if i == len(parts) {
			parts = append(parts, Part{Member: unit.Member})
		}
		part := &parts[i]
		for _, b := range unit.Bundles {
			if part.Targets = addTargets(part.Targets, b.Targets); b.IsNarrowed && !loose {
				part.narrowedTargets = append(part.narrowedTargets, b.Targets)
			} else {
				part.bundleTargets = append(part.bundleTargets, b.Targets)
			}
			part.Compressed, part.Relocatable = part.Compressed || b.Compressed, part.Relocatable || b.Relocatable
			part.KernelPacks = append(part.KernelPacks, b.KernelPacks...)
			part.Bundles++
		}
		if loose {
			part.bundleTargets = [][]string{part.Targets}
		}
	}
	return parts
}

// addTargets adds target IDs to a list, which it keeps sorted from old to new and without repeats.
func addTargets(list, more []string) []string {
	for _, id := range more {
		i, found := slices.BinarySearchFunc(list, id, func(a, b string) int {
			x, _, _ := strings.Cut(a, ":")
			y, _, _ := strings.Cut(b, ":")
			return cmp.Or(gfx.Compare(x, y), cmp.Compare(a, b))
		})
		if !found {
			list = slices.Insert(list, i, id)
		}
	}
	return list
}
