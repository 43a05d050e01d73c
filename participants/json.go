package participants

import (
	"errors"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"

	"savestone/coordinator"
)

// The built-ins read their sections as tagged JSON (docs/format.md), and pass on the text of whatever they accept.
// encoding/json would be ten times slower here and add 100 KB to the download.
//
// This reader checks structure, but not the spelling of numbers and escapes: all text also goes through JSON.parse
// before any of it reaches the game.

// maxNesting allows for the wrappers that tagging adds to a value's 1,000 levels.
const maxNesting = 3100

var errSyntax = errors.New("it is not valid JSON")

// node is one JSON value. Its descendants follow it in the slice.
type node struct {
	key, text string
	// span counts the node and its descendants.
	span int
}

// value is a node with its descendants, or nil for one that is missing or undefined.
type value []node

type parser struct {
	text  string
	at    int
	nodes []node
}

// parse reads one value.
func parse(text string) (value, error) {
	p := parser{text: text}
	if !p.value("", 0) || p.peek() != 0 || p.at < len(text) {
		return nil, errSyntax
	}
	return p.nodes, nil
}

// parseList calls each with the items of an array in turn. An item is valid only during its call, since they
// share their nodes; the strings in it stay valid.
func parseList(text string, pause coordinator.Pause, each func(value)) error {
	p := parser{text: text}
	if p.peek() != '[' {
		return errors.New("it is not a list")
	}
	p.at++
	for count := 0; !p.accept(']'); count++ {
		if p.nodes = p.nodes[:0]; count > 0 && !p.accept(',') || !p.value("", 1) {
			return errSyntax
		}
		if each(p.nodes); count%64 == 63 {
			pause.Offer()
		}
	}
	if p.peek(); p.at < len(text) {
		return errSyntax
	}
	return nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) value(key string, depth int) bool {
	first := p.peek()
	start, index := p.at, len(p.nodes)
	p.nodes = append(p.nodes, node{key: key})
	switch first {
	case '"':
		if ok, _ := p.string(); !ok {
			return false
		}
	case '[', '{':
		if depth > maxNesting || !p.members(first == '{', depth) {
			return false
		}
	default:
		text, at := p.text, p.at
		for at < len(text) && text[at] != ',' && text[at] != '}' && text[at] != ']' && text[at] > ' ' {
			at++
		}
		if p.at = at; at == start {
			return false
		}
	}
	n := &p.nodes[index]
	n.text, n.span = p.text[start:p.at], len(p.nodes)-index
	return true
}

func (p *parser) members(keyed bool, depth int) bool {
	closer := p.text[p.at] + 2 // ']' follows '[', and '}' follows '{', at this distance.
	p.at++
	if p.accept(closer) {
		return true
	}
	for {
		key := ""
		if keyed {
			if p.peek() != '"' {
				return false
			}
			start := p.at
			ok, escaped := p.string()
			if !ok {
				return false
			}
			if key = p.text[start+1 : p.at-1]; escaped {
				key = unescape(key)
			}
			if !p.accept(':') {
				return false
			}
		}
		if !p.value(key, depth+1) {
			return false
		}
		if !p.accept(',') {
			return p.accept(closer)
		}
	}
}

func (p *parser) string() (ok, escaped bool) {
	text := p.text
	for at := p.at + 1; at < len(text); at++ {
		if c := text[at]; c == '"' {
			p.at = at + 1
			return true, escaped
		} else if c == '\\' {
			at, escaped = at+1, true
		}
	}
	return false, false
}

// unescape takes the inside of a JSON string.
func unescape(text string) string {
	var units []uint16
	for {
		plain, rest, found := strings.Cut(text, `\`)
		units = append(units, utf16.Encode([]rune(plain))...)
		if !found || rest == "" {
			return string(utf16.Decode(units))
		}
		unit, length := uint64(rest[0]), 1
		if i := strings.IndexByte("bfnrt", rest[0]); i >= 0 {
			unit = uint64("\b\f\n\r\t"[i])
		} else if rest[0] == 'u' && len(rest) >= 5 {
			unit, _ = strconv.ParseUint(rest[1:5], 16, 16)
			length = 5
		}
		units, text = append(units, uint16(unit)), rest[length:]
	}
}

// quote returns s as a JSON string.
func quote(s string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c == '"' || c == '\\' {
			quoted = append(quoted, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// list returns a JSON array of items that are already JSON.
func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// members yields the items of an array, or the fields of an object with their keys.
func (v value) members() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for i := 1; i < len(v) && yield(v[i].key, v[i:i+v[i].span]); i += v[i].span {
		}
	}
}
