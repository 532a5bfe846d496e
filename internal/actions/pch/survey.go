package pch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
)

// checkPragmas returns an error if preprocessed text has a pragma whose effect outlasts it and is not stored, or an unknown one.
func checkPragmas(preprocessed string) error {
	// Each of these acts on the next statement, or is stored with the macros, the diagnostics or Sema's pragma options.
	harmless := []string{
		"once", "message", "unroll", "nounroll", "pack", "STDC", "float_control", "GCC diagnostic", "GCC system_header", "GCC unroll",
		"GCC poison", "GCC ivdep", "clang diagnostic", "clang system_header", "clang loop", "clang fp", "clang force_cuda_host_device",
		"clang __set_pp_state", // only -E writes this one, to repeat a macro
	}
	open := map[string]int{}
	for line := range cpp.Lines(preprocessed) {
		if line.Directive != "pragma" {
			continue
		}
		text := strings.Join(line.Tokens, " ") + " "
		switch {
		case slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(text, start+" ") }):
		case !strings.HasPrefix(text, "GCC visibility ") && !strings.HasPrefix(text, "clang attribute "):
			return fmt.Errorf("they have #pragma %s", strings.TrimSpace(text))
		case slices.Contains(line.Tokens, "push"):
			open[line.Tokens[1]]++
		case slices.Contains(line.Tokens, "pop"):
			open[line.Tokens[1]]--
		}
	}
	if open["visibility"] != 0 || open["attribute"] != 0 {
		return errors.New("they leave a pragma's push without its pop")
	}
	return nil
}

// checkLambdas returns an error if preprocessed text has a lambda that belongs to the global namespace. Clang numbers
// the lambdas of each function, class and block of a namespace separately, and a source can add only to the global one.
func checkLambdas(preprocessed string) error {
	// scopes has, for each open brace, whether it opens a scope other than the global namespace.
	var scopes []bool
	var statement []string
	for line := range cpp.Lines(preprocessed) {
		if line.Directive != "" {
			continue
		}
		for _, token := range line.Tokens {
			isGlobal := !slices.Contains(scopes, true)
			if isGlobal && startsLambda(statement, token) {
				return errors.New("they have a lambda outside any function")
			}
			switch token {
			case "{":
				scopes, statement = append(scopes, !isGlobal || opensScope(statement)), nil
			case "}":
				scopes, statement = scopes[:max(len(scopes)-1, 0)], nil
			case ";":
				statement = nil
			default:
				statement = append(statement, token)
			}
		}
	}
	return nil
}

// startsLambda reports whether a token follows a "[" that is no subscript, array bound, attribute or operator's name.
func startsLambda(before []string, token string) bool {
	n := len(before)
	if n == 0 || before[n-1] != "[" || token == "[" {
		return false
	}
	return n == 1 || !cpp.IsIdentifier(before[n-2]) && !slices.Contains([]string{"[", "]", ")"}, before[n-2])
}

// opensScope reports whether a brace after these tokens starts a namespace, a class or a function's body, and not an
// initialiser or an extern "C" block.
func opensScope(statement []string) bool {
	for _, keyword := range []string{"namespace", "struct", "class", "union", "enum", ")"} {
		if slices.Contains(statement, keyword) {
			return statement[len(statement)-1] != "="
		}
	}
	return false
}

const stillPushed = "rules_rocm_still_pushed"

// pushedMacroProbe returns a source that, once preprocessed, lists those of these macros whose #pragma push_macro is still open.
func pushedMacroProbe(names []string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, "#undef %[1]s\n#define %[1]s 24680\n#pragma pop_macro(%[1]q)\n#if !defined(%[1]s)\n%[2]s %[1]q\n"+
			"#else\n%[2]s %[1]q %[1]s\n#endif\n", name, stillPushed)
	}
	return text.String()
}

// openMacros reads the preprocessed text of pushedMacroProbe. A pop that restored anything has changed the macro.
func openMacros(preprocessed string) []string {
	var names []string
	for line := range cpp.Lines(preprocessed) {
		if len(line.Tokens) > 1 && line.Tokens[0] == stillPushed && !slices.Equal(line.Tokens[2:], []string{"24680"}) {
			names = append(names, strings.Trim(line.Tokens[1], `"`))
		}
	}
	return names
}

// A module is the functions of LLVM IR, each with the symbols that it refers to.
type module struct {
	references map[string][]string
	// deviceVariables are those that host code registers with the runtime.
	deviceVariables []string
}

var (
	symbolPattern       = regexp.MustCompile(`@"?([\w.$]+)`)
	registrationPattern = regexp.MustCompile(`@__hipRegister(?:Var|ManagedVar|Surface|Texture)\([^@]*@"?([\w.$]+)`)
)

func parseModule(text string) module {
	m := module{references: map[string][]string{}}
	var function string
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "define "):
			function = symbolPattern.FindStringSubmatch(line)[1]
			m.references[function] = nil
		case !strings.HasPrefix(line, "  ") || !strings.Contains(line, "@"):
		case function == "__hip_register_globals":
			if match := registrationPattern.FindStringSubmatch(line); match != nil {
				m.deviceVariables = append(m.deviceVariables, match[1])
			}
		default:
			for _, match := range symbolPattern.FindAllStringSubmatch(line, -1) {
				m.references[function] = append(m.references[function], match[1])
			}
		}
	}
	return m
}

// checkDeviceVariables returns an error if a host function refers to a device variable.
func (m module) checkDeviceVariables() error {
	for _, references := range m.references {
		for _, symbol := range references {
			if slices.Contains(m.deviceVariables, symbol) {
				return fmt.Errorf("their host code uses the device variable %s", symbol)
			}
		}
	}
	return nil
}

// suspects returns, in order, the symbols that show that a pass may have lost an error.
//
// An error is kept for later when a function for both sides calls one for the other side. Mostly the callee is then
// undefined, which Vouches sees in device code. But clang emits a member function that is defined in its class on
// whichever side calls it. The C++ library's constexpr functions are for both sides, so for the device each one that calls
// a member is suspect. HIP's own classes are written for the device. For the host, the suspects are HIP's undefined C++ functions.
func (m module) suspects(forDevice bool) []string {
	var names []string
	for function, references := range m.references {
		for _, symbol := range references {
			_, isDefined := m.references[symbol]
			if forDevice && isInLibrary(function) && isInLibrary(symbol) && strings.HasPrefix(symbol, "_ZN") && isDefined {
				names = append(names, function)
			}
			if !forDevice && !isInLibrary(function) && !isInLibrary(symbol) && hipFunctionPattern.MatchString(symbol) && !isDefined {
				names = append(names, symbol)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	// libraryPattern matches the mangled names in the namespaces std and __gnu_cxx.
	libraryPattern = regexp.MustCompile(`^_ZZ?N?[KVRO]*(S[tabsiod]|9__gnu_cxx)`)
	// hipFunctionPattern matches those of the functions in the global namespace.
	hipFunctionPattern = regexp.MustCompile(`^_ZL?\d`)
)

func isInLibrary(symbol string) bool { return libraryPattern.MatchString(symbol) }
