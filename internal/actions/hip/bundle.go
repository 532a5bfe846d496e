package hip

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// A bundleLayout is how a clang names and orders the entries of a bundle. That differs between its releases and its offload drivers.
type bundleLayout struct {
	HostEntry    string `json:"host_entry"`    // such as "host-x86_64-unknown-linux"
	DevicePrefix string `json:"device_prefix"` // such as "hipv4-amdgcn-amd-amdhsa--"
	IsDescending bool   `json:"descending"`
}

// probeBundle learns the layout from what a plain call writes for two GPU targets.
type probeBundle struct {
	withToolkit
	translationFile string
}

func (v *probeBundle) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	flags.StringVar(&v.translationFile, "translation", "", "the output of translate")
}

func (v *probeBundle) run(a *action) error {
	const secondTarget = "gfx906"
	host, err := readJSON[translation](v.translationFile)
	if err := errors.Join(err, v.loadForDeviceCode()); err != nil {
		return err
	}
	return withScratch(a.output, func(scratch string) error {
		source, object := path.Join(scratch, "probe.hip"), path.Join(scratch, "probe.o")
		if err := os.WriteFile(source, []byte("__attribute__((device)) int probe;\n"), 0o666); err != nil {
			return err
		}
		cmd := v.Command(slices.Concat([]string{v.Clang, "-no-canonical-prefixes", "-nogpuinc", "-nogpulib", "-w"}, host.Target,
			toolkit.TargetFlags([]string{probeTarget, secondTarget}), []string{"-c", source, "-o", object})...)
		cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
		if _, err := cmd.Output(); err != nil {
			return err
		}
		data, err := os.ReadFile(object)
		if err != nil {
			return err
		}
		entries, err := codeobject.Entries(data)
		if err != nil || len(entries) != 3 {
			return problem.New(fmt.Errorf("%s writes an offload bundle that the rules do not know (%w)", v.Clang, err), "set split = False")
		}
		prefix, _, _ := strings.Cut(entries[1].ID, "gfx")
		return writeJSON(a.output, bundleLayout{entries[0].ID, prefix, entries[1].Target == secondTarget})
	})
}

// bundle joins a code object for each GPU target into an offload bundle. With --host-object, it puts that into the object.
type bundle struct {
	withToolkit
	layoutFile, hostObject, label string
	targets, codeObjects, copts   []string
	compresses, isNarrowed        bool
}

func (v *bundle) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	flags.StringVar(&v.layoutFile, "layout", "", "the output of probe-bundle")
	flags.StringVar(&v.hostObject, "host-object", "", "a host object with a placeholder for the bundle")
	flags.StringVar(&v.label, "label", "", "what messages call the code")
	flags.StringArrayVar(&v.targets, "target", nil, "a GPU target")
	flags.StringArrayVar(&v.codeObjects, "code-object", nil, "the code for the --target at the same position")
	flags.StringArrayVar(&v.copts, "copt", nil, "an option of the compile")
	flags.BoolVar(&v.isNarrowed, "narrowed", false, "only_targets has left some of the build's GPU targets out")
	flags.BoolVar(&v.compresses, "compress", false, "compress the bundle")
}

func (v *bundle) run(a *action) error {
	layout, err := readJSON[bundleLayout](v.layoutFile)
	if err := errors.Join(err, v.load()); err != nil {
		return err
	}
	compression, err := v.compressionFlags()
	if err != nil {
		return err
	}
	return withScratch(a.output, func(scratch string) error {
		ids, files, err := v.entries(layout, scratch)
		if err == nil && compression != nil {
			files, err = v.runBundler(a, ids, files, compression, scratch)
		}
		if err != nil {
			return err
		}
		return withContents(files, func(contents []codeobject.Content) error {
			if compression == nil {
				contents[0] = codeobject.Bundled(ids, slices.Clone(contents))
			}
			if v.hostObject == "" {
				return writeContent(a.output, contents[0])
			}
			if err := attach(v.hostObject, contents[0], a.output); err != nil {
				return problem.New(fmt.Errorf("cannot put the device code into %s: %w", v.hostObject, err), "build with --features=-hip_parallel_host")
			}
			return nil
		})
	})
}

// entries returns the ID and the file of each entry, in the bundle's order. It refuses a code object whose own target is not that of its entry.
func (v *bundle) entries(layout bundleLayout, scratch string) (ids, files []string, err error) {
	targets := slices.Sorted(slices.Values(v.targets))
	if layout.IsDescending {
		slices.Reverse(targets)
	}
	ids, files = []string{layout.HostEntry}, []string{os.DevNull}
	if v.isNarrowed {
		files[0] = path.Join(scratch, "mark")
		err = os.WriteFile(files[0], []byte(codeobject.OnlyTargetsMark), 0o666)
	}
	for _, target := range targets {
		name := v.codeObjects[slices.Index(v.targets, target)]
		ids, files = append(ids, layout.DevicePrefix+target), append(files, name)
		err = errors.Join(err, withFile(name, func(code io.ReaderAt, size int64) error {
			if actual := codeobject.Mislabelled(target, code, size); actual != "" {
				return problem.New(fmt.Errorf("%s: the code that was compiled for %s is code for %s", v.label, target, actual),
					"remove the option that chooses another processor, and use the targets attribute")
			}
			return nil
		}))
	}
	return ids, files, err
}

// compressionFlags returns the options that make the bundler compress, or nil if the bundle stays plain.
func (v *bundle) compressionFlags() ([]string, error) {
	appended, err := v.AppendedToCompile(toolkit.ProcessEnv)
	options := append(clangopt.Parse(v.copts), appended...).With(clangopt.Bundling)
	if v.compresses {
		options = slices.Insert(options, 0, clangopt.One("--offload-compress"))
	}
	if err != nil || !options.Enabled("--offload-compress", "--no-offload-compress") || !v.Compresses() {
		return nil, err
	}
	flags := []string{"-compress"}
	for _, word := range options.Words() {
		if level, ok := strings.CutPrefix(word, "--offload-compression-level="); ok {
			flags = []string{"-compress", "-compression-level=" + level}
		}
	}
	return flags, nil
}

// runBundler returns a list of the one file that it writes.
func (v *bundle) runBundler(a *action, ids, files, flags []string, scratch string) ([]string, error) {
	output := path.Join(scratch, "bundle")
	call := append([]string{v.Tools.Bundler, "-type=o", fmt.Sprint("-bundle-align=", codeobject.BundleAlignment), "-output=" + output}, flags...)
	for _, file := range files {
		call = append(call, "-input="+file)
	}
	return []string{output}, a.report(v.Command(append(call, "-targets="+strings.Join(ids, ","))...).Run())
}

// attach writes a host object with a bundle in the place of its own.
func attach(hostObject string, bundle codeobject.Content, output string) error {
	object, err := os.ReadFile(hostObject)
	if err != nil {
		return err
	}
	attached, err := codeobject.AttachBundle(object, bundle)
	if err == nil {
		err = writeContent(output, attached)
	}
	if err != nil {
		return err
	}
	return patch(output, codeobject.MarkBundleLarge)
}
