package bundle

import "strings"

// OnlyEntry returns ptx without its other entry points, so that a driver compiles just the one that is to run.
func OnlyEntry(ptx, entry string) string {
	const opening = "\n.visible .entry "
	var kept strings.Builder
	for {
		start := strings.Index(ptx, opening)
		if start < 0 {
			kept.WriteString(ptx)
			return kept.String()
		}
		end := start + definitionLength(ptx[start:])
		if name, _, _ := strings.Cut(ptx[start+len(opening):end], "("); name == entry {
			start = end
		}
		kept.WriteString(ptx[:start])
		ptx = ptx[end:]
	}
}

// definitionLength finds the brace that closes the first one. Inline assembly may put braces anywhere in a line.
func definitionLength(ptx string) int {
	depth, inComment := 0, false
	for i := range len(ptx) {
		switch {
		case inComment || strings.HasPrefix(ptx[i:], "//"):
			inComment = ptx[i] != '\n'
		case ptx[i] == '{':
			depth++
		case ptx[i] == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(ptx)
}
