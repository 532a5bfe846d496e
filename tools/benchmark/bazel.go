package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"rules_rocm/tools/internal/offline"
)

// twoFiles is a package that both sides build, found through --package_path.
var twoFiles = map[string]string{
	"WORKSPACE": "",
	"two_files/BUILD": `
cc_library(name = "version", srcs = ["version.cc"], deps = ["@local_config_rocm//rocm:" + name for name in ["rocm_config", "rocm_headers"]])
cc_binary(name = "main", srcs = ["main.cc"], deps = [":version"])
`,
	"two_files/version.cc": "#include \"rocm/include/hip/hip_version.h\"\n#include \"rocm/rocm_config.h\"\nint version() { return TF_ROCM_VERSION + HIP_VERSION_MAJOR; }\n",
	"two_files/main.cc":    "#include <cstdio>\nint version();\nint main() { std::printf(\"%d\\n\", version()); }\n",
}

// underBazel measures the repository rule, a clean build, and the driver that each rule generates.
func underBazel(b *bench) error {
	return b.withBazel(6, func(bazel *offline.Bazel) error {
		// TensorFlow's wrapper asks for "python".
		if err := errors.Join(writeFiles(b.path("packages"), twoFiles), os.Symlink(python, b.path("python"))); err != nil {
			return err
		}
		ours, err := b.newWorkspace(bazel, "ours", "ROCM_PATH="+b.rocm, "TF_ROCM_AMDGPU_TARGETS=gfx90a", "PATH=/usr/bin:/bin:"+b.scratch)
		if err != nil {
			return err
		}
		workspaces, names := []workspace{ours}, []string{"ours", "TensorFlow's"}
		if b.workspace != "" {
			workspaces = append(workspaces, workspace{bazel, b.workspace, ours.env})
		}
		same := func(_, ours, theirs string) bool { return ours == theirs }
		rule := comparison{title: "The repository rule", rounds: max(b.rounds/10, 3), wall: true}
		build := comparison{title: "A clean build of two files", rounds: max(b.rounds/40, 3), wall: true, agree: same}
		executes, actions := make([]int, len(workspaces)), make([]string, len(workspaces))
		for i, w := range workspaces {
			rule.sides = append(rule.sides, side{names[i], func() (sample, error) { return b.fetch(w, &executes[i]) }})
			build.sides = append(build.sides, side{names[i], func() (sample, error) { return b.buildTwoFiles(w, &actions[i]) }})
		}
		if err := errors.Join(rule.run(), build.run()); err != nil {
			return err
		}
		for i := range workspaces {
			fmt.Printf("  %-24s %s actions; its rule calls execute %d times\n", names[i], actions[i], executes[i])
		}
		if b.workspace == "" {
			return b.overhead("", b.scratch)
		}
		root, err := workspaces[1].run("info", "execution_root")
		dir, _, _ := strings.Cut(root.output, "\n")
		return errors.Join(err, b.overhead(filepath.Join(dir, "external/local_config_rocm", driverPath), dir))
	})
}

// fetch runs the rule again, and takes its time from Bazel's profile.
func (b *bench) fetch(w workspace, executes *int) (sample, error) {
	profile, log := b.path("profile.json"), b.path("rules.log")
	// Both rules read this variable.
	change := fmt.Sprint("--repo_env=TF_NEED_CUDA=no", time.Now().UnixNano())
	if _, err := w.run("query", "@local_config_rocm//rocm:using_hipcc", change, "--profile="+profile, "--noslim_profile", "--experimental_workspace_rules_log_file="+log); err != nil {
		return sample{}, err
	}
	var trace struct {
		TraceEvents []struct {
			Cat, Name string
			Dur       time.Duration
		}
	}
	text, profileErr := os.ReadFile(profile)
	calls, logErr := os.ReadFile(log)
	var err error
	*executes, err = offline.CountExecutes(calls, "local_config_rocm")
	if err := errors.Join(profileErr, logErr, err, json.Unmarshal(text, &trace)); err != nil {
		return sample{}, err
	}
	var s sample
	for _, event := range trace.TraceEvents {
		if event.Cat == "Starlark repository function call" && strings.Contains(event.Name, "local_config_rocm") {
			s.wall += event.Dur * time.Microsecond
		}
	}
	if s.wall == 0 || *executes == 0 {
		return s, errors.New("the rule did not run")
	}
	return s, nil
}

// buildTwoFiles builds after "bazel clean", on a warm server. Its output is what the program prints.
func (b *bench) buildTwoFiles(w workspace, actions *string) (sample, error) {
	s, err := w.runLast([]string{"clean"}, []string{
		"build", "//two_files:main", "--package_path=%workspace%:" + b.path("packages"), "--symlink_prefix=" + b.path("built-"),
		"--crosstool_top=@local_config_rocm//crosstool:toolchain", "--define=using_rocm_hipcc=true", "--action_env=PATH",
	})
	if err != nil {
		return s, err
	}
	if match := regexp.MustCompile(`INFO: (\d+) processes`).FindStringSubmatch(s.output); match != nil {
		*actions = match[1]
	}
	answer, err := program{args: []string{b.path("built-bin/two_files/main")}}.run()
	s.output = answer.output
	return s, err
}
