package job

import "testing"

func TestStatusFollowsEachNodesLastEvent(t *testing.T) {
	events := []event{{Kind: done, Node: 2}, {Kind: done, Node: 0}, {Kind: count}, {Kind: done, Node: 6}, {Kind: spoilt, Node: 0}, {Kind: done, Node: 99}}
	last, err := tallyOf(len(events), func(n int) (event, error) { return events[n], nil })
	if found, want := last.status("a\n", 8).String(), `job "a\n" awaits 6 of 8 nodes: 0,1,3-5,7`; found != want || err != nil {
		t.Errorf("expected %s, found %s, %v", want, found, err)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(`{"Description":{"Extents":[4,4],"Element":9},"View":{"Grid":[2,1]},"Reservation":{"Volumes":[{}]}}`)
	f.Add(`{"Description":{"Kind":2,"Extents":[4],"Box":{"Lower":[1],"Upper":[2]}},"Reservation":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parsePlan(text); err == nil && p.nodes() < 1 {
			t.Errorf("a plan for %d nodes", p.nodes())
		}
		parseReceipts([]byte(text))
	})
}
