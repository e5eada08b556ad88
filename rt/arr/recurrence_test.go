package arr_test

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/arr"
)

// An exponential moving average keeps 1-alpha of its last value, and takes alpha of each price.
func ExampleRecurrence() {
	const alpha = 0.25
	prices := arr.FromSlice([]float64{8, 8, 16, 0})
	gains := arr.Map(prices, func(price float64) float64 { return alpha * price })
	averages := arr.Recurrence(arr.Replicate(prices.Len(), 1-alpha), gains, arr.First(prices))
	fmt.Println(averages.Dense().Data)
	// Output: [8 8 10 7.5]
}
