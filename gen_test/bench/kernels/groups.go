package kernels

import "github.com/gpugen/gpugen/rt/arr"

// Order and LineItem are rows of TPC-H. Money is in cents, discounts in per cent, and dates in days.
type (
	Order struct {
		Key            int64
		Customer, Date int32
	}
	LineItem struct {
		Order, Price   int64
		Ship, Discount int32
	}
)

// Revenue is a row of the answer to TPC-H's query 3.
type Revenue struct {
	Order, Revenue int64
	Date           int32
}

// SegmentAt is one of five market segments.
func SegmentAt(customer int) uint8 { return uint8(Hash(customer, 9) % 5) }

// OrderAt has a key with gaps, as those of TPC-H have.
func OrderAt(i, customers int) Order {
	return Order{4*int64(i) + 1, int32(Hash(i, 6) % uint32(customers)), int32(Hash(i, 7) % 2400)}
}

// LineItemAt gives each order four items.
func LineItemAt(i int) LineItem {
	order := OrderAt(i/4, 1)
	return LineItem{order.Key, int64(100 + Hash(i, 1)%1e7), order.Date + int32(Hash(i, 2)%121), int32(Hash(i, 3) % 11)}
}

//gpugen:kernel
func shop(items, customers int) (arr.Vec[uint8], arr.Vec[Order], arr.Vec[LineItem]) {
	return arr.Generate(customers, SegmentAt), arr.Generate(items/4, func(i int) Order { return OrderAt(i, customers) }), arr.Generate(items, LineItemAt)
}

// unshipped returns the ten orders of a segment with the most revenue that was ordered but not shipped by date.
//
//gpugen:kernel
func unshipped(segments arr.Vec[uint8], orders arr.Vec[Order], items arr.Vec[LineItem], segment uint8, date int32) arr.Vec[Revenue] {
	open := arr.Filter(orders, func(o Order) bool { return o.Date < date && segments.At(int(o.Customer)) == segment })
	late := arr.Map(arr.Filter(arr.Iota(items.Len()), func(i int) bool { return items.At(i).Ship > date }), items.At)
	item, order := arr.Unzip(arr.Join(arr.Map(late, func(l LineItem) int64 { return l.Order }), arr.Map(open, func(o Order) int64 { return o.Key })))
	net := arr.Map(item, func(i int) int64 { return late.At(i).Price * int64(100-late.At(i).Discount) })
	order, sums := arr.ReduceByKey(order, net, arr.Add)
	rows := arr.ZipWith(order, sums, func(i int, sum int64) Revenue { return Revenue{open.At(i).Key, sum, open.At(i).Date} })
	return arr.TopK(rows, 10, func(r Revenue) arr.Pair[int64, int32] {
		return arr.Pair[int64, int32]{First: r.Revenue, Second: -r.Date}
	})
}

//gpugen:kernel
func steps(n, length int) arr.Vec[int32] {
	return arr.Generate(n, func(i int) int32 { return int32(i / length) })
}

//gpugen:kernel
func runLengths(xs arr.Vec[int32]) (values arr.Vec[int32], counts arr.Vec[int]) {
	offsets := arr.Runs(xs)
	starts := arr.Take(offsets, offsets.Len()-1)
	return arr.Map(starts, xs.At), arr.ZipWith(arr.Drop(offsets, 1), starts, func(end, start int) int { return end - start })
}

// Station sums up the lines of one name, the first of which is at Start. Temperatures are in tenths of a degree.
type Station struct {
	Start, Length   int32
	Least, Greatest int32
	Sum, Count      int64
	// tail holds the name's last 16 bytes.
	tail [2]uint64
}

// stations trusts each line to be a name, a semicolon, a temperature and a newline.
//
//gpugen:kernel
func stations(text arr.Vec[byte]) arr.Vec[Station] {
	const tailBytes = 16
	ends := arr.Filter(arr.Iota(text.Len()), func(i int) bool { return text.At(i) == '\n' })
	lines := arr.MapIndexed(ends, func(line, end int) (s Station) {
		if line > 0 {
			s.Start = int32(ends.At(line-1)) + 1
		}
		at := int(s.Start)
		for ; text.At(at) != ';'; at++ {
			s.tail = [2]uint64{s.tail[0]<<8 | s.tail[1]>>56, s.tail[1]<<8 | uint64(text.At(at))}
		}
		t := 10*int32(text.At(end-3)-'0') + int32(text.At(end-1)-'0')
		if tens := text.At(end-4) - '0'; tens <= 9 {
			t += 100 * int32(tens)
		}
		if text.At(at+1) == '-' {
			t = -t
		}
		return Station{s.Start, int32(at) - s.Start, t, t, int64(t), 1, s.tail}
	})
	hash := func(s Station) uint64 {
		h := s.tail[0]*0x9e3779b97f4a7c15 + s.tail[1]
		for i := range s.Length - tailBytes {
			h = 31*h + uint64(text.At(int(s.Start+i)))
		}
		return h
	}
	equal := func(a, b Station) bool {
		same := a.Length == b.Length && a.tail == b.tail
		for i := int32(0); same && i < a.Length-tailBytes; i++ {
			same = text.At(int(a.Start+i)) == text.At(int(b.Start+i))
		}
		return same
	}
	return arr.ReduceFunc(lines, hash, equal, func(a, b Station) Station {
		return Station{min(a.Start, b.Start), a.Length, min(a.Least, b.Least), max(a.Greatest, b.Greatest), a.Sum + b.Sum, a.Count + b.Count, a.tail}
	})
}
