package abi

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/gpugen/gpugen/internal/engine"
)

const verifyVariable = "GPUGEN_VERIFY"

// verification is what GPUGEN_VERIFY asks for, or nil.
var verification = parseVerification(os.Getenv(verifyVariable))

// tolerances are the relative errors allowed in floats of each width.
type tolerances struct {
	single, double float64
	err            error
}

func parseVerification(text string) *tolerances {
	switch tolerance, err := strconv.ParseFloat(text, 64); {
	case text == "" || text == "0":
		return nil
	case text == "1":
		return &tolerances{single: 1e-4, double: 1e-10}
	case err == nil && 0 <= tolerance && tolerance < 1:
		return &tolerances{single: tolerance, double: tolerance}
	}
	return &tolerances{err: fmt.Errorf("%s is %q; want 0, 1, or a tolerance below 1 such as 1e-3", verifyVariable, text)}
}

// A trial is what a host wrapper's call gave on its own device, while the reference runs.
type trial struct {
	device  *engine.Device
	results []result
	err     error
}

// verifyAgain is [Call.next] once the body has run. It turns the call to the reference, and then back.
func (c *Call) verifyAgain() bool {
	if !c.host || c.finished || c.trial == nil && c.device.Traits().Reference {
		return false
	}
	c.finish()
	if c.trial != nil {
		c.judge()
		return false
	}
	if c.err != nil && !c.faulted() {
		return false
	}
	reference, err := engine.Open("reference")
	if err != nil || verification.err != nil {
		c.fail(err)
		c.fail(verification.err)
		return false
	}
	c.trial = &trial{c.device, c.results, c.err}
	c.results = slices.Clone(c.results)
	for i, in := range c.inputs {
		c.inputs[i] = c.bareArray(c.hostInputs[i], *in.Extents())
	}
	c.state = state{ctx: c.ctx, kernel: c.kernel, device: reference, trial: c.trial, host: true, ran: true}
	return true
}

// judge gives the call the outcome of its trial, unless the reference disagrees.
func (c *Call) judge() {
	t, want, referenceErr := c.trial, c.results, c.err
	if c.results = t.results; referenceErr != nil && !c.faulted() {
		return
	}
	c.err = t.err
	switch device := t.device.Name(); {
	case t.err != nil && referenceErr == nil:
		c.err = fmt.Errorf("%s: the reference has no fault, but device %s has: %v", verifyVariable, device, t.err)
	case t.err == nil && referenceErr != nil:
		c.err = fmt.Errorf("%s: device %s has no fault, but the reference has: %v", verifyVariable, device, referenceErr)
	}
	for i := 0; i < len(want) && c.err == nil; i++ {
		if d := verification.compare(&t.results[i], &want[i]); d != nil {
			c.err = fmt.Errorf("%s: result %s%s is %s on device %s, but %s on the reference%s", verifyVariable, c.kernel.resultName(i), d.where, d.got, t.device.Name(), d.want, d.allowance)
		}
	}
}
