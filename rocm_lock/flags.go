package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_lock/internal/selection"
)

const usage = `rocm_lock writes a lock of ROCm's packages, from which Bazel downloads a toolkit.

Usage:
  rocm_lock --repository URL --suite S --keyring FILE [--components A,B] [--targets T] [--output FILE]
  rocm_lock [--output FILE]            update a lock; flags override the settings that it records
  rocm_lock [--output FILE] --check    write nothing, and fail unless the lock is current

Repositories. Repeat --repository for several; each package comes from the first that has it. The
other flags apply to the --repository before them, but a single --suite or --keyring applies to all.
  --repository URL      the URL above "dists"
  --suite S             such as bookworm, noble or stable; ./ for a flat repository
  --keyring FILE        its OpenPGP keys, armored or binary
  --sections A,B        apt's components (default main)
  --mirror URL          another URL with the same files; may be repeated
  --allow-unsigned      accept a repository that has no signature
  --allow-expired       accept an index that is past its Valid-Until

The toolkit. It always has the compiler and the HIP runtime.
  --components A,B      libraries, by the names of their targets, such as rocblas; openmp; emulator
  --targets T,U         GPU targets: the kernels to lock, and the toolkit's default
  --release X.Y[.Z]     which of the releases in one of TheRock's repositories (default the newest)
  --packages A,B        more packages, fetched with the compiler
  --from-host A,B       dependencies to leave to the machine
  --architecture CPU    Debian's name for it (default amd64)

  --output FILE         the lock (default rocm.lock.json); a bare FILE.json argument does the same
  --timeout DURATION    how long a server may be silent (default 30s)
  --version

The exit status is 1 for a failure or a lock that is not current, and 2 for a wrong command line.
`

// options is the command line. A list is nil if its flag was not given.
type options struct {
	repositories                                 []repositoryFlags
	components, targets, extraPackages, fromHost []string
	release                                      *string
	architecture, output                         string
	timeout                                      time.Duration
	check, version                               bool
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
	for _, entry := range catalog.List(text) {
		name := strings.NewReplacer("-", "_", "hip_runtime", catalog.HIP).Replace(strings.ToLower(entry))
		if !slices.Contains(selection.ComponentNames(), name) {
			return nil, fmt.Errorf("unknown component %.60q\n    the components are: %s", entry, strings.Join(selection.ComponentNames(), ", "))
		}
		names = append(names, name)
	}
	return names, nil
}

func parseFlags(args []string) (*options, error) {
	o := &options{repositories: make([]repositoryFlags, 1)}
	set := flag.NewFlagSet("rocm_lock", flag.ContinueOnError)
	set.SetOutput(io.Discard)

	// The flag package would quote the value in its error, and a URL may hold a password.
	var problems []error
	valueFlag := func(name string, parse func(string) error) {
		set.Func(name, "", func(text string) error {
			if err := parse(text); err != nil {
				problems = append(problems, fmt.Errorf("--%s: %w", name, err))
			}
			return nil
		})
	}
	current := func() *repositoryFlags { return &o.repositories[len(o.repositories)-1] }
	setOnce := func(into *string, text string) error {
		if *into != "" {
			return errors.New("it is given twice for one repository: put each after its own --repository")
		}
		*into = strings.TrimSpace(text)
		return nil
	}
	valueFlag("repository", func(text string) (err error) {
		if current().url != nil {
			o.repositories = append(o.repositories, repositoryFlags{})
		}
		current().url, err = parseURL(text)
		return err
	})
	valueFlag("mirror", func(text string) error {
		mirror, err := parseURL(text)
		current().mirrors = append(current().mirrors, mirror)
		return err
	})
	valueFlag("suite", func(text string) error { return setOnce(&current().suite, text) })
	valueFlag("keyring", func(text string) error { return setOnce(&current().keyring, text) })
	valueFlag("sections", func(text string) error {
		current().sections = append(current().sections, catalog.List(text)...)
		return nil
	})
	for name, field := range map[string]func() *bool{
		"allow-unsigned": func() *bool { return &current().allowUnsigned },
		"allow-expired":  func() *bool { return &current().allowExpired },
	} {
		set.BoolFunc(name, "", func(text string) error {
			value, err := strconv.ParseBool(text)
			*field() = value
			return err
		})
	}

	parseNames := func(text string) ([]string, error) { return catalog.List(text), nil }
	listFlag := func(name string, into *[]string, parse func(string) ([]string, error)) {
		valueFlag(name, func(text string) error {
			entries, err := parse(strings.Join(append(*into, text), ","))
			*into = sortedSet(entries)
			return err
		})
	}
	listFlag("components", &o.components, parseComponents)
	listFlag("targets", &o.targets, catalog.Targets)
	listFlag("packages", &o.extraPackages, parseNames)
	listFlag("from-host", &o.fromHost, parseNames)
	valueFlag("release", func(text string) error {
		o.release = new(strings.TrimSpace(text))
		return nil
	})
	set.StringVar(&o.architecture, "architecture", "", "")
	set.StringVar(&o.output, "output", "", "")
	set.DurationVar(&o.timeout, "timeout", 30*time.Second, "")
	set.BoolVar(&o.check, "check", false, "")
	set.BoolVar(&o.version, "version", false, "")

	// The flag package stops at the first argument that is not a flag, so parsing resumes after the lock's name.
	for {
		if err := set.Parse(args); err != nil {
			return nil, err
		} else if set.NArg() == 0 {
			break
		}
		if !strings.HasSuffix(set.Arg(0), ".json") || o.output != "" {
			return nil, fmt.Errorf("unexpected argument %.100q: write lists with commas, and name the lock with --output", set.Arg(0))
		}
		o.output, args = set.Arg(0), set.Args()[1:]
	}
	if o.timeout <= 0 {
		problems = append(problems, errors.New("--timeout: give a time such as 30s"))
	}
	return o, errors.Join(problems...)
}
