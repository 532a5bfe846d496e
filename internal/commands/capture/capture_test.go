package capture

import (
	"os"
	"path/filepath"
	"testing"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/policy/config"
)

func TestEveryMachineReplays(t *testing.T) {
	files, err := filepath.Glob(fixture.Path(t, "machines/*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatal("no machines: ", err)
	}
	for _, file := range files {
		h, err := host.Open(file)
		if err != nil {
			t.Fatal(file, ": ", err)
		}
		if taken := Take(h, config.Request{}, nil); taken.IsUnfaithful || taken.KeptNames != nil {
			t.Errorf("%s: the replay differs, or keeps the names %q", filepath.Base(file), taken.KeptNames)
		}
	}
}

// FuzzSnapshot opens any text as a snapshot, runs the commands on it, and checks that a snapshot of that opens too.
func FuzzSnapshot(f *testing.F) {
	for _, name := range []string{"doctor-format-1", "doctor-spack"} {
		data, err := os.ReadFile(fixture.Path(f, "machines/"+name+".txtar"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := host.FromSnapshot(data)
		if err != nil {
			return
		}
		archive := Take(h, config.Request{ROCmPath: config.UserValue{Value: h.RecordedFlag("rocm-path"), By: origin.Flag("rocm-path")}}, nil).Archive
		if _, err := host.FromSnapshot(archive); err != nil {
			t.Errorf("%v, in:\n%s", err, archive)
		}
	})
}
