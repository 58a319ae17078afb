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

// func xorAVX2(dst, rows *byte, n, stride, count int)
TEXT ·xorAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ stride+24(FP), R8
	MOVQ count+32(FP), R9

column:
	VMOVDQU (DI), Y0
	VMOVDQU 32(DI), Y1
	MOVQ    SI, AX
	MOVQ    R9, BX

row:
	PREFETCHT0 512(AX)
	VPXOR      (AX), Y0, Y0
	VPXOR      32(AX), Y1, Y1
	ADDQ       R8, AX
	DECQ       BX
	JNZ        row
	VMOVDQU    Y0, (DI)
	VMOVDQU    Y1, 32(DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $64, CX
	JNZ        column
	VZEROUPPER
	RET

// func copyAVX2(dst, src *byte, pitch, stride, size, count, ahead int)
TEXT ·copyAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ pitch+16(FP), R8
	MOVQ stride+24(FP), R9
	MOVQ size+32(FP), R10
	MOVQ count+40(FP), CX
	MOVQ ahead+48(FP), R11
	ADDQ SI, R11
	CMPQ R10, $32
	JLT  short
	SUBQ $32, R10

	// A site's last vector may overlap the one before it.
site:
	XORQ AX, AX

vector:
	PREFETCHT0 (R11)(AX*1)
	VMOVDQU    (SI)(AX*1), Y0
	VMOVDQU    Y0, (DI)(AX*1)
	ADDQ       $32, AX
	CMPQ       AX, R10
	JLT        vector
	PREFETCHT0 31(R11)(R10*1)
	VMOVDQU    (SI)(R10*1), Y0
	VMOVDQU    Y0, (DI)(R10*1)
	ADDQ       R8, DI
	ADDQ       R9, SI
	ADDQ       R9, R11
	DECQ       CX
	JNZ        site
	VZEROUPPER
	RET

short:
	PREFETCHT0 (R11)
	VMOVDQU    (SI), X0
	VMOVDQU    -16(SI)(R10*1), X1
	VMOVDQU    X0, (DI)
	VMOVDQU    X1, -16(DI)(R10*1)
	ADDQ       R8, DI
	ADDQ       R9, SI
	ADDQ       R9, R11
	DECQ       CX
	JNZ        short
	RET
