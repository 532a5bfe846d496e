package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// OldestClang is the first clang that takes --rocm-path. It came with ROCm 3.5.
const OldestClang = 11

// probeCompilers runs the host compiler and clang in parallel for their versions and search paths, and then checks that
// clang can use the bitcode.
func (r *resolver) probeCompilers() {
	var group sync.WaitGroup
	var hostErr, clangErr error = host.ErrNotAsked, nil
	if r.HostCompiler != nil && r.need.ProbeCompilers {
		group.Go(func() {
			r.HostCompiler.Identity, hostErr = compiler.AskHost(r.h, r.HostCompiler.Path, r.HostCompiler.sysrootFlags())
		})
	}
	if r.Clang != nil && r.Bitcode != nil && r.need.ProbeCompilers {
		if slices.ContainsFunc(r.Bitcode.Processors(), r.clangMayNotKnow) {
			group.Go(func() { r.clangProcessors() })
		}
		clangErr = r.probeClang(r.probeTarget())
	}
	group.Wait()
	if r.HostCompiler != nil {
		r.checkHostCompiler(hostErr)
	}
	if clangErr != nil {
		r.Findings.Error(finding.CompilerFailed, r.Clang.Path+" "+clangErr.Error(),
			"run it with --version to see why; then reinstall it, or set "+r.request.clangSettings()[0]+" to the directory of another clang")
	} else if r.Clang != nil && r.Bitcode != nil {
		r.Clang.CodeObject = cmp.Or(r.Clang.CodeObject, defaultCodeObject(r.Clang.Major))
		r.checkClangAgainstBitcode()
	}
}

// probeTarget returns a target that clang surely accepts, for a probe whose result does not depend on the target.
func (r *resolver) probeTarget() gfx.Target {
	names := r.Bitcode.Processors()
	i := slices.IndexFunc(names, func(name string) bool { return gfx.Compare(name, "gfx900") >= 0 && !r.clangMayNotKnow(name) })
	if len(names) == 0 {
		return gfx.Target{Processor: "gfx900"}
	}
	return gfx.Target{Processor: names[max(i, 0)]}
}

// probeClang runs "clang -###" for one target, and records what it prints and its code object version.
func (r *resolver) probeClang(t gfx.Target, flags ...string) error {
	c := r.Clang
	flags = append(flags, "--offload-arch="+t.String(), "--rocm-device-lib-path="+r.Bitcode.Dir)
	if r.Install != nil {
		flags = append(flags, "--rocm-path="+r.HIPPrefix())
	}
	if r.HostCompiler != nil {
		flags = append(flags, r.HostCompiler.sysrootFlags()...)
	}
	answer, err := compiler.AskDevice(r.h, c.Path, flags)
	if err == nil {
		c.Probed, c.Probe = true, answer
		c.Major, c.ResourceDir = cmp.Or(answer.Major(), c.Major), cmp.Or(answer.ResourceDir, c.ResourceDir)
	}
	c.CodeObject = cmp.Or(answer.CodeObject, defaultCodeObject(c.Major))
	if errors.Is(err, host.ErrNotAsked) {
		return nil
	}
	return err
}

// defaultCodeObject returns upstream clang's default code object version. It is only a fallback, since packagers change
// the default.
func defaultCodeObject(major int) int {
	switch {
	case major >= 21:
		return 6
	case major >= 18:
		return 5
	}
	return 4
}

// checkClangAgainstBitcode reports a clang that cannot compile with the chosen device libraries.
func (r *resolver) checkClangAgainstBitcode() {
	c, b := r.Clang, r.Bitcode
	evidence := []string{r.DescribeClang(), "bitcode in " + b.Dir}
	if b.Producer != "" {
		evidence[1] += ", written by LLVM " + b.Producer
	}
	switch {
	case !canRead(c.Major, b):
		r.Findings.Error(finding.BitcodeMismatch, fmt.Sprintf("clang %d cannot read bitcode from LLVM %d", c.Major, b.LLVM()),
			fmt.Sprintf("%s, or install clang %d", r.request.BitcodeMismatchFix(), b.LLVM()), evidence...)
	case c.Major != 0 && c.Major < OldestClang || path.Base(c.Prefix()) == "hcc":
		r.Findings.Warn(finding.Unsupported, fmt.Sprintf("device code cannot be compiled: that needs clang %d (ROCm 3.5) or later", OldestClang),
			"use a newer ROCm; host code builds with this one", evidence[0])
	case c.Probe.Refusal != "" && len(b.Processors()) > 0:
		r.Findings.Error(finding.BitcodeMismatch, "clang needs device libraries that the bitcode directory lacks", r.request.BitcodeMismatchFix(), evidence...)
	case c.CodeObject > 4 && !b.Has(install.ABI(c.CodeObject)):
		r.lowerCodeObject(evidence)
	}
}

// lowerCodeObject picks an older code object version when the device libraries lack the ABI library for clang's
// default.
func (r *resolver) lowerCodeObject(evidence []string) {
	c := r.Clang
	missing := r.Bitcode.File(install.ABI(c.CodeObject))
	for lower := c.CodeObject - 1; lower >= 4; lower-- {
		if r.Bitcode.Has(install.ABI(lower)) {
			r.Findings.Warn(finding.CodeObject,
				fmt.Sprintf("clang defaults to code object %d, and %s is missing; compiling with -mcode-object-version=%d", c.CodeObject, missing, lower),
				"pass that flag wherever else this clang is used, or use the install's clang", evidence...)
			c.CodeObject, c.NeedsCodeObjectFlag = lower, true
			return
		}
	}
}
