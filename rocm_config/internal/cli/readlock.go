package cli

import (
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// lockReply is the answer to the repository rule that reads a lock.
type lockReply struct {
	Schema int                    `json:"schema"`
	Error  string                 `json:"error"`
	Groups map[string]lockedGroup `json:"groups"`
}

// lockedGroup is all that the rule which unpacks a group depends on. It holds nothing else, so that
// another change of the lock unpacks nothing again.
type lockedGroup struct {
	Packages []lockedPackage `json:"packages"`
	Needs    []string        `json:"needs"`
}

type lockedPackage struct {
	Name   string   `json:"name"`
	SHA256 string   `json:"sha256"`
	URLs   []string `json:"urls"`
}

// readLock answers which packages each group of a lock has. It downloads nothing.
func readLock(c *call) status {
	h, _, err := c.open()
	if err != nil {
		return failure(err)
	}
	l, findings := config.ReadLock(h, c.operands[0])
	reply := lockReply{Schema: render.Schema, Error: render.Style{}.Findings(findings.Only(finding.Error)), Groups: map[string]lockedGroup{}}
	if reply.Error != "" {
		return printResult(render.JSON(reply, ""), true)
	}
	for name, group := range l.Groups {
		answered := lockedGroup{Needs: append([]string{}, group.Needs...), Packages: []lockedPackage{}}
		for _, p := range group.Packages {
			answered.Packages = append(answered.Packages, lockedPackage{p, l.Packages[p].SHA256, l.Packages[p].URLs})
		}
		reply.Groups[name] = answered
	}
	return answer(render.JSON(reply, ""))
}
