package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/format"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

const (
	directivePrefix  = "//gpugen:"
	kernelDirective  = directivePrefix + "kernel"
	foreignDirective = directivePrefix + "foreign"
)

// A digester makes the digests of one record.
type digester struct {
	*Folder
	packageNames map[string]string
	// embedding has the types that embed others or are embedded.
	embedding map[string]bool
}

func (f *Folder) newDigester(reached []*declaration, packageNames map[string]string) digester {
	return digester{f, packageNames, embeddingTypes(reached)}
}

// digest covers a declaration's tokens and directives, and whatever else in the folder could change their meaning.
// It must stay the same across releases of Go, so it never depends on how syntax trees are represented.
func (g digester) digest(d *declaration) string {
	parts := [][]string{
		{d.token.String(), d.source.GoVersion, fmt.Sprint(d.iota, d.column)},
		tokens(g.fset, d.compiled()),
		g.directives(d),
		d.imports(g.packageNames),
		g.hiddenBuiltins(d),
		g.competingMethods(d),
		slices.Concat(g.writers(d), g.sliceUses(d)),
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// compiled leaves out the body of a foreign function, which generated code calls instead of copying.
func (d *declaration) compiled() ast.Node {
	if function, ok := d.node.(*ast.FuncDecl); ok && d.hasDirective(foreignDirective) {
		return &ast.FuncDecl{Recv: function.Recv, Name: function.Name, Type: function.Type}
	}
	return d.node
}

// tokens is the same however the node is laid out. Printing settles parentheses and the spelling of numbers as gofmt would.
func tokens(fset *token.FileSet, node ast.Node) (words []string) {
	var text bytes.Buffer
	if err := format.Node(&text, fset, node); err != nil {
		return []string{err.Error()}
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, text.Len()), text.Bytes(), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, next, literal := s.Scan()
		closes := next == token.RPAREN || next == token.RBRACK || next == token.RBRACE || next == token.EOF
		if closes && (previous == token.COMMA || previous == token.SEMICOLON) {
			words = words[:len(words)-1]
		}
		if !next.IsLiteral() {
			literal = next.String()
		}
		words, previous = append(words, literal), next
	}
	return words
}

// directives gives each one on or in the declaration, with the number of identifiers before it as its place.
func (g digester) directives(d *declaration) (found []string) {
	node := d.compiled()
	lastLine := g.fset.PositionFor(node.End(), false).Line
	for _, group := range d.source.Comments {
		if group != d.doc && (group.Pos() < node.Pos() || g.fset.PositionFor(group.Pos(), false).Line > lastLine) {
			continue
		}
		for _, comment := range group.List {
			if words := directiveWords(comment); words != nil {
				before := slices.DeleteFunc(identifiers(node), func(id *ast.Ident) bool { return id.Pos() > comment.Pos() })
				found = append(found, fmt.Sprint(len(before), words))
			}
		}
	}
	return found
}

// directiveWords is nil for an ordinary comment. A second // starts a remark.
func directiveWords(comment *ast.Comment) []string {
	if !strings.HasPrefix(comment.Text, directivePrefix) {
		return nil
	}
	text, _, _ := strings.Cut(comment.Text, " //")
	return strings.Fields(text)
}

func (d *declaration) isKernel() bool { return d.hasDirective(kernelDirective) }

func (d *declaration) hasDirective(verb string) bool {
	return d.doc != nil && slices.ContainsFunc(d.doc.List, func(comment *ast.Comment) bool {
		words := directiveWords(comment)
		return words != nil && words[0] == verb
	})
}
