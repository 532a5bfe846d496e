package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/gfx"
	"rules_rocm/rocm_lock/internal/selection"
)

const description = `rocm_lock writes a lock of ROCm's packages, from which Bazel downloads a toolkit. It always has the compiler and the HIP runtime.

Without --repository it updates a lock, and flags override the settings that the lock records.
Repeat --repository for several. Each package comes from the first that has it. The flags up to --allow-expired apply to the
--repository before them, but a single --suite or --keyring applies to all.

The exit status is 1 for a failure or a lock that is not current, and 2 for a wrong command line.`

// options is the command line. A list is nil if its flag was not given.
type options struct {
	repositories                                 []repositoryFlags
	components, targets, extraPackages, fromHost []string
	release                                      *string
	architecture, output                         string
	timeout                                      time.Duration
	check                                        bool
	// problems are the flags with wrong values. pflag would quote a value in its error, and a URL may hold a password.
	problems []error
}

// repositoryFlags are those of one repository. Without a URL they change the repositories of an existing lock.
type repositoryFlags struct {
	url                         *url.URL
	mirrors                     []*url.URL
	suite, keyring              string
	sections                    []string
	allowUnsigned, allowExpired bool
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	isWeb := err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
	isFile := err == nil && u.Scheme == "file" && u.Host == ""
	if !isWeb && !isFile || u.RawQuery+u.Fragment+u.Opaque != "" {
		return nil, errors.New("give a URL that starts with https://, http:// or file:///, and has no query")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, nil
}

// sortedSet sorts a list and drops its repeats. The result is never nil, which stands for a flag that was not given.
func sortedSet(list []string) []string {
	return slices.Compact(append([]string{}, slices.Sorted(slices.Values(list))...))
}

func parseComponents(text string) ([]string, error) {
	var names []string
	for _, entry := range gfx.Split(text) {
		name := strings.NewReplacer("-", "_", "hip_runtime", install.HIP).Replace(strings.ToLower(entry))
		if !slices.Contains(selection.ComponentNames(), name) {
			return nil, fmt.Errorf("unknown component %.60q\n    the components are: %s", entry, strings.Join(selection.ComponentNames(), ", "))
		}
		names = append(names, name)
	}
	return names, nil
}

// parseTargets returns the canonical spellings of a list of GPU targets, in order. A family expands to its processors.
func parseTargets(list string) ([]string, error) {
	var targets []gfx.Target
	for entry := range gfx.Entries(list) {
		if members := gfx.Members(strings.ToLower(entry)); members != nil {
			for _, member := range members {
				targets = gfx.Add(targets, gfx.Target{Processor: member})
			}
			continue
		}
		t, err := gfx.Parse(entry)
		name, _, _ := strings.Cut(strings.ToLower(entry), ":")
		if _, known := gfx.Lookup(gfx.Describe(name).Name); !known {
			var names []string
			for _, p := range gfx.Processors() {
				names = append(names, p.Name)
			}
			return nil, fmt.Errorf("unknown target %.60q; the nearest is %s\n    the targets are: %s", entry, gfx.Suggest(entry, names), strings.Join(names, ", "))
		} else if err != nil {
			return nil, err
		}
		targets = gfx.Add(targets, t)
	}
	return slices.SortedFunc(slices.Values(gfx.Strings(targets)), version.CompareNames), gfx.CheckCombination(targets)
}

func (o *options) valueFlag(flags *pflag.FlagSet, name, usage string, parse func(string) error) {
	flags.Func(name, usage, func(text string) error {
		if err := parse(text); err != nil {
			o.problems = append(o.problems, fmt.Errorf("--%s: %w", name, err))
		}
		return nil
	})
}

func (o *options) declareRepositories(flags *pflag.FlagSet) {
	o.repositories = make([]repositoryFlags, 1)
	current := func() *repositoryFlags { return &o.repositories[len(o.repositories)-1] }
	setOnce := func(into *string, text string) error {
		if *into != "" {
			return errors.New("it is given twice for one repository: put each after its own --repository")
		}
		*into = strings.TrimSpace(text)
		return nil
	}
	o.valueFlag(flags, "repository", "the `URL` of the directory that holds dists", func(text string) (err error) {
		if current().url != nil {
			o.repositories = append(o.repositories, repositoryFlags{})
		}
		current().url, err = parseURL(text)
		return err
	})
	o.valueFlag(flags, "suite", "the `SUITE`, such as bookworm, noble or stable; ./ for a flat repository", func(text string) error {
		return setOnce(&current().suite, text)
	})
	o.valueFlag(flags, "keyring", "the `FILE` of its OpenPGP keys, armored or binary", func(text string) error {
		return setOnce(&current().keyring, text)
	})
	o.valueFlag(flags, "sections", "apt's components, as a `LIST` (default main)", func(text string) error {
		current().sections = append(current().sections, gfx.Split(text)...)
		return nil
	})
	o.valueFlag(flags, "mirror", "another `URL` with the same files; may be repeated", func(text string) error {
		mirror, err := parseURL(text)
		current().mirrors = append(current().mirrors, mirror)
		return err
	})
	flags.BoolFunc("allow-unsigned", "accept a repository that has no signature", func(text string) (err error) {
		current().allowUnsigned, err = strconv.ParseBool(text)
		return err
	})
	flags.BoolFunc("allow-expired", "accept an index that is past its Valid-Until", func(text string) (err error) {
		current().allowExpired, err = strconv.ParseBool(text)
		return err
	})
}

func (o *options) declare(flags *pflag.FlagSet) {
	flags.SortFlags = false
	o.declareRepositories(flags)
	parseNames := func(text string) ([]string, error) { return gfx.Split(text), nil }
	listFlag := func(name, usage string, into *[]string, parse func(string) ([]string, error)) {
		o.valueFlag(flags, name, usage, func(text string) error {
			entries, err := parse(strings.Join(append(*into, text), ","))
			*into = sortedSet(entries)
			return err
		})
	}
	listFlag("components", "a `LIST` of libraries, by the names of their targets, such as rocblas; or openmp or emulator", &o.components, parseComponents)
	listFlag("targets", "a `LIST` of GPU targets: the kernels to lock, and the toolkit's default", &o.targets, parseTargets)
	listFlag("packages", "a `LIST` of more packages, which are fetched with the compiler", &o.extraPackages, parseNames)
	listFlag("from-host", "a `LIST` of dependencies to leave to the machine", &o.fromHost, parseNames)
	o.valueFlag(flags, "release", "the `X.Y[.Z]` to take from one of TheRock's repositories (default the newest)", func(text string) error {
		o.release = new(strings.TrimSpace(text))
		return nil
	})
	flags.StringVar(&o.architecture, "architecture", "", "Debian's name for the `CPU` (default amd64)")
	flags.StringVar(&o.output, "output", "", "the lock `FILE` (default "+defaultOutput+"); a bare FILE.json does the same")
	flags.DurationVar(&o.timeout, "timeout", 30*time.Second, "how long a server may be silent")
	flags.BoolVar(&o.check, "check", false, "write nothing, and fail unless the lock is current")
}

// finish takes the operands, and returns what is wrong with the command line.
func (o *options) finish(operands []string) error {
	for _, operand := range operands {
		if !strings.HasSuffix(operand, ".json") || o.output != "" {
			return fmt.Errorf("unexpected argument %.100q: write lists with commas, and name the lock with --output", operand)
		}
		o.output = operand
	}
	o.output = cmp.Or(o.output, defaultOutput)
	if o.timeout <= 0 {
		o.problems = append(o.problems, errors.New("--timeout: give a time such as 30s"))
	}
	return errors.Join(o.problems...)
}
