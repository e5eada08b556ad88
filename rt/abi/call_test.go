package abi

import (
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/gpugen/gpugen/rt"
)

// Another goroutine may free an array between its declaration and the run.
func TestFreeAfterDeclarationFailsTheCall(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	device, err := rt.Open("cpu")
	must(err)
	s, err := device.NewStream()
	must(err)
	port := []Port{PortOf[float32](1)}
	k := &Kernel{Module: NewModule("", ""), Name: "copy", Params: port, Results: port}
	for freed := range 2 {
		var arrays [2]*rt.Vec[float32]
		for i := range arrays {
			arrays[i], err = rt.Upload(s, []float32{1})
			must(err)
		}
		c := begin(t.Context(), s, k)
		c.addInputsAndDestinations([]DeviceArray{FromArray(arrays[0]), FromArray(arrays[1])})
		must(arrays[freed].Free())
		if ran, err := c.next(), c.End(); ran || !errors.Is(err, rt.ErrFreed) {
			t.Errorf("with array %d freed, the body ran: %t, and the error is %v", freed, ran, err)
		}
	}
}

func TestLoopHelpersInlineIntoHugeFunctions(t *testing.T) {
	const budgetInHugeFunctions = 20 // inlineBigFunctionMaxCost in cmd/compile
	output, err := exec.Command("go", "build", "-gcflags=-m=2", ".", "./testdata/inlined").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"Check", "Check3", "LeaveIf", "abi.Select[go.shape.float32]", "abi.Cut[go.shape.float32]"} {
		match := regexp.MustCompile(`can inline ` + regexp.QuoteMeta(name) + ` with cost (\d+)`).FindSubmatch(output)
		if match == nil {
			t.Errorf("%s cannot be inlined", name)
		} else if cost, _ := strconv.Atoi(string(match[1])); cost > budgetInHugeFunctions {
			t.Errorf("%s costs %d", name, cost)
		}
	}
}
