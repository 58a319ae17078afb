#include "textflag.h"

// A register holds one complex number. Go's assembler lacks these instructions, which take register numbers.
#define FMUL2D(m, n, d) WORD $(0x6e60dc00 | (m)<<16 | (n)<<5 | (d))
#define FCVTL(n, d) WORD $(0x0e617800 | (n)<<5 | (d))
#define FCVTL2(n, d) WORD $(0x4e617800 | (n)<<5 | (d))
#define FCVTN(n, d) WORD $(0x0e616800 | (n)<<5 | (d))

// SIGNS puts (-1, 1) in V26. That times a number with its parts exchanged is i times the number.
#define SIGNS VMOVQ $0xbff0000000000000, $0x3ff0000000000000, V26
#define ADDI(z, sum) VEXT $8, z.B16, z.B16, z.B16; VFMLA V26.D2, z.D2, sum.D2

#define MATRIX(m) \
	VLD1.P 48(m), [V0.D2, V1.D2, V2.D2]; \
	VLD1.P 48(m), [V3.D2, V4.D2, V5.D2]; \
	VLD1.P 48(m), [V6.D2, V7.D2, V8.D2]

#define TERM(m, b0, b1, b2, s0, s1, s2) \
	VLD2R.P 16(m), [V24.D2, V25.D2]; \
	VFMLA V24.D2, b0.D2, s0.D2; VFMLA V24.D2, b1.D2, s1.D2; VFMLA V24.D2, b2.D2, s2.D2; \
	VFMLA V25.D2, b0.D2, V21.D2; VFMLA V25.D2, b1.D2, V22.D2; VFMLA V25.D2, b2.D2, V23.D2

// ROW multiplies the next row of m by the MATRIX, into s0 to s2. The row's real
// and imaginary parts are summed apart, so that they are mixed only once.
#define ROW(m, s0, s1, s2) \
	VMOVI $0, s0.B16; VMOVI $0, s1.B16; VMOVI $0, s2.B16; \
	VMOVI $0, V21.B16; VMOVI $0, V22.B16; VMOVI $0, V23.B16; \
	TERM(m, V0, V1, V2, s0, s1, s2); \
	TERM(m, V3, V4, V5, s0, s1, s2); \
	TERM(m, V6, V7, V8, s0, s1, s2); \
	ADDI(V21, s0); ADDI(V22, s1); ADDI(V23, s2)

#define DOT(p0, p1, p2) VFMLA p0.D2, V18.D2, V27.D2; VFMLA p1.D2, V19.D2, V28.D2; VFMLA p2.D2, V20.D2, V29.D2
#define TOTAL(v, f) VMOV v.D[1], V1.D[0]; FADDD f, F1; FADDD F1, F0

// The processor does not foresee a read of one link in four, so the kernel asks for that of a later site.
#define AHEAD(m) PRFM (16*576)(m), PLDL1KEEP; PRFM (16*576+64)(m), PLDL1KEEP; PRFM (16*576+128)(m), PLDL1KEEP

// func loopsNEON(a, b, c, d *float64, sites int) float64
TEXT ·loopsNEON(SB), NOSPLIT, $0-48
	MOVD  a+0(FP), R0
	MOVD  b+8(FP), R1
	MOVD  c+16(FP), R2
	MOVD  d+24(FP), R3
	MOVD  sites+32(FP), R4
	SIGNS
	VMOVI $0, V27.B16
	VMOVI $0, V28.B16
	VMOVI $0, V29.B16

loop:
	AHEAD(R1)
	MATRIX(R1)
	ROW(R0, V9, V10, V11)
	ROW(R0, V12, V13, V14)
	ROW(R0, V15, V16, V17)
	AHEAD(R3)
	MATRIX(R3)
	ROW(R2, V18, V19, V20); DOT(V9, V10, V11)
	ROW(R2, V18, V19, V20); DOT(V12, V13, V14)
	ROW(R2, V18, V19, V20); DOT(V15, V16, V17)
	ADD  $432, R0 // the site's other three links
	ADD  $432, R1
	ADD  $432, R2
	ADD  $432, R3
	SUBS $1, R4
	BNE  loop

	VMOVI $0, V0.B16
	TOTAL(V27, F27)
	TOTAL(V28, F28)
	TOTAL(V29, F29)
	FMOVD F0, ret+40(FP)
	RET

// CONJUGATOR puts the sign bit in the imaginary part of V27.
#define CONJUGATOR VMOVQ $0, $0x8000000000000000, V27

// CROSS takes the rows in V0 to V2 and V3 to V5, and puts conj(a[i] b[j] - a[j] b[i]) in c, which is register number n.
#define CROSS(aI, bI, aJ, numberOfBJ, c, n) \
	VDUP aI.D[0], V16.D2; VDUP aI.D[1], V17.D2; VDUP aJ.D[0], V18.D2; VDUP aJ.D[1], V19.D2; \
	FMUL2D(16, numberOfBJ, n); VFMLS V18.D2, bI.D2, c.D2; \
	FMUL2D(17, numberOfBJ, 20); VFMLS V19.D2, bI.D2, V20.D2; \
	ADDI(V20, c); VEOR V27.B16, c.B16, c.B16

#define THIRDROW CROSS(V1, V4, V2, 5, V6, 6); CROSS(V2, V5, V0, 3, V7, 7); CROSS(V0, V3, V1, 4, V8, 8)

// func rebuild64NEON(links unsafe.Pointer, count int)
TEXT ·rebuild64NEON(SB), NOSPLIT, $0-16
	MOVD links+0(FP), R0
	MOVD count+8(FP), R1
	SIGNS
	CONJUGATOR

loop:
	VLD1.P 48(R0), [V0.D2, V1.D2, V2.D2]
	VLD1.P 48(R0), [V3.D2, V4.D2, V5.D2]
	THIRDROW
	VST1.P [V6.D2, V7.D2, V8.D2], 48(R0)
	SUBS   $1, R1
	BNE    loop
	RET

// func rebuild32NEON(links unsafe.Pointer, count int)
TEXT ·rebuild32NEON(SB), NOSPLIT, $0-16
	MOVD links+0(FP), R0
	MOVD count+8(FP), R1
	SIGNS
	CONJUGATOR

loop:
	VLD1.P 48(R0), [V9.S4, V10.S4, V11.S4]
	FCVTL(9, 0); FCVTL2(9, 1); FCVTL(10, 2)
	FCVTL2(10, 3); FCVTL(11, 4); FCVTL2(11, 5)
	THIRDROW
	FCVTN(6, 6); FCVTN(7, 7); FCVTN(8, 8)
	VST1.P [V6.S2, V7.S2, V8.S2], 24(R0)
	SUBS   $1, R1
	BNE    loop
	RET
