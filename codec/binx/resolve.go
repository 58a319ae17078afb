package binx

// typeUse is a defined type under the byte order it inherits where it is used.
type typeUse struct {
	name      string
	bigEndian bool
}

// resolver turns type elements into layouts. It resolves each typeUse once,
// or types that each use the last one twice would take exponential time.
type resolver struct {
	definitions map[string][]*node
	resolved    map[typeUse]layout
	resolving   map[string]bool
}

// newResolver collects the defined types. Those defined more than once are
// compared at once, and the others are not looked at until they are used.
func newResolver(root *node, big bool) (*resolver, error) {
	nodes, err := entries(root, "definitions", "defineType")
	if err != nil {
		return nil, err
	}
	r := &resolver{definitions: map[string][]*node{}, resolved: map[typeUse]layout{}, resolving: map[string]bool{}}
	for _, n := range nodes {
		name, err := n.required("typeName")
		if err != nil {
			return nil, err
		}
		r.definitions[name] = append(r.definitions[name], n)
	}
	for _, n := range nodes {
		if name := n.attributes["typeName"]; len(r.definitions[name]) > 1 {
			if _, err := r.resolveName(n, typeUse{name, big}); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *resolver) resolve(n *node, inherited bool) (layout, error) {
	big, err := byteOrder(n, inherited)
	if err != nil {
		return layout{}, err
	}
	switch n.name {
	case "useType":
		return r.resolveUse(n, big)
	case "struct":
		return r.resolveStruct(n, big)
	case "arrayFixed":
		return r.resolveArray(n, big)
	default:
		return primitiveLayout(n, big)
	}
}

func (r *resolver) resolveUse(n *node, big bool) (layout, error) {
	if err := checkLeaf(n, "typeName", "varName", "byteOrder"); err != nil {
		return layout{}, err
	}
	name, err := n.required("typeName")
	if err != nil {
		return layout{}, err
	}
	return r.resolveName(n, typeUse{name, big})
}

func (r *resolver) resolveName(at *node, use typeUse) (layout, error) {
	if known, ok := r.resolved[use]; ok {
		return known, nil
	}
	switch {
	case len(r.definitions[use.name]) == 0:
		return layout{}, at.errorf("type %q is not defined", use.name)
	case r.resolving[use.name]:
		return layout{}, at.errorf("type %q is recursive", use.name)
	case len(r.resolving) == maxDepth:
		return layout{}, at.errorf("types are nested more than %d deep", maxDepth)
	}
	r.resolving[use.name] = true
	defer delete(r.resolving, use.name)
	var meaning layout
	for i, definition := range r.definitions[use.name] {
		l, err := r.resolveDefinition(definition, use.bigEndian)
		if err != nil {
			return layout{}, err
		}
		if i > 0 && (!l.sameShape(meaning) || !l.sameByteOrder(meaning)) {
			return layout{}, definition.errorf("type %q is defined again with another meaning", use.name)
		}
		meaning = l
	}
	r.resolved[use] = meaning
	return meaning, nil
}

func (r *resolver) resolveDefinition(definition *node, big bool) (layout, error) {
	if err := definition.allowAttributes("typeName"); err != nil {
		return layout{}, err
	}
	body, err := definition.onlyChild()
	if err != nil {
		return layout{}, err
	}
	return r.resolve(body, big)
}

func (r *resolver) resolveStruct(n *node, big bool) (layout, error) {
	if err := n.allowAttributes("varName", "byteOrder"); err != nil {
		return layout{}, err
	}
	if len(n.children) == 0 {
		return layout{}, n.errorf("<struct> has no members")
	}
	var member layout
	for i, child := range n.children {
		switch l, err := r.resolve(child, big); {
		case err != nil:
			return layout{}, err
		case i == 0:
			member = l
		case !l.sameShape(member):
			return layout{}, child.errorf("<struct> has members of different types")
		case !l.sameByteOrder(member):
			return layout{}, child.errorf("<struct> has members of different byte orders")
		}
	}
	if pair, ok := member.element.Complex(); ok && len(n.children) == 2 && len(member.axes) == 0 {
		return layout{element: pair, bigEndian: member.bigEndian}, nil
	}
	return member.repeated(n, Axis{To: len(n.children) - 1})
}

func (r *resolver) resolveArray(n *node, big bool) (layout, error) {
	if err := n.allowAttributes("varName", "byteOrder"); err != nil {
		return layout{}, err
	}
	if len(n.children) != 2 || n.children[1].name != "dim" {
		return layout{}, n.errorf("<arrayFixed> must hold one type and then one <dim>, with further axes nested in it")
	}
	axes, err := readDims(n.children[1])
	if err != nil {
		return layout{}, err
	}
	element, err := r.resolve(n.children[0], big)
	if err != nil {
		return layout{}, err
	}
	return element.repeated(n, axes...)
}
