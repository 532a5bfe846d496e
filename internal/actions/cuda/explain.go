package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/problem"
)

var (
	assemblyError = regexp.MustCompile(`error: invalid (?:output|input) constraint '[=+&]*[cdfhl]' in asm|<inline asm>|error: invalid % escape`)
	unknownName   = regexp.MustCompile(`(?:undeclared identifier|unknown type name|no (?:member|type|template) named) '(\w+)'(?: in (?:namespace )?'([\w:<>]+)')?`)
	cudaName      = regexp.MustCompile(`^(?:cuda|cu(?:blas|fft|rand|solver|sparse)?|nvrtc)[A-Z_]|^CU[A-Z]*_|^CU[a-z]|^__[a-z]`)
	// nestedLaunch matches device code that calls a kernel, or a function of the runtime.
	nestedLaunch = regexp.MustCompile(`__global__ function (?:'.*' in|from) __(?:global|device)__ function|` +
		`call to 'hip[A-Z]\w*'\n(?:.*\n){0,8}.*call to __host__ function from __(?:global|device)__ function`)
	missingHeader = regexp.MustCompile(`'([^']+)' file not found`)
)

// Explain returns a note for each error of a failed CUDA compile that comes from what AMD's GPUs or HIP lack.
func Explain(diagnostics string) string {
	var notes []string
	add := func(what, fix string) {
		if note := "note: " + what + "\n" + problem.FixLine(fix) + "\n"; !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	if assemblyError.MatchString(diagnostics) {
		add("this is inline PTX, which is the assembly of NVIDIA's GPUs. An AMD GPU cannot run it",
			"write it in C++ or with an intrinsic, under #ifdef __HIP_PLATFORM_AMD__")
	}
	if nestedLaunch.MatchString(diagnostics) {
		add("device code launches a kernel or calls the runtime, which is CUDA's dynamic parallelism. An AMD GPU cannot do that", "make the call from the host")
	}
	for _, match := range unknownName.FindAllStringSubmatch(diagnostics, -1) {
		if cudaName.MatchString(match[1]) || slices.Contains(words("cudaDeviceProp hipcub cooperative_groups"), match[2]) {
			add(match[1]+" looks like a name of CUDA, and this ROCm has nothing that stands for it",
				"see that its header is included. Otherwise use a newer ROCm, or put the code under #ifndef __HIP_PLATFORM_AMD__")
		}
	}
	if match := missingHeader.FindStringSubmatch(diagnostics); match != nil {
		if label := labelOf(match[1]); label != "" {
			add(match[1]+" is a header of another library", fmt.Sprintf("add @rocm//:%s to deps", label))
		} else if strings.HasPrefix(match[1], "cu") || strings.HasPrefix(match[1], "nv") {
			add(match[1]+" looks like a header of CUDA, and ROCm has nothing that stands for it", "put its use under #ifndef __HIP_PLATFORM_AMD__")
		}
	}
	if strings.Contains(diagnostics, "thrust/system/cuda/") && !strings.Contains(diagnostics, "/cuda/thrust/") {
		add("Thrust has chosen NVIDIA's back end", "add @rocm//:thrust to deps")
	}
	return strings.Join(notes, "")
}

// labelOf returns the library that has a header, or "".
func labelOf(name string) string {
	dir, _, _ := strings.Cut(name, "/")
	for _, l := range Libraries() {
		if dir == l.Name || slices.ContainsFunc(l.headers, func(h header) bool { return slices.Contains(h.names, name) }) {
			return l.Name
		}
	}
	return ""
}
