package binfmt

import (
	"bytes"
	"slices"
)

// BitcodeAttaches reports whether an instruction of a module has metadata of a kind, such as "srcloc". The name alone
// says nothing, since a module lists the kinds of every library that its compiler has opened. It is true for bitcode that
// cannot be read. LLVM's BitCodeFormat document describes the stream, and LLVMBitCodes.h has the numbers.
func BitcodeAttaches(bitcode []byte, kind string) bool {
	data, isBitcode := bytes.CutPrefix(bitcode, []byte(BitcodeMagic))
	s := attachmentSearch{bitReader: bitReader{data: data}, name: kind, id: -1, shared: map[int][]abbreviation{}}
	for isBitcode && !s.isOver() && s.bitOffset < 8*len(data) {
		if s.fixed(2) != enterBlock {
			return true
		}
		s.readBlock(0)
	}
	return !isBitcode || s.isOver()
}

// What an entry of a block starts with.
const endBlock, enterBlock, defineAbbrev, unabbreviated, firstAbbrev = 0, 1, 2, 3, 4

// The blocks on the way to attachments. All others are skipped.
const infoBlock, moduleBlock, functionBlock, attachmentBlock, kindBlock = 0, 8, 12, 16, 22

// How an operand of an abbreviation is written.
const literalOperand, fixedOperand, vbrOperand, arrayOperand, char6Operand, blobOperand = 0, 1, 2, 3, 4, 5

type operand struct{ encoding, value int }

type abbreviation []operand

type attachmentSearch struct {
	bitReader
	name string
	// id is the kind's number, which the module gives before its functions.
	id int
	// shared has the abbreviations that every block of a number starts with.
	shared  map[int][]abbreviation
	record  []int
	isFound bool
}

func (s *attachmentSearch) isOver() bool { return s.isFound || s.truncated }

func (s *attachmentSearch) readBlock(depth int) {
	const maxDepth = 2 // the module, a function and its attachments
	block, width := s.vbr(8), s.vbr(4)
	s.align()
	words := s.fixed(32)
	if depth > maxDepth || !slices.Contains([]int{infoBlock, moduleBlock, functionBlock, attachmentBlock, kindBlock}, block) {
		s.skip(32 * words)
		return
	}
	abbreviations, described := slices.Clip(s.shared[block]), -1
	for !s.isOver() {
		switch entry := s.fixed(width); {
		case entry == endBlock:
			s.align()
			return
		case entry == enterBlock:
			s.readBlock(depth + 1)
		case entry == defineAbbrev && block == infoBlock:
			s.shared[described] = append(s.shared[described], s.readAbbreviation())
		case entry == defineAbbrev:
			abbreviations = append(abbreviations, s.readAbbreviation())
		case entry-firstAbbrev >= len(abbreviations):
			s.truncated = true
		default:
			s.readRecord(entry, abbreviations)
			if len(s.record) > 1 && block == infoBlock && s.record[0] == 1 { // SETBID
				described = s.record[1]
			}
			s.examineRecord(block)
		}
	}
}

// examineRecord looks at [code, number, name...] among the kinds, and at [code, instruction, (kind, node)...] among attachments.
func (s *attachmentSearch) examineRecord(block int) {
	if len(s.record) < 2 {
		return
	}
	rest := s.record[2:]
	if block == kindBlock && slices.EqualFunc(rest, []byte(s.name), func(a int, b byte) bool { return a == int(b) }) {
		s.id = s.record[1]
	}
	for i := 0; block == attachmentBlock && len(rest)%2 == 0 && i < len(rest); i += 2 {
		s.isFound = s.isFound || rest[i] == s.id
	}
}

func (s *attachmentSearch) readAbbreviation() (operands abbreviation) {
	for count := s.vbr(5); count > 0 && !s.truncated; count-- {
		if s.fixed(1) == 1 {
			operands = append(operands, operand{literalOperand, s.vbr(8)})
			continue
		}
		next := operand{encoding: s.fixed(3)}
		if next.encoding == fixedOperand || next.encoding == vbrOperand {
			next.value = s.vbr(5)
		}
		operands = append(operands, next)
	}
	return operands
}

func (s *attachmentSearch) readRecord(entry int, abbreviations []abbreviation) {
	s.record = s.record[:0]
	if entry == unabbreviated {
		s.record = append(s.record, s.vbr(6))
		s.readArray(operand{vbrOperand, 6})
		return
	}
	operands := abbreviations[entry-firstAbbrev]
	for i, o := range operands {
		switch {
		case o.encoding == arrayOperand && i == len(operands)-2:
			s.readArray(operands[i+1])
			return
		case o.encoding == blobOperand:
			size := s.vbr(6)
			s.align()
			s.skip(8 * size)
			s.align()
		default:
			s.record = append(s.record, s.readScalar(o))
		}
	}
}

func (s *attachmentSearch) readArray(element operand) {
	count := s.vbr(6)
	s.truncated = s.truncated || count > 8*len(s.data)
	for ; count > 0 && !s.truncated; count-- {
		s.record = append(s.record, s.readScalar(element))
	}
}

func (s *attachmentSearch) readScalar(o operand) int {
	switch o.encoding {
	case literalOperand:
		return o.value
	case fixedOperand:
		return s.fixed(o.value)
	case vbrOperand:
		return s.vbr(o.value)
	case char6Operand:
		return s.fixed(6)
	}
	s.truncated = true
	return 0
}
