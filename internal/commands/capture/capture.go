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

// A Snapshot is the result of Take.
type Snapshot struct {
	Archive []byte
	// KeptNames are the names of users and hosts that it still holds, because replacing them would change the output.
	KeptNames []string
	// IsUnfaithful is set if a replay gives other output than the machine, whatever is replaced.
	IsUnfaithful bool
}

// Take records the machine.
func Take(h *host.Host, request config.Request, flags map[string]string) Snapshot {
	want := commandOutputs(h, request)
	identity := h.Identity()
	attempt := func(names []replacement) ([]byte, bool) {
		r := newRedactor(identity, names)
		archive := h.Snapshot(flags, r.All)
		replay, err := host.FromSnapshot(archive)
		return archive, err == nil && r.Names(commandOutputs(replay, redacted(request, r))) == r.All(want)
	}
	names := append(unusedDirs(h), identifyingNames(identity)...)
	archive, faithful := attempt(names)
	if faithful {
		return Snapshot{Archive: archive}
	}
	if _, possible := attempt(nil); !possible {
		return Snapshot{Archive: archive, IsUnfaithful: true}
	}
	// Redacting some name changes the output, as a user called "hip" would in include/hip. Find which.
	var safe []replacement
	var s Snapshot
	for _, name := range names {
		if _, faithful := attempt(append(slices.Clip(safe), name)); faithful {
			safe = append(safe, name)
		} else if !name.IsDir { // Such a directory has given a result after all.
			s.KeptNames = append(s.KeptNames, name.Real)
		}
	}
	s.Archive, _ = attempt(safe)
	return s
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
