// Release builds everything that is published for a version: static binaries,
// an archive that holds them with the rules, checksums, and a Bazel registry
// that offers the archive. The same sources and Go version give the same bytes.
//
// Usage, at the top of the checkout:
//
//	go run ./tools/release [-out DIR] [-github OWNER/REPO | -url URL]
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	rulesrocm "rules_rocm"
)

const (
	moduleName = "rules_rocm"
	// topDir is the directory that the archive unpacks to.
	topDir      = moduleName + "-" + rulesrocm.Version
	archiveName = topDir + ".tar.gz"
	tag         = "v" + rulesrocm.Version
)

type options struct {
	out, github, url string
}

func main() {
	var o options
	flag.StringVar(&o.out, "out", "dist", "the `directory` to write to")
	flag.StringVar(&o.github, "github", "", "the `OWNER/REPO` whose release "+tag+" will hold the archive")
	flag.StringVar(&o.url, "url", "", "the `URL` that "+archiveName+" will have on any other host (default: a file URL in the output directory)")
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
	host, err := o.archiveHost()
	if err != nil {
		return err
	}
	checkout := os.DirFS(".")
	sources, err := readSources(checkout)
	if err != nil {
		return err
	}
	archived, published := maps.Clone(sources), files{}
	binaries, err := buildBinaries(sources)
	if err != nil {
		return err
	}
	for _, b := range binaries {
		archived[path.Join(path.Dir(rulesrocm.PrebuiltPath(b.goarch)), b.program)] = b.contents
		published[b.program+"-linux-"+b.goarch] = b.contents
	}
	if published[archiveName], err = archived.archive(); err != nil {
		return err
	}
	checksums := published.checksums()
	published["SHA256SUMS"] = []byte(checksums)

	registry, err := registryFiles(checkout, published[archiveName], host)
	if err != nil {
		return err
	}
	if err := errors.Join(published.write(o.out), registry.write(filepath.Join(o.out, "registry"))); err != nil {
		return err
	}
	_, err = fmt.Print(checksums)
	return err
}

// archiveHost checks the flags that say where the archive will be published.
func (o options) archiveHost() (archiveHost, error) {
	switch {
	case o.github != "" && o.url != "":
		return archiveHost{}, errors.New("give -github or -url, but not both")
	case o.github != "":
		owner, repo, _ := strings.Cut(o.github, "/")
		if owner == "" || repo == "" || strings.ContainsAny(owner+repo, `/:"\ `) {
			return archiveHost{}, fmt.Errorf("-github %s: give OWNER/REPO", o.github)
		}
		return archiveHost{owner: owner, repo: repo}, nil
	case o.url != "":
		// Bazel tells an archive's type by the end of its URL.
		if parsed, err := url.Parse(o.url); err != nil || !parsed.IsAbs() || !strings.HasSuffix(parsed.Path, ".tar.gz") {
			return archiveHost{}, fmt.Errorf("-url %s: give the archive's whole URL, such as https://example.com/%s", o.url, archiveName)
		}
		return archiveHost{url: o.url}, nil
	}
	name, err := filepath.Abs(filepath.Join(o.out, archiveName))
	return archiveHost{url: (&url.URL{Scheme: "file", Path: name}).String()}, err
}
