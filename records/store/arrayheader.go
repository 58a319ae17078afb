package store

import (
	"github.com/qiofs/qiofs/codec/npy"
	"github.com/qiofs/qiofs/records/field"
)

// ArrayHeader returns what an .npy file has before the payload of a field in a view.
func ArrayHeader(d field.Description, view field.View) ([]byte, error) {
	shape, err := d.ArrayShape(view)
	if err != nil {
		return nil, err
	}
	return arrayHeader(d, view, shape)
}

// NodeArrayHeader is ArrayHeader for a node's slice, which has no axis of nodes.
func NodeArrayHeader(d field.Description, view field.View, node int) ([]byte, error) {
	slice, err := d.Node(view, node)
	if err != nil {
		return nil, err
	}
	shape, err := d.ArrayShape(slice.View)
	if err != nil {
		return nil, err
	}
	if view.Grid.Volume() > 1 {
		shape = shape[1:]
	}
	return arrayHeader(d, slice.View, shape)
}

func arrayHeader(d field.Description, view field.View, shape []int) ([]byte, error) {
	shown, err := d.In(view)
	return npy.Header{Element: shown.Element, BigEndian: view.ByteOrder.IsBig(), Shape: shape}.Marshal(), err
}
