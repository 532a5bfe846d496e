package hip

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/relocate"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// relocateBinary writes the directory of a rocm_relocatable.
type relocateBinary struct {
	job                       relocate.Job
	targets, own, rocm, names []string
}

func (v *relocateBinary) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.job.Label, "label", "", "the target")
	flags.StringVar(&v.job.Binary, "binary", "", "the program or the shared library")
	flags.StringArrayVar(&v.job.RunPath, "rpath", nil, "a directory of its run path")
	flags.BoolVar(&v.job.IsBundle, "bundle", false, "add ROCm's libraries")
	flags.BoolVar(&v.job.UsesSystem, "system", false, "the toolkit is local, and needs this machine's libraries")
	flags.StringArrayVar(&v.targets, "target", nil, "a GPU target")
	flags.StringArrayVar(&v.own, "own", nil, "a shared library of the project")
	flags.StringArrayVar(&v.rocm, "rocm", nil, "a run-time file of the toolkit")
	flags.StringArrayVar(&v.names, "name", nil, "the name, in the layout of /opt/rocm, of the --rocm at the same position")
}

func (v *relocateBinary) run(a *action) error {
	v.job.Output, v.job.Own, v.job.ROCm = a.output, map[string]string{}, map[string]string{}
	for _, file := range v.own {
		v.job.Own[path.Base(file)] = file
	}
	for i, file := range v.rocm {
		v.job.ROCm[v.names[i]] = file
	}
	for _, id := range v.targets {
		target, _ := gfx.Parse(id) // analysis has checked it
		v.job.Targets = append(v.job.Targets, target)
	}
	return v.job.Run()
}

// checkRuntime copies the library of the runtime flag, unless it is of another major version than the toolkit's headers.
type checkRuntime struct {
	library string
	major   int
}

func (v *checkRuntime) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.library, "library", "", "the user's HIP runtime")
	flags.IntVar(&v.major, "major", 0, "the major version of the toolkit's HIP")
}

var runtimeName = regexp.MustCompile(`^libamdhip64[^/]*?\.so(?:\.(\d+))?`)

func (v *checkRuntime) run(a *action) error {
	var lib binfmt.Library
	if err := withFile(v.library, func(file io.ReaderAt, _ int64) (err error) { lib, err = binfmt.ReadLibrary(file); return err }); err != nil {
		return fmt.Errorf("the runtime flag names %s: %w", v.library, err)
	}
	match := runtimeName.FindStringSubmatch(cmp.Or(lib.Soname, path.Base(v.library)))
	if match == nil {
		return problem.New(fmt.Errorf("the runtime flag names %s, whose soname is %s", v.library, lib.Soname), "name a libamdhip64")
	}
	major := version.Major(match[1])
	if major == 0 { // a wheel may have changed the soname
		for _, name := range lib.Defines {
			major = max(major, version.Major(strings.TrimPrefix(name, "hip_")))
		}
		if major == 6 && slices.Contains(lib.Defines, "hip_6.5") { // that release became 7.0
			major = 7
		}
	}
	if major != v.major {
		return problem.New(fmt.Errorf("the runtime flag names %s, which is HIP %d, and the toolkit's headers are those of HIP %d", v.library, major, v.major),
			"use a toolkit of the runtime's major version, since structures and enumerations differ between them")
	}
	return errors.Join(copyFile(v.library, a.output), os.Chmod(a.output, 0o755))
}
