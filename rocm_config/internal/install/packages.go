package install

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/host"
)

// Packages are one thing's package names, by who packages it. "" means that none is known.
type Packages struct{ AMD, Debian, Fedora, Arch string }

// Distribution is a family of Linux distributions.
type Distribution string

// The families whose package names are known.
const (
	Debian Distribution = "debian"
	Fedora Distribution = "fedora"
	Arch   Distribution = "arch"
)

// DistributionOf reads the machine's family from os-release, or returns "".
func DistributionOf(h *host.Host) Distribution {
	text, _ := h.Lenient().Text("/etc/os-release")
	var ids []string
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); key == "ID" || key == "ID_LIKE" {
			ids = append(ids, strings.Fields(strings.Trim(value, "\"' \n"))...)
		}
	}
	for _, family := range []struct {
		Distribution
		ids []string
	}{{Debian, []string{"debian", "ubuntu"}}, {Fedora, []string{"fedora", "rhel"}}, {Arch, []string{"arch"}}} {
		if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(family.ids, id) }) {
			return family.Distribution
		}
	}
	return ""
}

// Command returns the command that installs packages, or words to that effect.
func (d Distribution) Command(packages ...string) string {
	verb := map[Distribution]string{Debian: "sudo apt install", Fedora: "sudo dnf install", Arch: "sudo pacman -S"}[d]
	if verb == "" {
		verb = "install"
	}
	return verb + " " + strings.Join(packages, " ")
}

// HowToAdd says how to add things to this install, in the names of whoever packaged it.
func (in *Install) HowToAdd(things ...Packages) string {
	d, system := DistributionOf(in.h), in.h.Real(in.Root()) == "/usr"
	if system && d == "" {
		d = Fedora
		if len(in.under("lib/"+Triplets()[0])) > 0 {
			d = Debian
		}
	}
	fromAMD := !system && strings.HasPrefix(in.Root(), DefaultRoot) && !in.TheRock()
	var names, amdNames []string
	for _, p := range things {
		name := p.AMD
		switch {
		case system && d == Debian:
			name = p.Debian
		case system && d == Fedora:
			name = p.Fedora
		case d == Arch:
			name = p.Arch
		case d == Fedora && strings.HasSuffix(name, "-dev"):
			name += "el"
		}
		if amdNames = append(amdNames, p.AMD); name != "" {
			names = append(names, name)
		}
	}
	switch {
	case strings.HasPrefix(path.Base(in.Root()), "_rocm_sdk_core"):
		return `pip install "rocm[libraries,devel]", then rocm-sdk init`
	case (system || fromAMD) && len(names) == len(things):
		return d.Command(names...)
	}
	return "add to this install what AMD packages as " + strings.Join(amdNames, " ")
}
