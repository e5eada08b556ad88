package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/internal/tuning"
)

const defaultTuningFile = "gpugen.tuning"

// examineTuning reads the file that programs would, or else the one that gpugen tune leaves here.
func (d *doctor) examineTuning() {
	named := os.Getenv(tuning.FileVariable)
	path := cmp.Or(named, defaultTuningFile)
	text, err := os.ReadFile(path)
	if named == "" && errors.Is(err, os.ErrNotExist) {
		return
	}
	var settings []tuning.Setting
	if err == nil {
		settings, err = tuning.Parse(path, string(text))
	}
	switch {
	case err != nil:
		d.fail("tuning", err, "correct the file, or name another with "+tuning.FileVariable)
		return
	case named != "":
		d.say("tuning", tuning.FileVariable+" names "+path)
	default:
		d.say("tuning", fmt.Sprintf("%s, which applies only where %s or rt.LoadTuning names it", path, tuning.FileVariable))
	}
	for _, model := range slices.Compact(slices.Sorted(slices.Values(d.models))) {
		d.examineSections(settings, model)
	}
}

func (d *doctor) examineSections(settings []tuning.Setting, model string) {
	own, others := tuning.Sections(settings, model)
	applied := own
	if slices.ContainsFunc(settings, func(s tuning.Setting) bool { return s.Model == tuning.AnyModel }) {
		applied = append(slices.Clip(own), tuning.AnyModel)
	}
	if len(applied) == 0 {
		d.say("", model+" takes no section")
	} else {
		d.say("", model+" takes "+bracketed(applied))
	}
	if len(own) == 0 && len(others) > 0 {
		d.remedy(fmt.Sprintf("if %s should apply to it, write [%s]", bracketed(others), model))
	}
}

func bracketed(sections []string) string { return "[" + strings.Join(sections, "], [") + "]" }
