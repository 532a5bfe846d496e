// Package capture takes snapshots for bug reports. It runs the commands against a recording host, removes what
// identifies the machine and its user, and checks that the redacted snapshot still gives the same output.
package capture

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/commands/doctor"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Take returns the snapshot, and warnings for the user to read before sharing it.
func Take(h *host.Host, request config.Request, flags map[string]string) (archive []byte, caveats []string) {
	want := commandOutputs(h, request)
	identity := h.Identity()
	attempt := func(names []replacement) ([]byte, bool) {
		r := newRedactor(identity, names)
		archive := h.Snapshot(flags, r.All)
		replay, err := host.FromSnapshot(archive)
		return archive, err == nil && r.Names(commandOutputs(replay, redacted(request, r))) == r.All(want)
	}
	names := identifyingNames(identity)
	archive, faithful := attempt(names)
	if faithful {
		return archive, nil
	}
	if _, possible := attempt(nil); !possible {
		return archive, []string{"replaying this snapshot gives different output than this machine does: attach the output of doctor too"}
	}
	// Redacting some name changes the output, as a user called "hip" would in include/hip. Find which.
	var safe []replacement
	for _, name := range names {
		if _, faithful := attempt(append(slices.Clip(safe), name)); faithful {
			safe = append(safe, name)
		} else {
			caveats = append(caveats, fmt.Sprintf("the name %q stays in the snapshot, outside the home directory: redacting it would change the output", name.Real))
		}
	}
	archive, _ = attempt(safe)
	return archive, caveats
}

func redacted(request config.Request, r *redactor) config.Request {
	for _, named := range []*config.UserValue{&request.ROCmPath, &request.Targets, &request.Release, &request.Sysfs} {
		named.Value = r.All(named.Value)
	}
	return request
}

// commandOutputs runs show, targets, bitcode and doctor, and returns what they would print.
func commandOutputs(h *host.Host, request config.Request) string {
	var text strings.Builder
	write := func(c *config.Config, format func(*config.Config) string) {
		if text.WriteString(render.Style{}.Findings(c.Findings)); !c.Findings.Failed() {
			text.WriteString(format(c))
		}
	}
	write(config.Resolve(h, request, config.ForHeader()), func(c *config.Config) string { return render.Header(c, c.Install.Root()) })
	write(config.Resolve(h, request, config.ForLegacy()), render.Legacy)
	write(config.Resolve(h, request, config.Need{Bitcode: true}), func(c *config.Config) string { return c.Bitcode.Dir + "\n" })
	write(config.Resolve(h, request, config.Need{Targets: true}), func(c *config.Config) string { return fmt.Sprintln(gfx.Strings(c.Targets)) })

	report := doctor.Examine(h, request, doctor.Options{})
	all := report.Config
	text.WriteString(report.Text(render.Style{}) + render.JSON(render.NewDocument(all), ""))
	write(all, render.Bzl)
	if all.Bitcode != nil {
		h.List(all.Bitcode.Dir, "") // Record the listing, so that a replay can resolve other targets.
		for _, t := range all.Targets {
			files, findings := config.LinkedBitcode(h, request, config.UserValue{Value: t.String(), By: origin.Flag("target")})
			fmt.Fprintln(&text, files, findings.Only(finding.Error))
		}
	}
	return text.String()
}
