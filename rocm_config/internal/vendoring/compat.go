package vendoring

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/labels"
)

const (
	upstreamRule = "third_party/gpus/rocm_configure.bzl"
	upstreamDefs = "third_party/gpus/rocm/build_defs.bzl.tpl"

	// hipccCompat is the generation whose trees use @config_rocm_hipcc.
	hipccCompat = "2026"
)

// pickCompat returns the generation that the tree's BUILD files expect, or ""
// for a plain workspace. It is certain unless the old rules are out of reach.
func (t *tree) pickCompat() (compat string, certain bool) {
	if slices.ContainsFunc(t.sources, func(s *source) bool { return len(s.hipccCalls()) > 0 }) {
		return hipccCompat, true
	}
	// Each generation added macros to the template of build_defs.bzl.
	// TensorFlow keeps the template in the XLA or TSL that it carries.
	for _, root := range []string{".", "third_party/xla", "third_party/xla/third_party/tsl", "third_party/tsl"} {
		switch defs := t.text(path.Join(root, upstreamDefs)); {
		case strings.Contains(defs, "def is_rocm_configured("), strings.Contains(defs, "def get_rbe_amdgpu_pool("):
			return hipccCompat, true
		case strings.Contains(defs, "def if_gpu_is_configured("), strings.Contains(defs, "def if_cuda_or_rocm("):
			return "2025", true
		case defs != "":
			return "tf2.15", true
		}
	}
	if t.isFile(upstreamRule) || slices.ContainsFunc(t.sources, (*source).buildsOnTensorFlow) {
		return "2025", false
	}
	return "", true
}

func (s *source) buildsOnTensorFlow() bool {
	for _, load := range s.loads() {
		label := labels.Parse(load.Module.Value)
		if path.Join(label.Package, label.Target) == upstreamRule ||
			slices.Contains([]string{"org_tensorflow", "xla", "local_xla", "tsl", "local_tsl"}, label.Repository) {
			return true
		}
	}
	return false
}
