package ir

import "strconv"

// A definition is the name and the type of a value that is yet to be made.
type definition struct {
	name   string
	kind   Kind
	fields []Kind
	within Range
}

func (p *parser) definition() definition {
	d := definition{name: p.name()}
	if r, isNamed := rangeNames[p.peek(0)]; isNamed {
		p.name()
		d.kind, d.within = I64, r
		return d
	}
	if p.peek(0) == "[" {
		d.kind, d.fields = Array, p.kinds()
	} else {
		d.kind = p.scalarKind()
	}
	if d.within = d.kind.Range(); d.kind.IsInteger() && p.accept("in") {
		d.within = take(&p.scanner, "a range", parseRange)
	}
	return d
}

func (p *parser) define(d definition) *Value {
	v := p.k.NewValue(d.kind, d.fields...)
	v.Range, p.values[d.name] = d.within, v
	return v
}

func (p *parser) scalarKind() Kind { return named(&p.scanner, "a type", Array) }

// kinds reads a list such as [i64 f32].
func (p *parser) kinds() (kinds []Kind) {
	for p.expect("["); !p.accept("]"); {
		kinds = append(kinds, p.scalarKind())
	}
	return kinds
}

func (p *parser) argument() *Value {
	word := p.peek(0)
	switch {
	case word == "[":
		fields := p.kinds()
		p.expect("(").expect(")")
		return p.k.NoArray(fields)
	case p.peek(1) == "(":
		kind := p.scalarKind()
		v := p.number(kind, p.expect("("))
		p.expect(")")
		return v
	case word == "true" || word == "false":
		return p.k.Boolean(take(&p.scanner, "a bool", strconv.ParseBool))
	case !namePattern.MatchString(word):
		return p.number(I64, &p.scanner)
	case p.values[word] == nil:
		p.fail("undefined value %s", word)
	}
	return p.values[p.name()]
}

func (p *parser) number(kind Kind, s *scanner) *Value {
	return take(s, "a constant of type "+kind.String(), func(text string) (*Value, error) { return p.k.parseLiteral(kind, text) })
}
