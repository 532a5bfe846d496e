package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/policy/config"
)

// options holds every flag. The table of commands says which command takes which.
type options struct {
	// Flags of every command.
	root, rocmPath, targets, release, sysfs string
	help, versionAsFlag                     bool

	// Flags of show, bitcode, doctor and kernels.
	format, xla, target, filter, blockSize   string
	targetGiven, json, compile, failOnSpills bool

	// Flags of vendor. configure also takes compat, and cc takes dryRun.
	into, compat                    string
	prebuilt, dryRun, check, reread bool

	// Flags that the repository rules pass to configure.
	repository, clangPath, deviceLibPath, libraries string
	toolkit, toolkitRoot, lock, group               string
	behaviours, neededGroups                        []string
	ownInstall, remote                              bool
	layout                                          int

	// The flag of compile-commands.
	aspect string
}

// requestFlag ties a flag to its field of config.Request, and to the attribute that messages name under Bazel.
type requestFlag struct {
	name, attribute string
	value           *string
	field           *config.UserValue
}

func (o *options) requestFlags(r *config.Request) []requestFlag {
	return []requestFlag{
		{"rocm-path", "rocm_path", &o.rocmPath, &r.ROCmPath},
		{"targets", "targets", &o.targets, &r.Targets},
		{"rocm-version", "rocm_version", &o.release, &r.Release},
		{"sysfs", "sysfs", &o.sysfs, &r.Sysfs},
	}
}

// configureFlags returns the flags of a request that only configure takes.
func (o *options) configureFlags(r *config.Request) []requestFlag {
	return []requestFlag{
		{"clang-path", "clang_path", &o.clangPath, &r.ClangPath},
		{"device-lib-path", "device_lib_path", &o.deviceLibPath, &r.DeviceLibPath},
	}
}

// flagSet returns all flags, and the names of those that every command takes.
func (o *options) flagSet() (set *flag.FlagSet, common []string) {
	set = flag.NewFlagSet("rocm_config", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&o.root, "root", "", "")
	for _, f := range o.requestFlags(new(config.Request)) {
		set.StringVar(f.value, f.name, "", "")
	}
	set.VisitAll(func(f *flag.Flag) { common = append(common, f.Name) })
	for _, f := range o.configureFlags(new(config.Request)) {
		set.StringVar(f.value, f.name, "", "")
	}
	for name, value := range map[string]*string{
		"format": &o.format, "target": &o.target, "into": &o.into, "compat": &o.compat, "repository": &o.repository, "toolkit": &o.toolkit,
		"toolkit-root": &o.toolkitRoot, "xla": &o.xla, "libraries": &o.libraries, "lock": &o.lock, "group": &o.group,
		"filter": &o.filter, "block-size": &o.blockSize, "aspect": &o.aspect,
	} {
		set.StringVar(value, name, "", "")
	}
	for name, value := range map[string]*bool{
		"json": &o.json, "compile": &o.compile, "prebuilt": &o.prebuilt, "dry-run": &o.dryRun, "check": &o.check, "remote": &o.remote,
		"own-install": &o.ownInstall, "reread": &o.reread, "help": &o.help, "h": &o.help, "version": &o.versionAsFlag,
		"fail-on-spills": &o.failOnSpills,
	} {
		set.BoolVar(value, name, false, "")
	}
	set.IntVar(&o.layout, "layout", 0, "")
	set.Func("behaviour", "", func(pair string) error {
		o.behaviours = append(o.behaviours, pair)
		return nil
	})
	set.Func("needs", "", func(dir string) error {
		o.neededGroups = append(o.neededGroups, dir)
		return nil
	})
	set.Func("setenv", "", func(pair string) error {
		name, value, _ := strings.Cut(pair, "=")
		return os.Setenv(name, value)
	})
	return set, common
}

// unescape decodes Go's string escapes in the arguments after a leading --escaped. Up to Bazel 7, a repository rule may
// be unable to pass a program anything but ASCII, so the rule escapes its arguments, and passes variables with
// --setenv.
func unescape(args []string) ([]string, error) {
	if len(args) == 0 || args[0] != "--escaped" {
		return args, nil
	}
	decoded := make([]string, len(args)-1)
	for i, arg := range args[1:] {
		var err error
		if decoded[i], err = strconv.Unquote(`"` + arg + `"`); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// parse accepts flags both before and after the command. Arguments after "cc" or "--" are not parsed.
func parse(args []string) (*invocation, command, error) {
	args, err := unescape(args)
	if err != nil {
		return nil, command{}, err
	}
	c := new(invocation)
	set, common := c.flagSet()
	var words []string
	for len(args) > 0 {
		if err := set.Parse(args); err != nil {
			return nil, command{}, errors.New(strings.NewReplacer("flag provided but not defined: -", "unknown flag --", "argument: -", "argument: --").Replace(err.Error()))
		}
		rest := set.Args()
		ended := len(rest) < len(args) && args[len(args)-len(rest)-1] == "--"
		if ended || len(rest) == 0 || len(words) == 0 && rest[0] == "cc" {
			words = append(words, rest...)
			break
		}
		words, args = append(words, rest[0]), rest[1:]
	}
	switch {
	case c.help:
		return new(invocation), command{run: help}, nil
	case c.versionAsFlag:
		words, common = []string{"version"}, append(common, "version")
	case len(words) == 0:
		words = []string{"show"}
	}
	all := commands()
	i := slices.IndexFunc(all, func(cmd command) bool { return cmd.name == words[0] })
	if i < 0 {
		return nil, command{}, fmt.Errorf("unknown command %q", words[0])
	}
	c.operands = words[1:]
	set.Visit(func(f *flag.Flag) {
		c.targetGiven = c.targetGiven || f.Name == "target"
		if !slices.Contains(common, f.Name) && !slices.Contains(all[i].flags, f.Name) {
			err = fmt.Errorf("%s does not take --%s", all[i].name, f.Name)
		}
	})
	return c, all[i], errors.Join(err, all[i].checkOperands(c.operands))
}

func (cmd command) checkOperands(operands []string) error {
	if len(operands) < cmd.minOperands {
		return fmt.Errorf("usage: rocm_config %s %s", cmd.name, cmd.usage)
	}
	if cmd.maxOperands != unlimited && len(operands) > cmd.maxOperands {
		return fmt.Errorf("%s does not take the argument %q", cmd.name, operands[cmd.maxOperands])
	}
	return nil
}
