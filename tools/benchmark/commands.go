package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const python = "/usr/bin/python3"

func versions(b *bench) error {
	env := []string{"ROCM_PATH=" + b.rocm}
	c := comparison{title: "Versions", rounds: b.rounds, sides: []side{
		{"ours", program{args: []string{b.binary, "show", "--format=legacy"}, env: env}.run},
		{"empty Go program", program{args: []string{b.path("empty")}, env: env}.run},
	}}
	if b.finder != "" {
		c.sides = append(c.sides, side{"find_rocm_config.py", program{args: []string{python, b.finder}, env: env}.run})
		c.agree = func(name, ours, theirs string) bool { return name != "find_rocm_config.py" || ours == theirs }
	}
	return c.run()
}

func targets(b *bench) error {
	if b.topologies == nil {
		for _, gpus := range [][]string{{"110000", "100306"}, slices.Repeat([]string{"90402"}, 63)} {
			dir := b.path(fmt.Sprint(len(gpus), "-gpus/sys"))
			if _, err := (program{args: append([]string{"testdata/installs/gpus.sh", dir}, gpus...)}).run(); err != nil {
				return err
			}
			b.topologies = append(b.topologies, dir)
		}
	}
	// The enumerator reads no install, so ours gets a root that has none.
	for _, sysfs := range b.topologies {
		c := comparison{title: "Targets of " + filepath.Base(filepath.Dir(sysfs)), rounds: b.rounds, sides: []side{
			{"ours", program{args: []string{b.binary, "targets", "--root", filepath.Dir(sysfs), "--sysfs", filepath.Base(sysfs)}}.run},
			{"empty Go program", program{args: []string{b.path("empty")}}.run},
		}}
		if b.enumerator != "" {
			script, err := os.ReadFile(b.enumerator)
			if err != nil {
				return err
			}
			// It has no option for another /sys.
			if err := os.WriteFile(b.path("enumerator"), []byte(strings.ReplaceAll(string(script), "/sys/class", sysfs+"/class")), 0o666); err != nil {
				return err
			}
			c.sides = append(c.sides, side{"rocm_agent_enumerator", program{args: []string{python, b.path("enumerator")}}.run})
			c.agree = func(name, ours, theirs string) bool {
				return name != "rocm_agent_enumerator" || slices.Equal(processorsIn(ours), processorsIn(theirs))
			}
		}
		if err := c.run(); err != nil {
			return err
		}
	}
	return nil
}

// processorsIn returns the GPUs that an output names. Ours names an integrated one in a note.
func processorsIn(output string) []string {
	names := slices.DeleteFunc(strings.Fields(output), func(word string) bool { return !strings.HasPrefix(word, "gfx") || word == "gfx000" })
	slices.Sort(names)
	return slices.Compact(names)
}

func fromSource(b *bench) error {
	build := b.goBuild(b.path("rebuilt"), "./rocm_config")
	cold := func() (sample, error) {
		cache, err := os.MkdirTemp(b.scratch, "cache")
		if err != nil {
			return sample{}, err
		}
		return program{args: build.args, env: append(slices.Clone(build.env), "GOCACHE="+cache)}.run()
	}
	warm := func() (sample, error) {
		if err := os.RemoveAll(b.path("rebuilt")); err != nil {
			return sample{}, err
		}
		return build.run()
	}
	return comparison{title: "Building rocm_config", rounds: 3, wall: true, sides: []side{{"empty Go cache", cold}, {"warm Go cache", warm}}}.run()
}
