package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

func show(c *invocation) exitStatus {
	switch c.format {
	case "", "summary":
		return c.resolveAll(showSummary)
	case "json":
		return c.resolveAll(func(cfg *config.Config) exitStatus {
			return max(printOutput(render.JSON(render.NewDocument(cfg), "  ")), printFindings(cfg.Findings.Only(finding.Error)))
		})
	case "header":
		return c.resolve(config.ForHeader(), outputOrErrors(func(cfg *config.Config) string { return render.Header(cfg, cfg.Install.Root()) }))
	case "legacy":
		return c.resolve(config.ForLegacy(), outputOrErrors(render.Legacy))
	case "bzl":
		return c.resolveAll(outputOrErrors(render.Bzl))
	}
	return usageError(fmt.Errorf("unknown format %q: use summary, header, json, bzl or legacy", c.format))
}

// resolve resolves what need selects, and passes the result to use.
func (c *invocation) resolve(need config.Need, use func(*config.Config) exitStatus) exitStatus {
	h, request, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	return use(config.Resolve(h, request, need))
}

// resolveAll resolves everything, adds the advice for XLA, and passes the result to use.
func (c *invocation) resolveAll(use func(*config.Config) exitStatus) exitStatus {
	h, request, err := c.openHost()
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, config.Everything())
	cfg.AdviseXLA(h)
	return use(cfg)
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

func targets(c *invocation) exitStatus {
	return c.resolve(config.Need{Targets: true}, func(cfg *config.Config) exitStatus {
		return printList(gfx.Strings(cfg.Targets), cfg.Findings)
	})
}

func bitcode(c *invocation) exitStatus {
	if !c.targetGiven {
		return c.resolve(config.Need{Bitcode: true}, outputOrErrors(func(cfg *config.Config) string { return cfg.Bitcode.Dir + "\n" }))
	}
	if strings.TrimSpace(c.target) == "" {
		return usageError(fmt.Errorf("--target is %q: name one, such as gfx90a", c.target))
	}
	h, request, err := c.openHost()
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
