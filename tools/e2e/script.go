package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	rulesrocm "rules_rocm"
	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/tools/internal/offline"
)

// A script is the path of a testscript file.
type script string

// scripts lists the scripts in a directory of the checkout.
func scripts(t *testing.T, dir string) []script {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(checkout, dir, "*.txtar"))
	check(t, err)
	if len(paths) == 0 {
		t.Fatalf("no scripts in %s", dir)
	}
	list := make([]script, len(paths))
	for i, path := range paths {
		list[i] = script(path)
	}
	return list
}

func (s script) name() string {
	return strings.TrimSuffix(filepath.Base(string(s)), ".txtar")
}

// header returns the words of the script's "# key:" lines.
func (s script) header(t *testing.T, key string) []string {
	t.Helper()
	archive, err := txtar.ParseFile(string(s))
	check(t, err)
	var words []string
	for line := range strings.Lines(string(archive.Comment)) {
		if rest, found := strings.CutPrefix(line, "# "+key+":"); found {
			words = append(words, strings.Fields(rest)...)
		}
	}
	return words
}

// slots limits how many scripts run at once, whatever -parallel says: each
// Bazel server takes every core and a gigabyte of memory.
var slots = make(chan struct{}, 2)

// takeSlot waits for a slot, which the test holds until it ends.
func takeSlot(t *testing.T) {
	t.Helper()
	slots <- struct{}{}
	t.Cleanup(func() { <-slots })
}

// awaitTurn makes the script's test a parallel one, and returns when it may run.
func (s script) awaitTurn(t *testing.T) {
	t.Helper()
	if testing.Short() && s.header(t, "slow") != nil {
		t.Skip("it is slow")
	}
	for _, tool := range s.header(t, "needs") {
		testenv.Need(t, testenv.Tool(tool))
	}
	t.Parallel()
	takeSlot(t)
	check(t, installPrograms())
}

// run runs the script with a Bazel of its own, or with none if b is nil.
func (s script) run(t *testing.T, b *bazel, moreVars ...string) {
	t.Helper()
	s.awaitTurn(t)
	if b != nil {
		check(t, b.Prepare(checkout))
		t.Cleanup(func() { check(t, b.ShutDown()) })
	}
	testscript.RunT(sameTest{t}, s.params(t, b, moreVars...))
}

// runPooled runs the script with a Bazel server that other scripts use before and after it.
func (s script) runPooled(t *testing.T, f offline.Flavor) {
	t.Helper()
	needBazel(t, f)
	s.awaitTurn(t)
	server := serverPool.borrow(t, f)
	check(t, offline.WriteFile(server.scriptFile(), ReadFile(t, string(s))))
	params := script(server.scriptFile()).params(t, server.bazel)
	params.WorkdirRoot = server.dir
	t.Logf("%s is a copy of %s", server.scriptFile(), s)
	testscript.RunT(sameTest{t}, params)
}

// params returns the settings of testscript for the script. b is nil if it has no Bazel.
func (s script) params(t *testing.T, b *bazel, moreVars ...string) testscript.Params {
	t.Helper()
	vars := append(environment(t), moreVars...)
	params := testscript.Params{
		Files:              []string{string(s)},
		Cmds:               commands(b),
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, vars...)
			return nil
		},
	}
	if b != nil {
		vars = append(vars, "JAVA_HOME="+b.JavaHome())
		params.Condition = b.condition
	}
	params.Deadline, _ = t.Deadline()
	return params
}

// environment returns the variables that every script starts with.
func environment(t *testing.T) []string {
	t.Helper()
	out, err := goCommand("env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE")
	check(t, err)
	var goEnv map[string]string
	check(t, json.Unmarshal([]byte(out), &goEnv))

	// Go's telemetry would leave a process writing to the directory while the test removes it.
	home := t.TempDir()
	check(t, offline.WriteFile(filepath.Join(home, ".config/go/telemetry/mode"), "off"))

	path := []string{binDir, filepath.Join(goEnv["GOROOT"], "bin"), "/usr/bin", "/bin"}
	return []string{
		"RULES=" + checkout,
		"VERSION=" + rulesrocm.Version,
		"TOOLS=" + testenv.Dir(),
		"ROCM_CONFIG=" + filepath.Join(binDir, "rocm_config"),
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"HOME=" + home,
		"GOCACHE=" + goEnv["GOCACHE"],
		"GOMODCACHE=" + goEnv["GOMODCACHE"],
		"GOPROXY=file://" + filepath.Join(goEnv["GOMODCACHE"], "cache/download"),
		"GOSUMDB=off",
		"GOTOOLCHAIN=local",
	}
}

// sameTest makes testscript run a script in the given test rather than in a
// subtest of its own, so that a script's name can come before its Bazel's.
type sameTest struct{ *testing.T }

func (t sameTest) Run(_ string, f func(testscript.T)) { f(t) }
func (sameTest) Parallel()                            {}
func (sameTest) Verbose() bool                        { return testing.Verbose() }

// RunScript runs the script in a file with a server of its own. flavor is as in a "# bazel:" line.
func RunScript(t *testing.T, path, flavor string) {
	t.Helper()
	script(path).run(t, newBazel(t, flavors[flavor]))
}
