package vendoring

import "regexp"

// driverConfig is the --config that is added to compile with this driver, in a tree whose ROCm configs use another
// toolchain.
const driverConfig = "rocm_driver"

// driverLines define driverConfig. The tree's rocm_clang_local turns the hermetic toolchain off, but it may set only
// one of --crosstool_top and --extra_toolchains, and it names a host compiler that few machines have.
const driverLines = `# ROCm with the compiler driver of rules_rocm, and ROCm's clang for host code too. For
# another clang, add --repo_env=CLANG_COMPILER_PATH=PATH after --config=rocm_driver.
build:rocm_driver --config=rocm_clang_local
build:rocm_driver --crosstool_top=@local_config_rocm//crosstool:toolchain
build:rocm_driver --extra_toolchains=@local_config_rocm//crosstool:toolchain-linux-x86_64
build:rocm_driver --repo_env=TF_ROCM_CLANG=1 --repo_env=CLANG_COMPILER_PATH=
`

func definesConfig(text, name string) bool {
	return regexp.MustCompile(`(?m)^[ \t]*(?:common|build):` + name + `\s`).MatchString(text)
}

// bazelReads reports whether Bazel reads an rc file without being told to.
func (t *tree) bazelReads(name string) bool {
	return name == ".bazelrc" || regexp.MustCompile(`(?m)^[ \t]*(?:try-)?import[ \t].*`+regexp.QuoteMeta(name)).MatchString(t.text(".bazelrc"))
}

// addDriverConfig adds driverConfig beside the configs that compile with rules_ml_toolchain's wrapper.
func (w *rewiring) addDriverConfig() {
	for _, name := range []string{".bazelrc", "tensorflow.bazelrc", "build/rocm/rocm.bazelrc"} {
		text := w.tree.text(name)
		if !definesConfig(text, "rocm_clang_hermetic") || definesConfig(text, driverConfig) {
			continue
		}
		const stillHermetic = "--config=rocm_clang_hermetic, and each config that includes it, still compiles with rules_ml_toolchain's Python wrapper and hipcc. "
		if !definesConfig(text, "rocm_clang_local") {
			w.note(stillHermetic + "For the driver of these rules, use the C++ toolchain of @" + rocmRepo + "//crosstool.")
			continue
		}
		s, err := w.tree.readPlain(name)
		if err != nil {
			w.note(stillHermetic + "No config for the driver of these rules was added: " + err.Error() + ".")
			continue
		}
		s.addParagraph(len(s.text), driverLines)
		w.plainFiles = append(w.plainFiles, s)
		how := "--config=" + driverConfig + ", which is now in " + name + "."
		if !w.tree.bazelReads(name) {
			how = `"bazel --bazelrc=` + name + " build --config=" + driverConfig + `". That config is now in that file, which .bazelrc does not import.`
		}
		w.note(stillHermetic + "For the driver of these rules, build with " + how)
	}
}
