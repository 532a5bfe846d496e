// Package origin records where a value of the configuration came from. Code compares origins, and package
// render turns them into text. An absent value has a nil origin.
package origin

import (
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
)

// Origin is one of the types in this package. Two origins can be compared with ==.
type Origin interface{ isOrigin() }

// Setting is an origin that the user can edit. Its String is the name that a message gives it.
type Setting interface {
	Origin
	String() string
}

type (
	// Flag is a flag of the command line, without its dashes.
	Flag string
	// Attribute is an attribute of the repository rule.
	Attribute string
	// Variable is an environment variable.
	Variable envvar.Name
	// File is the path of a file that holds the value.
	File string
)

func (f Flag) String() string      { return "--" + string(f) }
func (a Attribute) String() string { return "the " + string(a) + " attribute" }
func (v Variable) String() string  { return string(v) }
func (f File) String() string      { return string(f) }

type (
	// ToolOnPath is the name of the program on PATH that led to an install.
	ToolOnPath string
	// Environment is the variable that names the conda or Python environment that holds an install.
	Environment envvar.Name
	// DerivedFromHIP is the version of HIP from which a ROCm release follows.
	DerivedFromHIP version.Version
	// ClangForCompat names the compat preset or the behaviour that makes the install's clang the host
	// compiler.
	ClangForCompat string
)

// Default is a rule that gives a value when the user names none.
type Default uint8

const (
	// UsualRoot is the install in /opt/rocm.
	UsualRoot Default = iota
	// NewestRoot is the newest install in /opt/rocm-*.
	NewestRoot
	// SystemPrefix is the install in /usr/local or /usr.
	SystemPrefix
	// DownloadedToolkit is the install in an archive that Bazel unpacked.
	DownloadedToolkit
	// LockedToolkit is the install in the packages of a lock.
	LockedToolkit
	// Install is the install's own clang or bitcode.
	Install
	// Detected is the targets of this machine's GPUs.
	Detected
	// GCCOnPath is the host compiler that PATH leads to.
	GCCOnPath
	// SystemGCC is the host compiler /usr/bin/gcc, which is not on PATH.
	SystemGCC
	// ClangOnRequest is the install's clang as the host compiler, because TF_ROCM_CLANG is 1.
	ClangOnRequest
	// ClangWithoutGCC is the install's clang as the host compiler, because there is no gcc.
	ClangWithoutGCC
)

func (Flag) isOrigin()           {}
func (Attribute) isOrigin()      {}
func (Variable) isOrigin()       {}
func (File) isOrigin()           {}
func (ToolOnPath) isOrigin()     {}
func (Environment) isOrigin()    {}
func (DerivedFromHIP) isOrigin() {}
func (ClangForCompat) isOrigin() {}
func (Default) isOrigin()        {}
