// Package hip is the program behind the actions of the HIP rules. It is called as
//
//	rocm_action VERB --flag=value... -- CLANG_ARGS
//
// bzl/private/actions declares each call.
//
// One plain call of clang is the specification of a compile. The verb plan asks clang for the jobs of that call, and
// divides them into a pass for each GPU target and one for the host. The other verbs run those jobs, in actions of their own.
package hip

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/worker"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/policy/known"
	"rules_rocm/internal/problem"
)

// Name is the name under which rocm_config is this program.
const Name = "rocm_action"

// A verb is one kind of action.
type verb interface {
	// declare binds the verb's flags to its fields.
	declare(flags *pflag.FlagSet)
	run(a *action) error
}

var verbs = map[string]func() verb{
	// For each configuration.
	"hash-compiler": func() verb { return new(hashCompiler) },
	"hash-toolkit":  func() verb { return new(hashToolkit) },
	"hash-system":   func() verb { return new(hashSystem) },
	"hash-headers":  func() verb { return new(hashHeaders) },
	"translate":     func() verb { return new(translate) },
	"probe-bundle":  func() verb { return new(probeBundle) },
	"precompile":    func() verb { return new(precompile) },
	"check-runtime": func() verb { return new(checkRuntime) },
	"cuda-headers":  func() verb { return new(cudaHeaders) },
	// For each source.
	"plan":        func() verb { return new(plan) },
	"compile":     func() verb { return new(compile) },
	"codegen":     func() verb { return new(codegen) },
	"finish":      func() verb { return new(finish) },
	"bundle":      func() verb { return new(bundle) },
	"compile-all": func() verb { return new(compileAll) },
	"join":        func() verb { return new(join) },
	"verify":      func() verb { return new(verify) },
	// For each library.
	"decide-header":  func() verb { return new(decideHeader) },
	"link":           func() verb { return new(link) },
	"link-all":       func() verb { return new(linkAll) },
	"embed":          func() verb { return new(embed) },
	"check-prebuilt": func() verb { return new(checkPrebuilt) },
	"check-assembly": func() verb { return new(checkAssembly) },
	"gather":         func() verb { return new(gather) },
	"define-symbol":  func() verb { return new(defineSymbol) },
	"unpack-archive": func() verb { return new(unpackArchive) },
	"relocate":       func() verb { return new(relocateBinary) },
	"resources":      func() verb { return new(resources) },
}

// An action is one run of a verb.
type action struct {
	// output is the action's main output, which every verb has.
	output string
	// args are the arguments after "--".
	args []string
	// messages is where Bazel reads what the action prints.
	messages io.Writer
	// diagnostics is what the compilers have printed.
	diagnostics strings.Builder
	// inSandbox calls run where it sees only the action's inputs and the whole of dirs.
	inSandbox func(dirs []string, run func() error) error
}

// report passes on what a compiler printed, and turns a refusal into an error.
func (a *action) report(result process.Result, err error) error {
	a.diagnostics.WriteString(result.Stderr)
	fmt.Fprint(a.messages, result.Stderr)
	if result.Refused {
		return process.ErrReported
	}
	return err
}

// Main runs an action, or serves many as a persistent worker, and returns the exit status.
func Main(args []string) int {
	if slices.Contains(args, worker.Flag) {
		return exitStatus(serve(os.Stdin, os.Stdout), os.Stderr)
	}
	if len(args) == 1 && strings.HasPrefix(args[0], "@") {
		text, err := os.ReadFile(args[0][1:])
		if err == nil {
			args, err = decode(worker.Request{Arguments: strings.Split(string(text), "\n")})
		}
		if err != nil {
			return exitStatus(err, os.Stderr)
		}
	}
	// Bazel has made the sandbox, if there is to be one.
	a := &action{messages: os.Stderr, inSandbox: func(_ []string, run func() error) error { return run() }}
	return a.conclude(a.run(args))
}

// conclude prints an action's error, and its cause and fix if it is a known one.
func (a *action) conclude(err error) int {
	status := exitStatus(err, a.messages)
	if err != nil {
		for _, f := range known.Findings(known.Facts{Diagnostics: a.diagnostics.String() + err.Error()}) {
			fmt.Fprintln(a.messages, "note:", problem.New(errors.New(f.What), f.Fix, f.Where...))
		}
	}
	return status
}

func exitStatus(err error, messages io.Writer) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, process.ErrReported) {
		fmt.Fprintln(messages, "error:", err)
	}
	return 1
}

// encodingFlag has a letter that is not ASCII. It arrives as two if Bazel encoded the arguments as UTF-8 twice, as Bazel 6 does.
const encodingFlag, encodedTwice = "encoding", "--encoding=Ã©"

// decode returns the arguments in the lines of a param file, or of a worker's request. It repairs the request's inputs too.
func decode(request worker.Request) ([]string, error) {
	if slices.ContainsFunc(request.Arguments, func(line string) bool { return strings.Trim(line, "'") == encodedTwice }) {
		request.UndoDoubleEncoding()
	}
	return words.Split(strings.Join(request.Arguments, "\n")) // the rules ask Bazel for the format "shell"
}

// parse returns the verb of a command line, with its flags set, and the file for the diagnostics.
func (a *action) parse(args []string) (v verb, log string, err error) {
	if len(args) == 0 || verbs[args[0]] == nil {
		return nil, "", fmt.Errorf("%s does not know the verb in %.40q: the rules and rocm_config are of different releases", Name, args)
	}
	v = verbs[args[0]]()
	flags := pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	flags.StringVar(&a.output, "output", "", "the main output")
	flags.StringVar(&log, "log", "", "a file for what the compilers print, which verify reads")
	flags.String(encodingFlag, "", "a letter that shows how Bazel encoded the arguments")
	v.declare(flags)
	if err := flags.Parse(args[1:]); err != nil {
		return nil, "", fmt.Errorf("%s %s: %w", Name, args[0], err)
	}
	a.args = flags.Args()
	return v, log, nil
}

func (a *action) run(args []string) error {
	v, log, err := a.parse(args)
	if err != nil {
		return err
	}
	if err := v.run(a); err != nil || log == "" {
		return err
	}
	return os.WriteFile(log, []byte(a.diagnostics.String()), 0o666)
}

// serve runs actions as Bazel's persistent worker. It keeps nothing from one to the next but the links of its sandbox.
func serve(requests io.Reader, responses io.Writer) error {
	sandbox, err := worker.NewSandbox()
	if err != nil {
		return err
	}
	return worker.Serve(requests, responses, func(request worker.Request, messages io.Writer) int {
		args, err := decode(request)
		if err != nil {
			return exitStatus(err, messages)
		}
		a := &action{messages: messages}
		a.inSandbox = func(dirs []string, run func() error) (err error) {
			if failure := sandbox.Run(request.Inputs, dirs, func() { err = run() }); failure != nil {
				return problem.New(failure, "run bazel clean, or build with --features=-hip_worker")
			}
			return err
		}
		return a.conclude(a.run(args))
	})
}
