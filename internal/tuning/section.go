package tuning

import (
	"maps"
	"slices"
	"strings"
)

// sameModel reports whether a section names a model of GPU, in any letter case and spacing.
func sameModel(section, model string) bool {
	return slices.EqualFunc(strings.Fields(section), strings.Fields(model), strings.EqualFold)
}

// Sections returns the sections of a tuning file that name a model of GPU, and those that name others.
// Neither has [AnyModel].
func Sections(settings []Setting, model string) (own, others []string) {
	named := map[string]bool{}
	for _, s := range settings {
		named[s.Model] = true
	}
	for _, section := range slices.Sorted(maps.Keys(named)) {
		if sameModel(section, model) {
			own = append(own, section)
		} else if section != AnyModel {
			others = append(others, section)
		}
	}
	return own, others
}
