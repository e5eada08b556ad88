package program

import (
	"fmt"
	"strings"
)

// A role says what the shrinker may do with a node.
type role int

const (
	// Fixed text keeps the promises that make results comparable, so it goes only with its parent.
	fixed role = iota
	// An expression may become any other of its type.
	expression
	// A statement may be dropped, or replaced by one inside it.
	statement
	// A result of the kernel may be dropped, or change its type.
	result
)

// A node is a piece of Go source. Each $ in its text stands for the next child.
type node struct {
	role     role
	text     string
	children []*node
	typ      *typ
	simplest *node
}

// code fills each $ of text with a node, a type, a string or a number.
func code(text string, args ...any) *node {
	pieces := strings.Split(text, "$")
	if len(pieces) != len(args)+1 {
		panic(fmt.Sprintf("%q has %d arguments", text, len(args)))
	}
	n := &node{text: pieces[0]}
	for i, arg := range args {
		if child, ok := arg.(*node); ok {
			n.children = append(n.children, child)
			arg = "$"
		}
		n.text += fmt.Sprint(arg) + pieces[i+1]
	}
	return n
}

// plain is code for text that has no nodes in it.
func plain(text string, args ...any) string { return code(text, args...).text }

func join(nodes []*node, separator string) *node {
	return &node{text: strings.TrimSuffix(strings.Repeat("$"+separator, len(nodes)), separator), children: nodes}
}

// edits map a node to what the shrinker has put in its place.
type edits map[*node]*node

func (e edits) resolve(n *node) *node {
	for e[n] != nil {
		n = e[n]
	}
	return n
}

func (e edits) print(n *node) string {
	var out strings.Builder
	var write func(n *node)
	write = func(n *node) {
		n = e.resolve(n)
		for i, piece := range strings.Split(n.text, "$") {
			if i > 0 {
				write(n.children[i-1])
			}
			out.WriteString(piece)
		}
	}
	write(n)
	return out.String()
}

// below lists n and its descendants, parents first.
func (e edits) below(n *node) []*node {
	n = e.resolve(n)
	all := []*node{n}
	for _, child := range n.children {
		all = append(all, e.below(child)...)
	}
	return all
}
