package engine

// A Place is a [Region] of a GPU as generated code sees it, with no pointers.
type Place struct {
	Base                uint64
	Stride, Offset, Len int
	first               int // the size of field 0; from PlaceAt, of the whole element

	// Go copies a struct 16 bytes at a time. With five words the last two moves would overlap, and
	// the processor would stall on each copy of a copy.
	_ int
}

// PlaceAt returns the place of a whole allocation whose fields are unknown, and take elemBytes together.
func PlaceAt(base uint64, stride, count, elemBytes int) Place {
	return Place{Base: base, Stride: stride, Len: count, first: elemBytes}
}

// Place returns where r is.
func (r *Region) Place() Place {
	return Place{Base: r.Base, Stride: r.Stride, Offset: r.Offset, Len: r.Len, first: r.Layout.FirstSize()}
}

// Ptr returns the device address of the first field of the first element.
func (p *Place) Ptr() uint64 { return p.Base + uint64(p.Offset*p.first) }
