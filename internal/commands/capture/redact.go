package capture

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
)

// redactedHome is what the home directory becomes.
const redactedHome = "/home/user"

// replacement is a word to redact, and the word that replaces it.
type replacement struct {
	Real, StandIn string
	// IsDir is set if the word is replaced only where it is the whole name of a directory.
	IsDir bool
}

// unusedDirs returns a replacement for each name of a directory that gave no result.
func unusedDirs(h *host.Host) []replacement {
	var names []replacement
	for i, name := range h.UnusedDirNames() {
		names = append(names, replacement{Real: name, StandIn: fmt.Sprint("unused", i+1), IsDir: true})
	}
	return names
}

// identifyingNames returns the names of users and hosts that could identify someone, longest first.
func identifyingNames(id host.Identity) []replacement {
	var names []replacement
	add := func(kind string, candidates []string) {
		others := 1
		for i, name := range candidates {
			if isCommonName(name) || slices.ContainsFunc(names, func(seen replacement) bool { return strings.EqualFold(seen.Real, name) }) {
				continue
			}
			standIn := kind
			if i > 0 {
				others++
				standIn = fmt.Sprint(kind, others)
			}
			names = append(names, replacement{Real: name, StandIn: standIn})
		}
	}
	// Only the owner of the home directory may become "user", or /home would have two of that name.
	owner := ""
	if slices.Contains(id.Users, path.Base(id.Home)) || slices.Contains([]string{"home", "homes", "users"}, strings.ToLower(path.Base(path.Dir(id.Home)))) {
		owner = path.Base(id.Home)
	}
	users := append([]string{owner}, id.Users...)
	for _, name := range users {
		users = append(users, accountOf(name))
	}
	add("user", users)
	var hosts []string
	for _, name := range id.Hosts {
		short, _, _ := strings.Cut(name, ".")
		hosts = append(hosts, short, name)
	}
	add("host", hosts)
	slices.SortStableFunc(names, func(a, b replacement) int { return len(b.Real) - len(a.Real) })
	return names
}

// accountOf takes the domain off the names that directory services give: CORP\alice, CORP+alice and alice@corp.example.
func accountOf(name string) string {
	name, _, _ = strings.Cut(name, "@")
	return name[strings.LastIndexAny(name, `\+`)+1:]
}

// isCommonName reports whether so many machines have a name that it identifies nobody.
func isCommonName(name string) bool {
	return slices.Contains([]string{"", "root", "user", "host", "localhost", "debian", "ubuntu", "fedora", "rocm", "public", "default"}, strings.ToLower(name))
}

// redactor removes from a snapshot what tells whose machine it is. It always replaces a name in the same way, so paths
// and device lists that matched each other still do.
type redactor struct {
	homes   []replacement
	names   []replacement
	serials serials
}

// newRedactor returns a redactor for the home directory of id, and the given names.
func newRedactor(id host.Identity, names []replacement) *redactor {
	r := &redactor{names: names, serials: serials{}}
	if id.RealHome != id.Home && id.RealHome != "/" {
		r.homes = append(r.homes, replacement{Real: id.RealHome, StandIn: path.Join(path.Dir(id.RealHome), "user")})
	}
	if id.Home != "" {
		r.homes = append(r.homes, replacement{Real: id.Home, StandIn: redactedHome})
	}
	return r
}

// All redacts the home directory, the user and host names, and the serial numbers of GPUs.
func (r *redactor) All(text string) string {
	for _, home := range r.homes {
		text = replace(text, home, isWholePath)
	}
	return r.serials.rewrite(r.Names(text))
}

// Names redacts only the names of users, hosts and unused directories.
func (r *redactor) Names(text string) string {
	for _, name := range r.names {
		if name.IsDir {
			text = replace(text, name, isWholeDirName)
		} else {
			text = replace(text, name, isWholeWord)
		}
	}
	return text
}

// replace replaces each occurrence, in any letter case, that accept allows, given the text before and after it.
func replace(text string, name replacement, accept func(before, after string) bool) string {
	var out strings.Builder
	done := 0
	for start := 0; start+len(name.Real) <= len(text); start++ {
		end := start + len(name.Real)
		if start >= done && strings.EqualFold(text[start:end], name.Real) && accept(text[:start], text[end:]) {
			out.WriteString(text[done:start] + name.StandIn)
			done = end
		}
	}
	return out.String() + text[done:]
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// isWholeWord accepts "alice" in /scratch/alice and _bazel_alice, and not in "malice".
func isWholeWord(before, after string) bool {
	return (before == "" || !isAlphanumeric(before[len(before)-1])) && (after == "" || !isAlphanumeric(after[0]))
}

// isWholeDirName accepts "acme" in /srv/acme/bin, and not in /srv/acme-2.
func isWholeDirName(before, after string) bool {
	return strings.HasSuffix(before, "/") && (after == "" || strings.ContainsAny(after[:1], "/:;,) \t\n\"'\\"))
}

// isWholePath accepts /root in -I/root/x, and not in /opt/root or /rootfs.
func isWholePath(before, after string) bool {
	start := before[strings.LastIndexAny(before, " \t\n\"'=:,;([")+1:]
	return !strings.Contains(start, "/") && (after == "" || !isAlphanumeric(after[0]) && !strings.ContainsAny(after[:1], "-_."))
}
