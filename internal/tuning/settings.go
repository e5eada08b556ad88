package tuning

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// FileVariable is the environment variable that names a tuning file.
const FileVariable = "GPUGEN_TUNING"

// Settings is the program's tuning at one moment. It never changes: each change makes a new one,
// so a cache need only compare pointers.
type Settings struct {
	files       [][]Setting // from Load
	environment []Setting
	overrides   []Setting // from Set
	ready       bool      // the environment's file has been read
}

var global struct {
	mu       sync.Mutex
	settings atomic.Pointer[Settings]
	scoped   atomic.Bool // some context carries a size
}

// update replaces the settings with a changed copy.
func update(change func(*Settings) error) (*Settings, error) {
	global.mu.Lock()
	defer global.mu.Unlock()
	var next Settings
	if current := global.settings.Load(); current != nil {
		next = *current
	}
	if err := change(&next); err != nil {
		return nil, err
	}
	global.settings.Store(&next)
	return &next, nil
}

// Current returns the settings in force. The first call that succeeds reads the environment's file.
func Current() (*Settings, error) {
	if s := global.settings.Load(); s != nil && s.ready {
		return s, nil
	}
	return update(func(s *Settings) error {
		if path := os.Getenv(FileVariable); path != "" {
			text, err := os.ReadFile(path)
			if err == nil {
				s.environment, err = parseAndCheck(path, string(text))
			}
			if err != nil {
				return fmt.Errorf("gpugen: %s: %w", FileVariable, err)
			}
		}
		s.ready = true
		return nil
	})
}

// InForce reports whether [Current] would still return s.
func (s *Settings) InForce() bool { return global.settings.Load() == s }

// Load applies the text of a tuning file, or none of it if any line is wrong.
func Load(name, text string) error {
	_, err := update(func(s *Settings) error {
		settings, err := parseAndCheck(name, text)
		s.files = append(slices.Clip(s.files), settings)
		return err
	})
	return err
}

func parseAndCheck(name, text string) ([]Setting, error) {
	settings, err := Parse(name, text)
	if err != nil {
		return nil, err
	}
	sizes := Sizes()
	for _, s := range settings {
		if err := check(s, sizes); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, s.Line, err)
		}
	}
	return settings, nil
}

func check(setting Setting, sizes []Size) error {
	found, err := matching(setting.Name, sizes)
	for i := 0; i < len(found) && err == nil; i++ {
		err = found[i].Check(setting.Value)
	}
	return err
}

// Set gives a value to the sizes that fit pattern, on every device.
func Set(pattern string, value int) error {
	_, err := update(func(s *Settings) error {
		setting := Setting{Model: AnyModel, Name: pattern, Value: value}
		others := slices.DeleteFunc(slices.Clone(s.overrides), func(o Setting) bool { return o.Name == pattern })
		s.overrides = append(others, setting)
		return check(setting, Sizes())
	})
	return err
}

// Reset undoes Load and Set, and has the environment's file read again.
func Reset() {
	global.mu.Lock()
	defer global.mu.Unlock()
	global.settings.Store(nil)
}

// Resolve returns the value of each size on a model of GPU. From weakest to strongest: the default,
// loaded files, the environment's file, then Set. Within a file, the model's own section is the
// stronger; otherwise the later setting wins.
func (s *Settings) Resolve(model string, sizes []Size) ([]int, error) {
	values := make([]int, len(sizes))
	for i, size := range sizes {
		values[i] = size.Default
	}
	for _, layer := range append(slices.Clip(s.files), s.environment, s.overrides) {
		if err := apply(layer, model, sizes, values); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func apply(settings []Setting, model string, sizes []Size, values []int) error {
	for i, size := range sizes {
		if setting, found := Find(settings, model, size.Name); found {
			if err := size.Check(setting.Value); err != nil {
				return err
			}
			values[i] = setting.Value
		}
	}
	return nil
}

// Find returns the one of a file's settings that decides a size on a model of GPU.
func Find(settings []Setting, model, name string) (Setting, bool) {
	strongestFirst := []func(section string) bool{
		func(section string) bool { return section == model },
		func(section string) bool { return sameModel(section, model) },
		func(section string) bool { return section == AnyModel },
	}
	for _, applies := range strongestFirst {
		for _, setting := range slices.Backward(settings) {
			if applies(setting.Model) && Match(setting.Name, name) {
				return setting, true
			}
		}
	}
	return Setting{}, false
}

type scopeKey struct{}

// A scope is the sizes that a context sets.
type scope struct {
	settings []Setting
	err      error
}

// WithSize returns a context that gives a value to the sizes that fit pattern.
func WithSize(ctx context.Context, pattern string, value int) context.Context {
	global.scoped.Store(true)
	s, _ := ctx.Value(scopeKey{}).(scope)
	s.settings = append(slices.Clip(s.settings), Setting{Model: AnyModel, Name: pattern, Value: value})
	if s.err == nil {
		_, s.err = matching(pattern, Sizes())
	}
	return context.WithValue(ctx, scopeKey{}, s)
}

// AnyScoped reports whether any context has been given a size. If not, [Scoped] changes nothing.
func AnyScoped() bool { return global.scoped.Load() }

// Scoped returns values with ctx's settings on top. It does not change values.
func Scoped(ctx context.Context, sizes []Size, values []int) ([]int, error) {
	if !AnyScoped() {
		return values, nil
	}
	s, ok := ctx.Value(scopeKey{}).(scope)
	if !ok || s.err != nil {
		return values, s.err
	}
	values = slices.Clone(values)
	return values, apply(s.settings, AnyModel, sizes, values)
}
