package repository

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
)

// headersTarget is the target with all of ROCm's headers. rocm.library may add includes and defines to it.
const headersTarget = "rocm_headers"

// userLibrary holds the attributes of one rocm.library. It adds a component to the built-in table, or extends one.
type userLibrary struct {
	Name     string   `json:"name"`
	Soname   string   `json:"soname"`
	Headers  []string `json:"headers"`
	Includes []string `json:"includes"`
	Defines  []string `json:"defines"`
	Deps     []string `json:"deps"`
	Data     []string `json:"data"`
}

// ComponentTable is the built-in table of components, with the workspace's rocm.library tags merged in.
type ComponentTable struct {
	rows []*install.Component
	// headers and data map a component to the paths that rocm.library listed, which the install must have.
	headers, data map[string][]string
}

// ParseLibraries reads the value of --libraries: a JSON list of rocm.library's attributes, or "". The error lists every
// mistake.
func ParseLibraries(text string) (ComponentTable, error) {
	t := ComponentTable{headers: map[string][]string{}, data: map[string][]string{}}
	if text == "" {
		return t, nil
	}
	var additions []userLibrary
	if err := json.Unmarshal([]byte(text), &additions); err != nil {
		return t, fmt.Errorf("the libraries are not a list of rocm.library's attributes: %w", err)
	}
	t.rows = install.Components()
	var problems []error
	for _, a := range additions {
		for _, problem := range t.add(a) {
			problems = append(problems, fmt.Errorf("the library %q: %s", a.Name, problem))
		}
	}
	for _, row := range t.rows {
		for _, dep := range row.Deps {
			if t.row(dep) == nil && dep != smiTarget {
				problems = append(problems, fmt.Errorf("the library %q: deps has %q, which is not a library in //rocm: correct it, or add that one too", row.Name, dep))
			}
		}
		if t.dependsOn(row.Name, row.Name, map[string]bool{}) {
			problems = append(problems, fmt.Errorf("the library %q depends on itself: remove one of the deps that lead back to it", row.Name))
		}
	}
	return t, errors.Join(problems...)
}

func (t *ComponentTable) row(name string) *install.Component {
	if i := slices.IndexFunc(t.rows, func(c *install.Component) bool { return c.Name == name }); i >= 0 {
		return t.rows[i]
	}
	return nil
}

func (t *ComponentTable) dependsOn(from, to string, seen map[string]bool) bool {
	row := t.row(from)
	if row == nil || seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(row.Deps, func(dep string) bool { return dep == to || t.dependsOn(dep, to, seen) })
}

// add merges a userLibrary into a copy of its row, and returns what is wrong with it.
func (t *ComponentTable) add(a userLibrary) (problems []string) {
	row := install.Component{Name: a.Name, Title: a.Name}
	if old := t.row(a.Name); old != nil {
		row = *old
		t.rows[slices.Index(t.rows, old)] = &row
	} else {
		t.rows = append(t.rows, &row)
	}
	paths := func(attribute, root string, values []string, valid func(string) bool) (clean []string) {
		for _, value := range values {
			p := strings.TrimSuffix(value, "/")
			if attribute != "data" {
				p = strings.TrimPrefix(p, "include/")
			}
			if !fs.ValidPath(p) || p == "." || !valid(p) {
				problems = append(problems, fmt.Sprintf("%s has %q: give a path below %s", attribute, value, root))
			}
			clean = append(clean, p)
		}
		return clean
	}
	plain := func(p string) bool { return validInLabel(p) && !strings.Contains(p, "*") }
	headers := paths("headers", `the install's include directory, such as "foo" or "foo.h"`, a.Headers, plain)
	row.SearchDirs = union(row.SearchDirs, paths("includes", `the install's include directory, such as "foo/detail"`, a.Includes, plain))
	data := paths("data", `the install's root, such as "share/foo", with "*" only in its last component`, a.Data, func(p string) bool {
		return validForBazel(p) && !strings.Contains(path.Dir(p), "*") && !strings.Contains(p, "**")
	})
	for _, p := range slices.Concat(headers, row.SearchDirs) {
		top, _, _ := strings.Cut(p, "/")
		row.Includes = union(row.Includes, []string{top})
	}
	row.Opens, t.data[a.Name], t.headers[a.Name] = union(row.Opens, data), union(t.data[a.Name], data), union(t.headers[a.Name], headers)

	for _, define := range a.Defines {
		if !regexp.MustCompile(`^[A-Za-z_]\w*($|=|\()`).MatchString(define) || !validForBazel(define) {
			problems = append(problems, fmt.Sprintf(`defines has %q: write "NAME" or "NAME=VALUE"`, define))
		}
	}
	row.Defines = union(row.Defines, a.Defines)
	for _, dep := range a.Deps {
		if dep = strings.TrimPrefix(dep, ":"); dep != headersTarget { // Every library depends on it already.
			row.Deps = union(row.Deps, []string{strings.NewReplacer("hip_runtime", install.HIP, "rocprofiler-sdk", "rocprofiler_sdk").Replace(dep)})
		}
	}
	switch stem := strings.TrimSuffix(a.Soname, ".so"); {
	case a.Name == headersTarget && (stem != "" || len(a.Deps)+len(a.Data) > 0):
		problems = append(problems, "it takes only headers, includes and defines: put the rest in a library of another name")
	case stem == "" || slices.Contains(row.Libraries, stem):
	case !validInLabel(stem) || strings.Contains(stem, "/") || strings.Contains(stem, ".so") || !strings.HasPrefix(stem, "lib"):
		problems = append(problems, fmt.Sprintf(`soname is %q: give the file's name with no directory and no version, such as "libfoo"`, a.Soname))
	case row.Libraries != nil:
		problems = append(problems, fmt.Sprintf("soname is %q, and its library is %s already: leave soname out, or choose another name", a.Soname, row.Libraries[0]))
	default:
		row.Libraries = []string{stem}
	}
	return problems
}

// union returns a new list of the words of both, in order and without repeats.
func union(list, more []string) []string {
	list = slices.Clone(list)
	for _, word := range more {
		if !slices.Contains(list, word) {
			list = append(list, word)
		}
	}
	return list
}

// missingUserFiles lists the files that rocm.library named for a component and that the install lacks. A glob may match
// nothing, since one workspace is built against many releases.
func (b *builder) missingUserFiles(c *install.Component) []string {
	var lacks []string
	for _, header := range b.table.headers[c.Name] {
		if b.Install.IncludeDir(&install.Component{Includes: []string{header}, Folder: c.Folder}) == "" {
			lacks = append(lacks, "no "+path.Join(b.place.ActionPath(b.Install.Root()), "include", header))
		}
	}
	for _, data := range b.table.data[c.Name] {
		if !strings.Contains(data, "*") && len(b.Install.Matches(c, data)) == 0 {
			lacks = append(lacks, "no "+path.Join(b.place.ActionPath(b.Install.Root()), data))
		}
	}
	return lacks
}
