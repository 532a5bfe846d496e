package cli

import (
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// lockReply is the output of read-lock, which the repository rule reads.
type lockReply struct {
	Schema int                    `json:"schema"`
	Error  string                 `json:"error"`
	Groups map[string]lockedGroup `json:"groups"`
}

// lockedGroup is everything that the rule which unpacks a group depends on, and no more, so that a change elsewhere in
// the lock does not unpack the group again.
type lockedGroup struct {
	Packages []lockedPackage `json:"packages"`
	Needs    []string        `json:"needs"`
}

type lockedPackage struct {
	Name   string   `json:"name"`
	SHA256 string   `json:"sha256"`
	URLs   []string `json:"urls"`
}

// readLock prints the packages of each group of a lock. It downloads nothing.
func readLock(c *invocation) exitStatus {
	h, _, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	l, findings := config.ReadLock(h, c.operands[0])
	reply := lockReply{Schema: render.Schema, Error: render.Style{}.Findings(findings.Only(finding.Error)), Groups: map[string]lockedGroup{}}
	if reply.Error != "" {
		return printResult(render.JSON(reply, ""), true)
	}
	for name, group := range l.Groups {
		locked := lockedGroup{Needs: append([]string{}, group.Needs...), Packages: []lockedPackage{}}
		for _, p := range group.Packages {
			locked.Packages = append(locked.Packages, lockedPackage{p, l.Packages[p].SHA256, l.Packages[p].URLs})
		}
		reply.Groups[name] = locked
	}
	return printOutput(render.JSON(reply, ""))
}
