package ir

import (
	"math"
	"math/rand/v2"
	"testing"
)

// TestFloatBoundsHold builds random expressions of an element and a host's value, and evaluates them where their conditions hold.
func TestFloatBoundsHold(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	samples := []float64{0, math.Copysign(0, -1), 0x1p-149, 0x1p-127, 0x1p-126, 0x1p-64, 0x1p-63, 0x1p-32, 0x1p-31, 0.5, 3, 0x1p127, math.Inf(1), math.NaN()}
	sample := func(k *Kernel) *Value {
		return k.Float(F32, samples[random.IntN(len(samples))]*[]float64{1, 1, -1}[random.IntN(3)])
	}
	held := 0
	for range 3000 {
		k := NewKernel("k", 1)
		host, b := AddParam(k.Body, k.NewValue(F32)), NewBuilder(k, k.Body)
		params := b.Params(F32)
		function := b.Function(Source, params, func() []*Value {
			values := []*Value{host, params[0], sample(k)}
			for range 1 + random.IntN(5) {
				x, y := values[len(values)-1], values[random.IntN(len(values))]
				values = append(values, [...]func() *Value{
					func() *Value { return b.Binary([]Op{Add, Add, Sub, Mul, Div, Min, Max}[random.IntN(7)], x, y) },
					func() *Value { return b.Binary(Add, x, b.Binary(Mul, y, y)) },
					func() *Value { return b.Select(b.Binary(Lt, params[0], host), x, y) },
					func() *Value { return b.Convert(F32, b.Call("math.Sqrt", []Kind{F64}, b.Convert(F64, x))[0]) },
				}[max(random.IntN(6)-2, 0)]())
			}
			return values[len(values)-1:]
		})
		hostCode := len(k.Body.Instrs)
		condition := AtLeastPower(b, function.Yields()[0], LeastNormalExponent, func(v *Value) bool { return v == host })
		for range 20 {
			c := NewCopier(k.Scratch())
			c.Bind([]*Value{host}, []*Value{sample(k)})
			if c.Instrs(k.Body.Instrs[hostCode:]); !c.Value(condition).True() {
				continue
			}
			held++
			x := sample(k)
			// Only a NaN keeps the result from folding.
			if result := c.Inline(function, x)[0]; result.IsConst() && result.Float() < 0x1p-126 {
				k.Body = function
				t.Fatalf("too small for %s on the host and the element %s:\n%s", c.Value(host).Literal(), x.Literal(), Print(k))
			}
		}
	}
	if held < 3000 {
		t.Errorf("the conditions held only %d times", held)
	}
}
