package hip

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// A view is what an output group shows of a pass, in place of its code. Each runs the plain jobs, with no shortcut.
var views = map[string]func(runner) ([]byte, error){
	"assembly":   runner.assembly,
	"llvm_ir":    runner.optimisedIR,
	"time_trace": runner.timeTrace,
}

func (r runner) writeView(name, output string) error {
	content, err := views[name](r)
	if err != nil {
		return err
	}
	return writeFile(output, content)
}

// assembly runs the pipeline with its linker, or else its compiler, told to write assembly.
func (r runner) assembly() ([]byte, error) {
	jobs, last := slices.Clone(r.Jobs), len(r.Jobs)-1
	switch {
	case slices.Contains(jobs[0], "-emit-obj"):
		jobs = []job{jobs[0].withAction(scratchMark+"/result.s", "-S")}
	case jobs[last].mentions("--emit-fatbin-only"):
		jobs[last] = append(slices.Clip(jobs[last]), "--device-linker=--lto-emit-asm")
	default:
		jobs[last] = append(jobs[last].replace(jobs[last].output(), scratchMark+"/result.s"), "--lto-emit-asm")
	}
	if err := r.runJobs(jobs); err != nil {
		return nil, err
	}
	// With --lto-partitions, lld writes a file for each partition, and its releases differ in how they name them.
	parts, err := r.readTemporaries(func(name string) bool { return strings.HasSuffix(name, ".s") || strings.HasPrefix(name, "result.s") })
	return slices.Concat(parts...), err
}

func (r runner) readTemporaries(isWanted func(name string) bool) (contents [][]byte, err error) {
	entries, err := os.ReadDir(r.scratch)
	for _, entry := range entries {
		if err == nil && isWanted(entry.Name()) {
			var content []byte
			content, err = os.ReadFile(path.Join(r.scratch, entry.Name()))
			contents = append(contents, content)
		}
	}
	return contents, err
}

func (r runner) optimisedIR() ([]byte, error) {
	const file = scratchMark + "/result.ll"
	if err := r.runJobs([]job{r.Jobs[0].withAction(file, "-emit-llvm")}); err != nil {
		return nil, err
	}
	return os.ReadFile(r.path(file))
}

// A trace is a profile in Chrome's format. Each program's events have its process ID, and count from its own start.
type trace struct {
	Events []map[string]json.RawMessage `json:"traceEvents"`
	Start  int64                        `json:"beginningOfTime"`
}

// timeTrace returns one profile of cc1 and, where that generates the code, of lld.
func (r runner) timeTrace() ([]byte, error) {
	jobs, last := slices.Clone(r.Jobs), len(r.Jobs)-1
	traced := jobs[0].withOptions("-ftime-trace=" + scratchMark + "/0.json")
	if probe, err := r.try(job{jobs[0][0], "-cc1", "-ftime-trace=" + os.DevNull, "-fsyntax-only", os.DevNull}); err != nil {
		return nil, err
	} else if probe.Refused { // clang 15 writes it beside the output
		traced = jobs[0].withOptions("-ftime-trace")
	}
	linkerFlags := []string{"--time-trace", "--time-trace-file=" + scratchMark + "/1.json"}
	if traced.mentions("-ftime-trace=") {
		linkerFlags = []string{"--time-trace=" + scratchMark + "/1.json"}
	}
	for _, flag := range linkerFlags {
		if jobs[last].mentions("--emit-fatbin-only") {
			jobs[last] = append(slices.Clip(jobs[last]), "--device-linker="+flag)
		} else if slices.Contains(jobs[last], "-flavor") && !slices.Contains(jobs[0], "-emit-obj") {
			jobs[last] = append(slices.Clip(jobs[last]), flag)
		}
	}
	if err := r.runJobs(slices.Concat([]job{traced}, jobs[1:])); err != nil {
		return nil, err
	}
	parts, err := r.readTemporaries(func(name string) bool { return strings.HasSuffix(name, ".json") })
	if err != nil {
		return nil, err
	}
	return joinTraces(parts)
}

func joinTraces(parts [][]byte) ([]byte, error) {
	var joined trace
	for i, part := range parts {
		var t trace
		if err := json.Unmarshal(part, &t); err != nil {
			return nil, fmt.Errorf("cannot read clang's profile: %w", err)
		}
		if i == 0 {
			joined.Start = t.Start
		}
		for _, event := range t.Events {
			var start int64
			if json.Unmarshal(event["ts"], &start) == nil {
				event["ts"] = fmt.Append(nil, start+t.Start-joined.Start)
			}
		}
		joined.Events = append(joined.Events, t.Events...)
	}
	return json.Marshal(joined)
}
