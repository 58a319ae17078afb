#include "textflag.h"

// A row of three complex numbers fills a Y register and an X register.
#define MATRIX(m) \
	VMOVUPD (m), Y0; VMOVUPD 32(m), X1; \
	VMOVUPD 48(m), Y2; VMOVUPD 80(m), X3; \
	VMOVUPD 96(m), Y4; VMOVUPD 128(m), X5

// ROW multiplies the row at offset o of m by the MATRIX, into Y6 and X7. The row's
// real and imaginary parts are summed apart, so that they are mixed only once.
#define ROW(o, m) \
	VBROADCASTSD (o+0)(m), Y10; VMULPD Y10, Y0, Y6; VMULPD X10, X1, X7; \
	VBROADCASTSD (o+8)(m), Y11; VMULPD Y11, Y0, Y8; VMULPD X11, X1, X9; \
	VBROADCASTSD (o+16)(m), Y10; VFMADD231PD Y10, Y2, Y6; VFMADD231PD X10, X3, X7; \
	VBROADCASTSD (o+24)(m), Y11; VFMADD231PD Y11, Y2, Y8; VFMADD231PD X11, X3, X9; \
	VBROADCASTSD (o+32)(m), Y10; VFMADD231PD Y10, Y4, Y6; VFMADD231PD X10, X5, X7; \
	VBROADCASTSD (o+40)(m), Y11; VFMADD231PD Y11, Y4, Y8; VFMADD231PD X11, X5, X9; \
	VPERMILPD $5, Y8, Y8; VADDSUBPD Y8, Y6, Y6; \
	VPERMILPD $1, X9, X9; VADDSUBPD X9, X7, X7

#define KEEP(o) VMOVUPD Y6, (2*o)(R8); VMOVUPD X7, (2*o+32)(R8)
#define DOT(o) VFMADD231PD (2*o)(R8), Y6, Y12; VFMADD231PD (2*o+32)(R8), X7, X13

// The processor does not foresee a read of one link in four, so the kernel asks for that of a later site.
#define AHEAD(m) PREFETCHT0 (16*576)(m); PREFETCHT0 (16*576+64)(m); PREFETCHT0 (16*576+128)(m)

// func loopsAVX2(a, b, c, d *float64, sites int) float64
TEXT ·loopsAVX2(SB), NOSPLIT, $288-48
	MOVQ   a+0(FP), AX
	MOVQ   b+8(FP), BX
	MOVQ   c+16(FP), CX
	MOVQ   d+24(FP), DX
	MOVQ   sites+32(FP), SI
	LEAQ   31(SP), R8     // aligned room for the product a b
	ANDQ   $-32, R8
	VXORPD Y12, Y12, Y12
	VXORPD Y13, Y13, Y13

loop:
	AHEAD(BX)
	MATRIX(BX)
	ROW(0, AX); KEEP(0)
	ROW(48, AX); KEEP(48)
	ROW(96, AX); KEEP(96)
	AHEAD(DX)
	MATRIX(DX)
	ROW(0, CX); DOT(0)
	ROW(48, CX); DOT(48)
	ROW(96, CX); DOT(96)
	ADDQ $576, AX
	ADDQ $576, BX
	ADDQ $576, CX
	ADDQ $576, DX
	DECQ SI
	JNZ  loop

	VEXTRACTF128 $1, Y12, X0
	VADDPD       X12, X0, X0
	VADDPD       X13, X0, X0
	VHADDPD      X0, X0, X0
	VMOVSD       X0, ret+40(FP)
	VZEROUPPER
	RET

#define STORE(o) VMOVUPD Y6, (o)(AX); VMOVUPD X7, (o+32)(AX)

// func windAVX2(products, links *float64, sites int)
TEXT ·windAVX2(SB), NOSPLIT, $0-24
	MOVQ products+0(FP), AX
	MOVQ links+8(FP), BX
	MOVQ sites+16(FP), SI

loop:
	MATRIX(BX)
	ROW(0, AX); STORE(0)
	ROW(48, AX); STORE(48)
	ROW(96, AX); STORE(96)
	ADDQ $144, AX
	ADDQ $576, BX
	DECQ SI
	JNZ  loop
	VZEROUPPER
	RET

// The other kernels take two links at a time: a register holds entry k of both.
#define LOAD64(k, x, y) VMOVUPD (16*k)(SI), x; VINSERTF128 $1, (144+16*k)(SI), y, y
#define LOAD32(k, x, y) VMOVSD (8*k)(SI), x; VMOVHPS (72+8*k)(SI), x, x; VCVTPS2PD x, y
#define STORE64(k) VMOVUPD X12, (16*k)(SI); VEXTRACTF128 $1, Y12, (144+16*k)(SI)
#define STORE32(k) VCVTPD2PSY Y12, X12; VMOVLPS X12, (8*k)(SI); VMOVHPS X12, (72+8*k)(SI)

// CONJUGATOR puts the sign bit in the imaginary parts of Y15.
#define CONJUGATOR VPCMPEQQ Y15, Y15, Y15; VPSLLQ $63, Y15, Y15; VPSLLDQ $8, Y15, Y15

// SPLIT doubles the real parts of the first row in Y0 to Y2, and its imaginary parts in Y6 to Y8.
#define SPLIT \
	VPERMILPD $15, Y0, Y6; VMOVDDUP Y0, Y0; \
	VPERMILPD $15, Y1, Y7; VMOVDDUP Y1, Y1; \
	VPERMILPD $15, Y2, Y8; VMOVDDUP Y2, Y2

// CROSS puts conj(a[i] b[j] - a[j] b[i]) in Y12.
#define CROSS(reI, imI, bI, reJ, imJ, bJ) \
	VMULPD reI, bJ, Y12; VFNMADD231PD reJ, bI, Y12; \
	VMULPD imI, bJ, Y13; VFNMADD231PD imJ, bI, Y13; \
	VPERMILPD $5, Y13, Y13; VADDSUBPD Y13, Y12, Y12; VXORPD Y15, Y12, Y12

// func rebuild64AVX2(links unsafe.Pointer, pairs int)
TEXT ·rebuild64AVX2(SB), NOSPLIT, $0-16
	MOVQ links+0(FP), SI
	MOVQ pairs+8(FP), CX
	CONJUGATOR

loop:
	LOAD64(0, X0, Y0); LOAD64(1, X1, Y1); LOAD64(2, X2, Y2)
	LOAD64(3, X3, Y3); LOAD64(4, X4, Y4); LOAD64(5, X5, Y5)
	SPLIT
	CROSS(Y1, Y7, Y4, Y2, Y8, Y5); STORE64(6)
	CROSS(Y2, Y8, Y5, Y0, Y6, Y3); STORE64(7)
	CROSS(Y0, Y6, Y3, Y1, Y7, Y4); STORE64(8)
	ADDQ $288, SI
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

// func rebuild32AVX2(links unsafe.Pointer, pairs int)
TEXT ·rebuild32AVX2(SB), NOSPLIT, $0-16
	MOVQ links+0(FP), SI
	MOVQ pairs+8(FP), CX
	CONJUGATOR

loop:
	LOAD32(0, X0, Y0); LOAD32(1, X1, Y1); LOAD32(2, X2, Y2)
	LOAD32(3, X3, Y3); LOAD32(4, X4, Y4); LOAD32(5, X5, Y5)
	SPLIT
	CROSS(Y1, Y7, Y4, Y2, Y8, Y5); STORE32(6)
	CROSS(Y2, Y8, Y5, Y0, Y6, Y3); STORE32(7)
	CROSS(Y0, Y6, Y3, Y1, Y7, Y4); STORE32(8)
	ADDQ $144, SI
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

// PRODUCT multiplies two rows word by word, and adds up their three entries.
#define PRODUCT(a0, a1, a2, b0, b1, b2, sum) VMULPD a0, b0, sum; VFMADD231PD a1, b1, sum; VFMADD231PD a2, b2, sum

// WORST squares the complex number in Y9 and keeps the largest in Y14. Of a NaN and Y14, VMAXPD takes Y14.
#define WORST VMULPD Y9, Y9, Y9; VPERMILPD $5, Y9, Y10; VADDPD Y10, Y9, Y9; VMAXPD Y14, Y9, Y14

// OFFDIAGONAL takes row a times the conjugate of row b.
#define OFFDIAGONAL(a0, a1, a2, b0, b1, b2) \
	PRODUCT(a0, a1, a2, b0, b1, b2, Y9); \
	VPERMILPD $5, b0, Y11; VMULPD a0, Y11, Y10; \
	VPERMILPD $5, b1, Y11; VFMADD231PD a1, Y11, Y10; \
	VPERMILPD $5, b2, Y11; VFMADD231PD a2, Y11, Y10; \
	VXORPD Y15, Y10, Y10; VHADDPD Y10, Y9, Y9; WORST

// DIAGONAL takes the squared lengths of the rows in Y9 and Y10, less Y12.
#define DIAGONAL VHADDPD Y10, Y9, Y9; VSUBPD Y12, Y9, Y9; VMULPD Y9, Y9, Y9; VMAXPD Y14, Y9, Y14

// CHANGE takes the magnitudes of the words of Y12 less entry k, and keeps the largest in Y10.
#define CHANGE(k) LOAD64(k, X9, Y9); VSUBPD Y9, Y12, Y13; VSUBPD Y12, Y9, Y9; VMAXPD Y13, Y9, Y9; VMAXPD Y10, Y9, Y10

// LARGEST stores the largest word of a register.
#define LARGEST(y, x, result) VEXTRACTF128 $1, y, X0; VMAXPD x, X0, X0; VPERMILPD $1, X0, X1; VMAXPD X1, X0, X0; VMOVSD X0, result

// func departuresAVX2(links *float64, pairs int) (square, lastRow float64)
TEXT ·departuresAVX2(SB), NOSPLIT, $64-32
	MOVQ         links+0(FP), SI
	MOVQ         pairs+8(FP), CX
	MOVQ         $0x3ff0000000000000, AX
	VMOVQ        AX, X13
	VBROADCASTSD X13, Y13
	VMOVUPD      Y13, (SP)               // ones
	VXORPD       Y14, Y14, Y14
	VMOVUPD      Y14, 32(SP)             // the largest change to a last row
	CONJUGATOR

loop:
	LOAD64(0, X0, Y0); LOAD64(1, X1, Y1); LOAD64(2, X2, Y2)
	LOAD64(3, X3, Y3); LOAD64(4, X4, Y4); LOAD64(5, X5, Y5)
	LOAD64(6, X6, Y6); LOAD64(7, X7, Y7); LOAD64(8, X8, Y8)

	// Y12 is what the diagonal should be: 1, or 0 for a link that is all zero.
	VORPD     Y0, Y1, Y9
	VORPD     Y2, Y3, Y10
	VORPD     Y4, Y5, Y11
	VORPD     Y6, Y7, Y12
	VORPD     Y9, Y10, Y9
	VORPD     Y11, Y12, Y11
	VORPD     Y8, Y9, Y9
	VORPD     Y11, Y9, Y9
	VPERMILPD $5, Y9, Y10
	VORPD     Y10, Y9, Y9
	VXORPD    Y10, Y10, Y10
	VCMPPD    $4, Y10, Y9, Y12
	VANDPD    (SP), Y12, Y12

	PRODUCT(Y0, Y1, Y2, Y0, Y1, Y2, Y9)
	PRODUCT(Y3, Y4, Y5, Y3, Y4, Y5, Y10)
	DIAGONAL
	PRODUCT(Y6, Y7, Y8, Y6, Y7, Y8, Y9)
	VMOVAPD Y9, Y10
	DIAGONAL
	OFFDIAGONAL(Y0, Y1, Y2, Y3, Y4, Y5)
	OFFDIAGONAL(Y0, Y1, Y2, Y6, Y7, Y8)
	OFFDIAGONAL(Y3, Y4, Y5, Y6, Y7, Y8)

	SPLIT
	VMOVUPD 32(SP), Y10
	CROSS(Y1, Y7, Y4, Y2, Y8, Y5); CHANGE(6)
	CROSS(Y2, Y8, Y5, Y0, Y6, Y3); CHANGE(7)
	CROSS(Y0, Y6, Y3, Y1, Y7, Y4); CHANGE(8)
	VMOVUPD Y10, 32(SP)
	ADDQ    $288, SI
	DECQ    CX
	JNZ     loop

	LARGEST(Y14, X14, square+16(FP))
	LARGEST(Y10, X10, lastRow+24(FP))
	VZEROUPPER
	RET
