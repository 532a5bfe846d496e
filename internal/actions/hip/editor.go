package hip

import (
	"fmt"
	"slices"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/tables/clangopt"
)

// An EditorCall is how clangd or clang-tidy should parse the sources of one action.
type EditorCall struct {
	// Args are clang and the options of the host pass, without a source or an output.
	Args    []string
	Sources []string
	// Unsupported are the options of the C++ toolchain that clang is known not to take.
	Unsupported []string
}

// ForEditor converts the arguments of a plan or a compile-all. The working directory must be the execution root.
func ForEditor(args []string) (EditorCall, error) {
	var a action
	v, _, err := a.parse(args)
	if err != nil {
		return EditorCall{}, err
	}
	source, hasSource := v.(interface{ source() *sourceRequest })
	if !hasSource {
		return EditorCall{}, fmt.Errorf("the verb %s compiles no source", args[0])
	}
	return source.source().forEditor(a.args)
}

func (r *sourceRequest) source() *sourceRequest { return r }

func (r *sourceRequest) forEditor(args []string) (EditorCall, error) {
	if len(r.targetIDs) == 0 { // clang requires a GPU target, and the host code is the same for each
		r.targetIDs = []string{probeTarget}
	}
	r.targetIDs, r.isForEditor = r.targetIDs[:1], true
	if err := r.load(args); err != nil {
		return EditorCall{}, err
	}
	units, err := r.units()
	if err != nil {
		return EditorCall{}, err
	}
	decided := prelude.Guess(r.firstFiles(r.given.source), r.search())
	decided.LeftToSource = !r.isCUDA && (decided.LeftToSource || r.ruleOptions().Has(clangopt.NoRuntimeHeader))
	line, err := r.plainCall(hostcc.Host, r.given.label, preludeFlags(decided, ""))
	if err != nil {
		return EditorCall{}, err
	}
	// An editor of another release may not know these, and reports no unused option anyway.
	call := EditorCall{Args: line[:1:1], Unsupported: r.Unknown}
	for _, option := range clangopt.Parse(line[1:]) {
		isForDevice := option.Words[0] == clangopt.ForOnePass+"device"
		if option.Words[0] == clangopt.ForOnePass+"host" {
			option = option.ForwardedOption()
		}
		if !isForDevice && !slices.Contains([]string{startQuiet, endQuiet}, option.Name) {
			call.Args = append(call.Args, option.Words...)
		}
	}
	call.Args = append(call.Args, "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument")
	for _, u := range units {
		call.Sources = append(call.Sources, u.source)
	}
	return call, nil
}
