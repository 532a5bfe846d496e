// Package offline runs the Bazels of tools/setup.sh with no network, for the tests and the benchmark.
package offline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_rocm/internal/fixture/testenv"
)

// A Mode is a way of declaring external repositories.
type Mode string

// The modes.
const (
	Workspace Mode = "workspace"
	Bzlmod    Mode = "bzlmod"
)

// A Flavor is a major version of Bazel in one mode.
type Flavor struct {
	Major int
	Mode  Mode
}

func (f Flavor) String() string { return fmt.Sprintf("%d-%s", f.Major, f.Mode) }

// Bazel runs one version of Bazel with no network, and keeps all its files in one directory.
type Bazel struct {
	Flavor
	// Sources maps the name of a module to the directory of its real source.
	// Every other module is a stand-in.
	Sources map[string]string
	// JVMFlags go to the server. The default ones save CPU time in a server that lives for seconds.
	JVMFlags []string

	prefix      string // the conda prefix
	installBase string
	dir         string // holds the rc file, the stand-ins and the output bases
}

// New finds a Bazel, which will keep its files in dir.
func New(f Flavor, dir string) (*Bazel, error) {
	prefix, err := testenv.Find(testenv.Bazel(f.Major))
	if err != nil {
		return nil, err
	}
	// conda-forge's Bazel works only with the install base in its package. In one that it extracts itself, the programs cannot find their shared libraries.
	keys, err := filepath.Glob(filepath.Join(prefix, "share/bazel/install/*/install_base_key"))
	if err != nil || len(keys) != 1 {
		return nil, errors.Join(err, fmt.Errorf("%s has %d install bases, want 1", prefix, len(keys)))
	}
	return &Bazel{
		Flavor: f, Sources: map[string]string{}, JVMFlags: defaultJVMFlags(f.Major),
		prefix: prefix, installBase: filepath.Dir(keys[0]), dir: dir,
	}, nil
}

// JavaHome returns the JAVA_HOME that this Bazel needs.
func (b *Bazel) JavaHome() string { return filepath.Join(b.prefix, "lib/jvm") }

func (b *Bazel) outputRoot() string { return filepath.Join(b.dir, "out") }
func (b *Bazel) rcFile() string     { return filepath.Join(b.dir, "bazelrc") }

// Prepare writes stand-ins for the modules that Bazel and the checkout depend on, and an rc file that points Bazel at them.
func (b *Bazel) Prepare(checkout string) error {
	modules := filepath.Join(b.dir, "modules")
	if err := b.writeStandIns(modules); err != nil {
		return err
	}
	rc := []string{
		"common --color=no --curses=no --noshow_progress",
		// From Bazel 7 the sandbox has a /tmp of its own, which would hide a script's files.
		"build --sandbox_add_mount_pair=/tmp",
		"test --test_output=errors",
	}
	if b.Major < 8 {
		rc = append(rc, "common --experimental_repository_disable_download")
	} else {
		rc = append(rc, "common --repository_disable_download --incompatible_autoload_externally=")
	}
	switch b.Mode {
	case Workspace:
		rc = append(rc, "common --noenable_bzlmod")
		names := []string{"bazel_skylib", "rules_cc", "rules_license", "rules_python", "rules_shell"}
		if b.Major == 6 {
			names = append(names, "rules_java")
		}
		for _, name := range names {
			rc = append(rc, fmt.Sprintf("common '--override_repository=%s=%s'", name, filepath.Join(modules, name)))
		}
	case Bzlmod:
		registry := filepath.Join(b.dir, "registry")
		if err := b.writeRegistry(checkout, modules, registry); err != nil {
			return err
		}
		rc = append(rc, fmt.Sprintf("common --enable_bzlmod '--registry=file://%s' --lockfile_mode=off --check_direct_dependencies=off", registry))
		if b.Major >= 7 {
			rc = append(rc, "common --noenable_workspace")
		}
		for name, dir := range b.Sources {
			rc = append(rc, fmt.Sprintf("common '--override_module=%s=%s'", name, dir))
		}
	}
	return WriteFile(b.rcFile(), strings.Join(rc, "\n")+"\n")
}

// CommandLine returns the command that runs Bazel with args. Each workspace gets an output base of its own.
func (b *Bazel) CommandLine(args ...string) []string {
	line := []string{
		filepath.Join(b.prefix, "bin/bazel-real"),
		"--install_base=" + b.installBase,
		"--output_user_root=" + b.outputRoot(),
		"--server_javabase=" + b.JavaHome(),
		"--nosystem_rc",
		"--nohome_rc",
		"--bazelrc=" + b.rcFile(),
		// This ends the servers that a killed test process leaves behind.
		"--max_idle_secs=300",
	}
	for _, flag := range b.JVMFlags {
		line = append(line, "--host_jvm_args="+flag)
	}
	return append(line, args...)
}

// WriteFile writes a file and the directories above it.
func WriteFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
