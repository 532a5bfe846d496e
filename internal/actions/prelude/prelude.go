// Package prelude decides what a HIP source includes before its own text. The decision holds for all passes.
//
// The rules include hip_runtime.h first, so that a source need not. hipcc does not do that, and the difference shows
// when a source defines a macro for that header, such as HIP_API_PER_THREAD_DEFAULT_STREAM, before including it.
// Such a source is left to include the header itself.
package prelude

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/format/cpp"
)

// RuntimeHeader declares HIP's API and its built-in variables.
const RuntimeHeader = "hip/hip_runtime.h"

// A Prelude says how a source gets RuntimeHeader. The zero value means that it is included first.
type Prelude struct {
	// LeftToSource is set if the source's own #include must be the one that reads it.
	LeftToSource bool `json:"left_to_source,omitempty"`
	// Text is a header to include in its place, or "". It reads RuntimeHeader under the source's macros, for a source
	// that includes only another of HIP's headers after them.
	Text string `json:"text,omitempty"`
}

// A Preprocessor returns the output of -E -dD for each pass, with nothing included first.
type Preprocessor func(yield func(text string) (wantsMore bool)) error

// A Decision is a prelude with its grounds.
type Decision struct {
	Prelude
	// IsFinal is set if no text after the files could change it, because each pass has reached RuntimeHeader in them.
	IsFinal bool `json:"final,omitempty"`
	// Read are the files that it depends on.
	Read []string `json:"-"`
}

// Decide returns the prelude for a translation unit that reads these files in turn. Most sources are settled by a look at their first lines.
func Decide(files []string, search Search, preprocess Preprocessor) (Decision, error) {
	scan := scanFiles(files, search)
	decided := Decision{IsFinal: scan.isDone, Read: scan.read}
	if len(scan.earlyMacros) == 0 {
		return decided, nil
	}
	runtime := readRuntimeNames(search)
	decided.Read = append(decided.Read, runtime.read...)
	if !scan.mayAffect(runtime) {
		return decided, nil
	}
	// The scan only spares the preprocessor, so the result does not depend on what else it has read.
	decided = Decision{IsFinal: true, Read: slices.Concat(files, runtime.read)}
	err := preprocess(func(text string) bool {
		pass := fromPreprocessed(text, runtime, search)
		if decided.Text == "" || pass.LeftToSource {
			decided.Prelude = pass.Prelude
		}
		decided.IsFinal = decided.IsFinal && pass.IsFinal || pass.LeftToSource
		decided.Read = append(decided.Read, pass.Read...)
		return !decided.LeftToSource
	})
	return decided, err
}

// Guess is Decide without a preprocessor, for an editor.
func Guess(files []string, search Search) Prelude {
	scan := scanFiles(files, search)
	return Prelude{LeftToSource: len(scan.earlyMacros) > 0 && scan.mayAffect(readRuntimeNames(search))}
}

// fromPreprocessed follows one pass up to the point where it enters RuntimeHeader.
func fromPreprocessed(text string, runtime runtimeNames, search Search) (pass Decision) {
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
				if !runtime.mentioned[name] || !search.isUsersMacro(file, name) {
					continue
				}
				affectsRuntime = true
				if !hasEnteredHIP && runtime.tested[name] {
					definitions, removals = append(definitions, line), append(removals, "#undef "+name+"\n")
				}
			case strings.Trim(parsed.Directive, "0123456789") == "" && parsed.Directive != "": // a line marker
				file, _ = strconv.Unquote(parsed.Tokens[0]) // clang's escapes are Go's too
				pass.Read = append(pass.Read, file)
				if strings.HasSuffix("/"+file, "/"+RuntimeHeader) {
					pass.LeftToSource, pass.IsFinal = affectsRuntime, true
					return pass
				}
				hasEnteredHIP = hasEnteredHIP || search.isHIPHeader(file) && definitions != nil
			}
		}
	}
	if hasEnteredHIP {
		include := fmt.Sprintf("#include <%s>\n", RuntimeHeader)
		pass.Text = strings.Join(slices.Concat(definitions, []string{include}, removals), "")
	}
	return pass
}
