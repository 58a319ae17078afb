package chart

import (
	"image/color"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

var (
	gridColor = color.Gray{Y: 225}
	// Okabe and Ito's colours, which the colour-blind can tell apart.
	curveColors = []color.Color{
		color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
		color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
	}
	curveShapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}
)

// render draws a plot with its legend at the side, where it hides no point.
func render(out io.Writer, p *plot.Plot, format string) error {
	const width, height, margin = 18 * vg.Centimeter, 10 * vg.Centimeter, 3 * vg.Millimeter
	legend := p.Legend
	p.Legend = plot.NewLegend()
	legend.Top, legend.Left, legend.Padding, legend.TextStyle.Font.Size = true, true, 3, 10
	side := legend.Rectangle(draw.Canvas{}).Size().X
	var surface vg.CanvasWriterTo
	switch format {
	case "svg":
		surface = vgsvg.New(width+side, height)
	case "pdf":
		surface = vgpdf.New(width+side, height)
	default:
		surface = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width+side, height), vgimg.UseDPI(144))}
	}
	whole := draw.New(surface)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, margin, -side-2*margin, margin, -margin))
	legend.Draw(draw.Crop(whole, width-margin, 0, 0, -3*margin))
	_, err := surface.WriteTo(out)
	return err
}
