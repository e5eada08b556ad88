package skeleton

import (
	"testing"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

func TestBindNumbersEntriesAndSizesByName(t *testing.T) {
	p, err := FoldColumns(chainSpec(1, 4))
	if err != nil {
		t.Fatal(err)
	}
	got := p.Bind(10, 20).(plan.FoldColumns)
	want := plan.FoldColumns{
		Fold: plan.Fold{
			BlocksEntry: 10, SubwarpsEntry: 11, OneBlockIndex: 20, WavesIndex: 21, TeamRowIndex: 22, LaneItemsIndex: 23,
			ValueBytes: 4, SubwarpRows: 4, Narrows: true, RowTilesIndex: 24,
		},
		ColumnsEntry: 12, ColumnsIndex: 25,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
