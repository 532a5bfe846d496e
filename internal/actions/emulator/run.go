package emulator

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// LauncherName is the name under which rocm_config does nothing but Run.
const LauncherName = "rocm_emulate"

const (
	// configPathFile, in the runtime directory, is how the library learns of its configuration.
	configPathFile = "config_path"

	// rocjitsu 0.2.0 finds the runtime directory by the first variable. Later versions prefer the second.
	runtimeDirVariable    = "ROCJITSU_RUNTIME_DIR"
	invocationDirVariable = "ROCJITSU_INVOCATION_DIR"

	preloadVariable = "LD_PRELOAD"
	// preloadSpecials are what the loader takes for separators, or expands, in LD_PRELOAD.
	preloadSpecials = " :$"
)

// Run execs a program, which is a name or a path followed by arguments, with the emulator in
// place of the GPU. It returns only if that fails. The paths may be relative.
func Run(library, config string, program []string) error {
	if len(program) == 0 {
		return errors.New("no program to run on the emulator was given")
	}
	executable, err := exec.LookPath(program[0])
	if err != nil {
		return fmt.Errorf("cannot start %s on the emulator: %w", program[0], err)
	}
	if library, err = checkLibrary(library); err != nil {
		return err
	}
	if config, err = checkConfig(config); err != nil {
		return err
	}
	dir, err := newRuntimeDir()
	if err != nil {
		return fmt.Errorf("cannot make a directory for the emulator: %w", err)
	}
	environ, err := prepare(dir, library, config)
	if err == nil {
		err = fmt.Errorf("cannot start %s on the emulator: %w", program[0], unix.Exec(executable, program, environ))
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// checkLibrary returns the library's real path, beside which its own dependencies lie. The loader
// only warns of a file that it cannot preload, and the program would then run without the emulator.
func checkLibrary(library string) (string, error) {
	resolved, err := filepath.Abs(library)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find the emulator's library %s: %w", library, err)
	}
	file, err := elf.Open(resolved)
	if err != nil {
		return "", fmt.Errorf("the emulator's library %s is not a shared library: %w", library, err)
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	if file.Type != elf.ET_DYN {
		return "", fmt.Errorf("the emulator's library %s is not a shared library: its type is %v", library, file.Type)
	}
	return resolved, nil
}

// checkConfig returns the configuration's absolute path, since the program may change its directory.
func checkConfig(config string) (string, error) {
	absolute, err := filepath.Abs(config)
	if err == nil {
		_, err = os.ReadFile(absolute)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the emulator's configuration %s: %w", config, err)
	}
	if strings.ContainsAny(absolute, "\r\n") {
		return "", fmt.Errorf("the path of the emulator's configuration, %q, has a line break, which the emulator cannot read: move the file", absolute)
	}
	return absolute, nil
}

// prepare fills the runtime directory, and returns the program's environment.
func prepare(dir, library, config string) ([]string, error) {
	preload, err := preloadablePath(dir, library)
	if err != nil {
		return nil, err
	}
	if others := os.Getenv(preloadVariable); others != "" {
		preload += ":" + others
	}
	if err := os.WriteFile(filepath.Join(dir, configPathFile), []byte(config+"\n"), 0o600); err != nil {
		return nil, err
	}
	environ := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == preloadVariable || name == runtimeDirVariable || name == invocationDirVariable
	})
	return append(environ, preloadVariable+"="+preload, runtimeDirVariable+"="+dir, invocationDirVariable+"="+dir), nil
}

// preloadablePath returns a path of the library that LD_PRELOAD, which has no quoting, can hold.
// If need be, that path passes through a link to the library's directory, which keeps $ORIGIN right.
func preloadablePath(dir, library string) (string, error) {
	if !strings.ContainsAny(library, preloadSpecials) {
		return library, nil
	}
	link := filepath.Join(dir, "lib")
	linked := filepath.Join(link, filepath.Base(library))
	if strings.ContainsAny(linked, preloadSpecials) {
		return "", fmt.Errorf("%s can hold neither %q nor a link to it, %q, because each has a blank, a colon or a dollar sign: move the library or the temporary directory",
			preloadVariable, library, linked)
	}
	return linked, os.Symlink(filepath.Dir(library), link)
}
