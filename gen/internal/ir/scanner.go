package ir

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A token is a comment, a quoted string, a word, or one mark of punctuation.
var tokenPattern = regexp.MustCompile(`//.*|"(?:[^"\\]|\\.)*"|[^\s,:=#"()\[\]{}]+|\S`)

// A scanner reads the tokens of one line. It panics with a syntaxError at one that does not fit.
type scanner struct {
	line   int
	tokens []string
}

type syntaxError struct{ error }

func scan(line int, text string) scanner {
	tokens := tokenPattern.FindAllString(text, -1)
	if last := len(tokens) - 1; last >= 0 && strings.HasPrefix(tokens[last], "//") {
		tokens = tokens[:last]
	}
	return scanner{line, tokens}
}

func (s *scanner) fail(format string, operands ...any) {
	panic(syntaxError{fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, operands...))})
}

// unexpected fails at the next token.
func (s *scanner) unexpected(want string) {
	if len(s.tokens) == 0 {
		s.fail("expected %s, but the line ends", want)
	}
	s.fail("expected %s, found %s", want, s.tokens[0])
}

// peek returns the token so many places ahead, or "".
func (s *scanner) peek(ahead int) string {
	if ahead < len(s.tokens) {
		return s.tokens[ahead]
	}
	return ""
}

func (s *scanner) accept(token string) bool {
	if s.peek(0) != token {
		return false
	}
	s.tokens = s.tokens[1:]
	return true
}

func (s *scanner) expect(token string) *scanner {
	if !s.accept(token) {
		s.unexpected(token)
	}
	return s
}

func (s *scanner) expectEnd() {
	if len(s.tokens) > 0 {
		s.unexpected("the end of the line")
	}
}

// take converts the next token.
func take[T any](s *scanner, want string, convert func(string) (T, error)) T {
	v, err := convert(s.peek(0))
	if err != nil {
		s.unexpected(want)
	}
	s.tokens = s.tokens[1:]
	return v
}

var namePattern = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (s *scanner) name() string {
	name := s.peek(0)
	if !namePattern.MatchString(name) {
		s.unexpected("a name")
	}
	s.expect(name)
	return name
}

func (s *scanner) integer() int   { return take(s, "an integer", strconv.Atoi) }
func (s *scanner) quoted() string { return take(s, "a quoted string", strconv.Unquote) }

// integers reads a list such as [1 2 3].
func (s *scanner) integers() (list []int) {
	for s.expect("["); !s.accept("]"); {
		list = append(list, s.integer())
	}
	return list
}

// commas calls item for each item of a list that is not empty.
func (s *scanner) commas(item func()) {
	for item(); s.accept(","); {
		item()
	}
}

// parenthesised calls item for each item of a list in parentheses.
func (s *scanner) parenthesised(item func()) {
	if !s.expect("(").accept(")") {
		s.commas(item)
		s.expect(")")
	}
}

type enumeration interface {
	~uint8
	String() string
}

// lookUp returns the one of the first count values of an enumeration that has the name.
func lookUp[E enumeration](name string, count E) (E, bool) {
	for e := range count {
		if e.String() == name {
			return e, true
		}
	}
	return 0, false
}

// named reads the name of one of the first count values of an enumeration.
func named[E enumeration](s *scanner, want string, count E) E {
	e, ok := lookUp(s.peek(0), count)
	if !ok {
		s.unexpected(want)
	}
	s.expect(e.String())
	return e
}
