//go:build !purego

// The inner loop of symbols.go, with the range coder in registers and the bit trees unrolled.

#include "go_asm.h"
#include "textflag.h"

#define WIDTH    AX
#define CODE     BX
#define IN       SI
#define OUT      DI
#define DECODER  R8
#define STATE    R9
#define NODE     R10
#define TREE     R11
#define P        R12 // P and Q take turns to hold the probability of the next bit
#define Q        R13
#define POSITION R15 // the low bits of the output position; in a literal, the byte to match
#define LENGTH   BP
// CX, DX and R14 are scratch.

#define MODEL(field)  (decoder_model+field)(DECODER)
#define WINDOW(field) (decoder_window+field)(DECODER)
#define CODER(field)  (decoder_rc+field)(DECODER)
#define PROBS(group)  (decoder_model+model_probs+2*(group))(DECODER)
#define DISTANCE(i)   (decoder_model+model_distances+8*i)(DECODER)

#define NORMALIZE \
	CMPL WIDTH, $(1<<24); \
	JAE  5(PC);           \
	SHLL $8, CODE;        \
	SHLL $8, WIDTH;       \
	MOVB (IN), CODE;      \
	INCQ IN

// CHOOSE jumps to one, which must start with CHOSE_ONE, if the bit is 1.
#define CHOOSE(prob, one) \
	MOVWLZX prob, P;   \
	NORMALIZE;         \
	MOVL  WIDTH, DX;   \
	SHRL  $11, WIDTH;  \
	IMULL P, WIDTH;    \
	CMPL  CODE, WIDTH; \
	JAE   one;         \
	LEAL  -2017(P), DX; \
	SARL  $5, DX;      \
	SUBL  DX, P;       \
	MOVW  P, prob

#define CHOSE_ONE(prob) \
	SUBL WIDTH, CODE; \
	SUBL WIDTH, DX;   \
	MOVL DX, WIDTH;   \
	MOVL P, DX;       \
	SHRL $5, DX;      \
	SUBL DX, P;       \
	MOVW P, prob

// SPLIT decodes a bit without a branch. It sets the carry for a 0, and prepares DX for ADAPT.
#define SPLIT(p) \
	NORMALIZE;            \
	MOVL    WIDTH, DX;    \
	SHRL    $11, WIDTH;   \
	IMULL   p, WIDTH;     \
	SUBL    WIDTH, DX;    \
	MOVL    CODE, CX;     \
	SUBL    WIDTH, CODE;  \
	CMOVLCC DX, WIDTH;    \
	CMOVLCS CX, CODE;     \
	LEAL    -2017(p), DX; \
	CMOVLCC p, DX

#define ADAPT(p, prob) \
	SARL $5, DX; \
	SUBL DX, p;  \
	MOVW p, prob

#define TREE_ROOT \
	MOVL    $1, NODE; \
	MOVWLZX 2(TREE), P

// TREE_BIT goes down one level, and leaves the child's probability in next.
#define TREE_BIT(p, next) \
	ADDL    NODE, NODE;           \
	MOVWLZX (TREE)(NODE*2), next; \
	MOVWLZX 2(TREE)(NODE*2), R14; \
	SPLIT(p);                     \
	CMOVLCC R14, next;            \
	MOVL    NODE, CX;             \
	SBBL    $-1, NODE;            \
	ADAPT(p, (TREE)(CX*1))

#define TREE_LEAF(p) \
	ADDL NODE, NODE; \
	SPLIT(p);        \
	MOVL NODE, CX;   \
	SBBL $-1, NODE;  \
	ADAPT(p, (TREE)(CX*1))

// MATCHED_BIT decodes a bit of a literal that has agreed with the byte to match so far. At the
// first that does not, it jumps into the plain tree with the next probability in next. Until then
// the path is known, so no load waits for a bit. POSITION holds the byte behind a leading 1.
#define MATCHED_BIT(shift, next, differs) \
	MOVL    POSITION, LENGTH;         \
	SHRL    $shift, LENGTH;           \
	MOVL    LENGTH, R14;              \
	ANDL    $1, R14;                  \
	SHLL    $9, R14;                  \
	ADDQ    TREE, R14;                \
	LEAQ    512(R14)(NODE*2), R14;    \
	MOVWLZX (R14), P;                 \
	SPLIT(P);                         \
	LEAL    1(NODE)(NODE*1), CX;      \
	SBBL    $0, CX;                   \
	ADAPT(P, (R14));                  \
	MOVL    LENGTH, NODE;             \
	XORL    $1, NODE;                 \
	MOVWLZX (TREE)(NODE*2), next;     \
	CMPL    CX, LENGTH;               \
	JNE     differs;                  \
	MOVL    LENGTH, NODE

// NEXT_STATE sets the state to one of two, by whether the last symbol was a literal.
#define NEXT_STATE(afterLiteral, afterMatch) \
	CMPL STATE, $const_literalStates;       \
	SBBL STATE, STATE;                      \
	ANDL $(afterLiteral-afterMatch), STATE; \
	ADDL $afterMatch, STATE

// func runAssembly(d *decoder, end int, inputEnd uint32) (length, badDistance uint32)
TEXT ·runAssembly(SB), NOSPLIT, $24-32
	MOVQ d+0(FP), DECODER
	MOVL $0, length+24(FP)
	MOVL $0, badDistance+28(FP)
	MOVL CODER(rangeCoder_width), WIDTH
	MOVL CODER(rangeCoder_code), CODE
	MOVL CODER(rangeCoder_pos), IN
	LEAQ decoder_input(DECODER)(IN*1), IN
	MOVL inputEnd+16(FP), CX
	LEAQ decoder_input(DECODER)(CX*1), CX
	MOVQ CX, inLimit-8(SP)
	MOVQ WINDOW(window_history), OUT
	MOVQ end+8(FP), CX
	ADDQ OUT, CX
	MOVQ CX, outLimit-16(SP)
	LEAQ const_margin(OUT), CX
	MOVQ CX, ringStart-24(SP)
	ADDQ WINDOW(window_pos), OUT
	MOVL MODEL(model_state), STATE
	MOVBLZX -1(OUT), NODE
	JMP  symbol

literalDone:
	MOVB NODE, (OUT)
	INCQ OUT

next:
	CMPQ OUT, outLimit-16(SP)
	JAE  done
	CMPQ IN, inLimit-8(SP)
	JAE  done

symbol: // NODE holds the last byte
	MOVQ OUT, R14
	SUBQ ringStart-24(SP), R14
	MOVL MODEL(model_positionMask), POSITION
	ANDL R14, POSITION
	MOVL STATE, Q
	SHLL $4, Q
	ADDL POSITION, Q
	CHOOSE(PROBS(const_isMatch)(Q*2), match)

	// A literal. R14 holds its position.
	MOVBLZX NODE, TREE
	SHLL    $8, R14
	ORL     R14, TREE
	MOVL    MODEL(model_literalShift), CX
	SHRL    CX, TREE
	ANDL    MODEL(model_literalMask), TREE
	LEAL    (TREE)(TREE*2), TREE
	SHLL    $9, TREE
	ADDQ    MODEL(model_literals), TREE
	MOVL    STATE, DX
	LEAQ    ·afterLiteral(SB), CX
	MOVBLZX (CX)(STATE*1), STATE
	CMPL    DX, $const_literalStates
	JAE     matchedLiteral
	TREE_ROOT
	TREE_BIT(P, Q)

plain6:
	TREE_BIT(Q, P)

plain5:
	TREE_BIT(P, Q)

plain4:
	TREE_BIT(Q, P)

plain3:
	TREE_BIT(P, Q)

plain2:
	TREE_BIT(Q, P)

plain1:
	TREE_BIT(P, Q)

plain0:
	TREE_LEAF(Q)
	JMP literalDone

matchedLiteral:
	MOVQ    WINDOW(window_history+8), DX
	MOVQ    OUT, CX
	SUBQ    DISTANCE(0), CX
	LEAQ    -(const_margin+const_slack)(CX)(DX*1), DX
	CMPQ    CX, WINDOW(window_history)
	CMOVQLT DX, CX
	MOVBLZX (CX), POSITION
	ORL     $256, POSITION
	MOVL    $1, NODE
	MATCHED_BIT(7, Q, plain6)
	MATCHED_BIT(6, P, plain5)
	MATCHED_BIT(5, Q, plain4)
	MATCHED_BIT(4, P, plain3)
	MATCHED_BIT(3, Q, plain2)
	MATCHED_BIT(2, P, plain1)
	MATCHED_BIT(1, Q, plain0)
	ANDL    $1, POSITION
	SHLL    $9, POSITION
	LEAQ    512(TREE)(POSITION*1), TREE
	MOVWLZX (TREE)(NODE*2), P
	TREE_LEAF(P)
	JMP     literalDone

match:
	CHOSE_ONE(PROBS(const_isMatch)(Q*2))
	CHOOSE(PROBS(const_isRep)(STATE*2), repeat)
	NEXT_STATE(7, 10)
	LEAQ PROBS(const_matchLen), TREE
	JMP  length

repeat:
	CHOSE_ONE(PROBS(const_isRep)(STATE*2))
	CHOOSE(PROBS(const_isRep0)(STATE*2), older)
	CHOOSE(PROBS(const_isRepLong)(Q*2), repeatLong)
	NEXT_STATE(9, 11)
	MOVL $1, LENGTH
	JMP  repeatCopy

repeatLong:
	CHOSE_ONE(PROBS(const_isRepLong)(Q*2))
	JMP repeatLength

older:
	CHOSE_ONE(PROBS(const_isRep0)(STATE*2))
	MOVQ DISTANCE(0), CX
	MOVQ DISTANCE(1), R14
	MOVQ CX, DISTANCE(1)
	CHOOSE(PROBS(const_isRep1)(STATE*2), older2)
	JMP  promote

older2:
	CHOSE_ONE(PROBS(const_isRep1)(STATE*2))
	MOVQ R14, CX
	MOVQ DISTANCE(2), R14
	MOVQ CX, DISTANCE(2)
	CHOOSE(PROBS(const_isRep2)(STATE*2), older3)
	JMP  promote

older3:
	CHOSE_ONE(PROBS(const_isRep2)(STATE*2))
	MOVQ R14, CX
	MOVQ DISTANCE(3), R14
	MOVQ CX, DISTANCE(3)

promote:
	MOVQ R14, DISTANCE(0)

repeatLength:
	NEXT_STATE(8, 11)
	LEAQ PROBS(const_repLen), TREE

length:
	SHLL $4, POSITION
	CHOOSE((TREE), lengthNotLow)
	LEAQ (2*const_lengthLow)(TREE)(POSITION*1), TREE
	MOVL $(const_shortestMatch-8), LENGTH
	TREE_ROOT
	JMP  lengthLast3

lengthNotLow:
	CHOSE_ONE((TREE))
	CHOOSE(2(TREE), lengthIsHigh)
	LEAQ (2*const_lengthMid)(TREE)(POSITION*1), TREE
	MOVL $const_shortestMatch, LENGTH
	TREE_ROOT
	JMP  lengthLast3

lengthIsHigh:
	CHOSE_ONE(2(TREE))
	ADDQ $(2*const_lengthHigh), TREE
	MOVL $(const_shortestMatch+16-256), LENGTH
	TREE_ROOT
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_BIT(P, Q)
	MOVL Q, P

lengthLast3:
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_LEAF(P)
	ADDL NODE, LENGTH
	MOVL $(1<<7|1<<10), CX // the states after a match that has a distance of its own
	BTL  STATE, CX
	JCC  repeatCopy

	// The distance, less one, into POSITION.
	LEAL    -const_shortestMatch(LENGTH), TREE
	MOVL    $3, CX
	CMPL    TREE, CX
	CMOVLHI CX, TREE
	SHLL    $7, TREE
	LEAQ    PROBS(const_slotTrees)(TREE*1), TREE
	TREE_ROOT
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_BIT(P, Q)
	TREE_LEAF(Q)
	SUBL    $64, NODE
	MOVL    NODE, POSITION
	CMPL    NODE, $4
	JB      newDistance
	ANDL    $1, POSITION
	ORL     $2, POSITION
	MOVL    NODE, CX
	SHRL    $1, CX
	DECL    CX
	CMPL    NODE, $14
	JB      near
	SUBL    $4, CX

direct:
	NORMALIZE
	SHRL    $1, WIDTH
	MOVL    CODE, DX
	ADDL    POSITION, POSITION
	SUBL    WIDTH, CODE
	CMOVLCS DX, CODE
	SBBL    $-1, POSITION
	DECL    CX
	JNZ     direct
	LEAQ    PROBS(const_alignTree), TREE
	TREE_ROOT
	TREE_BIT(P, Q)
	TREE_BIT(Q, P)
	TREE_BIT(P, Q)
	TREE_LEAF(Q)
	LEAQ    ·reversed(SB), CX
	MOVBLZX -16(CX)(NODE*1), CX
	SHRL    $2, CX
	SHLL    $4, POSITION
	ORL     CX, POSITION
	JMP     newDistance

near: // CX bits, the lowest first; Q is the weight of the next and R14 the weight past the last
	SHLL CX, POSITION
	MOVL $1, R14
	SHLL CX, R14
	MOVL POSITION, TREE
	SUBL NODE, TREE
	LEAQ PROBS(const_nearTrees)(TREE*2), TREE
	MOVL $1, NODE
	MOVL $1, Q

nearBit:
	MOVWLZX (TREE)(NODE*2), P
	TREE_LEAF(P)
	LEAL    (POSITION)(Q*1), CX
	TESTL   $1, NODE
	CMOVLNE CX, POSITION
	ADDL    Q, Q
	CMPL    Q, R14
	JB      nearBit

newDistance:
	CMPQ POSITION, WINDOW(window_dictionary)
	JAE  outOfRange
	MOVQ DISTANCE(2), CX
	MOVQ CX, DISTANCE(3)
	MOVQ DISTANCE(1), CX
	MOVQ CX, DISTANCE(2)
	MOVQ DISTANCE(0), CX
	MOVQ CX, DISTANCE(1)
	LEAQ 1(POSITION), DX
	MOVQ DX, DISTANCE(0)
	JMP  copy

repeatCopy:
	MOVQ DISTANCE(0), DX

copy: // LENGTH bytes from DX back
	MOVQ OUT, CX
	SUBQ DX, CX
	CMPQ CX, ringStart-24(SP)
	JLT  copyWrapped
	CMPQ DX, LENGTH
	JB   copyOverlapping

copyApart:
	MOVBLZX -1(CX)(LENGTH*1), NODE
	MOVOU   (CX), X0
	MOVOU   X0, (OUT)
	CMPL    LENGTH, $16
	JA      copyRest
	ADDQ    LENGTH, OUT
	JMP     next

copyRest:
	MOVL $16, R14

copy16:
	MOVOU (CX)(R14*1), X0
	MOVOU X0, (OUT)(R14*1)
	ADDL  $16, R14
	CMPL  R14, LENGTH
	JB    copy16

copied:
	ADDQ    LENGTH, OUT
	MOVBLZX -1(OUT), NODE
	JMP     next

copyOverlapping:
	XORL R14, R14
	CMPQ DX, $16
	JAE  copy16
	CMPQ DX, $1
	JE   copyRun

copy1:
	MOVBLZX (CX)(R14*1), NODE
	MOVB    NODE, (OUT)(R14*1)
	INCL    R14
	CMPL    R14, LENGTH
	JB      copy1
	ADDQ    LENGTH, OUT
	JMP     next

copyRun:
	MOVBLZX (CX), NODE
	IMUL3L  $0x01010101, NODE, DX
	MOVQ    DX, X0
	PSHUFD  $0, X0, X0

fill16:
	MOVOU X0, (OUT)(R14*1)
	ADDL  $16, R14
	CMPL  R14, LENGTH
	JB    fill16
	ADDQ  LENGTH, OUT
	JMP   next

copyWrapped: // a source that lies wholly before the ring's start is at its end
	CMPB WINDOW(window_wrapped), $0
	JE   leaveCopy
	LEAQ (CX)(LENGTH*1), DX
	CMPQ DX, ringStart-24(SP)
	JGT  leaveCopy
	ADDQ WINDOW(window_history+8), CX
	SUBQ $(const_margin+const_slack), CX
	JMP  copyApart

leaveCopy:
	MOVL LENGTH, length+24(FP)
	JMP  done

outOfRange:
	MOVL POSITION, badDistance+28(FP)

done:
	MOVL WIDTH, CODER(rangeCoder_width)
	MOVL CODE, CODER(rangeCoder_code)
	LEAQ decoder_input(DECODER), CX
	SUBQ CX, IN
	MOVL IN, CODER(rangeCoder_pos)
	SUBQ WINDOW(window_history), OUT
	MOVQ OUT, WINDOW(window_pos)
	MOVL STATE, MODEL(model_state)
	RET
