package hostside

import (
	"runtime/debug"
	"slices"
	"testing"

	_ "github.com/gpugen/gpugen/gen_test/emulator"
	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/testenv"
	"github.com/gpugen/gpugen/rt"
)

// counter is the emulator, except that it counts events and launches, and runs no launch.
type counter struct {
	driver.Driver
	driver.Device
	launches, events int
}

func (c *counter) Open(ordinal int) (_ driver.Device, err error) {
	c.Device, err = c.Driver.Open(ordinal)
	return c, err
}

func (c *counter) Launch(driver.Stream, driver.Function, int, int, int, []uint64) error {
	c.launches++
	return nil
}

func (c *counter) Record(s driver.Stream, e driver.Event) error {
	c.events++
	return c.Device.Record(s, e)
}

func countingStream(t *testing.T) (*counter, *rt.Stream) {
	testenv.NeedCXX(t)
	emulator, _ := driver.Lookup("emulator")
	c := &counter{Driver: emulator}
	driver.Register("counter", c)
	return c, openStream(t, "counter")
}

func TestLargeCallsRecordEventsOnlyOnceAnotherStreamFollows(t *testing.T) {
	c, producer := countingStream(t)
	consumer, err := producer.Device().NewStream()
	must(t, err)
	large := func() *rt.Vec[float32] {
		a, err := rt.Alloc[float32](producer, 4<<20)
		must(t, err)
		return a
	}
	first, second := large(), large()
	eventsOf := func(s *rt.Stream, arrays ...*rt.Vec[float32]) int {
		before := c.events
		for _, a := range arrays {
			must(t, SaxpyInto(t.Context(), s, a, 2, a, a))
		}
		return c.events - before
	}
	got := []int{
		eventsOf(producer, first, second), eventsOf(consumer, first),
		eventsOf(producer, second, second), eventsOf(consumer, second),
	}
	if want := []int{0, 1, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("the four steps recorded %v events, want %v", got, want)
	}
}

func TestIntoWrapperAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops what it is given")
	}
	c, s := countingStream(t)
	ctx, xs, ys, out := t.Context(), zeros[float32](t, s), zeros[float32](t, s), zeros[float32](t, s)
	const runs = 100
	allocations := testing.AllocsPerRun(runs, func() { must(t, SaxpyInto(ctx, s, out, 2, xs, ys)) })
	if allocations != 0 || c.launches != runs+1 {
		t.Errorf("%d calls made %d launches, with %v allocations each", runs+1, c.launches, allocations)
	}
}
