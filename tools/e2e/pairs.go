package e2e

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rules_rocm/tools/internal/offline"
	"rules_rocm/tools/internal/pairs"
)

// cmdPairs generates libraries, builds them, and compares each source's result with that of a call of clang that shares no code with the rules.
func (b *bazel) cmdPairs(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 3 {
		ts.Fatalf("usage: pairs SEED COUNT CLANG ARG...")
	}
	seed, err := strconv.ParseUint(args[0], 10, 64)
	ts.Check(err)
	count, err := strconv.Atoi(cmp.Or(os.Getenv("RULES_ROCM_PAIRS"), args[1]))
	ts.Check(err)
	libraries, pkg := pairs.Generate(seed, count), "seed"+args[0]
	build := []string{`load("@rules_rocm//bzl:defs.bzl", "hip_library")`}
	for i, l := range libraries {
		ts.Check(offline.WriteFile(ts.MkAbs(fmt.Sprint(pkg, "/", i, "/", pairs.HeaderName)), l.Header))
		for k, source := range l.Sources {
			ts.Check(offline.WriteFile(ts.MkAbs(fmt.Sprint(pkg, "/", i, "/s", k, ".hip")), source))
		}
		header := "None"
		if l.IsPrecompiled {
			header = fmt.Sprintf(`"%d/%s"`, i, pairs.HeaderName)
		}
		build = append(build, fmt.Sprintf(`hip_library(name = "l%d", srcs = glob(["%[1]d/*"]), linkstatic = True, precompiled_header = %s)`, i, header))
	}
	ts.Check(offline.WriteFile(ts.MkAbs(pkg+"/BUILD"), strings.Join(build, "\n")))
	// Some sources do not compile. An error of Bazel's own shows as missing objects.
	_ = ts.Exec("/usr/bin/timeout", append([]string{"60m"}, b.CommandLine("build", "--keep_going", "//"+pkg+":all")...)...)
	printed := ts.ReadFile("stderr")

	var differing []string
	built := 0
	for i, l := range libraries {
		dir, call := fmt.Sprint(pkg, "/", i), slices.Clone(args[2:])
		if !l.IncludesRuntime {
			call = append(call, "-include", "hip/hip_runtime.h")
		}
		if l.IsPrecompiled {
			call = append(call, "-include", dir+"/"+pairs.HeaderName)
		}
		var plainPrinted string
		allCompile := true
		for k := range l.Sources {
			source := fmt.Sprint(dir, "/s", k, ".hip")
			// The ID is in names and in the hashes of names, and clang would derive another.
			id := sha256.Sum256(fmt.Appendf(nil, "%s in //%s:l%d", source, pkg, i))
			clang := exec.Command(call[0], append(call[1:], fmt.Sprintf("-cuid=%x", id[:8]), "-c", source, "-o", "plain.o")...)
			clang.Dir = ts.MkAbs(".")
			clang.Env = append(os.Environ(), "TMPDIR="+ts.Getenv("TMPDIR")) // clang leaves files there
			output, plainErr := clang.CombinedOutput()
			ours, err := os.ReadFile(ts.MkAbs(fmt.Sprintf("bazel-bin/%s/_hip/l%d/%[2]d/s%d.hip/s%[3]d.o", pkg, i, k)))
			plainPrinted, allCompile = plainPrinted+string(output), allCompile && plainErr == nil
			if (err == nil) != (plainErr == nil) {
				differing = append(differing, fmt.Sprintf("%s: it builds: %t; clang compiles it: %t\n%.2000s", source, err == nil, plainErr == nil, output))
			} else if err == nil {
				built++
				differing = append(differing, differences(source, describeObject(ts, ours), describeObject(ts, []byte(ts.ReadFile("plain.o"))))...)
			}
		}
		// Clang runs no pass after one that fails, and Bazel runs them all.
		ours, plain := diagnosticsIn(dir, printed), diagnosticsIn(dir, plainPrinted)
		if !allCompile {
			maps.DeleteFunc(ours, func(line, _ string) bool { return plain[line] == "" })
		}
		differing = append(differing, differences(dir, ours, plain)...)
	}
	if differing != nil || built <= count/4 {
		ts.Fatalf("%d sources were built, and these differ from the plain compile:\n%s", built, strings.Join(differing, "\n"))
	}
	ts.Logf("%d sources were built", built)
}

// differences names the first part that differs, if any does.
func differences(subject string, ours, plain map[string]string) []string {
	for _, part := range slices.Sorted(maps.Keys(mergeMaps(ours, plain))) {
		if ours[part] != plain[part] {
			return []string{fmt.Sprintf("%s: %s (ours has it: %t; the plain compile has it: %t)", subject, part, ours[part] != "", plain[part] != "")}
		}
	}
	return nil
}

func mergeMaps(a, b map[string]string) map[string]string {
	merged := maps.Clone(a)
	maps.Copy(merged, b)
	return merged
}

// diagnosticsIn returns the set of warnings and errors that have a place in a directory.
func diagnosticsIn(dir, printed string) map[string]string {
	found := map[string]string{}
	for _, line := range regexp.MustCompile(dir+`/\S+: (warning|error): .*`).FindAllString(printed, -1) {
		found[line] = "printed"
	}
	return found
}

// describeObject maps each function and variable of a host object, and of its code for gfx90a, to its bytes.
func describeObject(ts *testscript.TestScript, object []byte) map[string]string {
	parts := map[string]string{}
	describe := func(side string, data []byte) {
		file, err := elf.NewFile(bytes.NewReader(data))
		ts.Check(err)
		symbols, err := file.Symbols()
		ts.Check(err)
		for _, symbol := range symbols {
			content := fmt.Sprint(symbol.Info, symbol.Other)
			if symbol.Section != elf.SHN_UNDEF && int(symbol.Section) < len(file.Sections) {
				section := file.Sections[symbol.Section]
				if data, err := section.Data(); err == nil && section.Name != ".hip_fatbin" && !strings.HasSuffix(symbol.Name, ".kd") {
					content += string(data[symbol.Value-section.Addr:][:symbol.Size])
				}
			}
			parts[side+" symbol "+filepath.Base(symbol.Name)] += content
		}
	}
	describe("host", object)
	if bundles := readBundles(object); len(bundles) > 0 {
		describe("device", bundles[0]["gfx90a"])
	}
	return parts
}
