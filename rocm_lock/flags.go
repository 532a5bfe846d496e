package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"rules_rocm/rocm_config/catalog"
	"rules_rocm/rocm_lock/internal/selection"
)

const usage = `rocm_lock writes a lock of ROCm's packages, from which Bazel downloads a toolkit.

Usage:
  rocm_lock --repository URL --suite S --keyring FILE [--components A,B] [--targets T] [--output FILE]
  rocm_lock [--output FILE]            update a lock from what it records; flags replace parts of that
  rocm_lock [--output FILE] --check    write nothing, and fail unless the lock is current

A repository. Repeat --repository for several; the first that has a package gives it. The other
flags belong to the --repository before them, and a single --suite or --keyring serves all.
  --repository URL      the URL above "dists"
  --suite S             such as bookworm, noble or stable
  --keyring FILE        its OpenPGP keys, armored or binary
  --sections A,B        apt's components (default main)
  --mirror URL          another URL with the same files; may be repeated
  --allow-unsigned      take a repository that has no signature
  --allow-expired       take an index that is past its Valid-Until

The toolkit. It always has the compiler and the HIP runtime.
  --components A,B      libraries, by the names of their targets, such as rocblas; openmp; emulator
  --targets T,U         GPU targets: the kernels to lock, and the toolkit's default
  --release X.Y[.Z]     which of the releases in one of TheRock's repositories (default the newest)
  --packages A,B        more packages, fetched with the compiler
  --from-host A,B       dependencies to leave to the machine
  --architecture CPU    Debian's name for it (default amd64)

  --output FILE         the lock (default rocm.lock.json); FILE.json alone does the same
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
	if err != nil || !slices.Contains([]string{"http", "https", "file"}, u.Scheme) || (u.Host == "") != (u.Scheme == "file") || u.RawQuery+u.Fragment+u.Opaque != "" {
		return nil, errors.New("give a URL that starts with https://, http:// or file:///, and has no query")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, nil
}

// sorted returns a list that is not nil, and has no repeats.
func sorted(list []string) []string {
	return slices.Compact(append([]string{}, slices.Sorted(slices.Values(list))...))
}

func parseComponents(text string) ([]string, error) {
	var names []string
	for _, entry := range catalog.List(text) {
		name := strings.NewReplacer("-", "_", "hip_runtime", catalog.HIP).Replace(strings.ToLower(entry))
		if !slices.Contains(selection.Known(), name) {
			return nil, fmt.Errorf("unknown component %.60q\n    the components are: %s", entry, strings.Join(selection.Known(), ", "))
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
	define := func(name string, take func(string) error) {
		set.Func(name, "", func(text string) error {
			if err := take(text); err != nil {
				problems = append(problems, fmt.Errorf("--%s: %w", name, err))
			}
			return nil
		})
	}
	last := func() *repositoryFlags { return &o.repositories[len(o.repositories)-1] }
	once := func(into *string, text string) error {
		if *into != "" {
			return errors.New("it is given twice for one repository: put each after its own --repository")
		}
		*into = strings.TrimSpace(text)
		return nil
	}
	define("repository", func(text string) (err error) {
		if last().url != nil {
			o.repositories = append(o.repositories, repositoryFlags{})
		}
		last().url, err = parseURL(text)
		return err
	})
	define("mirror", func(text string) error {
		mirror, err := parseURL(text)
		last().mirrors = append(last().mirrors, mirror)
		return err
	})
	define("suite", func(text string) error { return once(&last().suite, text) })
	define("keyring", func(text string) error { return once(&last().keyring, text) })
	define("sections", func(text string) error {
		last().sections = append(last().sections, catalog.List(text)...)
		return nil
	})
	for name, field := range map[string]func() *bool{
		"allow-unsigned": func() *bool { return &last().allowUnsigned },
		"allow-expired":  func() *bool { return &last().allowExpired },
	} {
		set.BoolFunc(name, "", func(text string) error {
			if *field() = text == "true"; !*field() && text != "false" {
				return errors.New("give it no value")
			}
			return nil
		})
	}

	plain := func(text string) ([]string, error) { return catalog.List(text), nil }
	list := func(name string, into *[]string, parse func(string) ([]string, error)) {
		define(name, func(text string) error {
			entries, err := parse(strings.Join(append(*into, text), ","))
			*into = sorted(entries)
			return err
		})
	}
	list("components", &o.components, parseComponents)
	list("targets", &o.targets, catalog.Targets)
	list("packages", &o.extraPackages, plain)
	list("from-host", &o.fromHost, plain)
	define("release", func(text string) error {
		o.release = new(strings.TrimSpace(text))
		return nil
	})
	set.StringVar(&o.architecture, "architecture", "", "")
	set.StringVar(&o.output, "output", "", "")
	set.DurationVar(&o.timeout, "timeout", 30*time.Second, "")
	set.BoolVar(&o.check, "check", false, "")
	set.BoolVar(&o.version, "version", false, "")

	for {
		if err := set.Parse(args); err != nil {
			return nil, err
		} else if set.NArg() == 0 {
			break
		}
		if args = set.Args()[1:]; !strings.HasSuffix(set.Arg(0), ".json") || o.output != "" {
			return nil, fmt.Errorf("unexpected argument %.100q: write lists with commas, and name the lock with --output", set.Arg(0))
		}
		o.output = set.Arg(0)
	}
	if o.timeout <= 0 {
		problems = append(problems, errors.New("--timeout: give a time such as 30s"))
	}
	return o, errors.Join(problems...)
}
