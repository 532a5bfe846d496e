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

func show(c *call) status {
	switch c.format {
	case "", "summary":
		return c.resolveAll(showSummary)
	case "json":
		return c.resolveAll(func(cfg *config.Config) status {
			return max(answer(render.JSON(render.NewDocument(cfg), "  ")), report(cfg.Findings.Only(finding.Error)))
		})
	case "header":
		return c.resolve(config.ForHeader(), quietly(func(cfg *config.Config) string { return render.Header(cfg, cfg.Install.Root()) }))
	case "legacy":
		return c.resolve(config.ForLegacy(), quietly(render.Legacy))
	case "bzl":
		return c.resolveAll(quietly(render.Bzl))
	}
	return misuse(fmt.Errorf("unknown format %q: use summary, header, json, bzl or legacy", c.format))
}

// resolve configures as much as is needed, and hands the result on.
func (c *call) resolve(need config.Need, use func(*config.Config) status) status {
	h, request, err := c.open()
	if err != nil {
		return failure(err)
	}
	return use(config.Resolve(h, request, need))
}

// resolveAll configures everything, adds the advice for XLA, and hands the result on.
func (c *call) resolveAll(use func(*config.Config) status) status {
	h, request, err := c.open()
	if err != nil {
		return failure(err)
	}
	cfg := config.Resolve(h, request, config.Everything())
	cfg.AdviseXLA(h)
	return use(cfg)
}

// quietly prints an answer and nothing else, or the errors and no answer.
func quietly(format func(*config.Config) string) func(*config.Config) status {
	return func(cfg *config.Config) status {
		if cfg.Findings.Failed() {
			return report(cfg.Findings.Only(finding.Error))
		}
		return answer(format(cfg))
	}
}

func showSummary(cfg *config.Config) status {
	failures := cfg.Findings.Only(finding.Error)
	if cfg.Install == nil {
		return report(failures)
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
	return max(answer(text), report(failures))
}

func targets(c *call) status {
	return c.resolve(config.Need{Targets: true}, func(cfg *config.Config) status {
		return lines(gfx.Strings(cfg.Targets), cfg.Findings)
	})
}

func bitcode(c *call) status {
	if !c.targetGiven {
		return c.resolve(config.Need{Bitcode: true}, quietly(func(cfg *config.Config) string { return cfg.Bitcode.Dir + "\n" }))
	}
	if strings.TrimSpace(c.target) == "" {
		return misuse(fmt.Errorf("--target is %q: name one, such as gfx90a", c.target))
	}
	h, request, err := c.open()
	if err != nil {
		return failure(err)
	}
	files, findings := config.Linked(h, request, config.Named{Value: c.target, By: origin.Flag("target")})
	return lines(files, findings.Only(finding.Error, finding.Warning))
}

// lines prints a list, unless the findings make it unusable, and then the findings.
func lines(list []string, findings finding.List) status {
	if findings.Failed() {
		return report(findings.Only(finding.Error, finding.Warning))
	}
	return max(answer(strings.Join(slices.Concat(list, []string{""}), "\n")), report(findings))
}
