package host

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// resolve follows the links in p, keeping absolute ones inside the tree. It calls visit for each
// thing that it passes.
func resolve(t tree, p string, visit func(p string, info Info)) (string, error) {
	return resolveFrom(t, "/", p, visit)
}

// resolveFrom is resolve for a path below done, which holds no links.
func resolveFrom(t tree, done, p string, visit func(p string, info Info)) (string, error) {
	links := 0
	for p != "" {
		var name string
		name, p, _ = strings.Cut(p, "/")
		next := path.Join(done, name)
		if name == "" || name == "." || name == ".." {
			done = next
			continue
		}
		info, err := t.lstat(next)
		if err != nil {
			return "", err
		}
		if visit != nil {
			visit(next, info)
		}
		if info.Mode&fs.ModeSymlink == 0 {
			done = next
			continue
		}
		target, err := t.readlink(next)
		if links++; err != nil || links > maxLinks {
			return "", syscall.ELOOP
		}
		if p = target + "/" + p; path.IsAbs(target) {
			done = "/"
		}
	}
	return done, nil
}

// destination is where a path leads.
type destination struct {
	at  string
	err error
}

// follow is resolve with a memory, so that the files of one directory cost a step each.
func (h *Host) follow(p string) (string, error) {
	slash := strings.LastIndexByte(p, '/')
	if slash < 0 {
		return resolve(h.tree, p, nil)
	}
	d, known := h.destinations[p]
	if !known {
		if d.at, d.err = h.follow(p[:slash]); d.err == nil {
			d.at, d.err = resolveFrom(h.tree, d.at, p[slash+1:], nil)
		}
		if h.destinations == nil {
			h.destinations = map[string]destination{}
		}
		h.destinations[p] = d
	}
	return d.at, d.err
}

// locate returns the path to give to the tree. On this machine the kernel follows links for us.
func (h *Host) locate(p string) (string, error) {
	if h.live {
		return p, nil
	}
	return h.follow(p)
}

// Real returns p with all links followed, or p if it leads nowhere.
func (h *Host) Real(p string) string {
	h.question(p)
	if at, err := h.follow(p); err == nil {
		return at
	}
	return p
}

// Same reports whether two paths lead to one place.
func (h *Host) Same(a, b string) bool { return a == b || h.Real(a) == h.Real(b) }

// Dangling returns the text of p if it is a link that leads nowhere.
func (h *Host) Dangling(p string) (string, bool) {
	if _, err := h.Stat(p); !Absent(err) {
		return "", false
	}
	target, err := h.tree.readlink(path.Join(h.Real(path.Dir(p)), path.Base(p)))
	return target, err == nil
}

// Abs makes a path absolute and clean. It keeps links, except where a ".." leaves one.
func (h *Host) Abs(p string) string {
	if !path.IsAbs(p) {
		if h.cwd == "" {
			h.cwd, _ = os.Getwd() // without one, nothing is found under the path, and that is reported
		}
		p = h.cwd + "/" + p
	}
	if i := strings.LastIndex(p+"/", "/../"); i >= 0 {
		if above := p[:i+3]; !h.Same(above, path.Clean(above)) {
			p = h.Real(above) + p[i+3:]
		}
	}
	return path.Clean(p)
}
