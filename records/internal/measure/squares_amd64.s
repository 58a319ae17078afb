#include "textflag.h"

// FOUR takes the four complex numbers at offset o.
#define FOUR(o, sum, largest) \
	VMOVUPD (o)(SI), Y0; VMULPD Y0, Y0, Y0; \
	VMOVUPD (o+32)(SI), Y1; VMULPD Y1, Y1, Y1; \
	VUNPCKLPD Y1, Y0, Y2; VUNPCKHPD Y1, Y0, Y3; VADDPD Y3, Y2, Y0; \
	VADDPD Y0, sum, sum; VMAXPD Y0, largest, largest

// FOLD combines the eight lanes of a and b in X0.
#define FOLD(op, a, b) op a, b, Y0; VEXTRACTF128 $1, Y0, X1; op X1, X0, X0; VPERMILPD $1, X0, X1; op X1, X0, X0

// func squaresAVX2(words *float64, n int) (sum, largest float64)
TEXT ·squaresAVX2(SB), NOSPLIT, $0-32
	MOVQ   words+0(FP), SI
	MOVQ   n+8(FP), CX
	VXORPD Y4, Y4, Y4
	VXORPD Y5, Y5, Y5
	VXORPD Y6, Y6, Y6
	VXORPD Y7, Y7, Y7

loop:
	FOUR(0, Y4, Y6)
	FOUR(64, Y5, Y7)
	ADDQ $128, SI
	SUBQ $16, CX
	JNZ  loop

	FOLD(VADDPD, Y4, Y5)
	VMOVSD X0, sum+16(FP)
	FOLD(VMAXPD, Y6, Y7)
	VMOVSD X0, largest+24(FP)
	VZEROUPPER
	RET
