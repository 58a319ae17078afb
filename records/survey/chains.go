package survey

import (
	"fmt"
	"strconv"
)

// A ChainPlace is what a configuration's path says of its place in a Markov chain.
type ChainPlace struct {
	Chain  string // the path with * for the number
	Number int64
}

// PlacesInChains reads the configuration numbers in paths. A name such as
// l2464b676.1200.v2 has several numbers. The configuration's is the one that
// varies most among the paths that differ only in digits, or else the last.
func PlacesInChains(paths []string) ([]ChainPlace, error) {
	values := map[string][]map[string]bool{} // by pattern, then by run of digits
	for _, path := range paths {
		key := digitPattern(path)
		for i, run := range digitRun.FindAllString(path, -1) {
			if i == len(values[key]) {
				values[key] = append(values[key], map[string]bool{})
			}
			values[key][i][run] = true
		}
	}
	places := make([]ChainPlace, len(paths))
	for n, path := range paths {
		runs, best := values[digitPattern(path)], 0
		if len(runs) == 0 {
			return nil, fmt.Errorf("%s has no configuration number in its name", path)
		}
		for i := range runs {
			if len(runs[i]) >= len(runs[best]) {
				best = i
			}
		}
		at := digitRun.FindAllStringIndex(path, -1)[best]
		number, err := strconv.ParseInt(path[at[0]:at[1]], 10, 48)
		if err != nil {
			return nil, fmt.Errorf("%s has too long a number in its name", path)
		}
		places[n] = ChainPlace{path[:at[0]] + "*" + path[at[1]:], number}
	}
	return places, nil
}
