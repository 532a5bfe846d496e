package driver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/format/codeobject"
	"rules_rocm/rocm_config/internal/format/words"
)

// queryClang runs clang, and returns what it prints on both streams.
func queryClang(s *Settings, args ...string) (string, error) {
	cmd := exec.Command(s.Clang, args...)
	cmd.Env = Command{Unset: compiler.Overriding()}.environ()
	text, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w):\n%s", words.Join(cmd.Args), err, text)
	}
	return string(text), nil
}

// planDeviceLink has lld generate one target's code from bitcode, or with -S its assembly. Clang is
// asked how it would call lld for the same options, since each release turns them into other ones.
func (st step) planDeviceLink(s *Settings) (Command, error) {
	targets, _, err := chooseTargets(s, st.args, "")
	if err != nil {
		return Command{}, err
	}
	probe := slices.Concat(installFlags(s, targets), s.Steps.Flags, st.deviceCopts, deviceProbeFlags(targets[0].String()))
	printed, err := queryClang(s, append(probe, "-###", "-c", os.DevNull, "-o", st.args.last("-o"))...)
	if err != nil {
		return Command{}, err
	}
	line, err := withInputs(compiler.Jobs(printed), st.args.operands())
	if st.args.has("-S") {
		line = append(line, "--lto-emit-asm")
	}
	return Command{Args: line}, err
}

// linkToAssembly runs lld with --lto-emit-asm. Newer releases of lld add ".lto.s" to the output's name.
func linkToAssembly(cmd Command, output string) (int, error) {
	status, err := cmd.runChild(os.Stderr)
	if _, absent := os.Stat(output); status == 0 && err == nil && absent != nil {
		err = os.Rename(output+".lto.s", output)
	}
	return status, err
}

// deviceProbeFlags returns the options that probe the device pass for one GPU target, without HIP's headers or the device libraries.
func deviceProbeFlags(target string) []string {
	return []string{"--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "--offload-arch=" + target, "-x", "hip"}
}

// withInputs returns the last of clang's jobs, with these inputs in place of the output of the job before it.
func withInputs(jobs [][]string, inputs []string) ([]string, error) {
	if n := len(jobs); n >= 2 {
		if i := slices.Index(jobs[n-1], parseArguments(jobs[n-2]).last("-o")); i >= 0 {
			return slices.Concat(jobs[n-1][:i], inputs, jobs[n-1][i+1:]), nil
		}
	}
	return nil, errors.New("clang no longer shows how it links device code: have Bazel configure ROCm again")
}

// checkPrebuilt refuses relocatable device code that no HIP rule compiled. The program would link
// without it, and its kernels would be missing when they are launched.
func (st step) checkPrebuilt() error {
	for _, name := range st.args.operands() {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		var units []codeobject.Unit
		if info, err := file.Stat(); err == nil {
			units, _ = codeobject.Scan(file, info.Size()) // the linker reports a damaged file
		}
		_ = file.Close()
		for _, unit := range units {
			if slices.ContainsFunc(unit.Bundles, func(b codeobject.Bundle) bool { return b.Relocatable }) {
				return fmt.Errorf("%s holds relocatable device code (-fgpu-rdc), and only sources of a hip_library with rdc = True are device-linked\n"+
					"  fix: build its sources that way, or import a library that is built without -fgpu-rdc or is device-linked already", name)
			}
		}
	}
	return os.WriteFile(st.args.last("-o"), nil, 0o666)
}
