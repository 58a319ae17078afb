#include "textflag.h"

#define FOLD(at) \
	VMOVDQU at(SI), Y0     \
	VPSHUFB Y4, Y0, Y0     \
	VPSRAD  $31, Y0, Y1    \
	VPAND   Y0, Y1, Y1     \
	VPXOR   at(DI), Y0, Y0 \
	VPXOR   at(DX), Y1, Y1 \
	VMOVDQU Y0, at(DI)     \
	VMOVDQU Y1, at(DX)

// func foldAVX2(all, negative *uint32, words *byte, n int, permutation *[16]byte)
TEXT ·foldAVX2(SB), NOSPLIT, $0-40
	MOVQ           all+0(FP), DI
	MOVQ           negative+8(FP), DX
	MOVQ           words+16(FP), SI
	MOVQ           n+24(FP), CX
	MOVQ           permutation+32(FP), AX
	VBROADCASTI128 (AX), Y4

	// The processor's own prefetching stops at the end of each page.
loop:
	PREFETCHT0 2048(SI)
	FOLD(0)
	FOLD(32)
	ADDQ       $64, SI
	ADDQ       $64, DI
	ADDQ       $64, DX
	SUBQ       $16, CX
	JNZ        loop
	VZEROUPPER
	RET
