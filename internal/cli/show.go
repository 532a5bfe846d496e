package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

type show struct {
	requestOptions
	format string
}

func (c *show) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.format, "format", "summary", "the `FORMAT`: summary, header, json, bzl or legacy")
	c.declareXLA(flags)
}

func (c *show) run(m *machine, _ []string) exitStatus {
	switch c.format {
	case "", "summary":
		return m.resolve(c.requestOptions, config.Everything(), showSummary)
	case "json":
		return m.resolve(c.requestOptions, config.Everything(), func(cfg *config.Config) exitStatus {
			return max(printOutput(render.JSON(render.NewDocument(cfg), "  ")), printFindings(cfg.Findings.Only(finding.Error)))
		})
	case "header":
		header := func(cfg *config.Config) string { return render.Header(cfg, cfg.Install.Root()) }
		return m.resolve(c.requestOptions, config.ForHeader(), outputOrErrors(header))
	case "legacy":
		return m.resolve(c.requestOptions, config.ForLegacy(), outputOrErrors(render.Legacy))
	case "bzl":
		return m.resolve(c.requestOptions, config.Everything(), outputOrErrors(render.Bzl))
	}
	return usageError(fmt.Errorf("unknown format %q: use summary, header, json, bzl or legacy", c.format))
}

// outputOrErrors returns a function that prints either the formatted configuration or its errors, and never a warning.
func outputOrErrors(format func(*config.Config) string) func(*config.Config) exitStatus {
	return func(cfg *config.Config) exitStatus {
		if cfg.Findings.Failed() {
			return printFindings(cfg.Findings.Only(finding.Error))
		}
		return printOutput(format(cfg))
	}
}

func showSummary(cfg *config.Config) exitStatus {
	failures := cfg.Findings.Only(finding.Error)
	if cfg.Install == nil {
		return printFindings(failures)
	}
	style := styleOf(os.Stdout)
	text := style.Table(render.Summary(cfg))
	others := cfg.Findings.Only(finding.Warning, finding.Note)
	for i := range others {
		if others[i].Severity == finding.Note {
			others[i].Where = nil // The summary stays short; doctor prints these lines.
		}
	}
	if len(others) > 0 {
		text += "\n" + style.Findings(others)
	}
	if len(failures) > 0 {
		text += "\n"
	}
	return max(printOutput(text), printFindings(failures))
}

func targets(m *machine, _ []string) exitStatus {
	return m.resolve(requestOptions{}, config.Need{Targets: true}, func(cfg *config.Config) exitStatus {
		return printList(gfx.Strings(cfg.Targets), cfg.Findings)
	})
}

type bitcode struct {
	flags  *pflag.FlagSet
	target string
}

func (c *bitcode) declare(flags *pflag.FlagSet) {
	c.flags = flags
	flags.StringVar(&c.target, "target", "", "print the files that clang links for this GPU `TARGET`")
}

func (c *bitcode) run(m *machine, _ []string) exitStatus {
	if !c.flags.Changed("target") {
		return m.resolve(requestOptions{}, config.Need{Bitcode: true}, outputOrErrors(func(cfg *config.Config) string { return cfg.Bitcode.Dir + "\n" }))
	}
	if strings.TrimSpace(c.target) == "" {
		return usageError(fmt.Errorf("--target is %q: name one, such as gfx90a", c.target))
	}
	h, request, err := m.open(requestOptions{})
	if err != nil {
		return failure(err)
	}
	files, findings := config.LinkedBitcode(h, request, config.UserValue{Value: c.target, By: origin.Flag("target")})
	return printList(files, findings.Only(finding.Error, finding.Warning))
}

// printList prints one item a line unless there is an error, and then the findings.
func printList(list []string, findings finding.List) exitStatus {
	if findings.Failed() {
		return printFindings(findings.Only(finding.Error, finding.Warning))
	}
	return max(printOutput(strings.Join(slices.Concat(list, []string{""}), "\n")), printFindings(findings))
}
