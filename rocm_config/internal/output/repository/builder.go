package repository

import (
	"slices"

	"rules_rocm/rocm_config/internal/actions/driver"
	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
)

// builder is a reply in the making.
type builder struct {
	*config.Config
	place placement.Placement
	h     *host.Host
	files map[string]string
	links map[string]string
	table Table
	// components are the configuration's, and those that the workspace added.
	components []config.Component
	surveys    map[string]host.Survey
	// includes is the install's merged include directory, and runtime what each component needs when it runs.
	includes []install.Entry
	runtime  map[string][]install.Runtime
}

func newBuilder(h *host.Host, c *config.Config, place placement.Placement, table Table) *builder {
	return &builder{Config: c, place: place, h: h, table: table, surveys: map[string]host.Survey{}, files: map[string]string{}, links: map[string]string{}}
}

// readComponents finds the files of those rows of the workspace's table that this repository has targets for.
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
	b.layOutView()
	driverSettings := DriverSettings(b.Config, b.place)
	b.files[HeaderFile] = render.Header(b.Config, b.place.RunTimeRoot(b.Install.Root()))
	b.files[ConfigFile] = b.values(driverSettings).bzl(b.Config, b.place)
	b.files["summary.txt"] = render.Style{}.Table(render.Summary(b.Config))
	b.separateLinks()
	driverSettings.HeaderView = b.headerView()
	b.files["crosstool/clang/bin/"+driver.SettingsName] = render.JSON(driverSettings, "  ")
}

// survey walks a directory once, however many libraries need it.
func (b *builder) survey(dir string) host.Survey {
	if _, known := b.surveys[dir]; !known {
		b.surveys[dir] = b.h.Survey(dir)
	}
	return b.surveys[dir]
}

// inputs returns what was read and what the rule must watch of it.
func (b *builder) inputs() host.Inputs {
	inputs := b.h.Inputs()
	inputs.Paths = slices.DeleteFunc(inputs.Paths, func(p string) bool { return !b.place.Watches(p) || !carriable(p) })
	return inputs
}
