package abi

import (
	"errors"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/engine"
)

// Loops describes the loops of a kernel that run through [Call.Loop].
type Loops struct {
	// Sizes is the first of four: ahead, graph_steps and, with a resident kernel, resident_elements and resident_steps.
	Sizes SizeIndex
	// Guesses says that some loop calls [Call.Guess]. Every launch then starts with the fault words.
	Guesses bool
	// Resident is the entry point of the resident kernel, if there is one, and StepWords the room that it has for a step.
	Resident  string
	StepWords int
}

const (
	aheadSize SizeIndex = iota
	graphStepsSize
	residentElementsSize
	residentStepsSize
)

// What a wrong guess wastes is counted in units of about 50 ns: of the host's time, or of the GPU's for blocks that do nothing.
const (
	batchedCost, graphCost, launchCost = 2, 24, 48
	blocksPerUnit                      = 64
)

// A loop is the state of [Call.Loop].
//
// The host does not wait to learn whether a loop goes on. It guesses that each word from the GPU is what it was before,
// and queues the steps that would follow. The GPU checks each guess, and does nothing after a wrong one. The host then
// goes back to the start of that iteration, and repeats it from its journal up to the guess.
type loop struct {
	tape    engine.Tape
	journal journal
	pool    pool
	guesses []guess
	sites   []history

	// smallElements is the most elements of a launch that the resident kernel plays.
	smallElements int
	// atRisk is the cost of the steps since the first unchecked guess, which a wrong one would waste.
	// Its limit starts low and grows by credit, up to ahead.
	atRisk, ahead int
	// credit is the time that right guesses have saved, and pendingCredit what the unchecked ones will add to it.
	credit, pendingCredit int
	// minRepeats is how many times in a row a site must have given a word before the host guesses it.
	minRepeats int
	// rightGuesses counts those since the last wrong one.
	rightGuesses int
}

// Loop runs body, which is one loop of launches, ahead of the GPU. If the loop calls [Call.Guess], each
// iteration starts with [Call.Iterate]. body may then run again, so it must change nothing outside but its results.
func (c *Call) Loop(body func()) {
	if c.err != nil || c.work.Recording() {
		body()
		return
	}
	c.beginLoop()
	for again := true; again; {
		func() {
			defer c.failOnPanic()
			body()
		}()
		again = c.concludeLoop()
	}
	l := c.loop
	c.loop = nil
	c.fail(errors.Join(l.tape.End(), l.pool.release(&c.work, 0)))
	LeaveIf(c.err != nil)
}

func (c *Call) beginLoop() {
	if c.loopStorage == nil {
		c.loopStorage = new(loop)
	}
	l, loops := c.loopStorage, &c.kernel.Loops
	l.journal, l.guesses, l.sites = journal{bytes: l.journal.bytes[:0]}, l.guesses[:0], l.sites[:0]
	l.smallElements, l.minRepeats, l.rightGuesses = -1, firstMinRepeats, 0
	l.atRisk, l.ahead, l.credit, l.pendingCredit = 0, 0, 0, 0
	o := engine.TapeOptions{Kernel: (*engineKernel)(c.kernel), CanFault: c.needsRecord(), GraphSteps: c.Size(loops.Sizes + graphStepsSize)}
	if loops.Resident != "" {
		if each := c.Size(loops.Sizes + residentElementsSize); each > 0 {
			l.smallElements = each * c.Device().Multiprocessors
		}
		o.StepWords, o.ResidentSteps = loops.StepWords, c.Size(loops.Sizes+residentStepsSize)
	}
	if l.tape.Begin(&c.work, o); loops.Guesses && l.tape.HasControlKernels() {
		l.ahead = c.Size(loops.Sizes + aheadSize)
	}
	c.loop = l
}

func (k *engineKernel) Resident(d *engine.Device) (*engine.Function, error) {
	return d.Function(k.Module.pkg, k.Name+bundle.ResidentSuffix, k.Loops.Resident)
}

// concludeLoop follows the body, however that ended, and reports whether it must run again.
// A failure after a guess counts only if the guess was right.
func (c *Call) concludeLoop() (again bool) {
	if _, wrong := c.err.(engine.WrongGuess); !wrong {
		failure := c.err
		c.err = c.work.Interrupted()
		c.flush()
		c.fail(failure)
	}
	wrong, again := c.err.(engine.WrongGuess)
	if again {
		c.rewind(wrong)
	}
	return again
}

// flush queues the steps so far, and waits until the GPU has checked any guess.
func (c *Call) flush() {
	if c.err == nil && !c.fail(c.loop.tape.Play()) && len(c.loop.guesses) > 0 {
		c.settle()
	}
}

// settle waits for the work that is queued, and reports whether the call goes on. In a loop, the tape must be empty.
func (c *Call) settle() bool {
	err := c.work.Settle()
	c.fail(err)
	l := c.loop
	if _, wrong := err.(engine.WrongGuess); l == nil || wrong {
		return err == nil
	}
	l.credit, l.rightGuesses = l.credit+l.pendingCredit, l.rightGuesses+len(l.guesses)
	l.atRisk, l.pendingCredit, l.guesses = 0, 0, l.guesses[:0]
	if l.journal.keepIteration(); err == nil {
		c.work.ResetFaults()
	}
	return err == nil
}

// Step is [Call.Args] for an operation that the resident kernel can play if it has few elements.
func (c *Call) Step(elements int, words ...uint64) {
	c.Args(words...)
	c.elements = elements
}

// launchInLoop puts a launch on the tape.
func (c *Call) launchInLoop(entry EntryIndex, g engine.Grid) {
	l, e := c.loop, c.Entry(entry)
	if l.journal.replaying() {
		return
	}
	launch := engine.TapedLaunch{Function: c.function(entry), Grid: g, Speculative: len(l.guesses) > 0, Version: e.Version, Pos: e.Pos}
	if c.err != nil {
		return
	}
	if c.elements <= l.smallElements && g.Blocks <= l.smallElements && (g.Threads == 1 || g.Threads >= 32 && g.Threads&(g.Threads-1) == 0) {
		launch.Slot = e.Slot
	}
	switch {
	case launch.Slot > 0:
		l.charge(batchedCost)
	case l.tape.HasGraph():
		l.charge(graphCost + g.Blocks/blocksPerUnit)
	default:
		l.charge(launchCost + g.Blocks/blocksPerUnit)
	}
	c.fail(l.tape.Launch(launch, c.words))
	// The tape may have filled in the fault words, which the next launch shares.
	if c.hasFaultWords() {
		clear(c.words[:engine.FaultWords])
	}
}
