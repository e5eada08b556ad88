package cuda

import (
	"fmt"
	"go/token"
	"strings"
)

// A place is a line of Go.
type place struct {
	path string
	line int
}

func (e *emitter) placeOf(pos token.Pos) place {
	path, line := e.names.Line(pos)
	return place{path, max(line, 1)}
}

// locate ties the next line to a place in the Go source.
func (e *emitter) locate(w *writer, pos token.Pos) { w.next = e.placeOf(pos) }

// directive names the path only if it is not the current one. Without the leading "/_/", NVRTC would add its working directory.
func (p place) directive(currentPath string) string {
	if p.path == currentPath {
		return fmt.Sprint("#line ", p.line)
	}
	return fmt.Sprintf(`#line %d "/_/%s"`, p.line, asciiPath(p.path))
}

// asciiPath escapes what the assembler refuses in a file's name.
func asciiPath(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
