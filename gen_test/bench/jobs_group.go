//go:build bench

package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen_test/bench/kernels"
	"github.com/gpugen/gpugen/rt"
)

// Query 3 asks about this segment and this date.
const segment, date = 1, 1200

func groupJobs() []Job {
	return []Job{{
		Name: "q3", Task: "q3", Dims: fixed([]int{1 << 26, 1 << 26 / 40}, []int{1 << 15, 1 << 9}), Goal: Goal{Eager, 2},
		prepare: func(w *workspace, d []int) trial {
			segments, orders, items, err := kernels.ShopOn(w.ctx, w.stream, d[0], d[1])
			segments, orders, items = own(w, segments, err), own(w, orders, err), own(w, items, err)
			out := alloc[kernels.Revenue](w, 10)
			return trial{
				func() error {
					return kernels.UnshippedInto(w.ctx, w.stream, out, segments, orders, items, segment, date)
				},
				[]result{sampled(out, revenueFields)},
			}
		},
		want: wantUnshipped,
	}, {
		Name: "rle", Task: "rle", Dims: fixed([]int{1 << 28, 16}, []int{1 << 13, 16}), Goal: Goal{Eager, 1.5},
		prepare: func(w *workspace, d []int) trial {
			xs, err := kernels.StepsOn(w.ctx, w.stream, d[0], d[1])
			xs = own(w, xs, err)
			values, counts := alloc[int32](w, d[0]/d[1]), alloc[int](w, d[0]/d[1])
			return trial{func() error { return kernels.RunLengthsInto(w.ctx, w.stream, values, counts, xs) }, []result{numbers(values), numbers(counts)}}
		},
		want: func(d []int) Answer {
			return pointwiseFields(d[0]/d[1], func(run int) []float64 { return []float64{float64(run), float64(d[1])} })
		},
	}, stationsJob(413), stationsJob(10000)}
}

func revenueFields(r kernels.Revenue) []float64 {
	return []float64{float64(r.Order), float64(r.Revenue), float64(r.Date)}
}

func wantUnshipped(d []int) Answer {
	var rows []kernels.Revenue
	for i := range d[0] / 4 {
		order := kernels.OrderAt(i, d[1])
		if order.Date >= date || kernels.SegmentAt(int(order.Customer)) != segment {
			continue
		}
		row := kernels.Revenue{Order: order.Key, Date: order.Date}
		for j := range 4 {
			if item := kernels.LineItemAt(4*i + j); item.Ship > date {
				row.Revenue += item.Price * int64(100-item.Discount)
			}
		}
		if row.Revenue > 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b kernels.Revenue) int {
		return cmp.Or(cmp.Compare(b.Revenue, a.Revenue), cmp.Compare(a.Date, b.Date))
	})
	return pointwiseFields(10, func(i int) []float64 { return revenueFields(rows[i]) })
}

// stationsJob groups a text that repeats a piece. Its dimensions are the bytes of a piece and the number of pieces.
// No peer compares names exactly, so the goal is a share of a copy's speed: 256 MiB in 1.5 ms on an H100.
func stationsJob(names int) Job {
	return Job{
		Name: fmt.Sprint("brc_hash_", names), Dims: fixed([]int{2 << 20, 128}, []int{1 << 17, 4}), Goal: Goal{Copy, 0.0595},
		prepare: func(w *workspace, d []int) trial {
			piece, stations := measurements(d[0], names)
			text, err := rt.Upload(w.stream, bytes.Repeat(piece, d[1]))
			out := alloc[kernels.Station](w, len(stations))
			return unary(w, kernels.StationsInto, out, own(w, text, err), sampled(out, stationFields))
		},
		want: func(d []int) Answer {
			_, stations := measurements(d[0], names)
			return pointwiseFields(len(stations), func(i int) []float64 {
				s := stations[i]
				s.Sum, s.Count = s.Sum*int64(d[1]), s.Count*int64(d[1])
				return stationFields(s)
			})
		},
	}
}

func stationFields(s kernels.Station) []float64 {
	return []float64{float64(s.Start), float64(s.Length), float64(s.Least), float64(s.Greatest), float64(s.Sum), float64(s.Count)}
}

// measurements returns lines of at least so many bytes, and their stations in order of first occurrence.
func measurements(length, names int) (text []byte, stations []kernels.Station) {
	found := map[string]int{}
	for line := 0; len(text) < length; line++ {
		number, t := int(kernels.Hash(line, 1)%uint32(names)), int32(kernels.Hash(line, 2)%1999)-999
		name := fmt.Sprint("Stationville"[:1+number%10], number)
		if _, ok := found[name]; !ok {
			found[name], stations = len(stations), append(stations, kernels.Station{Start: int32(len(text)), Length: int32(len(name)), Least: t, Greatest: t})
		}
		s := &stations[found[name]]
		s.Least, s.Greatest, s.Sum, s.Count = min(s.Least, t), max(s.Greatest, t), s.Sum+int64(t), s.Count+1
		text = fmt.Appendf(text, "%s;%.1f\n", name, float64(t)/10)
	}
	return text, stations
}
