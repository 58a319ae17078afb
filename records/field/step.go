package field

import "github.com/qiofs/qiofs/records/errs"

// A step is one thing that a view does to a record's sites, before they are put in order.
type step struct {
	// shown describes the record after the step.
	shown Description
	// changesNumbers is false for a step that only moves numbers within a site. A
	// record that is copied out of a view keeps the steps that change its numbers,
	// and undoes the others, which must therefore come last in the list.
	changesNumbers bool
	// show takes the step, and store takes it back. Neither needs to set the Description.
	// A step has no store only if View.CheckForWriting refuses its view.
	show, store func(Source) Source
}

// A stepFor returns the step that a view takes from d. It returns nil if there
// is nothing to do, and an error if d cannot have the view.
type stepFor func(d Description, view View) (*step, error)

// viewSteps lists all that a view can do, in the order of reading. Arithmetic
// belongs between widening and narrowing, but rows are rebuilt first, so that
// they are the same numbers in either precision.
func viewSteps() []stepFor {
	return []stepFor{
		timeStep,
		rowsStep,
		widenStep,
		basisStep,
		narrowStep,
		directionsStep,
	}
}

// A course is the steps that one view takes from one record.
type course struct {
	stored Description
	steps  []step
}

func courseOf(d Description, view View) (course, error) {
	c := course{stored: d}
	for _, stepFor := range viewSteps() {
		s, err := stepFor(c.after(len(c.steps)), view)
		if err != nil {
			return c, errs.Invalidf("%w", err)
		}
		if s != nil {
			c.steps = append(c.steps, *s)
		}
	}
	return c, nil
}

// after describes the record once it has taken so many steps.
func (c course) after(steps int) Description {
	if steps == 0 {
		return c.stored
	}
	return c.steps[steps-1].shown
}

// split cuts the course after its last step that changes the numbers.
func (c course) split() (changing, moving course) {
	n := len(c.steps)
	for n > 0 && !c.steps[n-1].changesNumbers {
		n--
	}
	return course{c.stored, c.steps[:n]}, course{c.after(n), c.steps[n:]}
}

func (c course) show(source Source) Source {
	for _, s := range c.steps {
		source = s.show(source)
		source.Description = s.shown
	}
	return source
}

func (c course) store(source Source) Source {
	for n := len(c.steps) - 1; n >= 0; n-- {
		source = c.steps[n].store(source)
		source.Description = c.after(n)
	}
	return source
}

// ChangesNumbers reports whether a view gives a record other numbers than it
// stores, so that the stored checksum is not that of the view's payload.
func ChangesNumbers(d Description, view View) (bool, error) {
	p, err := planOf(d, view)
	changing, _ := p.split()
	return len(changing.steps) > 0, err
}

// Converted takes the steps of a view that change a source's numbers, and leaves its
// sites whole and in rank order. It is what a copy out of that view would store,
// so its checksum is the one that belongs beside the view's payload.
func Converted(source Source, view View) (Source, error) {
	p, err := planOf(source.Description, view)
	if err != nil {
		return source, err
	}
	changing, _ := p.split()
	return changing.show(source), nil
}
