#include "textflag.h"

// func sumAVX2(words *byte, n int, permutation *[16]byte) uint32
TEXT ·sumAVX2(SB), NOSPLIT, $0-28
	MOVQ           words+0(FP), SI
	MOVQ           n+8(FP), CX
	MOVQ           permutation+16(FP), AX
	VBROADCASTI128 (AX), Y4
	VPXOR          Y2, Y2, Y2
	VPXOR          Y3, Y3, Y3

	// The processor's own prefetching stops at the end of each page.
loop:
	PREFETCHT0 2048(SI)
	VMOVDQU    (SI), Y0
	VMOVDQU    32(SI), Y1
	VPSHUFB    Y4, Y0, Y0
	VPSHUFB    Y4, Y1, Y1
	VPADDD     Y0, Y2, Y2
	VPADDD     Y1, Y3, Y3
	ADDQ       $64, SI
	SUBQ       $64, CX
	JNZ        loop

	VPADDD       Y3, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPADDD       X3, X2, X2
	VPHADDD      X2, X2, X2
	VPHADDD      X2, X2, X2
	VMOVD        X2, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET
