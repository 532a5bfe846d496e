package vendoring

import (
	"path"
	"slices"

	"github.com/bazelbuild/buildtools/labels"

	"rules_rocm/internal/facts/xlatree"
)

// hipccCompat is the compat preset of the trees that use @config_rocm_hipcc.
const hipccCompat = "2026"

// guessCompat returns the compat preset for the age of the tree's ROCm rules, or "" for a plain workspace. certain is
// false if those rules are in another repository.
func (t *tree) guessCompat() (compat string, certain bool) {
	if slices.ContainsFunc(t.sources, func(s *source) bool { return len(s.hipccCalls()) > 0 }) {
		return hipccCompat, true
	}
	// Each generation added macros to the template of build_defs.bzl.
	switch defs := t.xla().Find(xlatree.DefsFile); {
	case defs.Has("def is_rocm_configured("), defs.Has("def get_rbe_amdgpu_pool("):
		return hipccCompat, true
	case defs.Has("def if_gpu_is_configured("), defs.Has("def if_cuda_or_rocm("):
		return "2025", true
	case defs.Exists():
		return "tf2.15", true
	}
	if t.isFile(xlatree.RuleFile) || slices.ContainsFunc(t.sources, (*source).buildsOnTensorFlow) {
		return "2025", false
	}
	return "", true
}

func (t *tree) xla() xlatree.Tree { return t.text }

// expectations are what a tree's BUILD files expect of the rules.
type expectations struct {
	// compat is the preset for the behaviours that cannot be read from the tree.
	compat     string
	behaviours []xlatree.Reading
	// external is set for a tree, such as JAX, whose old rules are in a repository that it downloads.
	external bool
}

func (t *tree) expectations() expectations {
	compat, certain := t.guessCompat()
	e := expectations{compat: compat, behaviours: t.xla().Behaviours()}
	loadsFromXLA := slices.ContainsFunc(t.sources, func(s *source) bool { return s.xlaLabel() != "" })
	if e.external = !t.xla().Find(xlatree.DefsFile).Exists() && (!certain || loadsFromXLA); !e.external {
		return e
	}
	if e.compat == "" {
		e.compat = "2025"
	}
	// JAX began to register that toolchain when its XLA had reached the 2026 preset.
	if t.xla().Find(t.workspaceName()).Has(hipccToolchain) || t.moduleRegistersHipcc() {
		e.compat = hipccCompat
	}
	// These kernels call MIOpen directly, whether or not the XLA of their time links it.
	const kernels = "miopen_rnn_kernels"
	if f := t.xla().Find("jaxlib/rocm/BUILD", "jaxlib/rocm/BUILD.bazel"); f.Has(kernels) && len(e.behaviours) == 0 {
		e.behaviours = []xlatree.Reading{{Behaviour: xlatree.LinkMIOpen, Value: "true", Evidence: f.Place(kernels)}}
	}
	return e
}

// upstreamRepositories returns the names under which projects download XLA, TSL and TensorFlow, the most specific
// first.
func upstreamRepositories() []string {
	return []string{"xla", "local_xla", "org_tensorflow", "tsl", "local_tsl"}
}

func (s *source) buildsOnTensorFlow() bool {
	for _, load := range s.loads() {
		label := labels.Parse(load.Module.Value)
		if path.Join(label.Package, label.Target) == xlatree.RuleFile || slices.Contains(upstreamRepositories(), label.Repository) {
			return true
		}
	}
	return false
}

// xlaLabel returns the label of a file that this source loads from XLA, and which therefore exists, or "".
func (s *source) xlaLabel() string {
	var used []string
	for _, load := range s.loads() {
		used = append(used, load.Module.Value)
	}
	for _, c := range s.callsTo("use_extension") {
		used = append(used, stringValue(argument(c.CallExpr, "extension_bzl_file", 0)))
	}
	for _, repository := range upstreamRepositories() {
		if i := slices.IndexFunc(used, func(label string) bool { return labels.Parse(label).Repository == repository }); i >= 0 {
			return used[i]
		}
	}
	return ""
}
