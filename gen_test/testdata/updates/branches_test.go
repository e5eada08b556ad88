package updates

import (
	"testing"

	"github.com/gpugen/gpugen/suites/check"
)

func TestDestinationNeedsOnlyTheShapeOfTheBranchTaken(t *testing.T) {
	s := check.Stream(t)
	xs, ys := check.Upload(t, s, []int32{1, 2, 3}), check.Upload(t, s, []int32{4, 5})
	check.WrongShape(t, UpdateOrOtherInto(t.Context(), s, xs, xs, ys, false), 2)
	check.OK(t, UpdateOrOtherInto(t.Context(), s, xs, xs, ys, true))
	check.Equal(t, check.Download(t, xs), []int32{-1, 2, 3})
}
