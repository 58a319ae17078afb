#include "textflag.h"

// SUM sets as many bytes at AX as MOVE takes. X and Y are scratch, and A and B hold the factors.
#define SUM(MOVE, MUL, ADD, X, Y, A, B) \
	MOVE (SI)(AX*1), X \
	MOVE (DX)(AX*1), Y \
	MUL  A, X, X       \
	MUL  B, Y, Y       \
	ADD  Y, X, X       \
	MOVE X, (DI)(AX*1)

// ROWS takes each row 32 bytes at a time, and then 16 and 8 if they are left.
#define ROWS(MUL, ADD) \
	MOVQ dst+0(FP), DI                      \
	MOVQ xs+8(FP), SI                       \
	MOVQ ys+16(FP), DX                      \
	MOVQ width+40(FP), R8                   \
	MOVQ stride+48(FP), R9                  \
	MOVQ rows+56(FP), CX                    \
	MOVQ R8, R10                            \
	ANDQ $-32, R10                          \
row:                                        \
	XORQ AX, AX                             \
	TESTQ R10, R10                          \
	JZ   half                               \
whole:                                      \
	SUM(VMOVUPS, MUL, ADD, Y2, Y3, Y0, Y1)  \
	ADDQ $32, AX                            \
	CMPQ AX, R10                            \
	JB   whole                              \
half:                                       \
	TESTQ $16, R8                           \
	JZ   quarter                            \
	SUM(VMOVUPS, MUL, ADD, X2, X3, X0, X1)  \
	ADDQ $16, AX                            \
quarter:                                    \
	TESTQ $8, R8                            \
	JZ   next                               \
	SUM(VMOVSD, MUL, ADD, X2, X3, X0, X1)   \
next:                                       \
	ADDQ R9, DI                             \
	ADDQ R9, SI                             \
	ADDQ R9, DX                             \
	DECQ CX                                 \
	JNZ  row                                \
	VZEROUPPER                              \
	RET

TEXT ·add32AVX(SB), NOSPLIT, $0-64
	VBROADCASTSD a+24(FP), Y0
	VBROADCASTSD b+32(FP), Y1
	VCVTPD2PSY   Y0, X0
	VCVTPD2PSY   Y1, X1
	VINSERTF128  $1, X0, Y0, Y0
	VINSERTF128  $1, X1, Y1, Y1
	ROWS(VMULPS, VADDPS)

TEXT ·add64AVX(SB), NOSPLIT, $0-64
	VBROADCASTSD a+24(FP), Y0
	VBROADCASTSD b+32(FP), Y1
	ROWS(VMULPD, VADDPD)
