package hip

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/cuda"
	"rules_rocm/internal/tables/clangopt"
)

// translateFromNVCC turns a CUDA rule's options into clang's. nvcc's host compiler also preprocesses device code, so
// those of its options that change what a source means go to both sides.
func (r *request) translateFromNVCC() error {
	both, forHost, err := cuda.Translate(r.copts)
	device, moreForHost, deviceErr := cuda.Translate(r.deviceCopts)
	const meaning = clangopt.Macro | clangopt.SearchDir | clangopt.ForcedInclude | clangopt.SameInEveryPass
	host := clangopt.Parse(slices.Concat(forHost, moreForHost, r.hostCopts))
	r.copts, r.deviceCopts = slices.Concat(cuda.Lenient, both, host.With(meaning).Words()), device
	r.hostCopts = host.Without(meaning).Words()
	return errors.Join(err, deviceErr)
}

// cudaHeaders writes the directory of one CUDA library's headers. The arguments after "--" are ROCm's.
type cudaHeaders struct {
	library string
	arch    int
}

func (v *cudaHeaders) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.library, "library", "", "the library's label")
	flags.IntVar(&v.arch, "arch", 0, "the compute capability, such as 61")
}

// standIn matches the header that stands for one on a remote executor.
var standIn = regexp.MustCompile(`\A#include "(/[^"]*)"\n\z`)

func (v *cudaHeaders) run(a *action) error {
	i := slices.IndexFunc(cuda.Libraries(), func(l cuda.Library) bool { return l.Name == v.library })
	if i < 0 {
		return fmt.Errorf("%s is no library of CUDA: the rules and rocm_config are of different releases", v.library)
	}
	rocm := map[string]string{}
	for _, file := range a.args {
		text, err := os.ReadFile(file)
		if match := standIn.FindSubmatch(text); match != nil {
			text, err = os.ReadFile(string(match[1]))
		}
		if err != nil {
			return err
		}
		_, name, _ := strings.Cut(file, "/rocm/rocm/include/")
		rocm[name] = string(text)
	}
	for name, text := range cuda.Libraries()[i].Headers(rocm, v.arch) {
		if err := writeFile(path.Join(a.output, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
