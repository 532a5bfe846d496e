package cuda

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// CUDA's driver has its own type of result, and its device addresses are integers. Programs overload on the one and
// compute with the other, so its calls cannot be mere names of HIP's.

var (
	prototype  = regexp.MustCompile(`hipError_t\s+(hip\w+)\s*\(((?:[^()]|\([^()]*\))*)\)\s*;`)
	driverCall = regexp.MustCompile(`^cu[A-Z]`)
	resultName = regexp.MustCompile(`^CUDA_(?:SUCCESS$|ERROR_)`)
	// address matches a parameter that is a CUdeviceptr in CUDA. Its groups have a "*" if it points to one.
	address = regexp.MustCompile(`hipDeviceptr_t\s*(\*?)|void\s*\*\s*(\*?)\s*(?:ptr|dev_ptr|devPtr)\b`)
)

// parametersOf maps the functions that some headers declare to their parameters.
func parametersOf(texts []string) map[string][]string {
	parameters := map[string][]string{}
	for _, text := range texts {
		for _, match := range prototype.FindAllStringSubmatch(notCode.ReplaceAllString(text, " "), -1) {
			parameters[match[1]] = strings.Split(match[2], ",")
		}
	}
	return parameters
}

// callOf returns the macro for a call of the driver.
func callOf(name, target string, parameters []string) string {
	var own, passed []string
	for i, parameter := range parameters {
		argument := fmt.Sprint("a", i)
		own = append(own, argument)
		match := address.FindStringSubmatch(parameter)
		switch isOfHost := strings.HasPrefix(target, "hipHost") && !strings.Contains(parameter, "devPtr"); {
		case match != nil && !isOfHost && match[1]+match[2] == "*":
			argument = "rules_rocm_addresses(" + argument + ")"
		case match != nil && !isOfHost, target == "hipMemAddressReserve" && strings.HasSuffix(parameter, "addr"):
			argument = "rules_rocm_address(" + argument + ")"
		}
		passed = append(passed, argument)
	}
	if slices.Equal(own, passed) {
		own, passed = []string{"..."}, []string{"__VA_ARGS__"}
	}
	return fmt.Sprintf("#define %s(%s) rules_rocm_result(%s(%s))\n", name, strings.Join(own, ", "), target, strings.Join(passed, ", "))
}

// takeDriverNames removes the calls and the results from some names, and returns their definitions.
func takeDriverNames(names map[string]string, texts []string) string {
	parameters := parametersOf(texts)
	var results, calls string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		switch {
		case resultName.MatchString(name):
			results += fmt.Sprintf("  %s = %s,\n", name, names[name])
		case driverCall.MatchString(name):
			calls += callOf(name, names[name], parameters[names[name]])
		default:
			continue
		}
		delete(names, name)
	}
	return "#undef CUDA_SUCCESS // HIP has a macro of this name\ntypedef enum cudaError_enum {\n" + results + "} CUresult;\n" + calls
}
