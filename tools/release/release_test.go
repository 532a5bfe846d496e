package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	rulesrocm "rules_rocm"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArchiveRecordsNoOwnerOrTime(t *testing.T) {
	data, err := files{"prebuilt/linux_arm64/rocm_config": []byte("\x7fELF"), "bzl/rocm_configure.bzl": nil, "LICENSE": nil}.archive()
	check(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	check(t, err)
	if !unzipped.ModTime.IsZero() {
		t.Errorf("the gzip header has the time %v", unzipped.ModTime)
	}
	var got []string
	for r := tar.NewReader(unzipped); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		check(t, err)
		got = append(got, fmt.Sprintf("%o %d%s %d %s", h.Mode, h.Uid, h.Uname, h.ModTime.UTC().Year(), h.Name))
	}
	want := []string{
		"644 0 2000 " + topDir + "/LICENSE",
		"644 0 2000 " + topDir + "/bzl/rocm_configure.bzl",
		"755 0 2000 " + topDir + "/prebuilt/linux_arm64/rocm_config",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

// withTemplates returns a checkout with the project's own templates.
func withTemplates(t *testing.T) fstest.MapFS {
	t.Helper()
	checkout := fstest.MapFS{"MODULE.bazel": {}}
	for _, name := range []string{metadataTemplate, sourceTemplate, presubmitFile} {
		data, err := os.ReadFile("../../" + name)
		check(t, err)
		checkout[name] = &fstest.MapFile{Data: data}
	}
	return checkout
}

func TestSourceJSONNamesTheArchive(t *testing.T) {
	for wantURL, flags := range map[string]options{
		"file:///a%20b/" + archiveName: {out: "/a b"},
		"https://example.com/r.tar.gz": {url: "https://example.com/r.tar.gz"},
		"https://github.com/OWNER/REPO/releases/download/v" + rulesrocm.Version + "/" + archiveName: {github: "OWNER/REPO"},
	} {
		host, err := flags.archiveHost()
		check(t, err)
		registry, err := registryFiles(withTemplates(t), []byte("abc"), host)
		check(t, err)
		var got map[string]string
		check(t, json.Unmarshal(registry["modules/rules_rocm/"+rulesrocm.Version+"/source.json"], &got))
		want := map[string]string{"url": wantURL, "integrity": "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=", "strip_prefix": topDir}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("source.json for %+v (-want +got):\n%s", flags, diff)
		}
	}
}

func TestMetadataKeepsTheTemplatesKeys(t *testing.T) {
	got, err := metadataJSON(fstest.MapFS{metadataTemplate: {Data: []byte(`{"maintainers": [{"github_user_id": 1}], "versions": []}`)}})
	check(t, err)
	want := `{"maintainers":[{"github_user_id":1}],"versions":["` + rulesrocm.Version + `"]}`
	if strings.Join(strings.Fields(string(got)), "") != want {
		t.Errorf("metadata.json = %s, want %s", got, want)
	}
}

func TestRefusedStripPrefix(t *testing.T) {
	checkout := withTemplates(t)
	checkout[sourceTemplate].Data = []byte(`{"strip_prefix": "{REPO}-{TAG}"}`)
	if _, err := registryFiles(checkout, nil, archiveHost{repo: "fork"}); err == nil || !strings.Contains(err.Error(), `"fork-`+tag+`"`) {
		t.Errorf("got error %v, want one about the strip_prefix", err)
	}
}

func TestRefusedFlags(t *testing.T) {
	for _, flags := range []options{
		{url: "https://example.com/"},
		{url: "dist/r.tar.gz"},
		{github: "REPO"},
		{github: "https://github.com/OWNER/REPO"},
		{github: "OWNER/REPO", url: "https://example.com/r.tar.gz"},
	} {
		if host, err := flags.archiveHost(); err == nil {
			t.Errorf("%+v gives %+v, want an error", flags, host)
		}
	}
}

func TestRefusedCheckouts(t *testing.T) {
	for want, checkout := range map[string]fstest.MapFS{
		"at the top of the checkout": {},
		`"0.0.1" in MODULE.bazel`:    {"MODULE.bazel": {Data: []byte(`module(version = "0.0.1")`)}},
	} {
		if _, err := readSources(checkout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
