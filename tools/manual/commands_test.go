package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"rules_rocm/internal/cli"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/tools/e2e"
)

// TestCommandsPage fails if docs/commands.md is not what the flags and the table of variables give. With UPDATE=1 it rewrites the page.
func TestCommandsPage(t *testing.T) {
	help, err := exec.Command("go", "run", "-buildvcs=false", "rules_rocm/rocm_lock", "--help").Output()
	check(t, err)
	want := strings.NewReplacer("{{commands}}", configCommands(), "{{rocm_lock}}", strings.ReplaceAll(string(help), "[=true|false]", "             "), "{{variables}}", variables()).
		Replace(e2e.ReadFile(t, "tools/manual/testdata/commands.md.in"))
	if os.Getenv("UPDATE") != "" {
		check(t, os.WriteFile(filepath.Join(e2e.Checkout(), "docs/commands.md"), []byte(want), 0o666))
	} else if diff := cmp.Diff(want, e2e.ReadFile(t, "docs/commands.md")); diff != "" {
		t.Errorf("docs/commands.md is stale. Run tools/generate.sh\n%s", diff)
	}
}

func flagTable(flags *pflag.FlagSet) (table string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if value, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
			table += "| `--" + strings.TrimSpace(flag.Name+" "+value) + "` | " + strings.ToUpper(usage[:1]) + usage[1:] + " |\n"
		}
	})
	if table == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + table
}

func configCommands() string {
	root := cli.NewRoot(new(int))
	sections := []string{flagTable(root.PersistentFlags())}
	for _, c := range root.Commands() {
		if !c.Hidden {
			sections = append(sections, "\n## rocm_config "+c.Name()+"\n\n`"+c.Use+"`: "+c.Short+".\n"+flagTable(c.Flags()))
		}
	}
	return strings.Join(sections, "")
}

func variables() (text string) {
	for _, section := range []struct {
		reader envvar.Reader
		title  string
	}{
		{envvar.Configure, "Read when configuring\n\nBazel configures again when one of these changes."},
		{envvar.Rule, "Read by the repository rules\n\nBazel configures again for these too."},
		{envvar.Action, "Read by the compiler driver\n\nSet these with `--action_env`."},
		{envvar.Command, "Read only by the command line and by tests"},
	} {
		text += "\n### " + section.title + "\n\n| Variable | Meaning |\n|---|---|\n"
		for _, v := range envvar.All() {
			if v.Reader == section.reader {
				text += "| `" + string(v.Name) + "` | " + v.Meaning + " |\n"
			}
		}
	}
	return text
}
