package cli

import (
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
)

// lookUpReply is the output of look-up, which the repository rule reads.
type lookUpReply struct {
	Schema int    `json:"schema"`
	Error  string `json:"error"`
	Notice string `json:"notice"`
	// Download is nil if none is to be used.
	Download *xlatree.Download `json:"download"`
	Watch    host.Inputs       `json:"watch"`
}

// lookUp prints the archives of the download that TensorFlow's variables select by name. It downloads nothing.
func lookUp(c *invocation) exitStatus {
	h, _, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	download, findings := config.FindDownload(h, c.operands)
	reply := lookUpReply{
		Schema: render.Schema,
		Error:  render.Style{}.Findings(findings.Only(finding.Error)),
		Notice: render.Style{}.Findings(findings.Only(finding.Warning)),
		Watch:  h.Inputs(),
	}
	if len(download.Archives) > 0 {
		reply.Download = &download
	}
	return printResult(render.JSON(reply, ""), reply.Error != "")
}
