package hip

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/tables/clangopt"
)

// The plain job would optimise the code a second time, so it is spared where it provably prints none of a mark's warnings.

// passFailed is the warning that kernel libraries silence with a pragma: that a loop was not unrolled as asked.
const passFailed = "pass-failed"

const failuresFile = scratchMark + "/failures.yaml"

// silencesFailures reports whether a pragma in the project's files may silence passFailed. Clang obeys the pragmas at the
// function's name, unless debug information gives it the loop's own place (getBestLocationFromDebugLoc in CodeGenAction.cpp).
func silencesFailures(cc1 job, read []string) bool {
	return !cc1.mentions("-debug-info-kind=") && slices.ContainsFunc(read, func(file string) bool {
		if path.IsAbs(file) {
			return false
		}
		text, _ := os.ReadFile(file) // without it, the plain job runs
		return bytes.Contains(text, []byte("-W"+passFailed))
	})
}

// recordingFailures returns a second stage that also lists the function of each loop that it could not transform.
// Only a pass that changes nothing writes to that list.
func (j job) recordingFailures() job {
	return j.withOptions("-opt-record-file", failuresFile, "-opt-record-passes", "transform-warning")
}

var recordedFunction = regexp.MustCompile(`(?m)^Function: +(\S+)$`)

// failedFunctions returns the functions of that list, or nil unless it accounts for each such warning.
func (r runner) failedFunctions(diagnostics string) (functions []string) {
	record, _ := os.ReadFile(r.path(failuresFile)) // it may not have been asked for
	for _, match := range recordedFunction.FindAllStringSubmatch(string(record), -1) {
		functions = append(functions, match[1])
	}
	if len(functions) != strings.Count(diagnostics, "[-W"+passFailed) {
		return nil
	}
	return slices.Compact(functions)
}

// areSilenced reports whether the command line or the pragmas turn all the warnings of a mark off.
func areSilenced(r runner, m mark) (bool, error) {
	options := r.Jobs[0].options().With(clangopt.Warning).Words()
	enabled := slices.DeleteFunc(slices.Clone(m.Warnings), func(warning string) bool { return isTurnedOff(options, warning) })
	needsPragmas := slices.Equal(enabled, []string{passFailed}) && m.Functions != nil
	if len(enabled) > 0 && !needsPragmas {
		return false, nil
	}
	preprocessed, err := r.try(r.Jobs[0].withAction("-", "-E", "-w"))
	enabling := regexp.MustCompile(`diagnostic (warning|error|fatal) "-W(everything|` + strings.Join(m.Warnings, "|") + `)`)
	if err != nil || preprocessed.Refused || enabling.MatchString(preprocessed.Stdout) {
		return false, err
	}
	if !needsPragmas {
		return true, nil
	}
	module, err := r.try(r.Jobs[0].withAction("-", "-emit-llvm", "-disable-llvm-passes", "-debug-info-kind=line-tables-only", "-w"))
	places, isSilenced := placesOfFunctions(module.Stdout), linesThatSilence(preprocessed.Stdout, passFailed)
	return !module.Refused && !slices.ContainsFunc(m.Functions, func(function string) bool { return !isSilenced[places[function]] }), err
}

func isTurnedOff(options []string, warning string) bool {
	last := ""
	for _, option := range options {
		if strings.HasSuffix(option, warning) && !strings.HasPrefix(option, "-Wno-error") || option == "-Weverything" {
			last = option
		}
	}
	return last == "-Wno-"+warning || slices.Contains(options, "-w")
}

// A place is a line of a file.
type place struct {
	file string
	line int
}

var (
	definitionPattern = regexp.MustCompile(`^define .*? @([\w$.]+)\(.* !dbg (!\d+)`)
	subprogramPattern = regexp.MustCompile(`^(!\d+) = distinct !DISubprogram\(.* file: (!\d+), line: (\d+)`)
	filePattern       = regexp.MustCompile(`^(!\d+) = !DIFile\(filename: "([^"]*)"`)
	lineMarkerPattern = regexp.MustCompile(`^# (\d+) "([^"]*)"`)
)

// placesOfFunctions reads where each function's name stands, from a module with line tables.
func placesOfFunctions(module string) map[string]place {
	nodeOf, subprograms, files := map[string]string{}, map[string][]string{}, map[string]string{}
	for line := range strings.Lines(module) {
		if strings.HasPrefix(line, "define ") {
			if match := definitionPattern.FindStringSubmatch(line); match != nil {
				nodeOf[match[1]] = match[2]
			}
		} else if line[0] != '!' || strings.Contains(line, " = !DILocation(") {
			continue
		} else if match := subprogramPattern.FindStringSubmatch(line); match != nil {
			subprograms[match[1]] = match[2:]
		} else if match := filePattern.FindStringSubmatch(line); match != nil {
			files[match[1]] = path.Clean(match[2])
		}
	}
	places := map[string]place{}
	for function, node := range nodeOf {
		if fileAndLine := subprograms[node]; fileAndLine != nil {
			line, _ := strconv.Atoi(fileAndLine[1]) // it is digits
			places[function] = place{files[fileAndLine[0]], line}
		}
	}
	return places
}

// linesThatSilence maps each line of a preprocessed source to whether a pragma silences a warning there, every time that it is read.
func linesThatSilence(preprocessed, warning string) map[place]bool {
	isSilenced, states := map[place]bool{}, []bool{false}
	var at place
	for line := range strings.Lines(preprocessed) {
		top := len(states) - 1
		if match := lineMarkerPattern.FindStringSubmatch(line); match != nil {
			at.line, _ = strconv.Atoi(match[1]) // it is digits
			at.file = path.Clean(match[2])
			continue
		}
		_, pragma, isPragma := strings.Cut(strings.TrimSpace(line), " diagnostic ")
		switch isPragma = isPragma && strings.HasPrefix(line, "#pragma "); {
		case isPragma && pragma == "push":
			states = append(states, states[top])
		case isPragma && pragma == "pop":
			states = states[:max(top, 1)]
		case isPragma && pragma == `ignored "-W`+warning+`"`:
			states[top] = true
		case !isPragma && line != "\n":
			before, isSeen := isSilenced[at]
			isSilenced[at] = states[top] && (before || !isSeen)
		}
		at.line++
	}
	return isSilenced
}
