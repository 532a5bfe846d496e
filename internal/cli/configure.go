package cli

import (
	"cmp"
	"errors"
	"path"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
)

// configure prints the reply for the repository rule. Errors go into the reply too, and nothing goes to stderr, since a
// remote executor may merge the two streams.
type configure struct {
	requestOptions
	repository, libraries, toolkit, toolkitRoot, lock, group string
	neededGroups                                             []string
	ownInstall, remote                                       bool
}

func (c *configure) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.repository, "repository", "", "the repository's directory under external/")
	flags.StringVar(&c.compat, "compat", "", "a preset of behaviours")
	c.declareXLA(flags)
	flags.StringArrayVar(&c.behaviours, "behaviour", nil, "one behaviour, as NAME=VALUE")
	flags.StringVar(&c.libraries, "libraries", "", "the libraries that the workspace adds, as JSON")
	flags.StringVar(&c.clangPath, "clang-path", "", "the attribute clang_path")
	flags.StringVar(&c.deviceLibPath, "device-lib-path", "", "the attribute device_lib_path")
	flags.StringVar(&c.toolkit, "toolkit", "", "the directory where Bazel unpacked a download")
	flags.StringVar(&c.toolkitRoot, "toolkit-root", "", "the install's root inside that directory")
	flags.StringVar(&c.lock, "lock", "", "the lock that the download came from")
	flags.StringVar(&c.group, "group", "", "describe this group of the lock in place of the core")
	flags.StringArrayVar(&c.neededGroups, "needs", nil, "the directory of a group that it depends on")
	flags.BoolVar(&c.ownInstall, "own-install", false, "ignore the variables that describe the default toolkit")
	flags.BoolVar(&c.remote, "remote", false, "this machine is a remote executor")
}

func (c *configure) run(m *machine, _ []string) exitStatus {
	reply := c.reply(m)
	return printResult(render.JSON(reply, ""), reply.Error != "")
}

func (c *configure) reply(m *machine) repository.Reply {
	c.namesAttributes = c.repository != ""
	h, request, err := m.open(c.requestOptions)
	if c.ownInstall && m.rocmPath == "" && c.toolkit == "" || c.lock != "" && c.toolkit == "" || c.group != "" && c.lock == "" {
		err = errors.New("--group needs --lock, --lock needs --toolkit, and --own-install needs that or --rocm-path")
	}
	table, tableErr := repository.ParseLibraries(c.libraries)
	if err = errors.Join(err, tableErr); err != nil {
		var findings finding.List
		findings.Error(finding.Unsupported, err.Error(), "")
		return repository.ErrorReply(findings)
	}
	request.IgnoreInstallVariables, request.Group = c.ownInstall, c.group
	place := placement.Placement{Repository: cmp.Or(c.repository, "local_config_rocm"), Remote: c.remote}
	if c.toolkit != "" {
		place.Toolkit = h.Real(h.Abs(c.toolkit))
		request.Toolkit = path.Join(place.Toolkit, c.toolkitRoot)
		for _, tree := range c.neededGroups {
			place.OtherTrees = append(place.OtherTrees, h.Real(h.Abs(tree)))
		}
		request.Trees = append([]string{place.Toolkit}, place.OtherTrees...)
	}
	if c.lock != "" {
		var refused finding.List
		if request.Lock, refused = config.ReadLock(h, c.lock); refused.Failed() {
			return repository.ErrorReply(refused)
		}
	}
	if c.group != "" {
		return repository.BuildGroup(h, config.Resolve(h, request, config.ForGroup()), place, table, c.group)
	}
	if refused := config.RefuseNamedDownloads(h.Getenv, request); refused.Failed() {
		return repository.ErrorReply(refused)
	}
	return repository.Build(h, config.Resolve(h, request, config.Everything()), place, table)
}

// downloads prints what Bazel must download for a toolkit, as a reply like configure's. It downloads nothing.
type downloads struct{ config.DownloadRequest }

func (c *downloads) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.Lock, "lock", "", "the attribute lock")
	flags.StringVar(&c.URL, "url", "", "the attribute distro_url")
	flags.StringVar(&c.Hash, "hash", "", "the attribute distro_hash")
	flags.StringArrayVar(&c.Links, "link", nil, "an element of the attribute distro_links")
}

func (c *downloads) run(m *machine, trees []string) exitStatus {
	h, err := host.Open(m.root)
	if err != nil {
		return failure(err)
	}
	c.ROCmPath, c.Trees = m.rocmPath, trees
	chosen, findings := config.ChooseDownloads(h, c.DownloadRequest)
	reply := repository.ErrorReply(findings)
	reply.Notice, reply.Watch, reply.Downloads = render.Style{}.Findings(findings.Only(finding.Warning)), h.Inputs(), &chosen
	return printResult(render.JSON(reply, ""), reply.Error != "")
}
