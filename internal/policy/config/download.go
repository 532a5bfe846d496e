package config

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// A DownloadRequest holds the attributes that say where a toolkit comes from.
type DownloadRequest struct {
	ROCmPath, Lock, URL, Hash string
	Links                     []string
	// Trees are the checkouts that may have XLA's list of downloads.
	Trees []string
}

// Downloads is what Bazel must download for a toolkit. For a local install it has no groups.
type Downloads struct {
	// Groups are unpacked apart from each other. Only a lock has more than lockfile.Core.
	Groups map[string]DownloadGroup `json:"groups"`
	// Root is the install's root inside the core, or "" if it is to be searched for.
	Root string `json:"root"`
}

// A DownloadGroup is all that the rule which unpacks it depends on, so that no other change unpacks it again.
type DownloadGroup struct {
	Archives []Archive `json:"archives"`
	Links    []Link    `json:"links"`
	Needs    []string  `json:"needs"`
	// Source names the list of the archives, and Fix says what to do if one cannot be downloaded.
	Source string `json:"source"`
	Fix    string `json:"fix"`
}

// An Archive is one file to download and unpack.
type Archive struct {
	Name   string   `json:"name"`
	URLs   []string `json:"urls"`
	SHA256 string   `json:"sha256"`
	// Type is the extension by which Bazel knows its format, such as "tar.gz" or "deb".
	Type string `json:"type"`
	// Inner is the path of an archive inside it that must be unpacked too, or "".
	Inner string `json:"inner"`
}

// A Link is a symbolic link to create in the unpacked archives. One that is optional is skipped if it cannot be made.
type Link struct {
	Target     string `json:"target"`
	Name       string `json:"name"`
	IsOptional bool   `json:"optional"`
}

// ChooseDownloads decides where a toolkit comes from. An attribute wins over every variable.
func ChooseDownloads(h *host.Host, r DownloadRequest) (Downloads, finding.List) {
	var findings finding.List
	var given []string
	for _, attribute := range [][2]string{{"rocm_path", r.ROCmPath}, {"distro_url", r.URL}, {"lock", r.Lock}} {
		if attribute[1] != "" {
			given = append(given, attribute[0])
		}
	}
	url, local := h.Getenv(envvar.DistroURL), installVariable(h.Getenv)
	switch {
	case len(given) > 1:
		findings.Error(finding.Unsupported, "both "+given[0]+" and "+given[1]+" are set", "keep one")
	case r.ROCmPath != "":
	case r.Lock != "":
		return downloadsOfLock(h, r.Lock)
	case r.URL != "":
		return downloadsOfURL(r.URL, r.Hash, r.Links)
	case url == "":
		return downloadsByName(h, r.Trees)
	case local == "":
		return downloadsOfURL(url, h.Getenv(envvar.DistroHash), strings.Split(h.Getenv(envvar.DistroLinks), ","))
	default:
		findings.Warn(finding.BadVariable, string(envvar.DistroURL)+" is ignored, because "+string(local)+" is set",
			"to use the download, pass --repo_env="+string(local)+"=")
	}
	return Downloads{}, findings
}

func downloadsOfLock(h *host.Host, file string) (Downloads, finding.List) {
	l, findings := ReadLock(h, file)
	if findings.Failed() {
		return Downloads{}, findings
	}
	d := Downloads{Groups: map[string]DownloadGroup{}}
	for name, locked := range l.Groups {
		group := DownloadGroup{Needs: locked.Needs, Source: file}
		group.Fix = "repositories replace and drop files. To lock what they have now, run this and review the change:\n" + l.Command() +
			"\nTo keep the old files, add a mirror that has them to Bazel's downloader, or put them in a --distdir."
		for _, p := range locked.Packages {
			group.Archives = append(group.Archives, Archive{Name: p, URLs: l.Packages[p].URLs, SHA256: l.Packages[p].SHA256, Type: "deb"})
		}
		d.Groups[name] = group
	}
	return d, findings
}

func downloadsOfURL(url, checksum string, links []string) (Downloads, finding.List) {
	var findings finding.List
	digest, isValid := parseSHA256(strings.TrimSpace(checksum))
	if !isValid {
		given := fmt.Sprintf("%q is not one", checksum)
		if checksum == "" {
			given = "none is given"
		}
		findings.Error(finding.BadVariable, url+" needs its SHA-256, and "+given, "set ROCM_DISTRO_HASH or distro_hash to what sha256sum prints for the archive")
	}
	group := DownloadGroup{Archives: []Archive{archiveAt(url, digest)}, Source: "distro_url or ROCM_DISTRO_URL", Fix: "correct the URL or its hash"}
	for _, entry := range links {
		target, name, _ := strings.Cut(strings.TrimSpace(entry), ":")
		switch {
		case strings.TrimSpace(entry) == "":
		case isInside(target) && isInside(name) && !strings.Contains(name, ":"):
			group.Links = append(group.Links, Link{Target: target, Name: name})
		default:
			findings.Error(finding.BadVariable, fmt.Sprintf(`the link %q is not "target:link" with both inside the toolkit`, entry),
				"correct ROCM_DISTRO_LINKS or distro_links")
		}
	}
	return Downloads{Groups: map[string]DownloadGroup{lockfile.Core: group}}, findings
}

func isInside(name string) bool { return name != "" && fs.ValidPath(path.Clean(name)) }

// parseSHA256 returns a digest in hexadecimal. It takes that form, with or without "sha256:", and "sha256-BASE64".
func parseSHA256(text string) (digest string, isValid bool) {
	sum, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(text), "sha256:"))
	if encoded, isIntegrity := strings.CutPrefix(text, "sha256-"); isIntegrity {
		sum, err = base64.StdEncoding.DecodeString(encoded)
	}
	return hex.EncodeToString(sum), err == nil && len(sum) == 32
}

// archiveAt takes an archive's name and type from its URL.
func archiveAt(url, digest string) Archive {
	file, _, _ := strings.Cut(url, "?")
	file = path.Base(file)
	extension := path.Ext(file)
	if path.Ext(strings.TrimSuffix(file, extension)) == ".tar" {
		extension = ".tar" + extension
	}
	kind := strings.TrimPrefix(extension, ".")
	return Archive{Name: strings.TrimSuffix(file, extension), URLs: []string{url}, SHA256: digest, Type: cmp.Or(map[string]string{"whl": "zip"}[kind], kind)}
}

func downloadsByName(h *host.Host, trees []string) (Downloads, finding.List) {
	named, findings := findNamedDownload(h, trees)
	if len(named.Archives) == 0 {
		return Downloads{}, findings
	}
	group := DownloadGroup{Source: xlatree.ListFile, Fix: "choose another download; or " + pinOrInstallFix}
	for _, listed := range named.Archives {
		archive := archiveAt(listed.URL, strings.ToLower(listed.SHA256))
		archive.Inner = listed.Inner
		group.Archives = append(group.Archives, archive)
	}
	for _, link := range named.Links { // XLA's own rule needs these to find the bitcode, and rocm_config does not
		group.Links = append(group.Links, Link{link.Target, link.Link, true})
	}
	return Downloads{map[string]DownloadGroup{lockfile.Core: group}, named.Root}, findings
}
