package program

import (
	"cmp"
	"maps"
	"slices"
)

// A Cut makes a program smaller. It keeps the results comparable, but may break Go's rules of scope.
type Cut struct{ from, to *node }

var nothing = &node{}

// With returns the program after some cuts that do not overlap.
func (p *Program) With(cuts ...Cut) *Program {
	smaller := *p
	smaller.edits = edits{}
	maps.Copy(smaller.edits, p.edits)
	for _, c := range cuts {
		smaller.edits[c.from] = c.to
	}
	return &smaller
}

func (p *Program) root() *node {
	return join(slices.Concat(p.declarations, []*node{p.directive, p.packing, p.body}, p.results), "")
}

// Cuts lists the ways to make the program smaller, the largest first.
func (p *Program) Cuts() []Cut {
	var cuts []Cut
	size := map[*node]int{}
	for _, n := range p.edits.below(p.root()) {
		size[n] = len(p.edits.print(n))
		for _, to := range p.replacements(n) {
			size[to] = len(p.edits.print(to))
			// A name may also give way to a parameter, so that its declaration can go.
			if size[to] < size[n] || to == n.simplest && p.edits.print(n)[0] == 'v' {
				cuts = append(cuts, Cut{n, to})
			}
		}
	}
	slices.SortStableFunc(cuts, func(a, b Cut) int { return cmp.Compare(size[b.from]-size[b.to], size[a.from]-size[a.to]) })
	return cuts
}

func (p *Program) replacements(n *node) (all []*node) {
	if n.role == fixed {
		return nil
	}
	if n.simplest != nil {
		all = append(all, n.simplest)
	}
	isResult := slices.Contains(p.keptResults(), n)
	if n.role == statement || isResult && len(p.keptResults()) > 1 {
		all = append(all, nothing)
	}
	for _, inner := range p.edits.below(n)[1:] {
		switch {
		case n.role == statement && inner.role == statement,
			inner.role == expression && n.typ != nil && inner.typ.name == n.typ.name,
			inner.role == expression && isResult && (inner.typ.class <= pull || inner.typ.level == grid):
			all = append(all, inner)
		}
	}
	return all
}

// Overlap reports whether one of two cuts changes code that the other does.
func (p *Program) Overlap(a, b Cut) bool {
	return slices.Contains(p.edits.below(a.from), b.from) || slices.Contains(p.edits.below(b.from), a.from)
}
