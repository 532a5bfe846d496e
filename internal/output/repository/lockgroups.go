package repository

import (
	"maps"
	"slices"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/lockfile"
	"rules_rocm/internal/format/starlark"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/finding"
)

// lazyGroup is what a locked toolkit's repository knows of a group of libraries without fetching it.
type lazyGroup struct {
	// repository is the canonical name of the group's repository, and needs are the groups whose headers it depends on.
	repository string
	needs      []string
	// rpaths are the linkopts by which a program finds its libraries.
	rpaths []string
}

func (g lazyGroup) bzl() starlark.Value {
	return starlark.Struct(stringField("repository", g.repository), listField("needs", g.needs), listField("rpaths", g.rpaths))
}

func (b *builder) lazyGroups() map[string]lazyGroup {
	groups := map[string]lazyGroup{}
	if b.Lock == nil {
		return groups
	}
	for name, group := range b.Lock.Groups {
		if name != lockfile.Core {
			place := b.place.OfGroup(name)
			groups[name] = lazyGroup{place.Repository, group.Needs, escapeForAttribute(b.rpathFlags(place.Rpaths(nil, b.runfilesLibDir()).Always)...)}
		}
	}
	return groups
}

// BuildGroup returns the reply for the repository of one group of a locked toolkit. It has only that group's headers,
// but it links each library beside all its dependencies from any group, since the libraries find those through $ORIGIN.
func BuildGroup(h *host.Host, c *config.Config, place placement.Placement, table ComponentTable, group string) Reply {
	b := newBuilder(h, c, place, table)
	if !c.Findings.Failed() {
		b.buildGroup(group)
		c.Findings = slices.Concat(config.ReadErrors(h.Faults()), c.Findings).Distinct()
	}
	reply := ErrorReply(c.Findings.Only(finding.Error)) // The toolkit's main repository has printed the warnings.
	if reply.Repository = place.Repository; reply.Error == "" {
		reply.Files, reply.Links, reply.Watch = b.files, b.links, b.watchList()
	}
	return reply
}

func (b *builder) buildGroup(group string) {
	b.readComponents(func(row *install.Component) bool { return b.Lock.Libraries[row.Name].Group == group })
	b.includes = install.Open(b.h, b.Install.Root()).Includes()
	b.linkHeadersAndLibraries()
	libraries := map[string]library{}
	for _, c := range b.components {
		l := b.library(c)
		l.deps, l.defines = nil, nil // The forwarding target in the main repository has these.
		if c.Library.Exists() && slices.ContainsFunc(append(b.Lock.Groups[group].Needs, group), func(name string) bool { return b.Lock.Groups[name].ByTarget }) {
			l.lockedTargets, l.lockCommand = b.Lock.Targets, b.Lock.Command()
		}
		libraries[c.Name] = l
	}
	bare := slices.Clone(b.Compat.BareIncludes)
	for _, name := range slices.Sorted(maps.Keys(b.Compat.BareIncludesOf)) {
		bare = union(bare, b.Compat.BareIncludesOf[name])
	}
	bare = slices.DeleteFunc(bare, func(name string) bool { _, inGroup := libraries[name]; return !inGroup })
	b.files[ConfigFile] = starlark.File("Written by rocm_config.",
		listField("INCLUDES", b.includeDirs(bare)),
		starlark.Set("LIBRARIES", starlark.Dict(libraries, library.bzl)),
		listField("UNWANTED_KERNELS", b.unwantedKernels()),
	)
	b.splitDirectoryLinks()
}
