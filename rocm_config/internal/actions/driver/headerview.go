package driver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
)

// HeaderView is the directory of links through which the repository offers a local install's headers.
// The HIP rules declare one digest in place of those files, so a sandbox lacks the directory.
type HeaderView struct {
	// Dir is its path in the execution root, or "" if the headers are inputs.
	Dir string `json:"dir"`
	// Links maps the names in it to the install's files and directories.
	Links map[string]string `json:"links"`
}

// restore creates the links if they are missing. If that fails, clang reports the header that it cannot find.
func (v HeaderView) restore() {
	if _, err := os.Stat(v.Dir); v.Dir == "" || err == nil {
		return
	}
	for name, target := range v.Links {
		_ = os.MkdirAll(path.Join(v.Dir, path.Dir(name)), 0o777)
		_ = os.Symlink(target, path.Join(v.Dir, name))
	}
}

// digest hashes the names and the contents of its operands.
func (st step) digest() error {
	sum := sha256.New()
	for _, name := range st.args.operands() {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(text))
	}
	return os.WriteFile(st.args.last("-o"), fmt.Appendf(nil, "%x\n", sum.Sum(nil)), 0o666)
}
