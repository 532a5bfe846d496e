package hip

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
)

// checkOptions refuses the options that would make a program that is not what the rule declares.
func (r *request) checkOptions() error {
	for _, source := range []struct {
		name      string
		options   clangopt.List
		isOnePass bool
	}{
		{"copts", clangopt.Parse(r.copts), false},
		{"host_copts", clangopt.Parse(r.hostCopts), true},
		{"device_copts", clangopt.Parse(r.deviceCopts), true},
		{"target_copts", clangopt.Parse(slices.Concat(slices.Collect(maps.Values(r.targetCopts))...)), true},
		{string(envvar.CompileAppend), r.appended, false},
	} {
		for _, given := range source.options {
			option, text := given.ForwardedOption(), strings.Join(given.Words, " ")
			isOnePass := source.isOnePass || given.Name == clangopt.ForOnePass
			switch {
			case option.Has(clangopt.NamesTargets | clangopt.RemovesTargets):
				return problem.New(fmt.Errorf("%s has %s, and the rules must know the GPU targets", source.name, text),
					"remove it, and use the targets attribute")
			case option.Name == "-fgpu-rdc" || option.Name == "-fno-gpu-rdc":
				if r.isRDC == (option.Name == "-fgpu-rdc") {
					continue
				}
				return problem.New(fmt.Errorf("%s has %s, and the rules must know whether device code is relocatable to link it", source.name, text),
					"remove it, and set rdc on the HIP targets instead")
			case option.Has(clangopt.Reserved):
				return problem.New(fmt.Errorf("%s has %s, and the rules need an object with host and device code", source.name, text),
					"remove it. For device code alone, use hip_code_object or the output group assembly")
			case option.Has(clangopt.SameInEveryPass) && isOnePass && !option.IsCStandard():
				return problem.New(fmt.Errorf("%s has %s, so host and device code could disagree on a kernel's arguments", source.name, text),
					fmt.Sprintf("give %s to both, in copts", strings.Join(option.Words, " ")))
			}
		}
	}
	return nil
}

// deviceSanitizers returns the sanitizers that the rule asks for in device code in particular.
func (r *request) deviceSanitizers() []string {
	options := clangopt.Parse(r.deviceCopts)
	for _, option := range r.ruleOptions() {
		if option.Words[0] == clangopt.ForOnePass+"device" {
			options = append(options, option.ForwardedOption())
		}
	}
	return strings.FieldsFunc(strings.Join(options.Values("-fsanitize="), ","), func(c rune) bool { return c == ',' })
}

// checkSanitizers refuses a sanitizer for device code that clang would leave out of a job with no more than a warning.
func (r *request) checkSanitizers(job []string, target, fix string) error {
	wanted := r.deviceSanitizers()
	if len(wanted) == 0 || slices.ContainsFunc(job, func(word string) bool { return strings.HasPrefix(word, "-fsanitize=") }) {
		return nil
	}
	return problem.New(fmt.Errorf("clang ignores -fsanitize=%s in the device code for %s, so nothing would be checked", strings.Join(wanted, ","), target),
		"only the sanitizer address works there, and only for a target with xnack+, such as gfx942:xnack+"+fix)
}
