#include "textflag.h"

// Go's assembler has no names for these. Each goes from register n to register d.
#define FCVTN(n, d) WORD $(0x0e616800 | (n<<5) | d) // two doubles into the low half
#define FCVTN2(n, d) WORD $(0x4e616800 | (n<<5) | d) // and into the high half
#define FCVTL(n, d) WORD $(0x0e617800 | (n<<5) | d) // the low half into two doubles
#define FCVTL2(n, d) WORD $(0x4e617800 | (n<<5) | d) // and the high half
#define FABS4S(n, d) WORD $(0x4ea0f800 | (n<<5) | d)

// func narrowKernel(dst, src *byte, words int, permutation *[16]byte, largest *[4]uint32)
TEXT ·narrowKernel(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD words+16(FP), R2
	MOVD permutation+24(FP), R3
	VLD1 (R3), [V6.B16]
	VEOR V7.B16, V7.B16, V7.B16 // the largest magnitudes

loop:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	VTBL   V6.B16, [V0.B16], V0.B16
	VTBL   V6.B16, [V1.B16], V1.B16
	VTBL   V6.B16, [V2.B16], V2.B16
	VTBL   V6.B16, [V3.B16], V3.B16
	FCVTN(0, 4)
	FCVTN2(1, 4)
	FCVTN(2, 5)
	FCVTN2(3, 5)
	VST1.P [V4.B16, V5.B16], 32(R0)
	FABS4S(4, 4)
	FABS4S(5, 5)
	VUMAX  V4.S4, V7.S4, V7.S4
	VUMAX  V5.S4, V7.S4, V7.S4
	SUBS   $8, R2
	BNE    loop

	MOVD largest+32(FP), R3
	VST1 [V7.S4], (R3)
	RET

// func widenKernel(dst, src *byte, words int, permutation *[16]byte)
TEXT ·widenKernel(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD words+16(FP), R2
	MOVD permutation+24(FP), R3
	VLD1 (R3), [V6.B16]

loop:
	VLD1.P 32(R1), [V4.B16, V5.B16]
	VTBL   V6.B16, [V4.B16], V4.B16
	VTBL   V6.B16, [V5.B16], V5.B16
	FCVTL(4, 0)
	FCVTL2(4, 1)
	FCVTL(5, 2)
	FCVTL2(5, 3)
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	SUBS   $8, R2
	BNE    loop
	RET
