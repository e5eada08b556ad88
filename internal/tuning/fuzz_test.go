package tuning

import (
	"regexp"
	"slices"
	"testing"
)

var positioned = regexp.MustCompile(`^f:[1-9]\d*: \S`)

func FuzzParse(f *testing.F) {
	f.Add("")
	f.Add("\uFEFF# mine\r\ngpugen tuning 1\r\na.b=1 # why\r\n[ Big GPU ]\r\n a.b = 8589934592\r\n[*]\r\na.* = -2")
	f.Add("gpugen tuning 1\n[Big GPU]\na.b = 1\n[Other]\n[Big GPU]\na.c = 99999999999999999999\n")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := Parse("f", text)
		if err != nil {
			if !positioned.MatchString(err.Error()) {
				t.Errorf("the error has no line: %v", err)
			}
			return
		}
		const model = "Big GPU"
		edited, err := Edit("f", text, model, map[string]int{"a.b": 7})
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse("f", edited)
		if err != nil {
			t.Fatalf("Edit wrote %q: %v", edited, err)
		}
		set, _ := Find(got, model, "a.b")
		want := slices.DeleteFunc(settings, func(s Setting) bool { return s.Model == set.Model && s.Name == "a.b" })
		want = append(want, Setting{Model: set.Model, Name: "a.b", Value: 7})
		for _, w := range want {
			found := slices.ContainsFunc(got, func(s Setting) bool { return s.Model == w.Model && s.Name == w.Name && s.Value == w.Value })
			if !found || len(got) != len(want) {
				t.Fatalf("Edit wrote %q, want the settings %v", edited, want)
			}
		}
	})
}
