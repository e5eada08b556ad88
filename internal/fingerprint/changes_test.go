package fingerprint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const original = `package p

import (
	"math/rand/v2"

	m "example.com/maths"
)

const (
	first = iota
	second
	limit = 0X1F
)

var table = [2]int{1, 2}

type inner struct{}

func (inner) Weight() int { return 1 }

type outer struct{ inner }

type plain struct{ A, B int }

// run is documented.
//
//gpugen:kernel block=64
func run(x, y int, o outer, p plain) int {
	if (x > y) {
		return helper(x, y)
	}
	//gpugen:ignore float64
	a := m.Twice(x)
	b := o.Weight() + table[second]
	return min(a, b, limit) + outside(x)
}

func helper(x, y int) int { return x - y + rand.N }

//gpugen:foreign outsideOn
func outside(x int) int { return x * 3 }

func unreachedFunc() int { return 7 }
`

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, dir string) *Folder {
	t.Helper()
	folder, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// generated returns a folder with the original source and a file that records it.
func generated(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "p.go", original)
	place := func(name string) Place { return Place{"p.go", strings.Index(original, name)} }
	var reached []Place
	for _, name := range []string{"run(", "second", "limit", "table", "inner", "Weight", "outer", "plain", "helper(x, y int", "outside(x int"} {
		reached = append(reached, place(name))
	}
	record, err := read(t, dir).Record(reached[:1], reached, map[string]string{"math/rand/v2": "rand", "example.com/maths": "maths"})
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "gpugen_gen.go", Header+"\n\npackage p\n\n"+record.Comment()+"\n")
	return dir
}

func TestChanges(t *testing.T) {
	const end = "func unreachedFunc"
	for _, test := range []struct{ name, old, new, want string }{
		{"nothing", "", "", ""},
		{"a comment", "// run is documented.", "// run has\n// more to say.", ""},
		{"a comment within", "return x - y", "return x /* less */ - y", ""},
		{"a remark on a directive", "block=64", " block=64 // measured", ""},
		{"line breaks", "min(a, b, limit)", "min(\na,\nb,\nlimit,\n)", ""},
		{"a body on several lines", "{ return 1 }", "{\n\n\treturn 1\n}", ""},
		{"parentheses that gofmt drops", "(x > y)", "x > y", ""},
		{"a number as gofmt spells it", "0X1F", "0x1F", ""},
		{"line endings", "\n", "\r\n", ""},
		{"a group", "var table = [2]int{1, 2}", "var (\nother = 1\ntable = [2]int{1, 2}\n)", ""},
		{"code that no kernel reaches", "return 7", "return 8", ""},
		{"another import", "import (", "import (\n\"gopkg.in/yaml.v3\"", ""},
		{"the body of a foreign function", "x * 3", "x * 4", ""},
		{"a method that hides nothing", end, "func (plain) String() string { return \"\" }\n" + end, ""},
		{"a local with a table's name", "return 7", "var table [1]int; table[0]++; return 7", ""},
		{"a read of a table", "return 7", "return table[0]", ""},

		{"an operator", "x - y", "x + y", "helper has changed"},
		{"precedence", "x - y + rand.N", "x - (y + rand.N)", "helper has changed"},
		{"the order of parameters", "run(x, y", "run(y, x", "run has changed"},
		{"the order of fields", "A, B", "B, A", "plain has changed"},
		{"a method", "return 1", "return 2", "inner.Weight has changed"},
		{"a table", "{1, 2}", "{1, 3}", "table has changed"},
		{"a write to a table", "return 7", "table[0] = 5; return 7", "table has changed"},
		{"a slice of a table", "return 7", "return len(table[:])", "table has changed"},
		{"a constant's place", "first = iota", "first = iota\nbetween", "second has changed"},
		{"an option", "block=64", "block=128", "run has changed"},
		{"a directive within", "//gpugen:ignore float64", "", "run has changed"},
		{"a directive's place", "//gpugen:ignore float64\n\ta := m.Twice(x)", "a := m.Twice(x)\n//gpugen:ignore float64", "run has changed"},
		{"a mark removed", "//gpugen:kernel block=64", "", "run has changed"},
		{"a mark added", end, "//gpugen:kernel\n" + end, "kernel unreachedFunc has no generated code"},
		{"a renamed import", "example.com/maths", "example.com/other", "run has changed"},
		{"an import whose path hides its name", "math/rand/v2", "math/rand/v3", "helper has changed"},
		{"a hidden builtin", end, "func min(...int) int { return 0 }\n" + end, "run has changed"},
		{"a hidden method", end, "func (outer) Weight() int { return 2 }\n" + end, "outer has changed"},
		{"a removal", "func helper", "func other", "helper is gone"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if !strings.Contains(original, test.old) {
				t.Fatalf("the source lacks %q", test.old)
			}
			dir := generated(t)
			write(t, dir, "p.go", strings.ReplaceAll(original, test.old, test.new))
			changes := read(t, dir).Changes(func(string) bool { return true })
			if test.want == "" && changes != nil || test.want != "" && (len(changes) != 1 || !strings.HasPrefix(changes[0].Cause, test.want)) {
				t.Errorf("got %v, want %q", changes, test.want)
			}
		})
	}
}

func TestOnlyTheFilesOfOneBuildCount(t *testing.T) {
	dir := generated(t)
	write(t, dir, "other.go", strings.Replace(original, "x - y", "y - x", 1))
	folder := read(t, dir)
	for excluded, want := range map[string][]string{
		"other.go":      nil,
		"p.go":          {"helper has changed since gpugen_gen.go was generated"},
		"gpugen_gen.go": {"kernel run has no generated code", "kernel run has no generated code"},
	} {
		var got []string
		for _, change := range folder.Changes(func(file string) bool { return file != excluded }) {
			got = append(got, change.Cause)
		}
		if !slices.Equal(got, want) {
			t.Errorf("without %s: got %q, want %q", excluded, got, want)
		}
	}
}

func TestEachInitThatFillsATableCounts(t *testing.T) {
	const source = "package p\nvar a, b [1]int\nfunc init() { a[0] = 1 }\nfunc init() { b[0] = 2 }\n"
	dir := t.TempDir()
	write(t, dir, "p.go", source)
	record, err := read(t, dir).Record(nil, []Place{{"p.go", strings.Index(source, "a, b")}, {"p.go", strings.Index(source, "b [1]")}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "gpugen_gen.go", Header+"\n\npackage p\n\n"+record.Comment()+"\n")
	for old, want := range map[string]string{"= 1": "a has changed", "= 2": "b has changed"} {
		write(t, dir, "p.go", strings.Replace(source, old, "= 3", 1))
		if changes := read(t, dir).Changes(func(string) bool { return true }); len(changes) != 1 || !strings.HasPrefix(changes[0].Cause, want) {
			t.Errorf("with %q replaced, the changes are %v, want %q", old, changes, want)
		}
	}
}

func TestWhatBecomesOfASliceOfATableCounts(t *testing.T) {
	const source = `package p
var table [2]cell
var global []cell
func show(n int, cells []cell) int { return cells[n].count + 1 }
func dump() (result []cell) {
	all := table[:]
	var rest = all[1:]
	copy(global, rest)
	println(show(0, rest), 7)
	return nil
}
`
	dir := t.TempDir()
	write(t, dir, "p.go", source)
	record, err := read(t, dir).Record(nil, []Place{{"p.go", strings.Index(source, "table")}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "gpugen_gen.go", Header+"\n\npackage p\n\n"+record.Comment()+"\n")
	for _, test := range []struct {
		old, new string
		changes  int
	}{
		{"+ 1", "+ cells[1].count", 0},
		{", 7)", ", all[0], 8)", 0},
		{"return nil", "for range rest {}; return nil", 0},
		{"return nil", "all[0] = cell{}; return nil", 1},
		{"return nil", "(rest[0]).count++; return nil", 1},
		{"return nil", "rest[0].reset(); return nil", 1},
		{"return nil", "global = rest; return nil", 1},
		{"return nil", "result = rest; return", 1},
		{"return nil", "return all", 1},
		{"global, rest", "rest, global", 1},
		{"return cells", "clear(cells); return cells", 1},
		{"return cells", "_ = &cells[0]; return cells", 1},
	} {
		write(t, dir, "p.go", strings.Replace(source, test.old, test.new, 1))
		if changes := read(t, dir).Changes(func(string) bool { return true }); len(changes) != test.changes {
			t.Errorf("with %q, the changes are %v, want %d", test.new, changes, test.changes)
		}
	}
}
