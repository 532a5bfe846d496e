package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"rules_rocm/rocm_config/internal/facts/compiler"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// OldestClang is the first release that takes --rocm-path. It came with ROCm 3.5.
const OldestClang = 11

// askCompilers asks the compilers side by side, and then judges the pair by the answers.
func (r *resolver) askCompilers() {
	var group sync.WaitGroup
	var hostErr, clangErr error = host.ErrNotAsked, nil
	if r.Host != nil && r.need.ProbeCompilers {
		group.Go(func() { r.Host.Identity, hostErr = compiler.AskHost(r.h, r.Host.Path, r.Host.sysrootFlags()) })
	}
	if r.Clang != nil && r.Bitcode != nil && r.need.ProbeCompilers {
		if slices.ContainsFunc(r.Bitcode.Processors(), r.doubtful) {
			group.Go(func() { r.processors() })
		}
		clangErr = r.askClang(r.probeTarget())
	}
	group.Wait()
	if r.Host != nil {
		r.judgeHost(hostErr)
	}
	if clangErr != nil {
		r.Findings.Error(finding.CompilerFailed, r.Clang.Path+" "+clangErr.Error(),
			"run it with --version to see why; reinstall it, or set "+r.request.clangSettings()[0]+" to the directory of another")
	} else if r.Clang != nil && r.Bitcode != nil {
		r.Clang.CodeObject = cmp.Or(r.Clang.CodeObject, defaultCodeObject(r.Clang.Major))
		r.judgePair()
	}
}

// probeTarget is a target for questions whose answer does not depend on one.
func (r *resolver) probeTarget() gfx.Target {
	names := r.Bitcode.Processors()
	i := slices.IndexFunc(names, func(name string) bool { return gfx.Compare(name, "gfx900") >= 0 && !r.doubtful(name) })
	if len(names) == 0 {
		return gfx.Target{Processor: "gfx900"}
	}
	return gfx.Target{Processor: names[max(i, 0)]}
}

// askClang asks how a compile for one target would go, and settles the code-object version.
func (r *resolver) askClang(t gfx.Target, flags ...string) error {
	c := r.Clang
	flags = append(flags, "--offload-arch="+t.String(), "--rocm-device-lib-path="+r.Bitcode.Dir)
	if r.Install != nil {
		flags = append(flags, "--rocm-path="+r.HIPPrefix())
	}
	if r.Host != nil {
		flags = append(flags, r.Host.sysrootFlags()...)
	}
	answer, err := compiler.AskDevice(r.h, c.Path, flags)
	if err == nil {
		c.Asked, c.Answer = true, answer
		c.Major, c.ResourceDir = cmp.Or(answer.Major(), c.Major), cmp.Or(answer.ResourceDir, c.ResourceDir)
	}
	c.CodeObject = cmp.Or(answer.CodeObject, defaultCodeObject(c.Major))
	if errors.Is(err, host.ErrNotAsked) {
		return nil
	}
	return err
}

// defaultCodeObject is upstream's default, for a clang that has not said. Packagers do change it.
func defaultCodeObject(major int) int {
	switch {
	case major >= 21:
		return 6
	case major >= 18:
		return 5
	}
	return 4
}

func (r *resolver) judgePair() {
	c, b := r.Clang, r.Bitcode
	both := []string{r.DescribeClang(), "bitcode in " + b.Dir}
	if b.Producer != "" {
		both[1] += ", written by LLVM " + b.Producer
	}
	switch {
	case !reads(c.Major, b):
		r.Findings.Error(finding.BitcodeMismatch, fmt.Sprintf("clang %d cannot read bitcode from LLVM %d", c.Major, b.LLVM()),
			fmt.Sprintf("%s, or install clang %d", r.request.PairCure(), b.LLVM()), both...)
	case c.Major != 0 && c.Major < OldestClang || path.Base(c.Prefix()) == "hcc":
		r.Findings.Warn(finding.Unsupported, fmt.Sprintf("device code cannot be compiled: that needs clang %d (ROCm 3.5) or later", OldestClang),
			"use a newer ROCm; host code builds with this one", both[0])
	case c.Answer.Refusal != "" && len(b.Processors()) > 0:
		r.Findings.Error(finding.BitcodeMismatch, "clang needs device libraries that the bitcode directory lacks", r.request.PairCure(), both...)
	case c.CodeObject > 4 && !b.Has(install.ABI(c.CodeObject)):
		r.lowerCodeObject(both)
	}
}

// lowerCodeObject handles a clang whose default code-object version is newer than the bitcode.
func (r *resolver) lowerCodeObject(both []string) {
	c := r.Clang
	missing := r.Bitcode.File(install.ABI(c.CodeObject))
	for lower := c.CodeObject - 1; lower >= 4; lower-- {
		if r.Bitcode.Has(install.ABI(lower)) {
			r.Findings.Warn(finding.CodeObject,
				fmt.Sprintf("clang defaults to code object %d, and %s is missing; compiling with -mcode-object-version=%d", c.CodeObject, missing, lower),
				"pass that flag wherever else this clang is used, or use the install's own", both...)
			c.CodeObject, c.Forced = lower, true
			return
		}
	}
}
