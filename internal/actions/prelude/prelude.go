// Package prelude decides what a HIP source includes before its own text. The decision holds for all passes.
//
// The rules include hip_runtime.h first, so that a source need not. hipcc does not do that, and the difference shows
// when a source defines a macro for that header, such as HIP_API_PER_THREAD_DEFAULT_STREAM, before including it.
// Such a source is left to include the header itself.
package prelude

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
)

// RuntimeHeader declares HIP's API and its built-in variables.
const RuntimeHeader = "hip/hip_runtime.h"

// A Prelude says how a source gets RuntimeHeader. The zero value means that it is included first.
type Prelude struct {
	// LeftToSource is set if the source's own #include must be the one that reads it.
	LeftToSource bool
	// Text is a header to include in its place, or "". It reads RuntimeHeader under the source's macros, for a source
	// that includes only another of HIP's headers after them.
	Text string
}

// A Preprocessor returns the output of -E -dD for each pass, with nothing included first.
type Preprocessor func(yield func(text string) (wantsMore bool)) error

// Decide returns the prelude for a translation unit that reads these files in turn. It also returns the files that it
// looked at, or nil if it needed the preprocessor. Most sources are settled by a look at their first lines.
func Decide(files []string, search Search, preprocess Preprocessor) (Prelude, []string, error) {
	scan := scanFiles(files, search)
	if len(scan.earlyMacros) == 0 {
		return Prelude{}, scan.read, nil
	}
	runtime := readRuntimeNames(search)
	if !scan.mayAffect(runtime) {
		return Prelude{}, append(scan.read, runtime.read...), nil
	}
	var decided Prelude
	err := preprocess(func(text string) bool {
		if p := fromPreprocessed(text, runtime, search); decided.Text == "" || p.LeftToSource {
			decided = p
		}
		return !decided.LeftToSource
	})
	return decided, nil, err
}

// Guess is Decide without a preprocessor, for an editor.
func Guess(files []string, search Search) Prelude {
	scan := scanFiles(files, search)
	return Prelude{LeftToSource: len(scan.earlyMacros) > 0 && scan.mayAffect(readRuntimeNames(search))}
}

// fromPreprocessed follows one pass up to the point where it enters RuntimeHeader.
func fromPreprocessed(text string, runtime runtimeNames, search Search) Prelude {
	var file string
	var affectsRuntime, hasEnteredHIP bool
	var definitions, removals []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") {
			continue
		}
		for parsed := range cpp.Lines(line) {
			switch {
			case len(parsed.Tokens) == 0:
			case parsed.Directive == "define" || parsed.Directive == "undef":
				name := parsed.Tokens[0]
				if !search.isUsersMacro(file, name) || !runtime.mentioned[name] {
					continue
				}
				affectsRuntime = true
				if !hasEnteredHIP && runtime.tested[name] {
					definitions, removals = append(definitions, line), append(removals, "#undef "+name+"\n")
				}
			case strings.Trim(parsed.Directive, "0123456789") == "" && parsed.Directive != "": // a line marker
				file = strings.Trim(parsed.Tokens[0], `"`)
				if strings.HasSuffix("/"+file, "/"+RuntimeHeader) {
					return Prelude{LeftToSource: affectsRuntime}
				}
				hasEnteredHIP = hasEnteredHIP || search.isHIPHeader(file) && definitions != nil
			}
		}
	}
	if !hasEnteredHIP {
		return Prelude{}
	}
	include := fmt.Sprintf("#include <%s>\n", RuntimeHeader)
	return Prelude{Text: strings.Join(slices.Concat(definitions, []string{include}, removals), "")}
}
