//go:build !purego

#include "textflag.h"

#define START(offset, lane) \
	MOVOU offset(DI), lane; \
	MOVOU offset(SI), X5;   \
	PXOR  X5, lane

#define FOLD(offset, lane) \
	MOVO      lane, X5;        \
	PCLMULQDQ $0x00, X4, lane; \
	PCLMULQDQ $0x11, X4, X5;   \
	MOVOU     offset(SI), X6;  \
	PXOR      X6, lane;        \
	PXOR      X5, lane

// func fold(state *[64]byte, data []byte, factors *[2]uint64)
TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ  state+0(FP), DI
	MOVQ  data_base+8(FP), SI
	MOVQ  data_len+16(FP), CX
	MOVQ  factors+32(FP), AX
	MOVOU (AX), X4
	LEAQ  -64(SI)(CX*1), CX
	START(0, X0)
	START(16, X1)
	START(32, X2)
	START(48, X3)

loop:
	ADDQ $64, SI
	FOLD(0, X0)
	FOLD(16, X1)
	FOLD(32, X2)
	FOLD(48, X3)
	CMPQ SI, CX
	JB   loop

	MOVOU X0, 0(DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	RET
