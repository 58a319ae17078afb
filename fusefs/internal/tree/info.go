package tree

import (
	"path/filepath"

	"github.com/qiofs/qiofs/codec/plain"
	"github.com/qiofs/qiofs/records"
)

type fileInfo struct {
	File      string       `json:"file"`
	Extents   []int        `json:"extents"`
	Container string       `json:"container"`
	Volumes   int          `json:"volumes"`
	View      viewInfo     `json:"view"`
	Records   []recordInfo `json:"records"`
	Damage    []string     `json:"damage,omitempty"`
}

type viewInfo struct {
	Order     string `json:"order"`
	Grid      []int  `json:"grid"`
	ByteOrder string `json:"byte_order"`
}

type recordInfo struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Datatype string `json:"datatype"`
	Dtype    string `json:"dtype"`
	Shape    []int  `json:"shape"`
	Size     int64  `json:"size"`
	Checksum string `json:"checksum"`
	Date     string `json:"date,omitempty"`
	LFN      string `json:"lfn,omitempty"`
	Lower    []int  `json:"lower,omitempty"`
	Upper    []int  `json:"upper,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// View is given for a payload that was written through this mount in another view than the mount's.
	View *viewInfo `json:"view,omitempty"`
}

func (t *Tree) viewInfo(view records.View) viewInfo {
	info := viewInfo{view.Order.String(), view.Grid, "little"}
	if view.ByteOrder.IsBig() {
		info.ByteOrder = "big"
	}
	for len(info.Grid) < len(t.file.Extents()) {
		info.Grid = append(info.Grid, 1)
	}
	return info
}

func (t *Tree) infoJSON() (_ []byte, err error) {
	if t.info != nil {
		return t.info, nil
	}
	info := fileInfo{
		File: filepath.Base(t.path), Extents: t.file.Extents(), Container: t.file.Container().String(),
		Volumes: len(t.file.Paths()), View: t.viewInfo(t.options.View), Records: make([]recordInfo, len(t.stored)),
	}
	for n, dir := range t.stored {
		if info.Records[n], err = dir.info(); err != nil {
			return nil, err
		}
	}
	for _, damage := range t.file.Damage() {
		info.Damage = append(info.Damage, damage.Error())
	}
	t.info, err = plain.JSON(info)
	return t.info, err
}

func (d *recordDir) info() (recordInfo, error) {
	r := d.stored()
	shape, err := r.ArrayShape(d.view)
	if err != nil {
		return recordInfo{}, err
	}
	info := recordInfo{
		Name: d.name, Kind: r.Kind.String(), Datatype: r.Datatype, Dtype: r.Element.String(), Shape: append([]int{}, shape...),
		Size: r.Size(), Checksum: "absent", Date: r.Date, Lower: r.Box.Lower, Upper: r.Box.Upper, Reason: r.Reason,
	}
	if _, isStored := r.Checksum(); isStored {
		info.Checksum = "stored"
	}
	if d.writtenHere && !sameMeaning(r.Description, d.view, r.Description, d.tree.options.View) {
		info.View = new(d.tree.viewInfo(d.view))
	}
	info.LFN, err = r.LFN()
	return info, err
}
