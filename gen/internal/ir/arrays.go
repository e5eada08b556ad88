package ir

// CopyOf appends the launch that copies the first count elements of array, and returns the copy.
func (b *Builder) CopyOf(array, count *Value) *Value {
	k := b.Ranged(Indices)
	source := b.Function(Source, []*Value{k}, func() []*Value { return b.Load(array, k) })
	return b.Tabulate(count, array.Fields, source)
}
