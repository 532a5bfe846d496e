package host

// A snapshot is a txtar archive. Its files are the machine's text files, named without the leading "/". Its comment
// starts with "rocm_config snapshot FORMAT", and has a line for everything else.
//
// Format 1 has no end marker, which suits a machine that is written for a test. Release 0.1.0 recorded it with a
// "texts" line, and without what the checks of loading and of the C++ library read.
//
// Words are separated by spaces, and may be quoted as Go strings. "#" starts a comment. The directories in a path must
// not be symbolic links, and need no lines of their own. These are the lines:
//
//	texts N
//		The archive has N files, which detects a cut. Remove this line if you add or remove a file
//	recorded N
//		This snapshot was made from one of format N, and lacks the same things
//	cwd DIR
//		The working directory, if a relative path was given
//	flag NAME VALUE, env NAME VALUE
//		A flag, or a variable
//	dir PATH, file PATH, fifo PATH
//		Something that exists, but whose content was not read
//	link PATH TARGET
//		A symbolic link
//	text PATH TEXT
//		A text file that txtar could not hold exactly
//	library PATH SONAME RUNPATH NEEDED...
//		A shared library or a program
//	machine PATH CPU/BITS, interpreter PATH LOADER
//		After a library line: its CPU, and its dynamic loader
//	rpath PATH
//		After a library line: its run path is a DT_RPATH, not a DT_RUNPATH
//	defines PATH VERSION..., requires PATH SONAME VERSION...
//		The symbol versions that it defines, and those that it requires of another library
//	kernelpacks PATH PATTERN...
//		Where a library looks for its kernel packs
//	notelf PATH
//		A file that was read as a library or a program, and is not ELF
//	cache PATH [SONAME FILE...]
//		The loader's cache, or one entry of it
//	bitcode PATH PRODUCER
//		A bitcode file
//	device PATH MODE GID GROUP ACCESS
//		A device. ACCESS is usable or denied
//	unreadable PATH ERROR
//		Reading that path fails with that error
//	absent PATH
//		Removes what the files or earlier lines put there. It is for varying a machine in a test
//	run ARG...
//		A program that was run. The lines after it give the result. The CPU's level is recorded as run cpuid x86-64-level
//	out TEXT, err TEXT, status N, signal N, failure TEXT
//		That program's stdout and stderr, how it ended, or why it could not be run
const (
	snapshotMagic  = "rocm_config snapshot "
	snapshotFormat = 2
	// endMarker is the name of an empty last file, from format 2 on. If it is missing, the snapshot was
	// truncated.
	endMarker     = "end of snapshot"
	maxPathLength = 4096 // the kernel's own limit
)
