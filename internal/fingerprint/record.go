package fingerprint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Record says what one generated file was made from.
type Record struct {
	// digests has one for each declaration, by its name.
	digests map[string]string
	kernels map[string]bool
	// packageNames has, by import path, the names that the path does not show, such as rand for math/rand/v2.
	packageNames map[string]string
}

// A Place is the name of a declaration, in one file of a folder.
type Place struct {
	File   string // a base name
	Offset int
}

const (
	heading     = "// What this file was generated from. The vet analyzer and the generated test compare it with the source."
	rowPrefix   = "//\t"
	kernelWord  = "kernel"
	reachedWord = "reaches"
	importWord  = "imports"
)

func newRecord() Record { return Record{map[string]string{}, map[string]bool{}, map[string]string{}} }

// Record describes kernels and the declarations that they reach, which include them.
// packageNames gives the name of each imported package by its path.
func (f *Folder) Record(kernels, reached []Place, packageNames map[string]string) (Record, error) {
	r := newRecord()
	var all []*declaration
	for _, place := range reached {
		d := f.declarationAt(place)
		if d == nil {
			return r, fmt.Errorf("%s changed while it was being read", place.File)
		}
		all, r.kernels[d.name] = append(all, d), slices.Contains(kernels, place)
	}
	for _, d := range all {
		for path, name := range packageNames {
			if name != plainName(path) && slices.Contains(d.imports(packageNames), name+" "+path) {
				r.packageNames[path] = name
			}
		}
	}
	digester := f.newDigester(all, r.packageNames)
	for _, d := range all {
		r.digests[d.name] = digester.digest(d)
	}
	return r, nil
}

func (f *Folder) declarationAt(place Place) *declaration {
	for _, s := range f.sources {
		for _, d := range s.declarations {
			if s.name == place.File && f.position(d).Offset == place.Offset {
				return d
			}
		}
	}
	return nil
}

// Comment returns the record as it stands in a generated file. Being a comment, it stays out of every binary.
func (r Record) Comment() string {
	rows := []string{heading, "//"}
	for _, name := range slices.Sorted(maps.Keys(r.digests)) {
		word := reachedWord
		if r.kernels[name] {
			word = kernelWord
		}
		rows = append(rows, rowPrefix+word+" "+name+" "+r.digests[name])
	}
	for _, path := range slices.Sorted(maps.Keys(r.packageNames)) {
		rows = append(rows, rowPrefix+importWord+" "+path+" "+r.packageNames[path])
	}
	return strings.Join(rows, "\n")
}

// parseRecord returns an empty record for a file that has none.
func parseRecord(file string) Record {
	r := newRecord()
	_, rest, _ := strings.Cut(file, "\n"+heading)
	for line := range strings.Lines(rest) {
		row, ok := strings.CutPrefix(line, rowPrefix)
		switch words := strings.Fields(row); {
		case !ok || len(words) != 3:
		case words[0] == importWord:
			r.packageNames[words[1]] = words[2]
		default:
			r.digests[words[1]], r.kernels[words[1]] = words[2], words[0] == kernelWord
		}
	}
	return r
}
