package layouts

import (
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

func TestLoopsAlongRowsKeepTheirOrder(t *testing.T) {
	check.MustLaunch(t, "staged")
	eachBox(t, scanShapes, func(t *testing.T, shape arr.Ix2) {
		m, weights := check.Array(shape, check.Small[int32]), check.Table(shape[1], check.Small[int32])
		hashes, err := HashRows(t.Context(), m, weights)
		check.OK(t, err)
		check.Equal(t, hashes, hashRows(m.Pull(), arr.FromSlice(weights)).Dense().Data)

		hashes, err = HashColumns(t.Context(), m)
		check.OK(t, err)
		check.Equal(t, hashes, hashColumns(m.Pull()).Dense().Data)

		rises, err := RisesAboveTotal(t.Context(), m)
		check.OK(t, err)
		check.Same(t, rises, risesAboveTotal(m.Pull()))
	})
}
