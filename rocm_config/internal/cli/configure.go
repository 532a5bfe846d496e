package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	rulesrocm "rules_rocm"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/output/repository"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// configure prints the reply for the repository rule. Errors go into the reply too, and nothing goes to stderr, since a
// remote executor may merge the two streams.
func configure(c *invocation) exitStatus {
	reply := c.configureReply()
	return printResult(render.JSON(reply, ""), reply.Error != "")
}

func (c *invocation) configureReply() repository.Reply {
	if refused := c.checkLayout(); refused.Failed() {
		return repository.ErrorReply(refused)
	}
	h, request, err := c.openHost()
	if err == nil && c.ownInstall && c.rocmPath == "" && c.toolkit == "" {
		err = errors.New("--own-install needs --rocm-path or --toolkit")
	}
	if err == nil && (c.lock != "" && c.toolkit == "" || c.group != "" && c.lock == "") {
		err = errors.New("--group needs --lock, and --lock needs --toolkit")
	}
	table, tableErr := repository.ParseLibraries(c.libraries)
	if err = errors.Join(err, tableErr); err != nil {
		var findings finding.List
		findings.Error(finding.Unsupported, err.Error(), "")
		return repository.ErrorReply(findings)
	}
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
	if request.Group = c.group; c.group != "" {
		return repository.BuildGroup(h, config.Resolve(h, request, config.ForGroup()), place, table, c.group)
	}
	if refused := config.RefuseNamedDownloads(h.Getenv, request); refused.Failed() {
		return repository.ErrorReply(refused)
	}
	return repository.Build(h, config.Resolve(h, request, config.Everything()), place, table)
}

// checkLayout refuses rules of another release, whose templates would fail obscurely on this binary's files.
func (c *invocation) checkLayout() finding.List {
	var findings finding.List
	if c.layout != 0 && c.layout != repository.Layout {
		findings.Error(finding.Unsupported, "rocm_config "+rulesrocm.Version+" is of another release than these rules",
			"use the rocm_config of the rules' own release, or let the rules build it: unset ROCM_CONFIG_BIN and the binary attribute",
			fmt.Sprintf("the rules read layout %d, and it writes layout %d", c.layout, repository.Layout))
	}
	return findings
}
