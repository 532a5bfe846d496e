package apidoc

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of Bazel's src/main/protobuf/stardoc_output.proto. No Go module has generated code for that file.
const (
	moduleRules      = 1
	moduleProviders  = 2
	moduleFunctions  = 3
	moduleAspects    = 4
	moduleDoc        = 5
	moduleExtensions = 7

	// All messages but ModuleInfo and StarlarkFunctionInfo start with these three.
	nameField    = 1
	docField     = 2
	membersField = 3

	attributeType      = 3
	attributeMandatory = 4
	attributeDefault   = 6

	functionParameters = 2
	functionDoc        = 3
	functionReturn     = 4
	returnDoc          = 1

	parameterDefault   = 3
	parameterMandatory = 4
)

// attributeTypes has the names of the AttributeType enum's values that the rules use.
var attributeTypes = map[uint64]string{
	1: "name", 3: "label", 4: "string", 5: "list of strings", 7: "list of labels", 8: "boolean", 10: "dict of strings", 11: "dict of lists of strings",
	12: "file name",
}

// A message is a protocol buffer that is decoded one level deep.
type message struct {
	texts   map[protowire.Number][][]byte
	numbers map[protowire.Number]uint64
}

func (m message) text(field protowire.Number) string {
	if values := m.texts[field]; len(values) > 0 {
		return string(values[0])
	}
	return ""
}

// A decoder keeps the first error, so that nested messages can be read without a check at each level.
type decoder struct{ err error }

func (d *decoder) decode(data []byte) message {
	m := message{map[protowire.Number][][]byte{}, map[protowire.Number]uint64{}}
	for len(data) > 0 && d.err == nil {
		field, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			d.err = protowire.ParseError(length)
			break
		}
		value := data[protowire.SizeTag(field):length]
		switch kind {
		case protowire.BytesType:
			text, _ := protowire.ConsumeBytes(value)
			m.texts[field] = append(m.texts[field], text)
		case protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(value)
		}
		data = data[length:]
	}
	return m
}

func (d *decoder) children(parent message, field protowire.Number) []message {
	var children []message
	for _, data := range parent.texts[field] {
		children = append(children, d.decode(data))
	}
	return children
}

// ParseModule reads the .binaryproto output of starlark_doc_extract.
func ParseModule(data []byte) (Module, error) {
	var d decoder
	root := d.decode(data)
	module := Module{Doc: root.text(moduleDoc)}
	for _, rule := range d.children(root, moduleRules) {
		module.Symbols = append(module.Symbols, d.withAttributes(rule, ""))
	}
	for _, provider := range d.children(root, moduleProviders) {
		symbol := Symbol{Name: provider.text(nameField), Doc: provider.text(docField), Kind: Provider}
		for _, field := range d.children(provider, membersField) {
			symbol.Members = append(symbol.Members, Member{Name: field.text(nameField), Doc: field.text(docField)})
		}
		module.Symbols = append(module.Symbols, symbol)
	}
	for _, function := range d.children(root, moduleFunctions) {
		module.Symbols = append(module.Symbols, d.function(function))
	}
	for _, aspect := range d.children(root, moduleAspects) {
		module.Symbols = append(module.Symbols, Symbol{Name: aspect.text(nameField), Doc: aspect.text(docField)})
	}
	for _, extension := range d.children(root, moduleExtensions) {
		name := extension.text(nameField)
		module.Symbols = append(module.Symbols, Symbol{Name: name, Doc: extension.text(docField)})
		for _, tag := range d.children(extension, membersField) {
			module.Symbols = append(module.Symbols, d.withAttributes(tag, name+"."))
		}
	}
	return module, d.err
}

// withAttributes reads a RuleInfo or a ModuleExtensionTagClassInfo.
func (d *decoder) withAttributes(m message, prefix string) Symbol {
	symbol := Symbol{Name: prefix + m.text(nameField), Doc: m.text(docField), Kind: Rule}
	for _, attribute := range d.children(m, membersField) {
		typeName, known := attributeTypes[attribute.numbers[attributeType]]
		if !known && d.err == nil {
			d.err = fmt.Errorf("%s: add the type of %s to attributeTypes", symbol.Name, attribute.text(nameField))
		}
		symbol.Members = append(symbol.Members, Member{
			Name:     attribute.text(nameField),
			Doc:      attribute.text(docField),
			Type:     typeName,
			Default:  attribute.text(attributeDefault),
			Required: attribute.numbers[attributeMandatory] != 0,
		})
	}
	return symbol
}

func (d *decoder) function(m message) Symbol {
	symbol := Symbol{Name: m.text(nameField), Doc: m.text(functionDoc), Kind: Function}
	for _, parameter := range d.children(m, functionParameters) {
		member := Member{
			Name:     parameter.text(nameField),
			Doc:      parameter.text(docField),
			Default:  parameter.text(parameterDefault),
			Required: parameter.numbers[parameterMandatory] != 0,
		}
		if !member.Required && member.Default == "" { // Bazel 7 marks **kwargs in no other way.
			member.Name = "**" + member.Name
		}
		symbol.Members = append(symbol.Members, member)
	}
	for _, result := range d.children(m, functionReturn) {
		symbol.Returns = result.text(returnDoc)
	}
	return symbol
}
