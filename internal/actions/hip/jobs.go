package hip

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// A job is a program and its arguments, as clang -### prints them.
type job []string

// scratchMark stands for the directory of temporary files in a job. No argument can hold it.
const scratchMark = "\x00"

// The temporary files that jobs read and no job writes.
const (
	bundleFile  = scratchMark + "/bundle.hipfb"
	preludeFile = scratchMark + "/prelude.h"
	inputFile   = scratchMark + "/input.bc"
)

func (j job) isCC1() bool { return len(j) > 1 && j[1] == "-cc1" }

func (j job) output() string {
	for i, word := range j {
		if file, ok := strings.CutPrefix(word, "-output="); ok {
			return file
		}
		if word == "-o" && i+1 < len(j) {
			return j[i+1]
		}
	}
	return ""
}

func (j job) mentions(file string) bool {
	return slices.ContainsFunc(j, func(word string) bool { return strings.Contains(word, file) })
}

func (j job) replace(old, replacement string) job {
	replaced := make(job, len(j))
	for i, word := range j {
		replaced[i] = strings.ReplaceAll(word, old, replacement)
	}
	return replaced
}

// options returns the options of a cc1 job. Its last word is the source.
func (j job) options() clangopt.List { return clangopt.Parse(j[1 : len(j)-1]) }

// withAction returns a cc1 job that does something else with its source, such as "-E", and writes another file.
func (j job) withAction(output string, options ...string) job {
	kept := slices.DeleteFunc(j.options(), func(option clangopt.Option) bool {
		return slices.Contains([]string{"-o", "-emit-obj", "-emit-llvm-bc", "-S"}, option.Name)
	})
	return slices.Concat(j[:1], kept.Words(), options, job{"-o", output}, j[len(j)-1:])
}

// generatingCode returns a cc1 job that writes an object, even if the plain one leaves that to the linker.
func (j job) generatingCode(object string, options ...string) job {
	return slices.DeleteFunc(j.withAction(object, append(options, "-emit-obj")...), func(word string) bool { return strings.HasPrefix(word, "-flto") })
}

// withOptions returns a cc1 job with more options.
func (j job) withOptions(options ...string) job {
	return slices.Concat(j[:len(j)-1], options, j[len(j)-1:])
}

// askJobs returns the jobs of a call of clang, and the diagnostics of its driver. Those are refused if it would run none.
func askJobs(s *toolkit.Settings, call []string, scratch string) ([]job, process.Result, error) {
	cmd := s.Command(slices.Insert(slices.Clone(call), 1, "-###")...)
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
	result, err := cmd.Run()
	var diagnostics strings.Builder
	for line := range strings.Lines(result.Stderr) {
		if !strings.HasPrefix(line, ` "`) && diagnosticPattern.MatchString(line) {
			diagnostics.WriteString(line)
			result.Refused = result.Refused || strings.Contains(line, "error: ") // an older clang exits with 0 all the same
		}
	}
	var jobs []job
	for _, words := range compiler.Jobs(result.Stderr) {
		jobs = append(jobs, words)
	}
	result.Stderr = diagnostics.String()
	return jobs, result, err
}

var errUnknownJobs = problem.New(errors.New("with these options, clang joins the code of the GPU targets in a way that the rules do not know"),
	"set split = False, or remove the option that chooses another offload driver")

// A division is the jobs of a plain call, sorted by pass. The last job of each pass writes its result.
type division struct {
	host    []job
	devices map[string][]job
}

// divide sorts the jobs of a call by what they lead to.
//
// With the old offload driver, each target's jobs end in a file that the bundler reads. With the new one they end in a
// file that is packed with the others', and clang-linker-wrapper generates the code from that package. Each target then
// gets its own run of those two. In both cases the host's job reads the bundle, or with rdc the package.
func divide(jobs []job, targets []string) (division, error) {
	joining := slices.IndexFunc(jobs, func(j job) bool { return !j.isCC1() && (j.mentions("-targets=") || j.mentions("--image=")) })
	if joining < 0 {
		return division{}, errUnknownJobs
	}
	joined := jobs[joining].output()
	wrapping := slices.IndexFunc(jobs, func(j job) bool { return j.mentions("--emit-fatbin-only") })
	d, isDevices := division{devices: map[string][]job{}}, map[int]bool{joining: true, wrapping: true}
	for _, target := range targets {
		image := imageOf(jobs[joining], target)
		for _, i := range upstream(jobs, image) {
			d.devices[target], isDevices[i] = append(d.devices[target], jobs[i]), true
		}
		if d.devices[target] == nil || !d.devices[target][0].isCC1() {
			return division{}, errUnknownJobs
		}
		if wrapping >= 0 {
			d.devices[target] = append(d.devices[target], keepImage(jobs[joining], image), keepTarget(jobs[wrapping], target))
		}
		d.devices[target] = nameTemporaries(d.devices[target])
	}
	if wrapping >= 0 {
		joined = jobs[wrapping].output()
	}
	for i, j := range jobs {
		if !isDevices[i] {
			withoutPackage := slices.DeleteFunc(slices.Clone(j), func(word string) bool { return word == "-fembed-offload-object="+joined })
			d.host = append(d.host, withoutPackage.replace(joined, bundleFile))
		}
	}
	if len(d.host) == 0 || !d.host[0].isCC1() || slices.Contains(d.host[0], "-fcuda-is-device") {
		return division{}, errUnknownJobs
	}
	d.host = nameTemporaries(d.host)
	return d, nil
}

// imageOf returns the file that the bundler or the packager reads for a GPU target, or "".
func imageOf(joining job, target string) string {
	var entries, inputs []string
	for _, word := range joining {
		if list, ok := strings.CutPrefix(word, "-targets="); ok {
			entries = strings.Split(list, ",")
		} else if input, ok := strings.CutPrefix(word, "-input="); ok {
			inputs = append(inputs, input)
		} else if image, ok := strings.CutPrefix(word, "--image=file="); ok && strings.Contains(image+",", ",arch="+target+",") {
			file, _, _ := strings.Cut(image, ",triple=")
			return file
		}
	}
	if i := slices.IndexFunc(entries, func(entry string) bool { return strings.HasSuffix(entry, "-"+target) }); i >= 0 && i < len(inputs) {
		return inputs[i]
	}
	return ""
}

// upstream returns, in order, the indexes of the jobs that lead to a file.
func upstream(jobs []job, file string) []int {
	last := slices.IndexFunc(jobs, func(j job) bool { return file != "" && j.output() == file })
	if last < 0 {
		return nil
	}
	var indexes []int
	for _, earlier := range jobs[:last] {
		if jobs[last].mentions(earlier.output()) {
			indexes = append(indexes, upstream(jobs, earlier.output())...)
		}
	}
	return append(indexes, last)
}

func keepImage(packager job, image string) job {
	return slices.DeleteFunc(slices.Clone(packager), func(word string) bool {
		return strings.HasPrefix(word, "--image=") && !strings.Contains(word, image)
	})
}

// keepTarget makes clang-linker-wrapper generate one target's code, and leave it uncompressed.
func keepTarget(wrapper job, target string) job {
	return slices.DeleteFunc(slices.Clone(wrapper), func(word string) bool {
		extracted, isTarget := strings.CutPrefix(word, "--should-extract=")
		return isTarget && extracted != target || strings.HasPrefix(word, "--compress")
	})
}

// nameTemporaries replaces the random names of the files that some jobs write.
func nameTemporaries(jobs []job) []job {
	named := slices.Clone(jobs)
	for i, writer := range jobs {
		name := fmt.Sprint(scratchMark, "/", i, path.Ext(writer.output()))
		named[i] = slices.Clone(named[i])
		for k, word := range named[i] { // only there, since the names of side files may start with that of the host's object
			if word == writer.output() && named[i][k-1] == "-o" || word == "-output="+writer.output() {
				named[i][k] = strings.Replace(word, writer.output(), name, 1)
			}
		}
		for k := i + 1; k < len(named); k++ {
			named[k] = named[k].replace(writer.output(), name)
		}
	}
	return named
}

// withScratch calls run with an empty directory beside an output, and removes it afterwards. Unlike TMPDIR, it is the action's own.
func withScratch(output string, run func(scratch string) error) error {
	scratch := output + ".tmp"
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o777)); err != nil {
		return err
	}
	err := run(scratch)
	if removal := os.RemoveAll(scratch); err == nil {
		return removal
	}
	return err
}
