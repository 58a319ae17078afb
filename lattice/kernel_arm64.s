#include "textflag.h"

// func swap4NEON(data *byte, n int)
TEXT ·swap4NEON(SB), NOSPLIT, $0-16
	MOVD data+0(FP), R0
	MOVD n+8(FP), R1

loop:
	VLD1   (R0), [V0.B16, V1.B16]
	VREV32 V0.B16, V0.B16
	VREV32 V1.B16, V1.B16
	VST1.P [V0.B16, V1.B16], 32(R0)
	SUBS   $32, R1
	BNE    loop
	RET

// func swap8NEON(data *byte, n int)
TEXT ·swap8NEON(SB), NOSPLIT, $0-16
	MOVD data+0(FP), R0
	MOVD n+8(FP), R1

loop:
	VLD1   (R0), [V0.B16, V1.B16]
	VREV64 V0.B16, V0.B16
	VREV64 V1.B16, V1.B16
	VST1.P [V0.B16, V1.B16], 32(R0)
	SUBS   $32, R1
	BNE    loop
	RET
