#include "textflag.h"

// func narrowKernel(dst, src *byte, words int, permutation *[16]byte, largest *[4]uint32)
TEXT ·narrowKernel(SB), NOSPLIT, $0-40
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           words+16(FP), CX
	MOVQ           permutation+24(FP), AX
	VBROADCASTI128 (AX), Y2
	VPXOR          Y3, Y3, Y3       // the largest magnitudes
	VPCMPEQD       Y4, Y4, Y4
	VPSRLD         $1, Y4, Y4       // all bits but the sign

loop:
	VMOVDQU     (SI), Y0
	VMOVDQU     32(SI), Y1
	VPSHUFB     Y2, Y0, Y0
	VPSHUFB     Y2, Y1, Y1
	VCVTPD2PSY  Y0, X0
	VCVTPD2PSY  Y1, X1
	VINSERTI128 $1, X1, Y0, Y0
	VMOVDQU     Y0, (DI)
	VPAND       Y4, Y0, Y0
	VPMAXUD     Y0, Y3, Y3
	ADDQ        $64, SI
	ADDQ        $32, DI
	SUBQ        $8, CX
	JNZ         loop

	VEXTRACTI128 $1, Y3, X0
	VPMAXUD      X0, X3, X3
	MOVQ         largest+32(FP), AX
	VMOVDQU      X3, (AX)
	VZEROUPPER
	RET

// func widenKernel(dst, src *byte, words int, permutation *[16]byte)
TEXT ·widenKernel(SB), NOSPLIT, $0-32
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	MOVQ    words+16(FP), CX
	MOVQ    permutation+24(FP), AX
	VMOVDQU (AX), X2

loop:
	VMOVDQU   (SI), X0
	VMOVDQU   16(SI), X1
	VPSHUFB   X2, X0, X0
	VPSHUFB   X2, X1, X1
	VCVTPS2PD X0, Y0
	VCVTPS2PD X1, Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	ADDQ      $32, SI
	ADDQ      $64, DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET
