package wasm

import (
	"strings"
	"sync"
)

// An instruction is a name and, after a colon, its immediates, a letter each:
//
//	u unsigned   s signed   f function   t type   b block type   m memory argument   v value type
//	1, 4, 8, x that many raw bytes (x is 16)   B br_table   V value types   C catch clauses
//
// A dash is an opcode without a meaning.
const coreInstructions = `unreachable nop block:b loop:b if:b else try:b catch:u throw:u rethrow:u throw_ref end
br:u br_if:u br_table:B return call:f call_indirect:tu return_call:f return_call_indirect:tu call_ref:t return_call_ref:t
- - delegate:u catch_all drop select select:V - - try_table:bC
local.get:u local.set:u local.tee:u global.get:u global.set:u table.get:u table.set:u -
i32.load:m i64.load:m f32.load:m f64.load:m i32.load8_s:m i32.load8_u:m i32.load16_s:m i32.load16_u:m
i64.load8_s:m i64.load8_u:m i64.load16_s:m i64.load16_u:m i64.load32_s:m i64.load32_u:m
i32.store:m i64.store:m f32.store:m f64.store:m i32.store8:m i32.store16:m i64.store8:m i64.store16:m i64.store32:m
memory.size:u memory.grow:u i32.const:s i64.const:s f32.const:4 f64.const:8
i32.eqz i32.eq i32.ne i32.lt_s i32.lt_u i32.gt_s i32.gt_u i32.le_s i32.le_u i32.ge_s i32.ge_u
i64.eqz i64.eq i64.ne i64.lt_s i64.lt_u i64.gt_s i64.gt_u i64.le_s i64.le_u i64.ge_s i64.ge_u
f32.eq f32.ne f32.lt f32.gt f32.le f32.ge f64.eq f64.ne f64.lt f64.gt f64.le f64.ge
i32.clz i32.ctz i32.popcnt i32.add i32.sub i32.mul i32.div_s i32.div_u i32.rem_s i32.rem_u
i32.and i32.or i32.xor i32.shl i32.shr_s i32.shr_u i32.rotl i32.rotr
i64.clz i64.ctz i64.popcnt i64.add i64.sub i64.mul i64.div_s i64.div_u i64.rem_s i64.rem_u
i64.and i64.or i64.xor i64.shl i64.shr_s i64.shr_u i64.rotl i64.rotr
f32.abs f32.neg f32.ceil f32.floor f32.trunc f32.nearest f32.sqrt f32.add f32.sub f32.mul f32.div f32.min f32.max f32.copysign
f64.abs f64.neg f64.ceil f64.floor f64.trunc f64.nearest f64.sqrt f64.add f64.sub f64.mul f64.div f64.min f64.max f64.copysign
i32.wrap_i64 i32.trunc_f32_s i32.trunc_f32_u i32.trunc_f64_s i32.trunc_f64_u i64.extend_i32_s i64.extend_i32_u
i64.trunc_f32_s i64.trunc_f32_u i64.trunc_f64_s i64.trunc_f64_u
f32.convert_i32_s f32.convert_i32_u f32.convert_i64_s f32.convert_i64_u f32.demote_f64
f64.convert_i32_s f64.convert_i32_u f64.convert_i64_s f64.convert_i64_u f64.promote_f32
i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64
i32.extend8_s i32.extend16_s i64.extend8_s i64.extend16_s i64.extend32_s - - - - - - - - - - -
ref.null:s ref.is_null ref.func:f ref.eq ref.as_non_null br_on_null:u br_on_non_null:u`

// After the prefix 0xfc.
const miscInstructions = `i32.trunc_sat_f32_s i32.trunc_sat_f32_u i32.trunc_sat_f64_s i32.trunc_sat_f64_u
i64.trunc_sat_f32_s i64.trunc_sat_f32_u i64.trunc_sat_f64_s i64.trunc_sat_f64_u
memory.init:uu data.drop:u memory.copy:uu memory.fill:u table.init:uu elem.drop:u table.copy:uu
table.grow:u table.size:u table.fill:u`

// After the prefix 0xfb.
const gcInstructions = `struct.new:u struct.new_default:u struct.get:uu struct.get_s:uu struct.get_u:uu struct.set:uu
array.new:u array.new_default:u array.new_fixed:uu array.new_data:uu array.new_elem:uu
array.get:u array.get_s:u array.get_u:u array.set:u array.len array.fill:u array.copy:uu array.init_data:uu array.init_elem:uu
ref.test:s ref.test_null:s ref.cast:s ref.cast_null:s br_on_cast:1uss br_on_cast_fail:1uss
any.convert_extern extern.convert_any ref.i31 i31.get_s i31.get_u`

const (
	opEnd        = 0x0b
	prefixGC     = 0xfb
	prefixMisc   = 0xfc
	prefixVector = 0xfd
	prefixAtomic = 0xfe
)

type instruction struct {
	name, immediates string
	numbered         bool // the name is that of a family, and is followed by the opcode
}

func parseInstructions(text string) (set []instruction) {
	for word := range strings.FieldsSeq(text) {
		name, immediates, _ := strings.Cut(word, ":")
		set = append(set, instruction{name: name, immediates: immediates})
	}
	return set
}

var instructionSets = sync.OnceValue(func() (sets struct{ core, misc, gc []instruction }) {
	sets.core, sets.misc, sets.gc = parseInstructions(coreInstructions), parseInstructions(miscInstructions), parseInstructions(gcInstructions)
	return sets
})

// lookUp describes an opcode. sub is the number after a prefix.
func lookUp(op int, sub uint64) (instruction, bool) {
	set := instructionSets().core
	switch op {
	case prefixGC:
		set = instructionSets().gc
	case prefixMisc:
		set = instructionSets().misc
	case prefixVector:
		return instruction{"simd", vectorImmediates(sub), true}, true
	case prefixAtomic:
		if sub == 3 {
			return instruction{name: "atomic.fence", immediates: "1"}, true
		}
		return instruction{"atomic", "m", true}, true
	default:
		sub = uint64(op)
	}
	if sub >= uint64(len(set)) || set[sub].name == "-" {
		return instruction{}, false
	}
	return set[sub], true
}

func vectorImmediates(sub uint64) string {
	switch {
	case sub <= 11, sub == 92, sub == 93: // loads and stores
		return "m"
	case sub <= 13: // const and shuffle
		return "x"
	case sub >= 21 && sub <= 34: // lanes
		return "1"
	case sub >= 84 && sub <= 91:
		return "m1"
	}
	return ""
}
