package repository

import (
	"slices"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
)

// builder collects the files and links of one repository. Both maps are keyed by the path in the repository.
type builder struct {
	*config.Config
	place placement.Placement
	h     *host.Host
	files map[string]string
	links map[string]string
	table ComponentTable
	// components are the built-in components and those that rocm.library added.
	components []config.Component
	surveys    map[string]host.Survey
	// includes holds the entries of the install's include directories, merged. runtime maps each component to the files
	// that it needs at run time.
	includes []install.Entry
	runtime  map[string][]install.Runtime
}

func newBuilder(h *host.Host, c *config.Config, place placement.Placement, table ComponentTable) *builder {
	return &builder{Config: c, place: place, h: h, table: table, surveys: map[string]host.Survey{}, files: map[string]string{}, links: map[string]string{}}
}

// readComponents finds the library, headers and run-time files of each wanted component.
func (b *builder) readComponents(wanted func(*install.Component) bool) {
	b.Install, b.runtime = b.Install.WithRows(b.table.rows), map[string][]install.Runtime{}
	for _, row := range b.Install.Rows() {
		i := slices.IndexFunc(b.Components, func(c config.Component) bool { return c.Name == row.Name })
		switch {
		case !wanted(row):
		case i >= 0 && b.Components[i].Group != "":
			b.components = append(b.components, config.Component{Component: row, Group: b.Components[i].Group})
		default:
			b.components = append(b.components, config.Component{Component: row, Library: b.Install.Library(row), IncludeDir: b.Install.IncludeDir(row)})
			b.runtime[row.Name] = b.Install.Runtime(row)
		}
	}
}

func (b *builder) build() {
	b.readComponents(func(*install.Component) bool { return true })
	b.includes = b.Install.Includes()
	b.linkInstall()
	b.refuseForeignHeaders()
	driverSettings := DriverSettings(b.Config, b.place)
	driverSettings.Mangling = b.ManglingFlags(b.h)
	b.files[HeaderFile] = render.Header(b.Config, b.place.RunTimeRoot(b.Install.Root()))
	b.files[ConfigFile] = b.configValues(driverSettings).bzl(b.Config, b.place)
	b.files["summary.txt"] = render.Style{}.Table(render.Summary(b.Config))
	b.splitDirectoryLinks()
	driverSettings.HeaderView = b.headerView()
	b.files["crosstool/clang/bin/"+toolkit.SettingsName] = render.JSON(driverSettings, "  ")
}

// survey lists a directory recursively, and caches the result, since many libraries share one.
func (b *builder) survey(dir string) host.Survey {
	if _, known := b.surveys[dir]; !known {
		b.surveys[dir] = b.h.Survey(dir)
	}
	return b.surveys[dir]
}

// watchList returns the variables and files that were read and that the rule must watch.
func (b *builder) watchList() host.Inputs {
	inputs := b.h.Inputs()
	inputs.Paths = slices.DeleteFunc(inputs.Paths, func(p string) bool { return !b.place.Watches(p) || !validForBazel(p) })
	return inputs
}
