package driver

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/facts/compiler"
)

// A device compile can be two actions. The first stops at unoptimized bitcode, which an edit of host
// code leaves as it was, so that Bazel skips the second. Where two stages might not give the bytes of
// a single stage, the first action writes the code object, and the second only copies it.

// unoptimizedBitcodeFlags stop a compile before LLVM's passes. Use-list order can change what those passes do,
// so the bitcode keeps it.
var unoptimizedBitcodeFlags = [...]string{"-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists"}

// singleStageOptions are the prefixes of cc1's options that rule two stages out.
var singleStageOptions = [...]string{
	// The back end takes these from the language's options, which cc1 does not read for bitcode.
	"-ffast-math", "-funsafe-math-optimizations", "-menable-", "-mreassociate", "-freciprocal-math", "-fno-signed-zeros", "-fapprox-func",
	"-ffinite-math-only", "-fsanitize=", "-fopenmp", "--hipstdpar", "-exception-model", "-mthread-model",
	// These act between the stages, or read files.
	"-flto", "-fprofile", "-fcoverage-mapping", "-fembed", "-fpass-plugin", "-load", "-mlink-builtin-bitcode-postopt", "-relink-builtin-bitcode",
	// These report places in the source, or on the whole compile.
	"-R", "-opt-record", "-ftime", "-Wpass-failed", "-Werror=pass-failed", "-fwarn-stack-size",
}

// codegenJobs holds the two jobs, as clang -### prints them, that turn a source into a code object.
type codegenJobs struct{ cc1, lld []string }

// queryCodegenJobs returns clang's jobs for a step's options and GPU target, and whether the compile can be split in two stages.
func (st step) queryCodegenJobs(s *Settings, host hostcc.Options, getenv Getenv) (codegenJobs, bool, error) {
	st.args = slices.DeleteFunc(slices.Clone(st.args), func(a argument) bool { _, isTarget := a.targets(); return !isTarget })
	cmd, err := st.planPass(s, host, getenv)
	if err != nil {
		return codegenJobs{}, false, err
	}
	if parseArguments(cmd.Args).hasOptionFile() { // that file is no input of the second stage
		return codegenJobs{}, false, nil
	}
	jobs := s.jobsOf(append(cmd.Args[1:], "-c", os.DevNull))
	if len(jobs) != 2 || !slices.Contains(jobs[0], "-emit-obj") || jobs[1][0] != s.Steps.Linker {
		return codegenJobs{}, false, nil
	}
	isRuledOut := slices.ContainsFunc(jobs[0], func(option string) bool {
		return option == "-ffp-contract=fast" || hasAnyPrefix(option, singleStageOptions[:])
	})
	return codegenJobs{jobs[0], jobs[1]}, !isRuledOut, nil
}

// jobsOf returns the jobs that clang would run, or none if it refuses the arguments. The result is
// cached, so a persistent worker runs clang -### once for each set of options.
func (s *Settings) jobsOf(args []string) [][]string {
	key := strings.Join(args, "\x00")
	if _, known := s.jobs[key]; !known {
		printed, _ := queryClang(s, append([]string{"-###"}, args...)...) // the compile itself reports a refusal
		if s.jobs == nil {
			s.jobs = map[string][][]string{}
		}
		s.jobs[key] = compiler.Jobs(printed)
	}
	return s.jobs[key]
}

// commands returns the jobs, changed to read bitcode that has the device libraries in it already.
func (b codegenJobs) commands(bitcode, object, output string) []Command {
	var cc1 []string
	for i := 0; i < len(b.cc1)-1; i++ { // the last word is the source
		if slices.Contains([]string{"-mlink-builtin-bitcode", "-mlink-bitcode-file", "-o", "-x"}, b.cc1[i]) {
			i++
		} else {
			cc1 = append(cc1, b.cc1[i])
		}
	}
	// Without the source, clang could not honour a pragma that silences this warning, or tell a system header.
	cc1 = append(cc1, "-Wno-pass-failed", "-o", object, "-x", "ir", bitcode)

	lld := slices.Clone(b.lld)
	for i, word := range b.lld {
		if word == parseArguments(b.cc1).last("-o") {
			lld[i] = object
		} else if word == "-o" {
			lld[i+1] = output
		}
	}
	return []Command{{Args: cc1}, {Args: append(lld, "--threads=1")}}
}

// generateCode runs the second stage.
func (st step) generateCode(s *Settings, getenv Getenv) (int, error) {
	bitcode, output := strings.Join(st.args.operands(), " "), st.args.last("-o")
	input, err := os.ReadFile(bitcode)
	if err != nil {
		return 1, err
	}
	if bytes.HasPrefix(input, []byte(elf.ELFMAG)) {
		return 0, os.WriteFile(output, input, 0o666)
	}
	host, err := readJSON[hostcc.Options](st.hostOptions)
	if err != nil {
		return 1, err
	}
	jobs, canStage, err := st.queryCodegenJobs(s, host, getenv)
	if !canStage {
		return 1, errors.Join(err, errors.New("clang no longer shows how it generates device code\n  fix: build with --features=-hip_staged_compile"))
	}
	object := output + ".o"
	defer func() { _ = os.Remove(object) }()
	for _, cmd := range jobs.commands(bitcode, object, output) {
		_, _ = st.printCommand(s, cmd, getenv)
		if status, err := cmd.runChild(os.Stderr); status != 0 || err != nil {
			fmt.Fprintln(os.Stderr, "note: to see the place in the source, build with --features=-hip_staged_compile")
			return status, err
		}
	}
	return 0, nil
}
