package tuning

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Edit returns a tuning file, which may be empty, with values set in one model's section.
// They go last, so that no pattern overrides them. Every other line stays as it is.
func Edit(name, text, model string, values map[string]int) (string, error) {
	p, err := parse(name, text)
	if err != nil {
		return "", err
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	lines := slices.Collect(strings.Lines(text))
	if !p.started {
		lines = append(lines, headerWords+" "+fileVersion+newline)
	}
	model = p.strongestSection(model)
	end := p.ends[model]
	if end == 0 {
		lines = append(lines, newline, "["+model+"]"+newline)
		end = len(lines)
	}
	var added []string
	for _, size := range slices.Sorted(maps.Keys(values)) {
		if old := p.seen[[2]string{model, size}]; old != 0 {
			lines[old-1] = ""
		}
		added = append(added, fmt.Sprintf("%s = %d%s", size, values[size], newline))
	}
	return strings.Join(slices.Insert(lines, end, added...), ""), nil
}

// strongestSection returns the spelling of the model's section whose settings win, or the model if it has none.
func (p *parser) strongestSection(model string) string {
	strongest := model
	for section, end := range p.ends {
		if p.ends[model] == 0 && sameModel(section, model) && end > p.ends[strongest] {
			strongest = section
		}
	}
	return strongest
}
