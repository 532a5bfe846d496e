package render

import (
	"encoding/json"
	"strings"

	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// Schema is the version of the JSON formats. Adding a key does not change it.
const Schema = 1

// Document is the output of "show --format=json". What was not found is null.
type Document struct {
	Schema       int                  `json:"schema"`
	Usable       bool                 `json:"usable"`
	Install      *Install             `json:"install"`
	Release      *Release             `json:"rocm"`
	Components   map[string]Component `json:"components"`
	Bitcode      *Bitcode             `json:"bitcode"`
	Compiler     *Compiler            `json:"compiler"`
	HostCompiler *Compiler            `json:"host_compiler"`
	GPUs         []GPU                `json:"gpus"`
	Targets      []string             `json:"targets"`
	TargetsFrom  string               `json:"targets_from"`
	Findings     finding.List         `json:"findings"`
}

// Install is where ROCm is.
type Install struct {
	Root     string   `json:"root"`
	Prefixes []string `json:"prefixes"`
	From     string   `json:"from"`
}

// Release is the ROCm release.
type Release struct {
	Version string `json:"version"`
	Number  int    `json:"number"`
	Derived bool   `json:"derived"`
	From    string `json:"from"`
}

// Component is HIP or one of ROCm's libraries.
type Component struct {
	Usable     bool   `json:"usable"`
	Version    string `json:"version"`
	Number     int    `json:"number"`
	Header     string `json:"header"`
	IncludeDir string `json:"include_dir"`
	Library    string `json:"library"`
	Soname     string `json:"soname"`
}

// Bitcode is the device libraries.
type Bitcode struct {
	Dir      string `json:"dir"`
	Suffix   string `json:"suffix"`
	Producer string `json:"producer"`
	From     string `json:"from"`
}

// Compiler is clang or the host compiler.
type Compiler struct {
	Path        string `json:"path"`
	Name        string `json:"name"`
	Probed      bool   `json:"asked"`
	ResourceDir string `json:"resource_dir,omitempty"`
	CodeObject  int    `json:"code_object,omitempty"`
	From        string `json:"from"`
}

// GPU is one GPU or partition.
type GPU struct {
	Node      int    `json:"node"`
	Processor string `json:"processor"`
	RunsAs    string `json:"runs_as"`
	Kind      string `json:"kind"`
	Hidden    bool   `json:"hidden"`
	LeftOut   string `json:"left_out"`
	From      string `json:"from"`
}

// NewDocument converts a configuration to its JSON form.
func NewDocument(c *config.Config) Document {
	d := Document{
		Schema: Schema, Usable: !c.Findings.Failed(), Components: map[string]Component{}, GPUs: []GPU{},
		Targets: gfx.Strings(c.Targets), TargetsFrom: Origin(c.TargetsFrom), Findings: c.Findings.WorstFirst(),
	}
	if c.Install != nil {
		d.Install = &Install{c.Install.Root(), c.Install.Prefixes, Origin(c.InstallFrom)}
	}
	if r := c.Release; r.Number != 0 {
		d.Release = &Release{r.String(), r.Number, r.Derived(), Origin(r.From)}
	}
	for _, part := range c.Components {
		d.Components[part.Name] = Component{
			part.Usable(), versionOf(part), part.Number, part.Found.From, part.IncludeDir, part.Library.Path, part.Library.Soname,
		}
	}
	if b := c.Bitcode; b != nil {
		d.Bitcode = &Bitcode{b.Dir, b.Suffix, b.Producer, Origin(c.BitcodeFrom)}
	}
	if cc := c.Clang; cc != nil {
		d.Compiler = &Compiler{cc.Path, cc.Title(), cc.Probed, cc.ResourceDir, cc.CodeObject, Origin(cc.From)}
	}
	if cc := c.HostCompiler; cc != nil {
		d.HostCompiler = &Compiler{Path: cc.Path, Name: cc.Title(), Probed: cc.Probed, From: Origin(cc.From)}
	}
	for _, g := range c.GPUs {
		d.GPUs = append(d.GPUs, GPU{g.Node, g.Processor, g.RunsAs, g.Kind.String(), g.Hidden, g.LeftOut, g.From})
	}
	return d
}

// versionOf returns a component's version, or "" if it is absent or malformed.
func versionOf(c config.Component) string {
	if !c.Found.Exists() || c.Found.Err != nil {
		return ""
	}
	return c.Found.String()
}

// JSON encodes a value, and ends it with a newline. An empty indent gives a single line.
func JSON[T any](value T, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only a programming error, such as a channel in value, gets here.
	}
	return text.String()
}
