package doctor

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/format/binfmt"
	"rules_rocm/rocm_config/internal/format/codeobject"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// File is the device code in a binary, and what the GPUs here make of it.
type File struct {
	Path string `json:"path"`
	// Targets are all that occur in it.
	Targets []string `json:"targets"`
	Parts   []Part   `json:"parts"`
	// Fits has an entry for each kind of GPU.
	Fits []Fit `json:"gpus"`

	soname string
}

// Part is the file itself, a member of it, or a directory of loose kernels in it.
type Part struct {
	Member      string   `json:"member"`
	Targets     []string `json:"targets"`
	Bundles     int      `json:"bundles"`
	Compressed  bool     `json:"compressed"`
	Relocatable bool     `json:"relocatable"`

	// KernelPacks are the search paths of a split library. Its targets are those that have a pack there.
	KernelPacks []string `json:"kernel_packs,omitempty"`

	// choices holds the targets of each bundle. The runtime needs one from each.
	choices [][]string
}

func (e *exam) examineFile(name string) {
	units, lib, err := e.scan(name)
	e.unloadableFile(name, lib)
	if err != nil {
		lines := strings.Split(err.Error(), "\n")
		e.Findings.Error(finding.BadFile, "cannot read "+name+": "+lines[0], "name an intact object, library, executable, static archive or wheel", brief(lines[1:])...)
	} else if len(units) == 0 {
		e.Findings.Note(finding.NoDeviceCode, name+" holds no code for AMD GPUs", "if it uses a GPU, the code is in a library that it loads (see ldd), or is compiled as it runs")
	}
	f := File{Path: name, Targets: []string{}, Parts: e.followPacks(name, partsOf(units)), Fits: []Fit{}, soname: lib.Soname}
	for _, part := range f.Parts {
		f.Targets = union(f.Targets, part.Targets)
	}
	for _, g := range e.GPUs {
		known := slices.IndexFunc(f.Fits, func(seen Fit) bool { return seen.mode == g.Mode })
		if known >= 0 {
			f.Fits[known].Visible = f.Fits[known].Visible || g.Visible
		} else if g.Runs != "" && len(f.Parts) > 0 {
			f.Fits = append(f.Fits, f.fit(g.Mode, g.Visible))
		}
	}
	e.Files = append(e.Files, f)
	e.judgeFile(f)
}

// scan reads a file's device code, and what the loader reads. The latter is zero for a file that is not loaded.
func (e *exam) scan(name string) ([]codeobject.Unit, binfmt.Library, error) {
	file, size, err := e.h.OpenBinary(name)
	if err != nil {
		return nil, binfmt.Library{}, err
	}
	defer func() { _ = file.Close() }()
	units, err := codeobject.Scan(file, size)
	lib, _ := binfmt.ReadLibrary(file)
	return units, lib, err
}

// followPacks gives a split library the targets of its kernel packs. Those of a wheel's member are in
// other wheels, so such a part is only named.
func (e *exam) followPacks(name string, parts []Part) []Part {
	var members []string
	parts = slices.DeleteFunc(parts, func(p Part) bool {
		if p.KernelPacks != nil && p.Member != "" {
			members = append(members, p.Member)
		}
		return p.KernelPacks != nil && p.Member != ""
	})
	if members != nil {
		e.Findings.Note(finding.NoDeviceCode, name+" has split libraries, whose code is in the kernel packs of other wheels",
			"install the wheels, and name the installed library", brief(members)...)
	}
	for i, p := range parts {
		if p.KernelPacks != nil {
			h := e.h.OfBinaries()
			parts[i].Targets = packedTargets(h, h.Abs(name), p.KernelPacks)
			parts[i].KernelPacks, parts[i].choices = packPatterns(h, h.Abs(name), p.KernelPacks), [][]string{parts[i].Targets}
		}
	}
	return parts
}

// partsOf pools the loose kernels of each directory. A library picks its GPU's among them, so it
// is no fault that each serves only one.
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
			part.Targets, part.choices = union(part.Targets, b.Targets), append(part.choices, b.Targets)
			part.Compressed, part.Relocatable = part.Compressed || b.Compressed, part.Relocatable || b.Relocatable
			part.KernelPacks = append(part.KernelPacks, b.KernelPacks...)
			part.Bundles++
		}
		if loose {
			part.choices = [][]string{part.Targets}
		}
	}
	return parts
}

// union adds to a list of target IDs, which it keeps in order from old to new.
func union(list, more []string) []string {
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
