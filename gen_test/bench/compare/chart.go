//go:build bench

package main

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/gpugen/gpugen/gen_test/bench"
)

// The chart's layout, in pixels. Bars lie between the margins.
const (
	chartWidth, rowHeight   = 820, 20
	leftMargin, rightMargin = 140, 190
	topMargin, bottomMargin = 76, 16
)

type bar struct {
	job, peer string
	ratio     float64
}

// bars compares us with the best peer on each job that has one, at the largest size.
func (r *report) bars() (size int, bars []bar) {
	for _, w := range r.Rows {
		size = max(size, w.Size)
	}
	for _, w := range r.Rows {
		if ratio := r.ratio(w, bench.BestPeer); w.Size == size && ratio > 0 {
			bars = append(bars, bar{w.Job, title(w.bestPeer()), ratio})
		}
	}
	return size, bars
}

// axis is logarithmic, from 2^low to 2^high.
type axis struct{ low, high float64 }

func fitAxis(bars []bar) axis {
	a := axis{-1, 1}
	for _, b := range bars {
		a = axis{min(a.low, math.Floor(math.Log2(b.ratio))), max(a.high, math.Ceil(math.Log2(b.ratio)))}
	}
	return a
}

func (a axis) x(ratio float64) float64 {
	return leftMargin + (chartWidth-leftMargin-rightMargin)*(math.Log2(ratio)-a.low)/(a.high-a.low)
}

// chart is an SVG image whose bars grow from parity: to the right where gpugen is faster.
func (r *report) chart() string {
	size, bars := r.bars()
	bottom := topMargin + rowHeight*len(bars)
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12">`+"\n",
		chartWidth, bottom+bottomMargin)
	b.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	writeText(&b, 16, 24, `font-size="15" font-weight="bold"`, "Speed of gpugen over that of the fastest peer")
	writeText(&b, 16, 42, `fill="#555"`, fmt.Sprintf("%s, 2^%d elements%s", r.Device, size, r.missingRivals()))

	a := fitAxis(bars)
	for power := a.low; power <= a.high; power++ {
		x, stroke := a.x(math.Exp2(power)), "#ddd"
		if power == 0 {
			stroke = "#333"
		}
		fmt.Fprintf(&b, `<path d="M%.1f %dV%d" stroke="%s"/>`+"\n", x, topMargin-4, bottom, stroke)
		writeText(&b, x, topMargin-9, `text-anchor="middle" fill="#555"`, fmt.Sprintf("%.3g×", math.Exp2(power)))
	}
	for i, bar := range bars {
		bar.write(&b, a, topMargin+i*rowHeight)
	}
	b.WriteString("</svg>\n")
	return b.String()
}

func (r *report) missingRivals() string {
	text := ""
	for _, peer := range rivals {
		if r.Missing[peer] != "" {
			text += "; " + title(peer) + " is missing"
		}
	}
	return text
}

func (bar bar) write(b *strings.Builder, a axis, top int) {
	from, to, fill := a.x(1), a.x(bar.ratio), "#0b7fab"
	if bar.ratio < 1 {
		from, to, fill = to, from, "#d9730d"
	}
	fmt.Fprintf(b, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", from, top+3, to-from, rowHeight-6, fill)
	writeText(b, leftMargin-10, top+14, `text-anchor="end"`, bar.job)
	writeText(b, to+6, top+14, `fill="#222"`, fmt.Sprintf("%.2f× %s", bar.ratio, bar.peer))
}

func writeText(b *strings.Builder, x float64, y int, attributes, text string) {
	fmt.Fprintf(b, `<text x="%.1f" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}
