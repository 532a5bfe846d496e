package toolkit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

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

// Respelled returns an option with its GPU targets, if it names any, as clang wants them.
func Respelled(option clangopt.Option) []string {
	if option.Has(clangopt.NamesTargets | clangopt.RemovesTargets) {
		return targetFlags(option.Name, targetIDs(option.Value))
	}
	if option.Name == clangopt.ForOnePass {
		if t, err := gfx.Parse(strings.TrimPrefix(option.Words[0], clangopt.ForOnePass)); err == nil {
			return append([]string{clangopt.ForOnePass + t.String()}, option.Words[1:]...)
		}
	}
	return option.Words
}

// TargetFlags returns one --offload-arch for each target.
func TargetFlags(targets []string) []string { return targetFlags("--offload-arch", targets) }

func targetFlags(option string, targets []string) []string {
	flags := make([]string, len(targets))
	for i, t := range targets {
		flags[i] = option + "=" + t
	}
	return flags
}

// ChooseTargets returns the targets that clang will build for, sorted as clang sorts them, and the flags to add for them.
// It never lets clang choose: with no list it builds for a default, and with "native" it asks the machine.
func (s *Settings) ChooseTargets(options clangopt.List, fallback string) (targets []gfx.Target, flags []string, err error) {
	var names []string
	isNamed := false
	for _, option := range options.With(clangopt.NamesTargets | clangopt.RemovesTargets) {
		listed := targetIDs(option.Value)
		if option.Has(clangopt.NamesTargets) {
			names, isNamed = append(names, listed...), isNamed || len(listed) > 0
		} else {
			names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(listed, name) || slices.Contains(listed, "all") })
		}
	}
	if !isNamed {
		names = targetIDs(fallback)
		flags = TargetFlags(names)
	}
	if len(names) == 0 {
		return nil, nil, errors.New(cmp.Or(s.NoTargetsError, "a device compile needs a target, and its command line names none.\n"+
			"Use rocm_library or rocm_default_copts(), which pass those of "+string(envvar.Targets)+
			"; or pass --offload-arch=TARGET, or set "+string(envvar.ActionTargets)+"."))
	}
	for _, name := range names {
		t, err := gfx.Parse(name)
		if err != nil {
			return nil, nil, fmt.Errorf("%w: the compiler takes only target IDs, such as gfx90a or gfx90a:xnack-. Other forms belong in %s",
				err, envvar.Targets)
		}
		targets = gfx.Add(targets, t)
	}
	slices.SortFunc(targets, func(a, b gfx.Target) int { return strings.Compare(a.String(), b.String()) })
	return targets, flags, nil
}
