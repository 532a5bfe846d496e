package hostcc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A property is a number on which C++ and HIP code must agree. It must be measured, since a compiler
// can be built, or wrapped, with other defaults.
type property struct {
	title string
	// expression is a constant, or the name of a macro whose being defined counts as 1.
	expression string
	// options maps a value to the option that makes clang produce it.
	options map[int]string
}

func onOff(macro, on, off string) property {
	return property{macro, macro, map[int]string{0: off, 1: on}}
}

var properties = [...]property{
	{"the size of a pointer", "sizeof(void*)", nil},
	{"the size of long", "sizeof(long)", nil},
	{"the size of long double", "sizeof(long double)", nil},
	{"the digits of long double", "(__LDBL_MANT_DIG__)", nil},
	{"the byte order", "(__BYTE_ORDER__)", nil},
	{"the size of wchar_t", "sizeof(wchar_t)", map[int]string{2: "-fshort-wchar"}},
	{"the size of a small enum", "sizeof(rules_rocm_enum)", map[int]string{1: "-fshort-enums"}},
	{"the padding of a struct", "sizeof(rules_rocm_padded)", map[int]string{9: "-fpack-struct=1", 10: "-fpack-struct=2", 12: "-fpack-struct=4"}},
	{"the packing of bit-fields", "sizeof(rules_rocm_bits)", map[int]string{8: "-mms-bitfields"}},
	onOff("__CHAR_UNSIGNED__", "-funsigned-char", "-fsigned-char"),
	onOff("__cpp_exceptions", "-fexceptions", "-fno-exceptions"),
	onOff("__GXX_RTTI", "-frtti", "-fno-rtti"),
	onOff("__cpp_char8_t", "-fchar8_t", "-fno-char8_t"),
	onOff("__cpp_aligned_new", "-faligned-new", "-fno-aligned-new"),
	onOff("__cpp_sized_deallocation", "-fsized-deallocation", "-fno-sized-deallocation"),
	onOff("__SSE4_2__", "-msse4.2", "-mno-sse4.2"),
	onOff("__AVX__", "-mavx", "-mno-avx"),
	onOff("__AVX2__", "-mavx2", "-mno-avx2"),
	onOff("__FMA__", "-mfma", "-mno-fma"),
	onOff("__AVX512F__", "-mavx512f", "-mno-avx512f"),
}

// propertiesSource returns C++ that puts each property into a function's mangled name, which gcc and clang both write to assembly.
func propertiesSource() string {
	var text strings.Builder
	text.WriteString("enum rules_rocm_enum { rules_rocm_value };\nstruct rules_rocm_padded { char rules_rocm_a; double rules_rocm_b; };\n" +
		"struct rules_rocm_bits { char rules_rocm_a : 1; int rules_rocm_b : 1; };\ntemplate <long> struct rules_rocm_is;\n")
	for i, p := range properties {
		function := func(value string) string {
			return fmt.Sprintf("void rules_rocm_%d_(rules_rocm_is<%s>*) {}\n", i, value)
		}
		if strings.Contains(p.expression, "(") {
			text.WriteString(function(p.expression))
		} else {
			text.WriteString("#ifdef " + p.expression + "\n" + function("1") + "#else\n" + function("0") + "#endif\n")
		}
	}
	return text.String()
}

type propertyValues [len(properties)]int

func (c Compiler) measure(options []string) (propertyValues, error) {
	var values propertyValues
	assembly, _, err := c.run(propertiesSource(), append(options, "-w", "-g0", "-S", "-o", "-", "-x", "c++")...)
	if err != nil {
		return values, fmt.Errorf("%s cannot compile a small C++ source with the C++ toolchain's options: %w", c.Args[0], err)
	}
	found := map[int]bool{}
	for _, match := range regexp.MustCompile(`rules_rocm_(\d+)_P13rules_rocm_isILl(\d+)EE`).FindAllStringSubmatch(assembly, -1) {
		if i, _ := strconv.Atoi(match[1]); i < len(values) { // both are digits
			values[i], _ = strconv.Atoi(match[2])
			found[i] = true
		}
	}
	if len(found) < len(values) {
		return values, fmt.Errorf("%s does not write the assembly that gcc and clang do for -S, so its layout of types is unknown", c.Args[0])
	}
	return values, nil
}

// corrections returns the options that give clang the wanted values, as far as there are any.
func (got propertyValues) corrections(want propertyValues) []Option {
	var options []Option
	for i, p := range properties {
		if option := p.options[want[i]]; got[i] != want[i] && option != "" {
			options = append(options, Option{Words: []string{option}})
		}
	}
	return options
}

func (got propertyValues) differences(want propertyValues) []string {
	var lines []string
	for i, p := range properties {
		if got[i] != want[i] {
			lines = append(lines, fmt.Sprintf("%s is %d for the C++ toolchain, and %d for clang", p.title, want[i], got[i]))
		}
	}
	return lines
}
