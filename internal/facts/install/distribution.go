package install

import (
	"cmp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
)

// family is a family of Linux distributions.
type family uint8

const (
	// unnamedFamily is for a machine without os-release, and otherFamily for a distribution that is not in
	// the table.
	unnamedFamily family = iota
	otherFamily
	debianFamily
	fedoraFamily
	suseFamily
	archFamily
)

// distribution is what os-release says of the machine.
type distribution struct {
	family
	// debian is the release of Debian itself, or 0 for any other distribution.
	debian int
}

var families = []struct {
	family
	ids     []string
	command string
}{
	{debianFamily, []string{"debian", "ubuntu"}, "sudo apt install"},
	{fedoraFamily, []string{"fedora", "rhel", "centos", "azurelinux"}, "sudo dnf install"},
	{suseFamily, []string{"suse", "sles", "opensuse"}, "sudo zypper install"},
	{archFamily, []string{"arch"}, "sudo pacman -S"},
}

// OSRelease returns the variables of /etc/os-release.
func OSRelease(h *host.Host) map[string]string {
	text, _ := h.Lenient().Text("/etc/os-release")
	values := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		values[key] = strings.Trim(value, "\"' \n")
	}
	return values
}

func distributionOf(h *host.Host) distribution {
	values := OSRelease(h)
	ids := strings.Fields(values["ID"] + " " + values["ID_LIKE"])
	for _, row := range families {
		if slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(row.ids, id) }) {
			d := distribution{family: row.family}
			if values["ID"] == "debian" {
				d.debian = cmp.Or(version.Major(values["VERSION_ID"]), debianUnstable)
			}
			return d
		}
	}
	if len(ids) > 0 {
		return distribution{family: otherFamily}
	}
	return distribution{}
}

// command returns the command that installs packages. For an unknown family it returns "install" and the
// names.
func (f family) command(names []string) string {
	verb := "install"
	for _, row := range families {
		if row.family == f {
			verb = row.command
		}
	}
	return verb + " " + strings.Join(names, " ")
}

// amdName adapts the name of one of AMD's deb packages to this family: an rpm ends in -devel instead of -dev.
func (f family) amdName(name string) string {
	if (f == fedoraFamily || f == suseFamily) && strings.HasSuffix(name, "-dev") {
		return name + "el"
	}
	return name
}
