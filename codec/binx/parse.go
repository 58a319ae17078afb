package binx

// Parse reads a BinX 1.0 document, in UTF-8 or, behind a byte order mark, UTF-16.
// Spaces around attribute values are dropped, as are repeats of a parameter.
//
// It refuses more than 1 MiB of text, nesting deeper than 64, more than 32
// axes, and an array of more than 2^62 bytes.
func Parse(data []byte) (Document, error) {
	decoder, err := newDecoder(data)
	if err != nil {
		return Document{}, err
	}
	root, err := readTree(decoder)
	if err != nil {
		return Document{}, err
	}
	if root.name != "binx" {
		return Document{}, root.errorf("expected the root element <binx>, found <%s>", root.name)
	}
	params, err := readParams(root)
	if err != nil {
		return Document{}, err
	}
	array, err := readLayout(root)
	if err != nil {
		return Document{}, err
	}
	return Document{Params: params, Element: array.element, BigEndian: array.bigEndian, Axes: array.axes}, nil
}

// entries returns the children of every such section of root, which must all be named entry.
func entries(root *node, section, entry string) ([]*node, error) {
	var found []*node
	for _, parent := range root.children {
		if parent.name != section {
			continue
		}
		if err := parent.allowAttributes(); err != nil {
			return nil, err
		}
		for _, child := range parent.children {
			if child.name != entry {
				return nil, child.errorf("expected <%s> in <%s>, found <%s>", entry, section, child.name)
			}
			found = append(found, child)
		}
	}
	return found, nil
}

func readParams(root *node) ([]Param, error) {
	nodes, err := entries(root, "parameters", "param")
	if err != nil {
		return nil, err
	}
	var params []Param
	values := map[string]string{}
	for _, n := range nodes {
		name, err := n.required("name")
		if err != nil {
			return nil, err
		}
		value, ok := n.attributes["value"]
		if !ok {
			return nil, n.errorf("parameter %q has no value", name)
		}
		if earlier, repeated := values[name]; !repeated {
			values[name] = value
			params = append(params, Param{Name: name, Value: value})
		} else if earlier != value {
			return nil, n.errorf("parameter %q is both %q and %q", name, earlier, value)
		}
	}
	return params, nil
}

func readLayout(root *node) (layout, error) {
	if err := root.allowAttributes("byteOrder", "version"); err != nil {
		return layout{}, err
	}
	big, err := byteOrder(root, false)
	if err != nil {
		return layout{}, err
	}
	dataset, err := findDataset(root)
	if err != nil {
		return layout{}, err
	}
	if big, err = byteOrder(dataset, big); err != nil {
		return layout{}, err
	}
	top, err := dataset.onlyChild()
	if err != nil {
		return layout{}, err
	}
	types, err := newResolver(root, big)
	if err != nil {
		return layout{}, err
	}
	return types.resolve(top, big)
}

func findDataset(root *node) (*node, error) {
	var dataset *node
	for _, child := range root.children {
		if child.name != "dataset" {
			continue
		}
		if dataset != nil {
			return nil, child.errorf("a second <dataset>")
		}
		dataset = child
	}
	if dataset == nil {
		return nil, root.errorf("<binx> has no <dataset>")
	}
	return dataset, dataset.allowAttributes("src", "byteOrder", "varName")
}

// byteOrder reports whether n is big-endian, given whether its surroundings are.
func byteOrder(n *node, inherited bool) (bool, error) {
	switch order, ok := n.attributes["byteOrder"]; {
	case !ok:
		return inherited, nil
	case order == bigEndian, order == littleEndian:
		return order == bigEndian, nil
	default:
		return false, n.errorf("expected byteOrder %s or %s, found %q", littleEndian, bigEndian, order)
	}
}
