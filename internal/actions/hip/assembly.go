package hip

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/gfx"
)

var (
	targetDirective  = regexp.MustCompile(`(?m)^[ \t\x{feff}]*\.amdgcn_target[ \t]+"[^"]*?-(gfx[^"]*)"`)
	versionDirective = regexp.MustCompile(`(?m)^[ \t]*\.amdhsa_code_object_version[ \t]+(\d)|amdhsa\.version:\s*(?:\[\s*1\s*,|-\s*1\s*-)\s*(\d)`)
	gpuAssembly      = regexp.MustCompile(`(?m)^[ \t]*(?:\.amdgcn_target|\.amdhsa_kernel|s_endpgm)\b`)
)

// checkAssembly refuses a GPU's assembly among the files after "--", which would go to the host's assembler.
type checkAssembly struct{}

func (*checkAssembly) declare(*pflag.FlagSet) {}

func (*checkAssembly) run(a *action) error {
	for _, name := range a.args {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if gpuAssembly.Match(text) {
			return problem.New(fmt.Errorf("%s is assembly for a GPU, and that of a hip_library is for the host", name),
				"put it in a hip_code_object. With its attribute symbol, a program can link the result and give it to hipModuleLoadData")
		}
	}
	return os.WriteFile(a.output, nil, 0o666)
}

// gather makes each GPU target's code object from assembly and prebuilt files, each of which names its own target.
type gather struct {
	request
	label          string
	files, outputs []string
}

func (v *gather) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	flags.StringVar(&v.label, "label", "", "the target")
	flags.StringArrayVar(&v.files, "file", nil, "assembly, a code object or a bundle")
	flags.StringArrayVar(&v.outputs, "code-object", nil, "the output for the --target at the same position")
}

// A piece is one file's code for one GPU target: either assembly or a code object.
type piece struct {
	file           string
	assembly, code []byte
}

func (v *gather) run(a *action) error {
	if err := v.load(a.args); err != nil {
		return err
	}
	pieces := map[string][]piece{}
	for _, file := range v.files {
		if err := v.read(a, file, pieces); err != nil {
			return fmt.Errorf("%s: %s: %w", v.label, file, err)
		}
	}
	has := slices.Sorted(maps.Keys(pieces))
	for i, id := range v.targetIDs {
		wanted, _ := gfx.Parse(id) // load has checked it
		var chosen []piece
		for _, serving := range slices.DeleteFunc(slices.Clone(has), func(other string) bool { return servingTarget([]string{other}, wanted) == "" }) {
			chosen = append(chosen, pieces[serving]...)
		}
		if chosen == nil {
			return problem.New(fmt.Errorf("%s has no file for %s, only for %s", v.label, id, strings.Join(has, ", ")),
				"add one, or narrow the GPU targets with only_targets")
		}
		if err := withScratch(v.outputs[i], func(scratch string) error { return v.join(a, chosen, id, v.outputs[i], scratch) }); err != nil {
			return err
		}
	}
	return nil
}

// includeFlags are the rule's macros and include directories.
func (v *gather) includeFlags() []string {
	return v.ruleOptions().With(clangopt.Macro | clangopt.SearchDir).Words()
}

func (v *gather) read(a *action, file string, pieces map[string][]piece) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if path.Ext(file) == ".S" {
		result, err := v.Command(slices.Concat([]string{v.Clang, "-E", "-nostdinc", "--target=amdgcn-amd-amdhsa", "-nogpulib", file}, v.includeFlags())...).Run()
		if err := a.report(result, err); err != nil {
			return err
		}
		content = []byte(result.Stdout)
	} else if path.Ext(file) != ".s" {
		code, err := codeobject.CodeByTarget(content)
		for target, object := range code {
			pieces[target] = append(pieces[target], piece{file: file, code: object})
		}
		if err == nil && len(code) == 0 {
			err = errors.New("it holds no code for AMD GPUs")
		}
		return err
	}
	match := targetDirective.FindSubmatch(content)
	if match == nil {
		return problem.New(errors.New("it does not name its GPU target"), `start it with a line such as .amdgcn_target "amdgcn-amd-amdhsa--gfx90a"`)
	}
	target, err := gfx.Parse(string(match[1]))
	pieces[target.String()] = append(pieces[target.String()], piece{file: file, assembly: content})
	return err
}

// join writes the code object of one GPU target.
func (v *gather) join(a *action, pieces []piece, target, output, scratch string) error {
	if i := slices.IndexFunc(pieces, func(p piece) bool { return p.assembly == nil }); i >= 0 && len(pieces) > 1 {
		return problem.New(fmt.Errorf("%s: %s and %s are both for %s, and a prebuilt code object cannot be linked with more", v.label, pieces[i].file, pieces[1-min(i, 1)].file, target),
			"give each a hip_code_object of its own")
	} else if i >= 0 {
		return os.WriteFile(output, pieces[0].code, 0o666)
	}
	link := []string{v.Tools.Linker, "-flavor", "gnu", "--no-undefined", "-shared", "-o", output}
	for i, p := range pieces {
		source, object := path.Join(scratch, fmt.Sprint(i, ".s")), path.Join(scratch, fmt.Sprint(i, ".o"))
		text := fmt.Sprintf("# 1 %q\n%s", p.file, strings.TrimPrefix(string(p.assembly), "\ufeff"))
		call := slices.Concat([]string{v.Clang, "-c", source, "-o", object, "-Qunused-arguments", "-I.", "-I" + path.Dir(p.file)}, v.includeFlags(), assemblerFlags(v.Settings, p.assembly))
		if err := errors.Join(os.WriteFile(source, []byte(text), 0o666), a.report(v.Command(call...).Run())); err != nil {
			return err
		}
		link = append(link, object)
	}
	return a.report(v.Command(link...).Run())
}

// assemblerFlags repeat what some assembly says of its target and its version of code object, since the assembler checks both.
func assemblerFlags(s *toolkit.Settings, assembly []byte) []string {
	flags := []string{"--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=" + string(targetDirective.FindSubmatch(assembly)[1])}
	switch match := versionDirective.FindSubmatch(assembly); {
	case match != nil && match[1] != nil:
		return append(flags, "-mcode-object-version="+string(match[1]))
	case strings.Contains(flags[2], "-generic"):
		return append(flags, fmt.Sprint("-mcode-object-version=", gfx.GenericCodeObject))
	case match != nil && string(match[2]) == "1":
		return append(flags, "-mcode-object-version=4")
	case match != nil:
		return append(flags, "-mcode-object-version=5")
	case s.CodeObject != 0:
		return append(flags, fmt.Sprint("-mcode-object-version=", s.CodeObject))
	}
	return flags
}
