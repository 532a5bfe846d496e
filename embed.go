// Package rulesrocm holds what the binary knows of the project that it was built from.
package rulesrocm

import "embed"

// Version is the release. MODULE.bazel repeats it.
const Version = "0.1.0"

// Files are the rules and the Go sources, for "rocm_config vendor" to copy.
//
//go:embed LICENSE go.mod go.sum embed.go bzl rocm_config
var Files embed.FS
