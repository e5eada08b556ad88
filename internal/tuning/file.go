package tuning

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	// AnyModel is the section that applies to every device.
	AnyModel = "*"

	headerWords = "gpugen tuning"
	fileVersion = "1"

	byteOrderMark = "\uFEFF"
)

// A Setting gives a value to the sizes that fit a name, on one model of GPU.
type Setting struct {
	Model string
	Name  string // may hold *
	Value int
	Line  int // in its file; 0 if it has none
}

// Parse reads a tuning file. The name is for error messages, which also give the line.
//
//	gpugen tuning 1
//	# Settings before any section apply to every device.
//	main.dot.fold.block = 256
//
//	[NVIDIA H100 80GB HBM3]
//	main.dot.fold.block = 512
func Parse(name, text string) ([]Setting, error) {
	p, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	return p.settings, nil
}

func parse(name, text string) (*parser, error) {
	p := &parser{model: AnyModel, seen: map[[2]string]int{}, ends: map[string]int{}}
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		p.line++
		if strings.Contains(strings.TrimSpace(line), "\r") {
			// A comment would swallow the rest of the file.
			return nil, fmt.Errorf("%s:%d: lines end in a bare carriage return; save the file with LF or CRLF", name, p.line)
		}
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := p.parseLine(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, p.line, err)
		}
		p.ends[p.model] = p.line
	}
	return p, nil
}

type parser struct {
	line     int
	started  bool
	model    string
	seen     map[[2]string]int // the line of each model and name
	ends     map[string]int    // the last line of each model's sections
	settings []Setting
}

func (p *parser) parseLine(line string) error {
	switch {
	case !p.started:
		p.started = true
		return checkHeader(line)
	case line[0] == '[':
		model, closed := strings.CutSuffix(line[1:], "]")
		if p.model = strings.TrimSpace(model); !closed || p.model == "" {
			return fmt.Errorf("want a GPU model in brackets, such as [NVIDIA H100 80GB HBM3], not %q", line)
		}
		return nil
	}
	return p.parseSetting(line)
}

func checkHeader(line string) error {
	version, ok := strings.CutPrefix(strings.Join(strings.Fields(line), " "), headerWords+" ")
	if !ok {
		return fmt.Errorf("a tuning file starts with the line %q", headerWords+" "+fileVersion)
	}
	if version != fileVersion {
		return fmt.Errorf("the file has version %s, and this gpugen reads version %s", version, fileVersion)
	}
	return nil
}

func (p *parser) parseSetting(line string) error {
	name, number, ok := strings.Cut(line, "=")
	name, number = strings.TrimSpace(name), strings.TrimSpace(number)
	if !ok || name == "" || strings.ContainsFunc(name, unicode.IsSpace) {
		return fmt.Errorf("want name = value, not %q", line)
	}
	value, err := strconv.Atoi(number)
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("the value %s of %s is too large", number, name)
	} else if err != nil {
		return fmt.Errorf("the value %q of %s is not a whole number", number, name)
	}
	key := [2]string{p.model, name}
	if earlier := p.seen[key]; earlier != 0 {
		return fmt.Errorf("%s is already set on line %d", name, earlier)
	}
	p.seen[key] = p.line
	p.settings = append(p.settings, Setting{Model: p.model, Name: name, Value: value, Line: p.line})
	return nil
}
