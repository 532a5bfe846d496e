package editor

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// The names that bzl/private/hip/editor.bzl uses.
const (
	outputGroup = "rocm_compile_commands"
	recordName  = "record.compile_commands"
)

// A Build is what Bazel left for the database.
type Build struct {
	// ExecRoot is absolute, and the paths of the Records start there.
	ExecRoot string
	Records  []string
}

// RunBazel has Bazel write the records of some targets, and the generated files that their sources read.
// args are patterns and options of "bazel build", and --bazel=PROGRAM.
func RunBazel(aspect string, args []string) (Build, error) {
	events, err := os.CreateTemp("", "compile_commands")
	if err != nil {
		return Build{}, err
	}
	defer func() { _, _ = events.Close(), os.Remove(events.Name()) }()
	line := commandLine(aspect, events.Name(), args)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); errors.As(err, new(*exec.ExitError)) {
		return Build{}, fmt.Errorf("%s build failed, so %s is left as it was\n  fix: mend the error above, or leave its target out with a pattern such as -//dir:name", line[0], FileName)
	} else if err != nil {
		return Build{}, fmt.Errorf("cannot run Bazel: %w\n  fix: name it after the \"--\", as in --bazel=bazelisk", err)
	}
	written, err := os.Open(events.Name()) // Bazel may have replaced the file
	if err != nil {
		return Build{}, err
	}
	defer func() { _ = written.Close() }()
	return readEvents(written)
}

func commandLine(aspect, eventFile string, args []string) []string {
	line := []string{"bazel", "build"}
	var patterns []string
	for _, arg := range args {
		program, namesBazel := strings.CutPrefix(arg, "--bazel=")
		subtracts := strings.HasPrefix(arg, "-//") || strings.HasPrefix(arg, "-@") || strings.HasPrefix(arg, "-:")
		switch {
		case namesBazel:
			line[0] = program
		case arg == "--" || subtracts || patterns != nil && !strings.HasPrefix(arg, "--"):
			patterns = append(patterns, arg) // Bazel takes one that subtracts only after "--", and their order counts
		default:
			line = append(line, arg)
		}
	}
	patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == "--" })
	return slices.Concat(line, []string{
		"--aspects=" + aspect, "--output_groups=" + outputGroup, "--build_event_json_file=" + eventFile,
		"--norun_validations", "--remote_download_outputs=toplevel", "--show_result=0", "--",
	}, patterns)
}

// An event has those fields of Bazel's build_event_stream.proto that say where the outputs are.
type event struct {
	WorkspaceInfo   struct{ LocalExecRoot string }
	NamedSetOfFiles struct {
		Files []struct {
			Name       string
			PathPrefix []string
		}
	}
}

func readEvents(r io.Reader) (Build, error) {
	var b Build
	for decoder := json.NewDecoder(bufio.NewReader(r)); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return b, fmt.Errorf("reading Bazel's build events: %w", err)
		}
		if e.WorkspaceInfo.LocalExecRoot != "" {
			b.ExecRoot = e.WorkspaceInfo.LocalExecRoot
		}
		for _, file := range e.NamedSetOfFiles.Files {
			if path.Base(file.Name) == recordName {
				b.Records = append(b.Records, path.Join(append(file.PathPrefix, file.Name)...))
			}
		}
	}
	if len(b.Records) == 0 {
		return b, fmt.Errorf("no target compiles a C, C++ or HIP source, so %s is left as it was\n"+
			"  fix: name the targets after the \"--\", as in //..., with the options that turn ROCm on", FileName)
	}
	slices.Sort(b.Records)
	b.Records = slices.Compact(b.Records)
	return b, nil
}
