package host

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/tables/envvar"
)

// Identity is what would tell whose machine a snapshot is of.
type Identity struct {
	// Home is the home directory as it is spelled, and RealHome where that leads.
	Home, RealHome string
	// Users and Hosts may hold repeats and "".
	Users, Hosts []string
}

// Identity returns the names of this machine and its user, and of the other users whose homes have
// come up. The files and variables that give them stay out of the record.
func (h *Host) Identity() Identity {
	d, isDisk := h.tree.(disk)
	if !isDisk { // a snapshot has had them taken out
		return Identity{}
	}
	id := Identity{Users: []string{os.Getenv("USER"), os.Getenv("LOGNAME")}}
	accounts, _ := d.read("/etc/passwd", maxFileSize) // a directory service may stand in for it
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
	texts := slices.Sorted(maps.Keys(h.questions))
	for _, name := range h.variables {
		texts = append(texts, h.Getenv(name))
	}
	for _, rest := range strings.Split(strings.Join(texts, " "), "/home/")[1:] {
		id.Users = append(id.Users, rest[:strings.IndexAny(rest+" ", "/:;, '\"")])
	}
	// Under WSL2, PATH leads into the profile of Windows, wherever its drive is mounted. That name may hold blanks, and need not be the user's here.
	for _, match := range regexp.MustCompile(`(?:(?i:/[a-z]/users)|/Users)/([^/:;\n]+)`).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		id.Users = append(id.Users, match[1])
	}
	kernel, _ := os.Hostname() // without one there is nothing to hide
	file, _ := d.read("/etc/hostname", maxFileSize)
	id.Hosts = []string{kernel, strings.TrimSpace(string(file)), os.Getenv("HOSTNAME")}
	return id
}
