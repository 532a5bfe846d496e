package repository

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/envvar"
)

func reply(t *testing.T, o placement.Placement) Reply {
	t.Helper()
	h, err := host.Open(fixture.Path(t, "machines/workstation.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	o.Repository = "rocm"
	r := Build(h, config.Resolve(h, config.Request{Toolkit: o.Toolkit}, config.Everything()), o, ComponentTable{})
	if r.Error != "" {
		t.Fatal(r.Error)
	}
	return r
}

func TestEveryVariableThatIsReadIsDeclared(t *testing.T) {
	read := reply(t, placement.Placement{}).Watch.Variables
	if !slices.Contains(read, envvar.ROCmPath) {
		t.Fatalf("the record of variables is incomplete: %q", read)
	}
	for _, name := range read {
		declared := func(v envvar.Variable) bool { return v.Name == name && v.Reader == envvar.Configure }
		if !slices.ContainsFunc(envvar.All(), declared) && !strings.HasPrefix(string(name), string(envvar.Override)+"_") {
			t.Errorf("%s is read, and a change of it would not configure again", name)
		}
	}
}

func TestReplyIsTheSameEachTime(t *testing.T) {
	first := render.JSON(reply(t, placement.Placement{}), "")
	for range 20 {
		if render.JSON(reply(t, placement.Placement{}), "") != first {
			t.Fatal("two replies for one machine differ")
		}
	}
}

func TestSettingsHoldNoTarget(t *testing.T) {
	r := reply(t, placement.Placement{})
	if settings := r.Files["crosstool/clang/bin/settings.json"]; settings == "" || strings.Contains(settings, "gfx") {
		t.Errorf("settings:\n%s", settings)
	}
	if !strings.Contains(r.Files[ConfigFile], `ROCM_GPU_ARCHITECTURES = ["gfx1100"]`) {
		t.Errorf("config.bzl lacks the target:\n%s", r.Files[ConfigFile])
	}
}

func TestDownloadedFilesNameNoPathOfTheToolkit(t *testing.T) {
	r := reply(t, placement.Placement{Toolkit: "/opt"})
	for _, name := range []string{ConfigFile, HeaderFile, "crosstool/clang/bin/settings.json"} {
		if text := r.Files[name]; strings.Contains(text, "/opt") || !strings.Contains(text, "/rocm/rocm/") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestRemoteRepositoryHasNoLinkAndWatchesNoFile(t *testing.T) {
	r := reply(t, placement.Placement{Remote: true})
	if len(r.Links)+len(r.Watch.Paths) > 0 {
		t.Errorf("links %q, watch %q", r.Links, r.Watch)
	}
	if got := r.Files["rocm/rocm/include/hip/hip_version.h"]; got != "#include \"/opt/rocm/include/hip/hip_version.h\"\n" {
		t.Errorf("the forwarding header is %q", got)
	}
}

// The rule finds the reply among an executor's other output by its start and its line end.
func TestReplyIsOneLineThatStartsWithTheSchema(t *testing.T) {
	if text := render.JSON(reply(t, placement.Placement{}), ""); !strings.HasPrefix(text, `{"schema":1,`) || strings.Count(text, "\n") != 1 {
		t.Errorf("the reply is %.80q..., in %d lines", text, strings.Count(text, "\n"))
	}
}
