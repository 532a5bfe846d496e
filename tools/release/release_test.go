package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

func TestArchiveRecordsNothingOfItsMaking(t *testing.T) {
	data, err := files{"prebuilt/linux_arm64/rocm_config": nil, "bzl/rocm_configure.bzl": nil, "LICENSE": nil}.archive()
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

func TestRegistryNamesTheArchive(t *testing.T) {
	registry, err := registryFiles(nil, []byte("abc"), "https://example.com/a.tar.gz", "")
	check(t, err)
	var got source
	check(t, json.Unmarshal(registry["modules/rules_rocm/"+rulesrocm.Version+"/source.json"], &got))
	want := source{"https://example.com/a.tar.gz", "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=", topDir}
	if got != want {
		t.Errorf("source.json = %+v, want %+v", got, want)
	}
}

func TestArchiveURL(t *testing.T) {
	for given, want := range map[string]string{
		"":                             "file:///a%20b/" + archiveName,
		"https://example.com/r.tar.gz": "https://example.com/r.tar.gz",
		"https://example.com/":         "",
		"dist/r.tar.gz":                "",
	} {
		got, err := options{out: "/a b", url: given}.archiveURL()
		if got != want || (err != nil) != (want == "") {
			t.Errorf("-url %q: got %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestRefusedCheckouts(t *testing.T) {
	for want, checkout := range map[string]fstest.MapFS{
		"at the top of the checkout": {},
		`"0.0.1" in MODULE.bazel`:    {"WORKSPACE": {}, "MODULE.bazel": {Data: []byte(`module(version = "0.0.1")`)}},
	} {
		if _, err := readSources(checkout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
