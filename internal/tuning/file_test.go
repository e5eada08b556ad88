package tuning

import (
	"slices"
	"strings"
	"testing"
)

func TestParseAcceptsWhatEditorsWrite(t *testing.T) {
	got, err := Parse("f", "\uFEFF# mine\r\n\r\ngpugen  tuning 1\r\na.b=1 # why\r\n\t[ Big GPU ]\r\n a.b = 8589934592\r\n[*]\r\na.* = -2")
	want := []Setting{{AnyModel, "a.b", 1, 4}, {"Big GPU", "a.b", 1 << 33, 6}, {AnyModel, "a.*", -2, 8}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestParseNamesTheLineAndTheCause(t *testing.T) {
	const header = "gpugen tuning 1\n"
	for text, want := range map[string]string{
		"\na = 1":                           `f:2: a tuning file starts with the line "gpugen tuning 1"`,
		"gpugen tuning 2":                   "f:1: the file has version 2",
		"gpugen tuning 1\r# a\ra = 1":       "f:1: lines end in a bare carriage return",
		header + "a 1":                      "f:2: want name = value",
		header + "a b = 1":                  "f:2: want name = value",
		header + "= 1":                      "f:2: want name = value",
		header + "\na = 1.5":                `f:3: the value "1.5" of a is not a whole number`,
		header + "a =":                      "not a whole number",
		header + "a = 99999999999999999999": "too large",
		header + "[GPU":                     "f:2: want a GPU model in brackets",
		header + "[]":                       "f:2: want a GPU model in brackets",
		header + "a = 1\n[*]\na = 2":        "f:4: a is already set on line 2",
	} {
		if _, err := Parse("f", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestEditKeepsEveryOtherLine(t *testing.T) {
	for _, test := range []struct{ before, after string }{
		{"", "gpugen tuning 1\n\n[A]\nx = 1\ny = 2\n"},
		{"# notes", "# notes\ngpugen tuning 1\n\n[A]\nx = 1\ny = 2\n"},
		{"gpugen tuning 1\nx = 5\n[B]\nx = 6", "gpugen tuning 1\nx = 5\n[B]\nx = 6\n\n[A]\nx = 1\ny = 2\n"},
		{
			"\uFEFFgpugen tuning 1\r\n[A]\r\nx = 7\r\n* = 3 # all\r\n\r\n# next\r\n[B]\r\nx = 6\r\n",
			"\uFEFFgpugen tuning 1\r\n[A]\r\n* = 3 # all\r\nx = 1\r\ny = 2\r\n\r\n# next\r\n[B]\r\nx = 6\r\n",
		},
		{"gpugen tuning 1\n[a]\nx = 7\n", "gpugen tuning 1\n[a]\nx = 1\ny = 2\n"},
		{"gpugen tuning 1\n[A]\n[a]\nx = 7\n", "gpugen tuning 1\n[A]\nx = 1\ny = 2\n[a]\nx = 7\n"},
		{"gpugen tuning 1\n[A]\ny = 7\n[B]\n[A]\nx = 7\n", "gpugen tuning 1\n[A]\n[B]\n[A]\nx = 1\ny = 2\n"},
	} {
		if got, err := Edit("f", test.before, "A", map[string]int{"x": 1, "y": 2}); err != nil || got != test.after {
			t.Errorf("%q became %q, %v; want %q", test.before, got, err, test.after)
		}
	}
	if _, err := Edit("f", "module example.com/p\n", "A", nil); err == nil {
		t.Error("a file of another kind was edited")
	}
}

func TestSectionsMatchInAnyCaseAndSpacing(t *testing.T) {
	settings, err := Parse("f", "gpugen tuning 1\nx = 1\ny = 1\nz = 1\n[Big GPU]\nx = 2\n[BIG\u00a0 gpu]\nx = 3\ny = 3\n[Big GPU 2]\nz = 4\n")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"x": 2, "y": 3, "z": 1} {
		if got, _ := Find(settings, "Big GPU", name); got.Value != want {
			t.Errorf("%s is %d, want %d", name, got.Value, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for pattern, want := range map[string]bool{
		"p.k.fold.waves": true, "*": true, "p.*": true, "*.waves": true, "p.*.fold*.waves": true, "p.k.fold.waves*": true,
		"p.k": false, "k.*": false, "*.wave": false, "*fold*k*": false, "p.k.fold*fold.waves": false,
	} {
		if Match(pattern, "p.k.fold.waves") != want {
			t.Errorf("Match(%q) is not %v", pattern, want)
		}
	}
}
