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

	"rules_rocm/internal/problem"
)

// The aspect uses the same names for its output group and its files.
const (
	outputGroup = "rocm_compile_commands"
	recordName  = "record.compile_commands"
)

// Build names the files that the aspect wrote.
type Build struct {
	// ExecRoot is Bazel's execution root. Records are relative to it.
	ExecRoot string
	Records  []string
}

// RunBazel builds the aspect's output group, which holds a record for each target and the generated files that its
// sources include. args are the patterns and options of "bazel build", and --bazel=PROGRAM.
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
		return Build{}, problem.New(fmt.Errorf("%s build failed, so %s is left as it was", line[0], FileName),
			"fix the error above, or leave its target out with a pattern such as -//dir:name")
	} else if err != nil {
		return Build{}, problem.New(fmt.Errorf("cannot run Bazel: %w", err),
			"name the Bazel binary after the \"--\", as in --bazel=bazelisk")
	}
	written, err := os.Open(events.Name()) // Open it again, in case Bazel replaced the file.
	if err != nil {
		return Build{}, err
	}
	defer func() { _ = written.Close() }()
	return readEvents(written)
}

// commandLine returns the "bazel build" command for the user's arguments. Bazel takes a negative pattern only after
// "--", and applies patterns in order, so the first negative pattern and all later patterns move behind the options.
func commandLine(aspect, eventFile string, args []string) []string {
	line := []string{"bazel", "build"}
	var patterns []string
	for i, arg := range args {
		if arg == "--" {
			patterns = append(patterns, args[i+1:]...)
			break
		}
		program, namesBazel := strings.CutPrefix(arg, "--bazel=")
		switch {
		case namesBazel:
			line[0] = program
		case isOption(arg), i > 0 && isValueOf(args[i-1], arg):
			line = append(line, arg)
		case patterns != nil || strings.HasPrefix(arg, "-"):
			patterns = append(patterns, arg)
		default:
			line = append(line, arg)
		}
	}
	return slices.Concat(line, []string{
		"--aspects=" + aspect, "--output_groups=" + outputGroup, "--build_event_json_file=" + eventFile,
		"--norun_validations", "--remote_download_outputs=toplevel", "--show_result=0", "--",
	}, patterns)
}

// isOption reports whether an argument has one of the forms of Bazel's options: --name, -k or -k-.
func isOption(arg string) bool {
	return strings.HasPrefix(arg, "--") || strings.HasPrefix(arg, "-") && (len(arg) == 2 || len(arg) == 3 && arg[2] == '-')
}

// isValueOf reports whether arg is the value of the option before it. Only Bazel knows which long options take a
// value, so an argument after one counts as its value unless it is clearly a target pattern.
func isValueOf(option, arg string) bool {
	if option == "-c" || option == "-j" {
		return true
	}
	pattern := strings.TrimPrefix(arg, "-")
	isPattern := strings.HasPrefix(pattern, "//") || strings.HasPrefix(pattern, "@") || strings.HasPrefix(pattern, ":") || strings.Contains(pattern, "...")
	return strings.HasPrefix(option, "--") && !strings.Contains(option, "=") && !isPattern
}

// buildEvent has the fields of Bazel's build_event_stream.proto that locate the outputs.
type buildEvent struct {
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
		var e buildEvent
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
		return b, problem.New(fmt.Errorf("no target compiles a C, C++ or HIP source, so %s is left as it was", FileName),
			"name the targets after the \"--\", as in //..., with the options that turn ROCm on")
	}
	slices.Sort(b.Records)
	b.Records = slices.Compact(b.Records)
	return b, nil
}
