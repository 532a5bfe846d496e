package cli

import (
	"os"

	"github.com/spf13/pflag"

	"rules_rocm/internal/commands/doctor"
	"rules_rocm/internal/output/render"
)

// doctorCommand prints the findings to stdout, since they are its output. Only progress goes to stderr.
type doctorCommand struct {
	requestOptions
	compile, json bool
}

func (c *doctorCommand) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&c.compile, "compile", false, "also compile and link a small kernel for each GPU target")
	flags.BoolVar(&c.json, "json", false, "print the report as JSON")
	c.declareXLA(flags)
}

func (c *doctorCommand) run(m *machine, files []string) exitStatus {
	h, request, err := m.open(c.requestOptions)
	if err != nil {
		return failure(err)
	}
	r := doctor.Examine(h, request, doctor.Options{Files: files, Compile: c.compile, Progress: os.Stderr})
	text := r.Text(styleOf(os.Stdout))
	if c.json {
		text = render.JSON(r.Document(), "  ")
	}
	return printResult(text, r.Findings.Failed())
}
