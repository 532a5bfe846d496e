package inspect

import (
	"debug/elf"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/cpp"
)

// includedComponents returns the components whose headers a component's public headers always include, and which the
// table does not name. An include under a condition may be for NVIDIA, or optional, so only the table can vouch for it.
func includedComponents(h *host.Host, in *install.Install, c *install.Component) (others []string) {
	dir := in.IncludeDir(c)
	if dir == "" || len(c.Includes) == 0 {
		return nil
	}
	var files []string
	for _, name := range h.List(path.Join(dir, c.Includes[0]), "") {
		files = append(files, path.Join(dir, c.Includes[0], name))
	}
	for i := 0; i < len(files); i++ { // The list grows.
		text, _ := h.ReadText(files[i]) // A directory, or a header that is not there, includes nothing.
		for _, header := range cpp.CertainIncludes(text) {
			entry, _, _ := strings.Cut(header.Name, "/")
			switch owner := ownerOf(entry); owner {
			case "", c.Name:
				for _, file := range []string{path.Join(path.Dir(files[i]), header.Name), path.Join(dir, header.Name)} {
					if !slices.Contains(files, file) && strings.HasPrefix(file, path.Join(dir, c.Includes[0])+"/") && h.IsFile(file) {
						files = append(files, file)
					}
				}
			case install.HIP:
			default:
				if !slices.Contains(c.HeadersOf, owner) {
					others = append(others, owner)
				}
			}
		}
	}
	slices.Sort(others)
	return slices.Compact(others)
}

// ownerOf returns the component or part that has an entry of the include directory, or "".
func ownerOf(entry string) string {
	for _, c := range install.Components() {
		if slices.Contains(c.Includes, entry) {
			return c.Name
		}
	}
	if entry == install.HipBLASCommonPart {
		return entry
	}
	return ""
}

// kernelPacks returns the packs that a split library loads its kernels from, and which the table does not name.
func kernelPacks(library string, c *install.Component) (packs []string) {
	file, err := elf.Open(library)
	if err != nil { // such as a static library
		return nil
	}
	defer func() { _ = file.Close() }()
	section := file.Section(binfmt.KpackSection)
	if section == nil {
		return nil
	}
	paths, _ := binfmt.KpackSearchPaths(section.Open()) // The table stands in for a section that cannot be read.
	for _, searched := range paths {
		if pack, _, isPack := strings.Cut(path.Base(searched), "_lib_"); isPack && !slices.Contains(slices.Concat(c.KernelPacks, packs), pack) {
			packs = append(packs, pack)
		}
	}
	return packs
}
