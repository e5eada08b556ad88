package engine

import (
	"cmp"
	"slices"

	"github.com/gpugen/gpugen/internal/driver"
)

// A cycle is a series of steps that a loop repeats word for word, as a graph that the host launches for each repeat.
// A while node could end the repeats at a wrong guess, but compute-sanitizer fails on such graphs, even in plain CUDA.
type cycle struct {
	steps []step
	graph driver.Graph
	// record is the fault record that its launches get, or 0. stateAt is the address of its gg::Cycle.
	record, stateAt uint64
}

// firstCycleOrdinal is above the ordinal of any launch before the graph, whose fault must stop the graph's launches.
const firstCycleOrdinal = 1<<32 - 1<<16

func (t *Tape) wantsGraph() bool { return t.GraphSteps > 0 && t.launched >= t.GraphSteps }

// playCycle queues the steps up to the end of their last whole repeat, and returns the rest.
func (t *Tape) playCycle(steps []step) (rest []step, err error) {
	if !t.HasControlKernels() {
		t.GraphSteps = 0
		return steps, nil
	}
	w := t.work
	start, period := t.cycle.findIn(steps)
	if period == 0 {
		start, period = findPeriod(steps)
	}
	if period == 0 {
		if len(steps) >= shortestTape {
			t.GraphSteps = 2 * t.launched
			err = t.cycle.release(w)
		}
		return steps, err
	}
	if err := t.launchAll(steps[:start]); err != nil {
		return nil, err
	}
	steps = steps[start:]
	body, repeats := steps[:period], 1
	for end := 2 * period; end <= len(steps) && sameSteps(body, steps[end-period:end]); end += period {
		repeats++
	}
	var faults [FaultWords]uint64
	if slices.ContainsFunc(steps, func(s step) bool { return t.needsRecord(&s) }) {
		err = w.Arm(faults[:], t.Kernel)
	}
	if err == nil && (faults[0] != t.cycle.record || !sameSteps(body, t.cycle.steps)) {
		err = t.captureCycle(body, faults[0])
	}
	if err != nil {
		return nil, err
	}
	var firstGuess uint64
	if i := slices.IndexFunc(body, func(s step) bool { return s.kind == guessStep }); i >= 0 {
		firstGuess = body[i].words[guessNumber]
	}
	if faults[0] != 0 {
		err = t.launchControl(w.queue.handle, "gpugen_start_cycle", t.cycle.stateAt, faults[1], firstGuess)
	}
	for i := 0; i < repeats && err == nil; i++ {
		err = w.startSpan(Event{Kind: Replay}).end(w.device.gpu.LaunchGraph(w.queue.handle, t.cycle.graph))
	}
	_, waitErr := t.endBatch()
	return steps[repeats*period:], cmp.Or(err, waitErr)
}

// findIn returns where steps first hold the cycle, and its length or 0.
func (c *cycle) findIn(steps []step) (start, period int) {
	period = len(c.steps)
	for ; start < period && start+period <= len(steps); start++ {
		if sameSteps(c.steps, steps[start:start+period]) {
			return start, period
		}
	}
	return 0, 0
}

// findPeriod returns the start and the period of a repeating suffix that holds at least half of the steps. The period is 0 if there is none.
func findPeriod(steps []step) (start, period int) {
	// Each repeat costs about as much as two launches, so a short period is unrolled to this many steps.
	const shortest = 16
	n := len(steps)
	for period = 1; 2*period <= n; period++ {
		for start = n - period; start > 0 && sameStep(steps[start-1], steps[start-1+period]); {
			start--
		}
		if length := n - start; length >= max(2*period, n/2) {
			return start, period * min((shortest-1)/period+1, length/(2*period))
		}
	}
	return 0, 0
}

func sameSteps(a, b []step) bool { return slices.EqualFunc(a, b, sameStep) }

// sameStep ignores the number of a guess. The fault words of a step are zero until it is launched.
func sameStep(a, b step) bool {
	if a.kind == guessStep && b.kind == guessStep {
		return slices.Equal(a.words[:guessNumber], b.words[:guessNumber])
	}
	return a.kind == b.kind && a.Function == b.Function && a.Grid == b.Grid && slices.Equal(a.words, b.words)
}

func (t *Tape) captureCycle(body []step, record uint64) (err error) {
	const stateBytes = 16
	w, c, gpu := t.work, &t.cycle, t.work.device.gpu
	if err = c.release(w); err != nil {
		return err
	}
	if c.stateAt, err = w.Alloc(stateBytes); err != nil {
		return err
	}
	// Another goroutine may record an event on the queue's own stream at any time.
	stream, err := gpu.NewStream()
	if err != nil {
		return err
	}
	if err = gpu.BeginCapture(stream); err == nil {
		err = t.captureBody(stream, body, record)
		graph, endErr := gpu.EndCapture(stream, 0)
		if endErr == nil {
			c.graph = graph
		}
		err = cmp.Or(err, endErr)
	}
	if err == nil {
		c.record = record
		for _, s := range body {
			s.words = slices.Clone(s.words)
			c.steps = append(c.steps, s)
		}
	}
	return cmp.Or(gpu.DestroyStream(stream), err)
}

func (t *Tape) captureBody(stream driver.Stream, body []step, record uint64) error {
	var guesses uint64
	for i, s := range body {
		if err := t.captureStep(stream, s, [...]uint64{record, firstCycleOrdinal + uint64(i)}, guesses); err != nil {
			return err
		}
		if s.kind == guessStep {
			guesses++
		}
	}
	if record == 0 {
		return nil
	}
	return t.launchControl(stream, "gpugen_repeat_cycle", t.cycle.stateAt, record, guesses)
}

func (t *Tape) captureStep(stream driver.Stream, s step, faults [FaultWords]uint64, guesses uint64) error {
	gpu := t.work.device.gpu
	if s.kind == zeroStep {
		return gpu.Zero(stream, s.words[0], int(s.words[1]))
	}
	f, g, err := t.functionOf(&s)
	if err == nil {
		err = f.prepare(g.Threads, g.Shared)
	}
	if err != nil {
		return err
	}
	words := slices.Clone(s.words)
	if faults[0] != 0 {
		copy(words, faults[:])
	}
	if s.kind == guessStep {
		words[guessNumber] = guesses
	}
	return gpu.Launch(stream, f.handle, g.Blocks, g.Threads, g.Shared, words)
}

// launchControl launches an entry point of loops.cu.
func (t *Tape) launchControl(stream driver.Stream, entry string, words ...uint64) error {
	f, err := t.work.device.Function(loopsPackage, "", entry)
	if err != nil {
		return err
	}
	return f.gpu.Launch(stream, f.handle, 1, 1, 0, words)
}

// release does not wait: CUDA frees a graph that is in flight only once it has finished, and the state is reused in stream order.
func (c *cycle) release(w *Work) (err error) {
	if c.graph != 0 {
		err = w.device.gpu.DestroyGraph(c.graph)
	}
	err = cmp.Or(err, w.Release(c.stateAt))
	*c = cycle{}
	return err
}
