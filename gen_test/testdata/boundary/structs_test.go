package boundary

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func noise(n, seed int) []int32 {
	return check.Table(n, func(i int) int32 { return check.Small[int32](i + 1000*seed) })
}

func newModel(n int) (m ModelHost) {
	for i := range m.Layers {
		m.Layers[i] = LayerHost{W: arr.Dense[arr.Ix2, int32]{Shape: arr.Ix2{n, n}, Data: noise(n*n, i)}, Bias: noise(n, 5+i), Scale: int32(2 - 3*i)}
	}
	m.offset = ModelOffsetHost{Of: noise(n, 9), Range: [2]int32{-1 << 20, 1 << 20}}
	return m
}

func forwardInLoops(m ModelHost, x []int32, depth int) []int32 {
	for _, l := range m.Layers[:depth] {
		next := slices.Clone(l.Bias)
		for k, w := range l.W.Data {
			next[k/len(x)] += l.Scale * w * x[k%len(x)]
		}
		x = next
	}
	return check.Table(len(x), func(i int) int32 { return min(max(x[i]+m.offset.Of[i], m.offset.Range[0]), m.offset.Range[1]) })
}

// upload returns a struct that lasts as long as the test.
func upload[D interface{ Free() error }](t testing.TB, s *rt.Stream, host interface{ Upload(*rt.Stream) (D, error) }) D {
	t.Helper()
	d, err := host.Upload(s)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, d.Free()) })
	return d
}

func fails(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// otherStream is on a second opening of the device under test.
func otherStream(t *testing.T) *rt.Stream {
	d, err := rt.Open(check.Device(t).Name())
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, d.Close()) })
	s, err := d.NewStream()
	check.OK(t, err)
	return s
}

func TestNestedParameter(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	for _, n := range []int{0, 1, 37} {
		m, x := newModel(n), noise(n, 11)
		onDevice, xs := upload(t, s, m), check.Upload(t, s, x)
		for depth := range 4 {
			want := forwardInLoops(m, x, depth)
			got, err := Forward(ctx, m, x, depth)
			check.OK(t, err)
			check.Equal(t, got, want)

			ys, err := ForwardOn(ctx, s, onDevice, xs, depth)
			check.OK(t, err)
			check.Equal(t, check.Download(t, ys), want)

			check.OK(t, ys.Upload(s, x))
			check.OK(t, ForwardInto(ctx, s, ys, onDevice, ys, depth))
			check.Equal(t, check.Download(t, ys), want)
			check.OK(t, ys.Free())
		}
		back, err := onDevice.Download(ctx)
		check.OK(t, err)
		check.Same(t, back, m)
	}
	check.Fault(t, errorOf(Forward(ctx, newModel(2), noise(2, 0), 4)), "index out of range [3]")
}

func TestScalarFieldsFromTheHost(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	start := JournalHost{Entries: []int32{1, 0, 0, 0}, Len: 1}
	second := JournalHost{Entries: []int32{1, 7, 0, 0}, Len: 2, Last: arr.Pair[bool, float32]{Second: 0.5}}
	got, err := Write(ctx, start, []int32{7})
	check.OK(t, err)
	check.Same(t, got, second)

	old := upload(t, s, start)
	j, err := WriteOn(ctx, s, old, check.Upload(t, s, []int32{7}))
	check.OK(t, err)
	defer j.Free()
	check.Same(t, j.Len, 2)
	check.Equal(t, check.Download(t, old.Entries), start.Entries)

	check.OK(t, WriteInto(ctx, s, j, j, check.Upload(t, s, []int32{8, 9})))
	got, err = j.Download(ctx)
	check.OK(t, err)
	check.Same(t, got, JournalHost{Entries: []int32{1, 7, 8, 9}, Len: 4, Last: arr.Pair[bool, float32]{First: true, Second: 1}})

	if gpugenKernelWrite.Waits {
		t.Error("a field that needs no element costs a wait")
	}
	_, err = s.Device().Record(ctx, func(s *rt.Stream) error { return WriteInto(ctx, s, j, old, j.Entries.Slice(0, 1)) })
	fails(t, err, "a graph cannot set destination 0.Len")

	full := errors.Join(WriteInto(ctx, s, j, j, old.Entries), s.Sync(ctx))
	check.Fault(t, full, "does not fit")
}

func TestResultsOfEveryKind(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	both := [2][]int32{{3, -1, 4}, {5, 9, 2}}
	want := SummaryHost{Total: 6, First: 3, Positive: []int32{3, 4}, Doubled: []int32{6, -2, 8}}
	got, first, swapped, err := Summarise(ctx, both)
	check.OK(t, err)
	check.Same(t, got, want)
	check.Same(t, first, 3)
	check.Same(t, swapped, [2][]int32{both[1], both[0]})

	inputs := [2]*rt.Vec[int32]{check.Upload(t, s, both[0]), check.Upload(t, s, both[1])}
	d, scalar, others, err := SummariseOn(ctx, s, inputs)
	check.OK(t, err)
	defer func() { check.OK(t, errors.Join(d.Free(), scalar.Free(), others[0].Free(), others[1].Free())) }()
	got, err = d.Download(ctx)
	check.OK(t, err)
	check.Same(t, got, want)
	check.Same(t, check.Get(t, scalar), 3)

	dst := upload(t, s, SummaryHost{Total: 99, Positive: make([]int32, 3), Doubled: make([]int32, 3)})
	check.OK(t, SummariseInto(ctx, s, dst, scalar, inputs, inputs))
	got, err = dst.Download(ctx)
	check.OK(t, err)
	check.Same(t, got, want)
	check.Equal(t, check.Download(t, inputs[0]), both[1])
	check.Equal(t, check.Download(t, inputs[1]), both[0])

	empty := [2]*rt.Vec[int32]{inputs[0].Slice(0, 0), inputs[1]}
	failed, _, _, err := SummariseOn(ctx, s, empty)
	if check.Fault(t, err, "out of range"); failed != nil {
		t.Error("a failed call returns a struct")
	}
}

func TestErrorsNameTheField(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	host, x := newModel(3), check.Upload(t, s, noise(3, 0))
	m := upload(t, s, host)
	on := func(change func(m *ModelDevice, l *LayerDevice)) error {
		changed, l := *m, *m.Layers[1]
		changed.Layers[1] = &l
		change(&changed, &l)
		return errorOf(ForwardOn(ctx, s, &changed, x, 3))
	}
	foreign, freed := check.Upload(t, otherStream(t), noise(3, 0)), x.Slice(0, 3)
	check.OK(t, freed.Free())
	fails(t, errorOf(ForwardOn(ctx, s, nil, x, 3)), "parameter m.Layers[0].W: the array is nil")
	fails(t, on(func(m *ModelDevice, _ *LayerDevice) { m.offset = nil }), "m.offset.Of: the array is nil")
	fails(t, on(func(_ *ModelDevice, l *LayerDevice) { l.Bias = nil }), "m.Layers[1].Bias: the array is nil")
	fails(t, on(func(_ *ModelDevice, l *LayerDevice) { l.Bias = freed }), "m.Layers[1].Bias: the array is used after Free")
	fails(t, on(func(_ *ModelDevice, l *LayerDevice) { l.Bias = foreign }), "m.Layers[1].Bias: the array belongs to another opening")
	fails(t, errorOf((*ModelDevice)(nil).Download(ctx)), "download ModelDevice.Layers[0].W: the array is nil")
	check.OK(t, (*ModelDevice)(nil).Free())

	host.Layers[2].W.Shape[0]++
	err := errorOf(Forward(ctx, host, noise(3, 0), 1))
	fails(t, err, "m.Layers[2].W, whose Shape is [4 3]")
	check.WrongShape(t, err, 12)

	j, short := upload(t, s, JournalHost{Entries: noise(4, 0)}), upload(t, s, JournalHost{Entries: noise(2, 0), Len: 7})
	err = WriteInto(ctx, s, short, j, x)
	fails(t, err, "destination 0.Entries")
	check.WrongShape(t, err, 4)
	check.Same(t, short.Len, 7)
	fails(t, WriteInto(ctx, s, nil, j, x), "destination 0.Entries: the array is nil")
	scalar, err := rt.AllocScalar[int32](s)
	check.OK(t, err)
	defer scalar.Free()
	pair := [2]*rt.Vec[int32]{x, x}
	fails(t, SummariseInto(ctx, s, &SummaryDevice{Positive: x, Doubled: x}, scalar, pair, pair), "destinations 0.Positive and 0.Doubled overlap")
}

func TestAFailedUploadLeaksNothing(t *testing.T) {
	s, m := otherStream(t), newModel(3)
	m.Layers[2].W.Data = m.Layers[2].W.Data[1:]
	before := (*engine.Device)(s.Device()).Loans().Buffers
	d, err := m.Upload(s)
	fails(t, err, "ModelHost.Layers[2].W")
	check.WrongShape(t, err, 9)
	if after := (*engine.Device)(s.Device()).Loans().Buffers; d != nil || after != before {
		t.Errorf("the upload returned %v, and left %d arrays", d, after-before)
	}
	fails(t, errorOf(m.Upload(nil)), "the stream is nil")
}

func TestEntriesOfAFixedArrayAreUpdatedInPlace(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	entry := check.Upload(t, s, []int32{9})
	for skip := range 4 {
		var pages [3]*PageDevice
		for i := range pages {
			pages[i] = upload(t, s, PageHost{Entries: noise(5, i)})
		}
		var launches atomic.Int64
		stop := rt.Trace(func(e rt.Event) { launches.Add(1) })
		check.OK(t, errors.Join(WriteAllInto(ctx, s, pages, pages, entry, skip), s.Sync(ctx)))
		if stop(); skip == len(pages) && launches.Load() > 3 {
			t.Errorf("three updates take %d steps", launches.Load())
		}
		for i, page := range pages {
			want := noise(5, i)
			if i < skip {
				want[i] = 9
			}
			check.Equal(t, check.Download(t, page.Entries), want)
		}
	}
	// One array in every entry is still three values.
	shared := upload(t, s, PageHost{Entries: make([]int32, 3)})
	got, err := WriteAllOn(ctx, s, [3]*PageDevice{shared, shared, shared}, entry, 3)
	check.OK(t, err)
	for i, page := range got {
		want := make([]int32, 3)
		want[i] = 9
		check.Equal(t, check.Download(t, page.Entries), want)
		check.OK(t, page.Free())
	}
}
