package fingerprint

import (
	"go/token"
	"maps"
	"slices"
	"strings"
)

// A Change is one reason to generate again.
type Change struct {
	// Position is in a file of the folder, by its base name. For a declaration that is gone, it is the start of Generated.
	Position token.Position
	// Generated is the stale file, or "" for a kernel that no file has.
	Generated string
	Cause     string
}

// Changes compares the generated files of one build with its source. built tells which files that build takes.
func (f *Folder) Changes(built func(file string) bool) (changes []Change) {
	generated := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(f.records)) {
		if built(file) {
			changes = append(changes, f.changesSince(file, built)...)
			for name, isKernel := range f.records[file].kernels {
				generated[name] = generated[name] || isKernel
			}
		}
	}
	for _, s := range f.sources {
		for _, d := range s.declarations {
			if d.isKernel() && !generated[d.name] && built(s.name) {
				changes = append(changes, Change{Position: f.position(d), Cause: "kernel " + shortName(d.name) + " has no generated code"})
			}
		}
	}
	return changes
}

func (f *Folder) changesSince(file string, built func(string) bool) (changes []Change) {
	record := f.records[file]
	names := slices.Sorted(maps.Keys(record.digests))
	current := map[string][]*declaration{}
	var all []*declaration
	for _, name := range names {
		current[name] = slices.DeleteFunc(slices.Clone(f.declarations[name]), func(d *declaration) bool { return !built(d.source.name) })
		all = append(all, current[name]...)
	}
	digester := f.newDigester(all, record.packageNames)
	for _, name := range names {
		switch found := current[name]; {
		case len(found) == 0:
			changes = append(changes, Change{token.Position{Filename: file, Line: 1}, file, shortName(name) + " is gone since " + file + " was generated"})
		case !slices.ContainsFunc(found, func(d *declaration) bool { return digester.digest(d) == record.digests[name] }):
			changes = append(changes, Change{f.position(found[0]), file, shortName(name) + " has changed since " + file + " was generated"})
		}
	}
	return changes
}

func (f *Folder) position(d *declaration) token.Position {
	return f.fset.PositionFor(d.ident.Pos(), false)
}

// shortName drops the package's name.
func shortName(name string) string {
	_, short, _ := strings.Cut(name, ".")
	return short
}
