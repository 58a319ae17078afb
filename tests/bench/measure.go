package main

import (
	"fmt"
	"slices"
	"time"
)

// A trial does something once, and returns the figure that counts: seconds, or bytes of memory.
type trial func() float64

// A measurement runs a case, and returns its cells: qiofs, the baseline and their ratio.
type measurement func() []string

// rate turns a trial's seconds into an amount for each second.
func rate(amount int64, seconds trial) trial {
	return func() float64 { return float64(amount) / seconds() }
}

// A unit spells a figure.
type unit func(float64) string

func gigabytesPerSecond(rate float64) string { return fmt.Sprintf("%.2f GB/s", rate/1e9) }
func recordsPerSecond(rate float64) string   { return fmt.Sprintf("%.0f records/s", rate) }
func seconds(s float64) string               { return fmt.Sprintf("%.3f s", s) }
func milliseconds(s float64) string          { return fmt.Sprintf("%.1f ms", 1000*s) }
func mebibytes(bytes float64) string         { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
func gigabytes(bytes float64) string         { return fmt.Sprintf("%.2f GB", bytes/1e9) }

// compare alternates two trials, so that both meet the same conditions, and gives their medians.
func (b *bench) compare(spell unit, ours trial, baselineName string, baseline trial) measurement {
	return func() []string {
		var ourFigures, baselineFigures []float64
		start := time.Now()
		for range b.rounds {
			ourFigures = append(ourFigures, ours())
			baselineFigures = append(baselineFigures, baseline())
			if time.Since(start) > b.patience {
				break
			}
		}
		x, y := median(ourFigures), median(baselineFigures)
		return []string{spell(x), baselineName + ", " + spell(y), fmt.Sprintf("%.2f", x/y)}
	}
}

// speeds compares two trials that move the same bytes.
func (b *bench) speeds(bytes int64, ours trial, baselineName string, baseline trial) measurement {
	return b.compare(gigabytesPerSecond, rate(bytes, ours), baselineName, rate(bytes, baseline))
}

func median(figures []float64) float64 {
	slices.Sort(figures)
	n := len(figures)
	return (figures[(n-1)/2] + figures[n/2]) / 2
}
