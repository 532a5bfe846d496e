package host

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// resolve follows the symlinks in p. An absolute target starts at the root of t, and not of this machine. It
// calls visit, unless that is nil, for each path component on the way.
func resolve(t fileSystem, p string, visit func(p string, info Info)) (string, error) {
	return resolveFrom(t, "/", p, visit)
}

// resolveFrom is like resolve for a path relative to the directory done, whose own path has no symlinks.
func resolveFrom(t fileSystem, done, p string, visit func(p string, info Info)) (string, error) {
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

// resolvedPath is the result of resolving a path.
type resolvedPath struct {
	path string
	err  error
}

// resolveCached is like resolve, but caches each directory, so that a further file in it costs one lstat.
func (h *Host) resolveCached(p string) (string, error) {
	slash := strings.LastIndexByte(p, '/')
	if slash < 0 {
		return resolve(h.files, p, nil)
	}
	d, known := h.resolved[p]
	if !known {
		if d.path, d.err = h.resolveCached(p[:slash]); d.err == nil {
			d.path, d.err = resolveFrom(h.files, d.path, p[slash+1:], nil)
		}
		if h.resolved == nil {
			h.resolved = map[string]resolvedPath{}
		}
		h.resolved[p] = d
	}
	return d.path, d.err
}

// locate returns the path to pass to the file system for p. On the live machine that is p itself, since the
// kernel follows symlinks.
func (h *Host) locate(p string) (string, error) {
	if h.live {
		return p, nil
	}
	return h.resolveCached(p)
}

// Real returns p with all symlinks followed, or p itself if it does not exist.
func (h *Host) Real(p string) string {
	h.accessTo(p)
	if at, err := h.resolveCached(p); err == nil {
		return at
	}
	return p
}

// Same reports whether two paths are equal after following symlinks.
func (h *Host) Same(a, b string) bool { return a == b || h.Real(a) == h.Real(b) }

// Dangling returns the target of p if p is a dangling symlink.
func (h *Host) Dangling(p string) (string, bool) {
	if _, err := h.Stat(p); !Absent(err) {
		return "", false
	}
	target, err := h.files.readlink(path.Join(h.Real(path.Dir(p)), path.Base(p)))
	return target, err == nil
}

// Abs makes a path absolute and clean. It follows a symlink only if a ".." comes after it.
func (h *Host) Abs(p string) string {
	if !path.IsAbs(p) {
		if h.cwd == "" {
			h.cwd, _ = os.Getwd() // on failure nothing is found at the path, which the caller reports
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
