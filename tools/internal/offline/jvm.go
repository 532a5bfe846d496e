package offline

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"rules_rocm/internal/fixture/testenv"
)

// shortLivedJVMFlags suit a server that lives for seconds. That is too short for the optimizing
// compiler or a concurrent garbage collector to pay for the CPU time that they take from the build.
var shortLivedJVMFlags = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m"}

// classArchive returns the path of a Bazel's class data archive: its classes, parsed and ready to be mapped into memory.
func classArchive(major int) string {
	return filepath.Join(testenv.Dir(), "class-archives", fmt.Sprintf("bazel%d.jsa", major))
}

func defaultJVMFlags(major int) []string {
	var flags []string
	if _, err := os.Stat(classArchive(major)); err == nil {
		// The JVM ignores an archive that was made for another build of itself or of Bazel.
		flags = []string{"-Xshare:auto", "-XX:SharedArchiveFile=" + classArchive(major)}
	}
	return append(flags, shortLivedJVMFlags...)
}

// WriteClassArchive tests a small C++ program to learn which classes this Bazel loads, and archives
// those for every later server. The archive saves about a third of the CPU time of a server's first build.
func (b *Bazel) WriteClassArchive(checkout string) error {
	workspace, classList := filepath.Join(b.dir, "workspace"), filepath.Join(b.dir, "classes.txt")
	b.JVMFlags = append([]string{"-XX:DumpLoadedClassList=" + classList}, shortLivedJVMFlags...)
	err := errors.Join(
		b.Prepare(checkout),
		writeEmptyWorkspace(workspace),
		WriteFile(filepath.Join(workspace, "BUILD"), `cc_test(name = "sample", srcs = ["sample.cc"])`),
		WriteFile(filepath.Join(workspace, "sample.cc"), "int main() {}\n"),
		os.MkdirAll(filepath.Dir(classArchive(b.Major)), 0o777),
	)
	if err != nil {
		return err
	}
	if err := errors.Join(b.run(workspace, "test", "//:sample"), b.ShutDown()); err != nil {
		return err
	}
	// A server must never map a file that is half written.
	partial := classArchive(b.Major) + ".partial"
	dump := exec.Command(filepath.Join(b.JavaHome(), "bin/java"), "-Xshare:dump", "-XX:SharedClassListFile="+classList,
		"-XX:SharedArchiveFile="+partial, "-cp", filepath.Join(b.installBase, "A-server.jar"))
	if out, err := dump.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", dump, err, out)
	}
	return os.Rename(partial, classArchive(b.Major))
}
