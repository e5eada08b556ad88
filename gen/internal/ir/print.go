package ir

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"
)

// Line is one line of a printed kernel, with the position of its instruction.
type Line struct {
	Text string
	Pos  token.Pos
}

// Print returns k as text.
func Print(k *Kernel) string {
	var text strings.Builder
	for _, line := range Lines(k) {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// Lines returns k as text. Values are numbered in order of appearance.
func Lines(k *Kernel) []Line {
	p := printer{names: map[*Value]string{}, labels: map[*Instr]string{}}
	p.line(0, k.Pos, "kernel "+k.Name+"("+p.definitions(k.Body.Params)+") {")
	p.block(k.Body, 1)
	p.line(0, k.Pos, "}")
	return p.lines
}

type printer struct {
	lines  []Line
	names  map[*Value]string
	labels map[*Instr]string
}

func (p *printer) line(depth int, pos token.Pos, text string) {
	p.lines = append(p.lines, Line{strings.Repeat("  ", depth) + text, pos})
}

func (p *printer) block(b *Block, depth int) {
	for _, in := range b.Instrs {
		head := p.head(in)
		switch {
		case len(in.Blocks) == 0:
			p.line(depth, in.Pos, head)
			continue
		case in.Op == Loop:
			p.line(depth, in.Pos, head+" ("+p.definitions(in.Carried())+") {")
			p.block(in.Blocks[0], depth+1)
		case !in.Op.HasFunctions():
			p.line(depth, in.Pos, head+" {")
			p.block(in.Blocks[0], depth+1)
		default:
			p.line(depth, in.Pos, head+" {")
			for _, function := range in.Blocks {
				p.line(depth+1, in.Pos, function.Role.String()+"("+p.definitions(function.Params)+"):")
				p.block(function, depth+2)
			}
		}
		p.line(depth, in.Pos, "}")
	}
}

func (p *printer) head(in *Instr) string {
	var words []string
	if len(in.Results) > 0 {
		words = append(words, p.definitions(in.Results), "=")
	}
	words = append(words, in.Op.String())
	switch in.Op {
	case Scope, Loop:
		p.labels[in] = "L" + strconv.Itoa(len(p.labels))
		words = append(words, p.labels[in])
	case Exit, Continue:
		words = append(words, p.labels[in.Target])
	case Call, Fault, Foreign:
		words = append(words, strconv.Quote(in.Text))
	case Dim:
		words = append(words, fmt.Sprintf("#%d.%d", in.Index, in.Axis))
	case Input, Size, Result, Fits, Expect, Return:
		words = append(words, "#"+strconv.Itoa(in.Index))
	case ForAll, Nest:
		words = append(words, fmt.Sprintf("[%v/%v]", in.Level, in.Inner))
	case Stencil:
		words = append(words, fmt.Sprint(in.Taps))
	case Alloc, Barrier, Fold, Scan:
		words = append(words, fmt.Sprintf("[%v]", in.Level))
	}
	var args []string
	for _, arg := range in.Args {
		args = append(args, p.name(arg))
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + strings.Join(args, ", "))
}

func (p *printer) definitions(values []*Value) string {
	var parts []string
	for _, v := range values {
		kind := v.Kind.String()
		if v.Kind == Array {
			kind = fmt.Sprint(v.Fields)
		}
		parts = append(parts, p.name(v)+" "+kind)
	}
	return strings.Join(parts, ", ")
}

func (p *printer) name(v *Value) string {
	if v.IsConst() {
		return v.Literal()
	}
	if p.names[v] == "" {
		p.names[v] = "v" + strconv.Itoa(len(p.names))
	}
	return p.names[v]
}

// Literal returns a constant as a person would write it.
func (v *Value) Literal() string {
	switch {
	case v.Kind == Bool:
		return strconv.FormatBool(v.True())
	case v.Kind == U64:
		return strconv.FormatUint(v.bits[0], 10)
	case v.Kind.IsInteger():
		return strconv.FormatInt(v.Int(), 10)
	case v.Kind.IsFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Kind.Bits())
	case v.Kind.IsComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Kind.Bits())
	}
	return "[]"
}
