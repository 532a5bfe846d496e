// Release builds everything that is published for a version: static binaries,
// an archive that holds them with the rules, checksums, and a Bazel registry
// that offers the archive. The same sources and Go version give the same bytes.
//
// Usage, at the top of the checkout:
//
//	go run ./tools/release [-out DIR] [-url URL] [-homepage URL]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	rulesrocm "rules_rocm"
)

const (
	moduleName = "rules_rocm"
	// topDir is the directory that the archive unpacks to.
	topDir      = moduleName + "-" + rulesrocm.Version
	archiveName = topDir + ".tar.gz"
)

type options struct {
	out, url, homepage string
}

func main() {
	var o options
	flag.StringVar(&o.out, "out", "dist", "the `directory` to write to")
	flag.StringVar(&o.url, "url", "", "the `URL` that "+archiveName+" will have (default: a file URL in the output directory)")
	flag.StringVar(&o.homepage, "homepage", "", "the project's `URL`, for the registry")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	archiveURL, err := o.archiveURL()
	if err != nil {
		return err
	}
	contents, err := readSources(os.DirFS("."))
	if err != nil {
		return err
	}
	published, prebuilt := files{}, files{}
	for _, program := range programs {
		binaries, err := buildBinaries(contents, program)
		if err != nil {
			return err
		}
		for goarch, binary := range binaries {
			prebuilt[path.Join(path.Dir(rulesrocm.PrebuiltPath(goarch)), program)] = binary
			published[program+"-linux-"+goarch] = binary
		}
	}
	maps.Copy(contents, prebuilt)
	archive, err := contents.archive()
	if err != nil {
		return err
	}
	published[archiveName] = archive
	sums := published.checksums()
	published["SHA256SUMS"] = []byte(sums)

	registry, err := registryFiles(contents["MODULE.bazel"], archive, archiveURL, o.homepage)
	if err != nil {
		return err
	}
	if err := registry.write(filepath.Join(o.out, "registry")); err != nil {
		return err
	}
	if err := published.write(o.out); err != nil {
		return err
	}
	_, err = fmt.Print(sums)
	return err
}

func (o options) archiveURL() (string, error) {
	if o.url == "" {
		name, err := filepath.Abs(filepath.Join(o.out, archiveName))
		return (&url.URL{Scheme: "file", Path: name}).String(), err
	}
	// Bazel tells an archive's type by the end of its URL.
	if parsed, err := url.Parse(o.url); err != nil || !parsed.IsAbs() || !strings.HasSuffix(parsed.Path, ".tar.gz") {
		return "", fmt.Errorf("-url %s: give the archive's whole URL, such as https://example.com/%s", o.url, archiveName)
	}
	return o.url, nil
}

// files maps slash-separated paths to contents.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func modeOf(name string) fs.FileMode {
	if strings.HasPrefix(path.Base(name), "rocm_") && path.Ext(name) == "" || path.Ext(name) == ".sh" {
		return 0o755
	}
	return 0o644
}

func (f files) write(dir string) error {
	for name, data := range f {
		to := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(to, data, modeOf(name)); err != nil {
			return err
		}
	}
	return nil
}

// checksums returns the text that "sha256sum --check" reads.
func (f files) checksums() string {
	var text strings.Builder
	for _, name := range f.names() {
		fmt.Fprintf(&text, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return text.String()
}
