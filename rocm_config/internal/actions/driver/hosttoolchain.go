package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
	"rules_rocm/rocm_config/internal/facts/compiler"
)

// probeTarget is a processor that every clang knows, for commands whose result does not depend on the GPU target.
const probeTarget = "gfx900"

func (st step) hostToolchain() hostcc.Toolchain {
	t := hostcc.Toolchain{Compiler: hostcc.Compiler{Command: []string{st.hostCompiler}, Env: append(os.Environ(), st.hostEnv...)}}
	for _, a := range st.args {
		t.Arguments = append(t.Arguments, a)
	}
	return t
}

func (st step) translateOptions(s *Settings) error {
	resourceDir, err := queryClang(s, "-no-canonical-prefixes", "-print-resource-dir")
	if err != nil {
		return err
	}
	library := s.Bitcode + "/ocml.bc"
	if _, err := os.Stat(library); err != nil { // ROCm before 3.9 names it otherwise
		library = ""
	}
	options, warnings, err := hostcc.Translate(st.hostToolchain(), hostcc.Clang{
		Compiler:      hostcc.Compiler{Command: []string{s.Clang, "-no-canonical-prefixes"}, Env: Command{Unset: compiler.Overriding()}.environ()},
		Major:         s.ClangMajor,
		ResourceDir:   strings.TrimSpace(resourceDir),
		DeviceLibrary: library,
		Triple:        s.ClangTriple,
		DevicePass:    slices.Concat(s.Steps.Flags, []string{"--rocm-path=" + s.HIPPrefix}, deviceProbeFlags(probeTarget)),
	})
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if err == nil && st.builtins != "" {
		err = copyBuiltins(s, options.Target, st.builtins)
	}
	if err != nil {
		return err
	}
	return writeJSON(st.output, options)
}

// copyBuiltins copies compiler-rt's helpers, which clang's code calls for _Float16 and __bf16, and
// which an older libgcc lacks. If clang has none for the target, the archive is empty.
func copyBuiltins(s *Settings, target []string, output string) error {
	name, err := queryClang(s, slices.Concat(target, []string{"-no-canonical-prefixes", "--rtlib=compiler-rt", "-print-libgcc-file-name"})...)
	if err != nil {
		return err
	}
	archive, err := os.ReadFile(strings.TrimSpace(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(output, []byte(cmp.Or(string(archive), "!<arch>\n")), 0o666)
}
