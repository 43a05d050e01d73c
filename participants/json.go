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
	// tagged means that it is an object with the key "$".
	tagged bool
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
	if !p.value() || skipSpace(text, p.at) < len(text) {
		return nil, errSyntax
	}
	return p.nodes, nil
}

// parseList calls each with the items of an array in turn. An item is valid only during its call, since they
// share their nodes; the strings in it stay valid.
func parseList(text string, pause coordinator.Pause, each func(value)) error {
	p := parser{text: text}
	if !p.accept('[') {
		return errors.New("it is not a list")
	}
	for count := 0; !p.accept(']'); count++ {
		if count > 0 && !p.accept(',') || !p.value() {
			return errSyntax
		}
		if each(p.nodes); count%128 == 127 {
			pause.Offer()
		}
	}
	if skipSpace(text, p.at) < len(text) {
		return errSyntax
	}
	return nil
}

func skipSpace(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}

func (p *parser) accept(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] <= ' ' {
		p.at = skipSpace(p.text, p.at)
	}
	if p.at == len(p.text) || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

// What the parser expects next.
const (
	wantValue = iota
	wantKey
	wantColon
	wantComma
)

// value reads the next value into p.nodes. It is one loop with no calls, because in WebAssembly a Go call costs as
// much as reading a whole token.
func (p *parser) value() bool {
	text, at, nodes := p.text, p.at, p.nodes[:0]
	// parent indexes the innermost open container. While one is open, its span holds its own parent, and its text
	// runs to the end of the input.
	parent, depth, want, key := -1, 0, wantValue, ""
	for at < len(text) {
		c, start := text[at], at
		at++
		switch {
		case c <= ' ':
			if c != ' ' && c != '\n' && c != '\r' && c != '\t' {
				return false
			}
			continue
		case c == ':' && want == wantColon:
			want = wantValue
			continue
		case c == ',' && want == wantComma:
			if want, key = wantValue, ""; nodes[parent].text[0] == '{' {
				want = wantKey
			}
			continue
		case c == '}' || c == ']':
			if parent < 0 || want != wantComma && (parent != len(nodes)-1 || c == '}' && want != wantKey) {
				return false
			}
			// Each closing bracket is two characters on from its opening one.
			closed := &nodes[parent]
			if closed.text[0]+2 != c {
				return false
			}
			closed.text = closed.text[:len(closed.text)-len(text)+at]
			parent, closed.span = closed.span, len(nodes)-parent
			depth--
		case c == '"' && want <= wantKey:
			escaped := false
			for ; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at, escaped = at+1, true
				}
			}
			if at++; at > len(text) {
				return false
			}
			if want == wantKey {
				if want, key = wantColon, text[start+1:at-1]; escaped {
					key = unescape(key)
				}
				if key == "$" {
					nodes[parent].tagged = true
				}
				continue
			}
			nodes = append(nodes, node{key: key, text: text[start:at], span: 1})
		case want != wantValue || c == ',':
			return false
		case c == '{' || c == '[':
			nodes = append(nodes, node{key: key, text: text[start:], span: parent})
			if parent, key, depth = len(nodes)-1, "", depth+1; depth > maxNesting {
				return false
			}
			if c == '{' {
				want = wantKey
			}
			continue
		default:
			for at < len(text) && text[at] > ',' && text[at]|0x20 != '}' || at < len(text) && text[at] == '+' {
				at++
			}
			nodes = append(nodes, node{key: key, text: text[start:at], span: 1})
		}
		if want = wantComma; parent < 0 {
			p.at, p.nodes = at, nodes
			return true
		}
	}
	return false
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
