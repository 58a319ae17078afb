#include "textflag.h"

// The kernels take two links at a time: a register holds entry k of both.
#define ENTRY(k, o, first, second, x, y) VMOVUPD (o+16*k)(first), x; VINSERTF128 $1, (o+16*k)(second), y, y

// MATRIX loads the links at offset o of two sites into Y0 to Y8.
#define MATRIX(o, p, q) \
	ENTRY(0, o, p, q, X0, Y0); ENTRY(1, o, p, q, X1, Y1); ENTRY(2, o, p, q, X2, Y2); \
	ENTRY(3, o, p, q, X3, Y3); ENTRY(4, o, p, q, X4, Y4); ENTRY(5, o, p, q, X5, Y5); \
	ENTRY(6, o, p, q, X6, Y6); ENTRY(7, o, p, q, X7, Y7); ENTRY(8, o, p, q, X8, Y8)

// PAIR stores the MATRIX at offset o of R8, for ROW to read.
#define PAIR(o) \
	VMOVAPD Y0, (o)(R8); VMOVAPD Y1, (o+32)(R8); VMOVAPD Y2, (o+64)(R8); \
	VMOVAPD Y3, (o+96)(R8); VMOVAPD Y4, (o+128)(R8); VMOVAPD Y5, (o+160)(R8); \
	VMOVAPD Y6, (o+192)(R8); VMOVAPD Y7, (o+224)(R8); VMOVAPD Y8, (o+256)(R8)

#define TERM(op, o, b0, b1, b2) VMOVDDUP (o)(R8), Y12; op Y12, b0, Y9; op Y12, b1, Y10; op Y12, b2, Y11

// ROW multiplies the paired row at offset o of R8 by the MATRIX, into Y9 to Y11.
// The row's imaginary parts come first, so that real and imaginary parts are exchanged only once.
#define ROW(o) \
	TERM(VMULPD, o+8, Y0, Y1, Y2); TERM(VFMADD231PD, o+40, Y3, Y4, Y5); TERM(VFMADD231PD, o+72, Y6, Y7, Y8); \
	VPERMILPD $5, Y9, Y9; VPERMILPD $5, Y10, Y10; VPERMILPD $5, Y11, Y11; \
	TERM(VFMADDSUB231PD, o, Y0, Y1, Y2); TERM(VFMADD231PD, o+32, Y3, Y4, Y5); TERM(VFMADD231PD, o+64, Y6, Y7, Y8)

// The first product of a plaquette waits after the four paired links.
#define KEEP(o) VMOVAPD Y9, (1152+o)(R8); VMOVAPD Y10, (1184+o)(R8); VMOVAPD Y11, (1216+o)(R8)
#define DOT(o, sum) VMULPD (1152+o)(R8), Y9, Y9; VFMADD231PD (1184+o)(R8), Y10, Y9; VFMADD231PD (1216+o)(R8), Y11, sum; VADDPD Y9, sum, sum

// PLANE adds the plaquettes of the directions mu and nu. Each has the two sites that lie ahead in it.
#define PLANE(mu, mu1, mu2, nu, nu1, nu2, sum) \
	MATRIX(144*nu, mu1, mu2); ROW(288*mu); KEEP(0); ROW(288*mu+96); KEEP(96); ROW(288*mu+192); KEEP(192); \
	MATRIX(144*mu, nu1, nu2); ROW(288*nu); DOT(0, sum); ROW(288*nu+96); DOT(96, sum); ROW(288*nu+192); DOT(192, sum)

// AHEAD asks for a sixth of the next two sites of a line.
#define AHEAD(n, p) PREFETCHT0 (1152+192*n)(p); PREFETCHT0 (1216+192*n)(p); PREFETCHT0 (1280+192*n)(p)
#define PREFETCH(n) AHEAD(n, CX); AHEAD(n, DX); AHEAD(n, DI)

#define TOTAL(y, x) VEXTRACTF128 $1, y, X0; VADDPD x, X0, X0; VHADDPD X0, X0, X0

// func plaquettesAVX2(here, last, y, z, t *float64, pairs int) (spatial, temporal float64)
TEXT ·plaquettesAVX2(SB), 0, $1536-64
	MOVQ   here+0(FP), AX
	MOVQ   y+16(FP), CX
	MOVQ   z+24(FP), DX
	MOVQ   t+32(FP), DI
	MOVQ   pairs+40(FP), SI
	LEAQ   63(SP), R8
	ANDQ   $-64, R8
	VXORPD Y13, Y13, Y13
	VXORPD Y14, Y14, Y14

loop:
	LEAQ    576(AX), BX    // the second site, which is ahead of the first in x
	LEAQ    1152(AX), R9   // and the one ahead of that
	CMPQ    SI, $1
	CMOVQEQ last+8(FP), R9
	LEAQ    576(CX), R10
	LEAQ    576(DX), R11
	LEAQ    576(DI), R12
	MATRIX(0, AX, BX); PAIR(0)
	MATRIX(144, AX, BX); PAIR(288)
	MATRIX(288, AX, BX); PAIR(576)
	MATRIX(432, AX, BX); PAIR(864)
	PREFETCH(0); PLANE(0, BX, R9, 1, CX, R10, Y13)
	PREFETCH(1); PLANE(0, BX, R9, 2, DX, R11, Y13)
	PREFETCH(2); PLANE(1, CX, R10, 2, DX, R11, Y13)
	PREFETCH(3); PLANE(0, BX, R9, 3, DI, R12, Y14)
	PREFETCH(4); PLANE(1, CX, R10, 3, DI, R12, Y14)
	PREFETCH(5); PLANE(2, DX, R11, 3, DI, R12, Y14)
	ADDQ    $1152, AX
	ADDQ    $1152, CX
	ADDQ    $1152, DX
	ADDQ    $1152, DI
	DECQ    SI
	JNZ     loop

	TOTAL(Y13, X13)
	VMOVSD X0, spatial+48(FP)
	TOTAL(Y14, X14)
	VMOVSD X0, temporal+56(FP)
	VZEROUPPER
	RET

#define UNPAIR(o) \
	VMOVUPD X9, (o)(AX); VMOVUPD X10, (o+16)(AX); VMOVUPD X11, (o+32)(AX); \
	VEXTRACTF128 $1, Y9, (o)(CX); VEXTRACTF128 $1, Y10, (o+16)(CX); VEXTRACTF128 $1, Y11, (o+32)(CX)

// func windAVX2(products, links *float64, pairs int)
TEXT ·windAVX2(SB), NOSPLIT, $384-24
	MOVQ products+0(FP), AX
	MOVQ links+8(FP), BX
	MOVQ pairs+16(FP), SI
	LEAQ 63(SP), R8
	ANDQ $-64, R8

loop:
	// The products are not in the cache, so those of a later line are asked for.
	PREFETCHT0 4608(AX); PREFETCHT0 4672(AX); PREFETCHT0 4736(AX); PREFETCHT0 4800(AX); PREFETCHT0 4864(AX)
	LEAQ 144(AX), CX
	LEAQ 576(BX), DX
	MATRIX(0, AX, CX); PAIR(0)
	MATRIX(0, BX, DX)
	ROW(0); UNPAIR(0)
	ROW(96); UNPAIR(48)
	ROW(192); UNPAIR(96)
	ADDQ $288, AX
	ADDQ $1152, BX
	DECQ SI
	JNZ  loop
	VZEROUPPER
	RET

// The other kernels take two links that lie side by side.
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

// LARGEST puts the largest word of a register in X0.
#define LARGEST(y, x) VEXTRACTF128 $1, y, X0; VMAXPD x, X0, X0; VPERMILPD $1, X0, X1; VMAXPD X1, X0, X0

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

	LARGEST(Y14, X14)
	VMOVSD X0, square+16(FP)
	LARGEST(Y10, X10)
	VMOVSD X0, lastRow+24(FP)
	VZEROUPPER
	RET
