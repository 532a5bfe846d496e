package render

import (
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/format/version"
)

var defaultOrigins = []string{
	origin.UsualRoot:         "the usual place",
	origin.NewestRoot:        "the newest /opt/rocm-*",
	origin.SystemPrefix:      "a system prefix",
	origin.DownloadedToolkit: "the downloaded toolkit",
	origin.LockedToolkit:     "the lock",
	origin.Install:           "the install",
	origin.Detected:          "detected",
	origin.GCCOnPath:         "PATH; TF_ROCM_CLANG is not 1",
	origin.SystemGCC:         "the system; TF_ROCM_CLANG is not 1",
	origin.ClangOnRequest:    "the install; TF_ROCM_CLANG is 1",
	origin.ClangWithoutGCC:   "the install; there is no gcc",
}

// Origin describes where a value came from, for a message. It returns "" for nil.
func Origin(o origin.Origin) string {
	switch o := o.(type) {
	case origin.Setting:
		return o.String()
	case origin.Default:
		return defaultOrigins[o]
	case origin.ToolOnPath:
		return string(o) + " on PATH"
	case origin.Environment:
		return "the environment in " + string(o)
	case origin.DerivedFromHIP:
		return "HIP " + version.Version(o).String()
	case origin.ClangForCompat:
		return "the install, because of " + string(o)
	}
	return ""
}
