package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rules_rocm/tools/internal/testenv"
)

// A mode is a way of declaring external repositories.
type mode string

const (
	workspaceMode mode = "workspace"
	bzlmodMode    mode = "bzlmod"
)

// A flavor is a major version of Bazel in one mode.
type flavor struct {
	major int
	mode  mode
}

// flavors holds what a script's "# bazel:" line can name.
var flavors = map[string]flavor{
	"6/workspace": {6, workspaceMode},
	"6/bzlmod":    {6, bzlmodMode},
	"7/workspace": {7, workspaceMode},
	"7/bzlmod":    {7, bzlmodMode},
	"8/bzlmod":    {8, bzlmodMode},
	"9/bzlmod":    {9, bzlmodMode},
}

func (f flavor) String() string { return fmt.Sprintf("%d-%s", f.major, f.mode) }

// A bazel is the offline Bazel of one test.
type bazel struct {
	flavor
	prefix      string // the conda prefix
	installBase string
	dir         string // holds the rc file, the stand-ins and the output bases
	// sources maps the name of a module to the directory of its real source.
	// Every other module is a stand-in.
	sources map[string]string
}

func newBazel(t *testing.T, f flavor) *bazel {
	t.Helper()
	b := &bazel{flavor: f, prefix: testenv.Need(t, testenv.Bazel(f.major)), sources: map[string]string{}}

	// An install base that this build of Bazel extracts itself cannot find its shared libraries.
	keys, err := filepath.Glob(filepath.Join(b.prefix, "share/bazel/install/*/install_base_key"))
	check(t, err)
	if len(keys) != 1 {
		t.Fatalf("%s has %d install bases, want 1", b.prefix, len(keys))
	}
	b.installBase = filepath.Dir(keys[0])

	if dir := os.Getenv("RULES_ROCM_RULES_CC"); dir != "" && f.major >= 8 {
		b.sources["rules_cc"] = dir
	}
	b.dir = t.TempDir()
	return b
}

func (b *bazel) javaHome() string   { return filepath.Join(b.prefix, "lib/jvm") }
func (b *bazel) outputRoot() string { return filepath.Join(b.dir, "out") }
func (b *bazel) rcFile() string     { return filepath.Join(b.dir, "bazelrc") }

// prepare writes the stand-ins and the rc file that points Bazel at them.
func (b *bazel) prepare(t *testing.T) {
	t.Helper()
	modules := filepath.Join(b.dir, "modules")
	writeStandIns(t, b, modules)

	rc := []string{
		"common --color=no --curses=no --noshow_progress",
		// From Bazel 7 the sandbox has a /tmp of its own, which would hide a script's files.
		"build --sandbox_add_mount_pair=/tmp",
		"test --test_output=errors",
	}
	if b.major < 8 {
		rc = append(rc, "common --experimental_repository_disable_download")
	} else {
		rc = append(rc, "common --repository_disable_download --incompatible_autoload_externally=")
	}
	switch b.mode {
	case workspaceMode:
		rc = append(rc, "common --noenable_bzlmod")
		names := []string{"bazel_skylib", "rules_cc", "rules_license", "rules_python", "rules_shell"}
		if b.major == 6 {
			names = append(names, "rules_java")
		}
		for _, name := range names {
			rc = append(rc, fmt.Sprintf("common '--override_repository=%s=%s'", name, filepath.Join(modules, name)))
		}
	case bzlmodMode:
		registry := filepath.Join(b.dir, "registry")
		writeRegistry(t, b, modules, registry)
		rc = append(rc, fmt.Sprintf("common --enable_bzlmod '--registry=file://%s' --lockfile_mode=off --check_direct_dependencies=off", registry))
		if b.major >= 7 {
			rc = append(rc, "common --noenable_workspace")
		}
		for name, dir := range b.sources {
			rc = append(rc, fmt.Sprintf("common '--override_module=%s=%s'", name, dir))
		}
	}
	check(t, writeFile(b.rcFile(), strings.Join(rc, "\n")+"\n"))
}

// commandLine returns the command that runs Bazel with args. Bazel gives each
// workspace an output base of its own under outputRoot.
func (b *bazel) commandLine(args ...string) []string {
	return append([]string{
		filepath.Join(b.prefix, "bin/bazel-real"),
		"--install_base=" + b.installBase,
		"--output_user_root=" + b.outputRoot(),
		"--server_javabase=" + b.javaHome(),
		"--nosystem_rc",
		"--nohome_rc",
		"--bazelrc=" + b.rcFile(),
		// Ends the servers of a test process that was killed.
		"--max_idle_secs=300",
		// A server lives for seconds, too short for the optimizing compiler to pay.
		"--host_jvm_args=-XX:TieredStopAtLevel=1",
	}, args...)
}

// condition answers a script's [name].
func (b *bazel) condition(name string) (bool, error) {
	switch name {
	case "bazel6", "bazel7", "bazel8", "bazel9":
		return name == fmt.Sprintf("bazel%d", b.major), nil
	case string(workspaceMode), string(bzlmodMode):
		return mode(name) == b.mode, nil
	case "cc":
		return b.major < 9 || b.sources["rules_cc"] != "", nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// shutDown stops every server and makes the output bases removable.
func (b *bazel) shutDown(t *testing.T) {
	t.Helper()
	pidFiles, err := filepath.Glob(filepath.Join(b.outputRoot(), "*/server/server.pid.txt"))
	check(t, err)
	// Bazel talks to a server only from inside a workspace, and the script may have removed its own.
	check(t, writeFile(filepath.Join(b.dir, "MODULE.bazel"), ""))
	check(t, writeFile(filepath.Join(b.dir, "WORKSPACE"), ""))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for _, pidFile := range pidFiles {
		argv := b.commandLine("--output_base="+filepath.Dir(filepath.Dir(pidFile)), "shutdown")
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = b.dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("bazel shutdown: %v\n%s", err, out)
		}
	}
	check(t, filepath.WalkDir(b.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	}))
}
