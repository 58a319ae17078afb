package measure

import "golang.org/x/sys/cpu"

// complexSquaresVectors does as many words as it can, and says how many that was.
func complexSquaresVectors(words []float64) (sum, largest float64, done int) {
	done = len(words) &^ 15
	if done == 0 || !cpu.X86.HasAVX2 {
		return 0, 0, 0
	}
	sum, largest = squaresAVX2(&words[0], done)
	return sum, largest, done
}

// n is a positive multiple of 16.
//
//go:noescape
func squaresAVX2(words *float64, n int) (sum, largest float64)
