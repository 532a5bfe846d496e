package cuda

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed include
var written embed.FS

// A writer collects the headers of one library, by their names in its include directory.
type writer struct {
	// rocm maps the names of the toolkit's headers to their text.
	rocm  map[string]string
	files map[string]string
	arch  int
}

// Headers returns the headers of a library. rocm has the toolkit's headers in its Dirs, and arch is the compute capability, such as 61.
func (l Library) Headers(rocm map[string]string, arch int) map[string]string {
	w := &writer{rocm: rocm, files: map[string]string{}, arch: arch}
	root := "include/" + l.Name
	_ = fs.WalkDir(written, root, func(name string, entry fs.DirEntry, err error) error { // most libraries have no such directory
		if err == nil && !entry.IsDir() {
			w.files[strings.TrimPrefix(name, root+"/")] = writtenFile(name)
		}
		return err
	})
	for _, h := range l.headers {
		w.writeHeader(h)
	}
	if l.mirror != nil {
		l.mirror(w)
	}
	return w.files
}

func writtenFile(name string) string {
	text, _ := written.ReadFile(name) // the tests read each
	return string(text)
}

func (w *writer) textsOf(patterns []string) (texts []string) {
	for name, text := range w.rocm {
		if slices.ContainsFunc(patterns, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }) {
			texts = append(texts, text)
		}
	}
	return texts
}

// definedNames finds the functions, types and macros of a written file.
var definedNames = regexp.MustCompile(`(?m)^(?:(?:static )?inline (?:hip\w+|CUresult)|#define|struct|typedef(?: \w+)+) (\w+)`)

func (w *writer) writeHeader(h header) {
	var text strings.Builder
	text.WriteString(includes(h.uses...))
	for _, name := range h.reads {
		if _, exists := w.rocm[name]; !exists {
			fmt.Fprintf(&text, "#error \"%s stands on %s, which this ROCm lacks. Use a newer ROCm.\"\n", h.names[0], name)
		}
	}
	text.WriteString(definitions(h.settings, "#ifndef %[1]s\n#define %[1]s %[2]s\n#endif\n") + asHIP(includes(h.reads...)) + definitions(h.defines, "#define %s %s\n"))
	names := h.derive(identifiers(w.textsOf(h.sources)))
	for _, match := range definedNames.FindAllStringSubmatch(w.files[h.written], -1) {
		delete(names, match[1])
	}
	if h.isDriver {
		text.WriteString(takeDriverNames(names, w.textsOf(h.sources)))
	}
	maps.DeleteFunc(names, func(name, _ string) bool { return absent[name] != "" })
	for _, name := range slices.Sorted(maps.Keys(names)) {
		fmt.Fprintf(&text, "#define %s %s\n", name, names[name])
	}
	if h.written != "" {
		text.WriteString(includes(h.written))
	}
	w.files[h.names[0]] = guarded(h.names[0], text.String())
	for _, name := range h.names[1:] {
		w.files[name] = includes(h.names[0])
	}
}

func guarded(name, text string) string {
	guard := "RULES_ROCM_" + strings.ToUpper(strings.NewReplacer(".", "_", "/", "_").Replace(name)) + "_"
	return fmt.Sprintf("// %s over ROCm. Written by rocm_config.\n#ifndef %s\n#define %[2]s\n%s#endif\n", name, guard, text)
}

func includes(names ...string) (text string) {
	for _, name := range names {
		text += "#include <" + name + ">\n"
	}
	return text
}

func definitions(macros []string, format string) (text string) {
	for _, macro := range macros {
		name, value, hasValue := strings.Cut(macro, "=")
		if !hasValue {
			value = "1"
		}
		text += fmt.Sprintf(format, name, value)
	}
	return text
}

// asHIP returns lines that are read without the macros of CUDA's language.
func asHIP(lines string) string {
	return includes("rules_rocm/begin_hip.h") + lines + includes("rules_rocm/end_hip.h")
}

// writeLanguage writes the files behind asHIP, the compute capability, and the errors for what is absent.
func (w *writer) writeLanguage() {
	var begin, end string
	for _, match := range definedNames.FindAllStringSubmatch(w.files["rules_rocm/renames.h"], -1) {
		begin += fmt.Sprintf("#pragma push_macro(%[1]q)\n#undef %[1]s\n", match[1])
		end += fmt.Sprintf("#pragma pop_macro(%q)\n", match[1])
	}
	w.files["rules_rocm/begin_hip.h"], w.files["rules_rocm/end_hip.h"] = begin, end

	var config strings.Builder
	fmt.Fprintf(&config, "#define RULES_ROCM_CUDA_ARCH %d\n", w.arch)
	if strings.Contains(w.rocm["hip/amd_detail/amd_hip_runtime.h"], "struct __X") {
		config.WriteString("#define RULES_ROCM_HAS_COORDINATE_TYPES\n")
	}
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		if sentence := strconv.Quote(name + " is part of CUDA, and HIP lacks it. " + absent[name] + "."); strings.ContainsAny(name, "./") {
			w.files[name] = "#error " + sentence + "\n"
		} else {
			fmt.Fprintf(&config, "#define %s _Pragma(%q) %[1]s\n", name, "GCC error "+sentence)
		}
	}
	w.files["rules_rocm/config.h"] = guarded("config.h", config.String())
}

func (w *writer) writeNVRTCPrelude() {
	prelude := fmt.Sprintf("#define RULES_ROCM_CUDA_ARCH %d\n#define __CUDACC_RTC__ 1\n", w.arch) +
		writtenFile("include/cuda_runtime/rules_rocm/device.h") + writtenFile("include/cuda_runtime/rules_rocm/renames.h")
	lines := []string{"#define RULES_ROCM_NVRTC_PRELUDE"}
	for line := range strings.Lines(prelude) {
		lines = append(lines, strconv.Quote(line))
	}
	w.files["rules_rocm/nvrtc_prelude.h"] = strings.Join(lines, " \\\n  ") + "\n"
}

// wavefrontNames are those of hipCUB that have the width of the wavefront. warps.h defines some of them again, and the others are left undefined.
var wavefrontNames = words("WarpReduce WarpScan WarpLoad WarpStore WarpExchange WarpMergeSort LaneId WarpId LaneMaskLt LaneMaskLe LaneMaskGt LaneMaskGe " +
	"WARP_ANY WARP_ALL WARP_BALLOT WarpMask MatchAny ShuffleIndex ShuffleUp ShuffleDown " +
	"LoadDirectWarpStriped StoreDirectWarpStriped BlockedToWarpStriped WarpStripedToBlocked")

// writeCUB writes one header with all of CUB, and one that includes it for each of hipCUB's.
func (w *writer) writeCUB() {
	var rename, restore string
	for _, name := range wavefrontNames {
		rename, restore = rename+fmt.Sprintf("#define %s Hip%[1]s\n", name), restore+"#undef "+name+"\n"
	}
	ifCUDA := func(lines string) string { return "#ifdef RULES_ROCM_CUDA\n" + lines + "#endif\n" }
	all := []string{"hipcub/hipcub.hpp"}
	for _, name := range slices.Sorted(maps.Keys(w.rocm)) {
		if inner, isHeader := strings.CutSuffix(strings.TrimPrefix(name, "hipcub/"), ".hpp"); isHeader && !strings.HasPrefix(inner, "backend/") {
			w.files["cub/"+inner+".cuh"] = includes("cub/cub.cuh")
			if strings.HasPrefix(inner, "warp/") { // an older hipcub.hpp leaves some out
				all = append(all, name)
			}
		}
	}
	w.files["cub/cub.cuh"] = guarded("cub.cuh", includes("cuda_runtime.h")+ifCUDA(rename)+asHIP(includes(all...))+ifCUDA(restore)+
		"#define CUB_VERSION 200001\n#define CubDebug HipcubDebug\n#define CubDebugExit(call) ((void)(HipcubDebug(call) && (exit(1), 0)))\n"+
		includes("rules_rocm/warps.h"))
}

// writeThrust writes a header for each of rocThrust's, which has the same name. With __CUDACC__, that would choose NVIDIA's back end.
func (w *writer) writeThrust() {
	for name := range w.rocm {
		switch inHIP, isOfHIP := strings.CutPrefix(name, "thrust/system/hip/"); {
		case strings.Contains(name, "/detail/") || strings.HasPrefix(name, "thrust/system/cuda/") || path.Ext(name) != ".h":
		case isOfHIP:
			w.files["thrust/system/cuda/"+inHIP] = includes("rules_rocm/thrust.h") + asHIP(includes(name))
		default:
			w.files[name] = includes("rules_rocm/thrust.h") + asHIP("#include_next <"+name+">\n")
		}
	}
	w.files["rules_rocm/thrust.h"] = guarded("thrust.h", includes("cuda_runtime.h")+asHIP(includes("thrust/detail/config.h"))+
		"#ifdef RULES_ROCM_CUDA\nTHRUST_NAMESPACE_BEGIN\nnamespace hip {}\nnamespace cuda = hip;\nTHRUST_NAMESPACE_END\n#endif\n")
}
