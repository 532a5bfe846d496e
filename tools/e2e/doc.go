// Package e2e tests the project against real Bazel, ROCm and clang, which
// tools/setup.sh installs.
//
// A test is a script in the language of
// [github.com/rogpeppe/go-internal/testscript]. TestReal runs those in
// testdata/real at the top of the checkout. TestBazel runs those in
// testdata/bazel, once for each entry of their "bazel" line:
//
//	# bazel: 6/workspace 7/workspace 7/bzlmod 8/bzlmod 9/bzlmod
//	# needs: rocm clang19 conda-6.3 conda-core conda-2.7 buildifier
//
// To keep CI short, a slow script may name some or all of its Bazels on another line. Those run
// only if RULES_ROCM_ALL_BAZELS is 1:
//
//	# before a release: 6/workspace
//
// To run one script:
//
//	go test ./tools/e2e -run TestBazel/main_job/7-bzlmod
//
// A "needs" line can name any tool of internal/fixture/testenv.
//
// With -short, the scripts that need Bazel are skipped, and so are those with the line "# slow: yes".
//
// The package tools/manual runs the commands of the README and the tutorial in the same way.
//
// # Servers
//
// Starting a Bazel server takes seconds, so scripts for the same Bazel take turns
// in one $WORK, and those whose workspace is $WORK itself share a server. Between
// two scripts the directory is emptied, and the server loses its outputs, its
// caches and its external repositories. A workspace in a subdirectory gets a new
// server. A script with this line shares nothing:
//
//	# server: own
//
// # Environment
//
// A script inherits no variable. $RULES is the checkout, $VERSION its version,
// $TOOLS the directory that tools/setup.sh fills, and $ROCM_CONFIG the binary built
// from the checkout. PATH holds rocm_config, starlarkcheck, buildifier, go and the
// system's programs. Go uses the caller's caches, and no network. If a script sets
// $BAZEL_UNDER to a program, that program is given each Bazel command line to run.
//
// Bazel downloads nothing either, except in lock_debian and TestTutorial, which take
// packages from the machine's own apt source. The modules that Bazel depends on are replaced
// by the stand-ins of tools/internal/offline. Bazel 9 takes its C++ rules from
// rules_cc, so it only loads them unless RULES_ROCM_RULES_CC names a checkout
// of rules_cc, which Bazel 8 and 9 then use.
//
// # Commands
//
//	expand FILE...          replace each ${VAR} in the files
//	offloads FILE [DIR]     print the targets of each plain bundle; save the first's code objects
//
// and under TestBazel:
//
//	[!] bazel ARG...        run Bazel in the current directory
//	bazelinfo VAR KEY       set VAR to the output of "bazel info KEY"
//	bazelscript FILE        write a program that runs this Bazel
//	executes LOG SUBSTRING  print how many programs the matching repositories ran
//	pairs SEED N CLANG ARG  build N generated sources, or $RULES_ROCM_PAIRS, and compare each with that call of clang
//	workspace [DIR]         write a WORKSPACE or MODULE.bazel that uses the checkout
//
// # Conditions
//
// Under TestBazel: [bazel6] to [bazel9], [bzlmod], [workspace], and [cc], which
// holds where C++ rules really compile.
package e2e
