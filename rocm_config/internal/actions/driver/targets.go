package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/tables/envvar"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// targets returns the entries of a target option in any of its spellings.
func (a argument) targets() ([]string, bool) {
	for _, option := range []string{"--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="} {
		if list, ok := a.value(option); ok {
			return targetIDs(list), true
		}
	}
	return nil, false
}

// removedTargets returns the entries of an option that takes targets back.
func (a argument) removedTargets() ([]string, bool) {
	for _, option := range []string{"--no-offload-arch=", "--no-cuda-gpu-arch="} {
		if list, ok := a.value(option); ok {
			return targetIDs(list), true
		}
	}
	return nil, false
}

// targetIDs splits a list, and spells each entry as clang wants it. Clang takes only lower case, and no alias.
func targetIDs(list string) []string {
	ids := gfx.Split(list)
	for i, id := range ids {
		if t, err := gfx.Parse(id); err == nil {
			ids[i] = t.String()
		} else if strings.EqualFold(id, "all") {
			ids[i] = "all"
		}
	}
	return ids
}

// respelled returns an argument with its targets, if it names any, as clang wants them.
func (a argument) respelled() []string {
	if list, ok := a.targets(); ok {
		return targetFlags(list)
	}
	if list, ok := a.removedTargets(); ok {
		for i, id := range list {
			list[i] = "--no-offload-arch=" + id
		}
		return list
	}
	if id, ok := strings.CutPrefix(a[0], "-Xarch_"); ok {
		if t, err := gfx.Parse(id); err == nil {
			return append([]string{"-Xarch_" + t.String()}, a[1:]...)
		}
	}
	return a
}

func targetFlags(targets []string) []string {
	flags := make([]string, len(targets))
	for i, t := range targets {
		flags[i] = "--offload-arch=" + t
	}
	return flags
}

// chooseTargets returns the targets that clang will build for, and the flags to add for them. It
// never lets clang choose: with no list it builds for a default, and with "native" it asks the machine.
func chooseTargets(s *Settings, args arguments, fallback string) (targets []gfx.Target, flags []string, err error) {
	var names []string
	named := false
	for _, a := range args {
		if list, ok := a.targets(); ok {
			names, named = append(names, list...), named || len(list) > 0
		} else if removed, ok := a.removedTargets(); ok {
			names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(removed, name) || slices.Contains(removed, "all") })
		}
	}
	if !named {
		names = targetIDs(fallback)
		flags = targetFlags(names)
	}
	if len(names) == 0 {
		return nil, nil, errors.New(cmp.Or(s.NoTargetsError, "a device compile needs a target, and its command line names none.\n"+
			"Use rocm_library or rocm_default_copts(), which pass those of "+string(envvar.Targets)+
			"; or pass --offload-arch=TARGET, or set "+string(envvar.ActionTargets)+"."))
	}
	for _, name := range names {
		t, err := gfx.Parse(name)
		if err != nil {
			return nil, nil, fmt.Errorf("%w: the compiler takes only target IDs, such as gfx90a or gfx90a:xnack-. Other forms belong in %s", err, envvar.Targets)
		}
		targets = gfx.Add(targets, t)
	}
	slices.SortFunc(targets, func(a, b gfx.Target) int { return strings.Compare(a.String(), b.String()) })
	return targets, flags, nil
}
