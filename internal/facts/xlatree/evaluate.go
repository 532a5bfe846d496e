package xlatree

import (
	"fmt"
	"path"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/bazelbuild/buildtools/labels"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Limits on the evaluation of a list of downloads. The largest real one takes a hundredth of each.
const (
	maxSteps     = 2_000_000
	maxAllocated = 128 << 20
)

// evaluate runs a .bzl file of the tree, and returns its globals. It may load the files beside it.
func (t Tree) evaluate(file string) (starlark.StringDict, error) {
	loaded := map[string]starlark.StringDict{}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.Load = func(thread *starlark.Thread, label string) (starlark.StringDict, error) {
		name := path.Join(path.Dir(file), labels.Parse(label).Target)
		if globals, isKnown := loaded[name]; isKnown && globals == nil {
			return nil, fmt.Errorf("%s loads itself", name)
		} else if isKnown {
			return globals, nil
		}
		loaded[name] = nil
		// Bazel's other names are an error only if the code that has them runs.
		isBazels := func(name string) bool { return !starlark.Universe.Has(name) }
		_, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{}, name, t(name), isBazels)
		if err != nil {
			return nil, err
		}
		loaded[name], err = program.Init(thread, starlark.StringDict{"struct": starlark.NewBuiltin("struct", starlarkstruct.Make)})
		return loaded[name], err
	}
	thread.SetMaxExecutionSteps(maxSteps)
	var globals starlark.StringDict
	start, done := allocated(), make(chan error, 1)
	go func() {
		var err error
		globals, err = thread.Load(thread, ":"+path.Base(file))
		done <- err
	}()
	// A few lines can double a string until no memory is left. Starlark heeds no limit between jumps, so such an
	// evaluation is left behind, and ends with the process.
	for allocated()-start < maxAllocated {
		select {
		case err := <-done:
			return globals, err
		case <-time.After(time.Millisecond):
		}
	}
	return nil, fmt.Errorf("%s takes more than the limit of %d MiB", file, maxAllocated>>20)
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// field returns a field of a struct or an entry of a dictionary, or nil.
func field(record starlark.Value, name string) starlark.Value {
	if record, isStruct := record.(*starlarkstruct.Struct); isStruct {
		value, _ := record.Attr(name) // the only error is that it has none
		return value
	}
	return entries(record)[name]
}

// text returns a field that is a string, or "".
func text(record starlark.Value, name string) string {
	value, _ := starlark.AsString(field(record, name))
	return value
}

// elements returns the elements of the fields that are lists.
func elements(record starlark.Value, names ...string) []starlark.Value {
	var all []starlark.Value
	for _, name := range names {
		if list, isList := field(record, name).(*starlark.List); isList {
			all = slices.AppendSeq(all, list.Elements())
		}
	}
	return all
}

// entries returns a dictionary's values by their keys, which are strings.
func entries(value starlark.Value) map[string]starlark.Value {
	all := map[string]starlark.Value{}
	if dict, isDict := value.(*starlark.Dict); isDict {
		for key, entry := range dict.Entries() {
			name, _ := starlark.AsString(key)
			all[name] = entry
		}
	}
	return all
}
