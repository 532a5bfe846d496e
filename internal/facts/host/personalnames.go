package host

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/tables/envvar"
)

// Identity holds the names that would reveal whose machine a snapshot describes.
type Identity struct {
	// Home is the home directory as it is spelled, and RealHome is the same with symlinks followed.
	Home, RealHome string
	// Users and Hosts may hold repeats and "".
	Users, Hosts []string
}

// Identity returns the names of this machine, of its user, and of other users whose home directories occur in
// the recorded paths and variables. The files that it reads for this are not recorded.
func (h *Host) Identity() Identity {
	d, isDisk := h.files.(disk)
	if !isDisk { // a snapshot is already redacted
		return Identity{}
	}
	id := Identity{Users: []string{os.Getenv("USER"), os.Getenv("LOGNAME")}}
	accounts, _ := d.read("/etc/passwd", maxFileSize) // it may be missing where accounts come from LDAP
	home := h.Getenv(envvar.Home)
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(line, ":"); len(fields) > 5 && fields[2] == strconv.Itoa(os.Getuid()) {
			if id.Users = append(id.Users, fields[0]); home == "" {
				home = fields[5]
			}
		}
	}
	if home = path.Clean(home); path.IsAbs(home) && home != "/" {
		id.Home, id.RealHome = home, h.Real(home)
	}
	id.Users = append(id.Users, os.Getenv("SUDO_USER"))
	texts := slices.Sorted(maps.Keys(h.accesses))
	for _, name := range h.variables {
		texts = append(texts, h.Getenv(name))
	}
	for _, rest := range strings.Split(strings.Join(texts, " "), "/home/")[1:] {
		id.Users = append(id.Users, rest[:strings.IndexAny(rest+" ", "/:;, '\"")])
	}
	// Under WSL2, PATH includes directories of the Windows user profile, on whichever drive that is. The
	// profile's name may contain spaces, and may differ from the Linux user's name.
	for _, match := range regexp.MustCompile(`(?:(?i:/[a-z]/users)|/Users)/([^/:;\n]+)`).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		id.Users = append(id.Users, match[1])
	}
	kernel, _ := os.Hostname() // if there is no host name, there is nothing to hide
	file, _ := d.read("/etc/hostname", maxFileSize)
	id.Hosts = []string{kernel, strings.TrimSpace(string(file)), os.Getenv("HOSTNAME")}
	return id
}
