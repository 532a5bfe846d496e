package clangopt

// A Trait is something that the rules must know about an option. An option has any number of them.
type Trait uint64

// What an option does to a command line.
const (
	// StopsBeforeLink options end the compiler's work before the link.
	StopsBeforeLink Trait = 1 << iota
	// NamesTargets options list GPU targets, and RemovesTargets options take some back.
	NamesTargets
	RemovesTargets
	// OptionFile options make the compiler read more options from a file.
	OptionFile
	// Ours are the options of the compiler driver, which no compiler sees.
	Ours
	// GCCOnly options are those that C++ toolchains give gcc, and that clang refuses.
	GCCOnly
	// BuildOnly options name outputs or serve layering_check. An editor does not want them.
	BuildOnly
	// ChoosesLibrary options keep clang from using the C++ library and the system directories that it would detect.
	ChoosesLibrary
	// NoRuntimeHeader options keep hip_runtime.h from being included first.
	NoRuntimeHeader

	// What an option does to the preprocessor.

	// Macro options define or undefine one.
	Macro
	// SearchDir options add an include directory. With SystemDir too, its headers get no warnings.
	SearchDir
	SystemDir
	// BuiltInDir options are how clang's driver gives cc1 the directories of the C++ library, libc and clang itself.
	BuiltInDir
	// ForcedInclude options read a file before the source.
	ForcedInclude
	// Untried options of the C++ toolchain go to both passes without a test that clang accepts them.
	Untried
	// Warning options choose diagnostics, and change nothing else.
	Warning

	// How an option of the C++ toolchain is translated for clang. One with none of these traits goes to each
	// pass that takes it without a warning, since whatever changes a macro or a layout must reach both.

	// Dropped options name the toolchain's own outputs and formats, or belong to the HIP rules.
	Dropped
	// Replaced options are covered by the standard, target and directories that the toolchain's compiler reports.
	Replaced
	// Essential options change what the program means. One that a pass refuses fails the build.
	Essential
	// EssentialForHost options do too, but say nothing about device code.
	EssentialForHost
	// HostTuning options say how to generate host code. Device code is generated as hipcc would.
	HostTuning
	// Instrumentation options need the run-time library of the compiler that links.
	Instrumentation

	// How an option of a rule is treated.

	// Hardening options reach only host code, wherever they are given. In device code clang refuses them, or they call host functions.
	Hardening
	// Reserved options choose the GPU targets or the kind of output. The HIP rules refuse them, since their attributes decide that.
	Reserved
	// SameInEveryPass options change the language or the layout of types, so the HIP rules refuse them for one pass alone.
	SameInEveryPass
	// NoPlainObject options would make the result something other than one ordinary object. The HIP rules drop them.
	NoPlainObject
	// Bundling options act when the code objects are bundled.
	Bundling
	// DeviceLink options affect code generation, which for relocatable code happens at the device link.
	DeviceLink

	// What an option of cc1 means for the shortcuts. The packages pch and hip give the reasons.

	// FrontEndOnly options have done their work once the bitcode exists.
	FrontEndOnly
	// SingleStage options rule out compiling to bitcode first, and generating code from that.
	SingleStage
	// NoPrecompile options rule out a precompiled header.
	NoPrecompile
	// PerSource options differ between the compiles that share a precompiled header, and do not affect it.
	PerSource
)
