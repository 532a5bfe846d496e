package cli

import (
	"os"

	"rules_rocm/rocm_config/internal/output/doctor"
	"rules_rocm/rocm_config/internal/output/render"
)

// runDoctor prints the findings to stdout, since they are this command's output. Only progress goes to stderr.
func runDoctor(c *invocation) exitStatus {
	h, request, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	r := doctor.Examine(h, request, doctor.Options{Files: c.operands, Compile: c.compile, Progress: os.Stderr})
	text := r.Text(styleOf(os.Stdout))
	if c.json {
		text = render.JSON(r.Document(), "  ")
	}
	return printResult(text, r.Findings.Failed())
}
