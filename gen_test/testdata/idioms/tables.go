package idioms

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/rt/arr"
)

func crcTable(polynomial uint32) (table [256]uint32) {
	for i := range table {
		crc := uint32(i)
		for range 8 {
			crc = crc>>1 ^ polynomial&-(crc&1)
		}
		table[i] = crc
	}
	return table
}

var (
	crcs  = crcTable(0xedb88320)
	sines = func() (table [64]float32) {
		for i := range table {
			table[i] = float32(math.Sin(float64(i) * math.Pi / 32))
		}
		return table
	}()
	// Each row starts as a copy of the one before, which must not change with it.
	binomials, middle = func() (rows [12][12]int, middle [1]int) {
		rows[0][0] = 1
		for n := 1; n < len(rows); n++ {
			rows[n] = rows[n-1]
			for k := 1; k <= n; k++ {
				rows[n][k] += rows[n-1][k-1]
			}
		}
		return rows, [1]int{rows[10][5] + int(crcs[1]%7)}
	}()
	months    = [...]string{"May", "June", "September"}
	exps      = [255]byte{1}
	logs      [256]byte
	composite [5000]bool
)

func init() {
	for i := 1; i < len(exps); i++ {
		exps[i] = exps[i-1]<<1 ^ exps[i-1]>>7*0x1d
		logs[exps[i]] = byte(i)
	}
}

func init() { sieve(composite[:]) }

func sieve(marks []bool) {
	for p := 2; p*p < len(marks); p++ {
		for k := p * p; k < len(marks) && !marks[p]; k += p {
			marks[k] = true
		}
	}
}

type entry struct {
	CRC             uint32
	Sine            float32
	Binomial, Found int
	Product, Letter byte
	Composite       bool
}

func entryAt(i int) entry {
	month := months[i%3]
	return entry{
		crcs[byte(i)], sines[i%64], binomials[i%12][i/12%12] + middle[0], slices.Index(exps[:], byte(i)),
		exps[(int(logs[byte(i)])+7)%255], month[i%len(month)], composite[i%5000],
	}
}

//gpugen:kernel
func entries(is arr.Vec[int]) arr.Vec[entry] { return arr.Map(is, entryAt) }
