package boundary

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/suites/check"
)

func TestResidentArraysAreOnlyRead(t *testing.T) {
	// Not the default device, so a call that ran there would be refused.
	s, entries := otherStream(t), noise(3000, 0)
	j, other := upload(t, s, JournalHost{Entries: entries}), check.Upload(t, s, noise(9, 1))
	var requests sync.WaitGroup
	for at := range 16 {
		requests.Go(func() {
			want := slices.Clone(entries)
			want[at] = 1000
			for range check.Repeats(50) {
				got, same, err := Patch(t.Context(), &JournalDevice{Entries: j.Entries, Len: at}, []int32{1000}, other)
				if err != nil || !slices.Equal(got, want) || !slices.Equal(same, noise(9, 1)) {
					t.Errorf("request %d has a wrong answer, and the error %v", at, err)
					return
				}
				clear(got) // results are the caller's own
				clear(same)
			}
		})
	}
	requests.Wait()
	check.Equal(t, check.Download(t, j.Entries), entries)
	check.Equal(t, check.Download(t, other), noise(9, 1))
}

func TestResidentArraysFollowTheirWriters(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	j, one := upload(t, s, JournalHost{Entries: make([]int32, 3)}), check.Upload(t, s, []int32{5})
	check.OK(t, WriteInto(ctx, s, j, j, one))
	got, _, err := Patch(ctx, j, []int32{6}, one)
	check.OK(t, err)
	check.Equal(t, got, []int32{5, 6, 0})

	// A fault that marks a resident array is the request's too.
	sample := SampleInt32Device{Values: one, Weights: j.Entries.Slice(1, 2)}
	marked, err := RateOn(ctx, s, &sample, 0)
	check.OK(t, err)
	defer marked.Free()
	sample = SampleInt32Device{Values: marked.Vec(), Weights: one}
	check.Fault(t, errorOf(Rate(ctx, &sample, 0)), "divide by zero")
}

func TestResidentArraysThatCannotBeUsed(t *testing.T) {
	ctx, s := t.Context(), check.Stream(t)
	j, xs := upload(t, s, JournalHost{Entries: noise(3, 0)}), check.Upload(t, s, noise(3, 0))
	patch := func(j *JournalDevice, other *rt.Vec[int32]) error {
		_, _, err := Patch(ctx, j, nil, other)
		return err
	}
	check.OK(t, patch(j, xs))
	fails(t, patch(nil, xs), "parameter j.Entries: the array is nil")
	fails(t, patch(j, check.Upload(t, otherStream(t), noise(3, 0))), "parameter other: the array is on another opening")
	check.OK(t, xs.Free())
	fails(t, patch(j, xs), "parameter other: the array is used after Free")
}

// GPUGEN_VERIFY is read when the program starts, so other tests run again in a child.
func TestVerify(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.short", "-test.run=Resident|Nested|ScalarFields|EveryKind|Variable")
	child.Env = append(os.Environ(), "GPUGEN_VERIFY=1")
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
