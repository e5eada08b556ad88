package sm

import "testing"

func TestParse(t *testing.T) {
	for name, want := range map[string]Arch{"75": 75, "8.0": 80, "sm_120": 120, "90a": Hopper, "9.0a": Hopper, "compute_90a": Hopper} {
		if got, err := Parse(name); got != want || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "hopper", "80a", "-90", "4186"} {
		if got, err := Parse(name); err == nil {
			t.Errorf("Parse(%q) = %v", name, got)
		}
	}
}

func TestWhichGPUsRunWhat(t *testing.T) {
	for _, test := range []struct {
		arch       Arch
		capability int
		ptx, cubin bool
	}{
		{75, 75, true, true}, {75, 80, true, false}, {80, 89, true, true}, {89, 80, false, false},
		{90, 120, true, false}, {Hopper, 90, true, true}, {Hopper, 89, false, false}, {Hopper, 100, false, false},
	} {
		if ptx, cubin := test.arch.RunsOn(test.capability), test.arch.CubinRunsOn(test.capability); ptx != test.ptx || cubin != test.cubin {
			t.Errorf("%v on %d: PTX runs = %t, machine code runs = %t", test.arch, test.capability, ptx, cubin)
		}
	}
}
