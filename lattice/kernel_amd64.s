#include "textflag.h"

// func shuffleAVX2(data *byte, n int, permutation *[16]byte)
TEXT ·shuffleAVX2(SB), NOSPLIT, $0-24
	MOVQ           data+0(FP), SI
	MOVQ           n+8(FP), CX
	MOVQ           permutation+16(FP), AX
	VBROADCASTI128 (AX), Y2

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPSHUFB Y2, Y0, Y0
	VPSHUFB Y2, Y1, Y1
	VMOVDQU Y0, (SI)
	VMOVDQU Y1, 32(SI)
	ADDQ    $64, SI
	SUBQ    $64, CX
	JNZ     loop
	VZEROUPPER
	RET
