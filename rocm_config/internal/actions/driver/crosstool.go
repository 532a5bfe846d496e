package driver

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/actions/pch"
)

// precompiledMacro is how rocm_library names the directory of its precompiled headers. It has the
// form of a macro so that another project's toolchain ignores it.
const precompiledMacro = "-DRULES_ROCM_PRECOMPILED="

// cutPrecompiledDir returns the directory of precompiledMacro, or "", and the other arguments.
func (all arguments) cutPrecompiledDir() (string, arguments) {
	isMacro := func(a argument) bool { return strings.HasPrefix(a[0], precompiledMacro) }
	return all.last(precompiledMacro), slices.DeleteFunc(slices.Clone(all), isMacro)
}

// forAnySource returns a single call's arguments without those that differ by source, by target or by output.
func (all arguments) forAnySource() arguments {
	return slices.DeleteFunc(slices.Clone(all), func(a argument) bool {
		_, isTarget := a.targets()
		return isTarget || slices.Contains([]string{"-MD", "-MF", "-Xpreprocessor", "-c", "-o", "-fPIC"}, a[0]) || hasAnyPrefix(a[0], []string{"-frandom-seed=", "-cuid="})
	})
}

// precompileForCrosstool precompiles one pass of the single call that its arguments describe.
func (st step) precompileForCrosstool(s *Settings, getenv Getenv) (int, error) {
	output := st.args.last("-o")
	manifest := pch.Manifest{}
	if cmd, err := Plan(s, append(st.args.words(), "-c"), getenv); err == nil { // or else the compiles report it
		line := parseArguments(cmd.Args).forAnySource()
		if cmd.Args = append(line.words(), "-fPIC"); st.pass == hostcc.Host {
			cmd.Args = append(cmd.Args, "--cuda-host-only", "--offload-arch="+probeTarget)
		} else {
			cmd.Args = append(cmd.Args, "--cuda-device-only", "--offload-arch="+st.target)
		}
		st.unusedInputs = output + ".d"
		defer func() { _ = os.Remove(st.unusedInputs) }()
		if manifest, err = st.emitPrecompiled(s, cmd, line, output, getenv); err != nil {
			return 1, err
		}
	}
	return 0, writeManifest(output, manifest)
}

// precompiledFlags return the options that give each pass of a single call its precompiled header, or none if those do not fit.
func precompiledFlags(dir string, args arguments, cmd Command) []string {
	line := parseArguments(cmd.Args)
	// pch.LeaksPath cannot search a compressed bundle, and -Wp splits its value at commas.
	if dir == "" || cmd.Stdout == "" || args.has("-Xpreprocessor") || line.has("--offload-compress") || strings.Contains(dir, ",") {
		return nil
	}
	var flags []string
	var checked *pch.Manifest
	for _, target := range append(line.values("--offload-arch="), "host") {
		manifest, err := readJSON[pch.Manifest](path.Join(dir, strings.ReplaceAll(target, ":", "_")+".pch"+manifestSuffix))
		// GPU targets mostly read the same headers, which then need not be searched again.
		isKnown := checked != nil && manifest.Files != nil && slices.Equal(manifest.Read, checked.Read)
		if err != nil || !isKnown && !manifest.Fits(line.forAnySource().asPCHCommand()) {
			continue
		}
		checked, flags = &manifest, append(flags, "-Xarch_"+target, "-Wp,-include-pch,"+manifest.Files[0])
	}
	return flags
}

// relativizeDependencies makes the paths that came from a precompiled header relative to the execution root, as Bazel expects.
func relativizeDependencies(depfile string) error {
	rules, err := os.ReadFile(depfile)
	if err != nil {
		return err
	}
	return os.WriteFile(depfile, []byte(strings.NewReplacer(" "+pch.WorkingDir, " ", " "+os.DevNull+" ", " ").Replace(string(rules))), 0o666)
}

// runPlainCall handles a call without --hip-step, from the crosstool or from rocm_config cc.
func (st step) runPlainCall(s *Settings, getenv Getenv) (int, error) {
	dir, args := st.args.cutPrecompiledDir()
	plain, err := st.plan(s, getenv)
	if err != nil {
		return 1, err
	}
	flags := precompiledFlags(dir, args, plain)
	fast := plain
	fast.Args = slices.Concat(plain.Args, flags)
	if dryRun, err := st.printCommand(s, fast, getenv); dryRun {
		return 0, err
	}
	if flags != nil {
		if succeeded, err := tryPrecompiled(fast, args.last("-o")); succeeded || err != nil {
			return 0, errors.Join(err, relativizeDependencies(fast.Stdout))
		}
	}
	return 1, plain.exec()
}
