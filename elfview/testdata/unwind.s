@ Every kind of ARM unwinding entry and instruction.
.syntax unified
.text
.type f,%function
f: .fnstart
.save {r4,lr}
.vsave {d8-d10}
.pad #2000
bx lr
.fnend
.type g,%function
g: .fnstart
.personality __gxx_personality_v0
.save {r4,lr}
.setfp fp,sp,#4
nop
bx lr
.handlerdata
.word 0
.fnend
nop
.fnstart
.unwind_raw 4,0x41,0x80,0x00,0x9d,0xa0,0xb1,0x00,0xb1,0x11,0xb3,0x12,0xb4,0xb5,0xb6,0xb9,0xc1,0xc6,0x12,0xc7,0x03,0xc7,0x00,0xc8,0x11,0xca,0xd1,0xd8,0xff
nop
.fnend
.type h,%function
h: .fnstart
.cantunwind
nop
.fnend
.global __gxx_personality_v0,__aeabi_unwind_cpp_pr0,__aeabi_unwind_cpp_pr1
.type __gxx_personality_v0,%function
__gxx_personality_v0:
__aeabi_unwind_cpp_pr0:
__aeabi_unwind_cpp_pr1: nop
