package participants

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"savestone/coordinator"
	"savestone/internal/jsontext"
)

// This file gives tagged JSON its meaning.

func (v value) first() byte {
	if v == nil {
		return 0
	}
	return v[0].text[0]
}

func (v value) text() string { return v[0].text }

// field returns the last field with this key, as JSON.parse does, without looking at tags. key is not empty.
func (v value) field(key string) (found value) {
	for i := 1; i < len(v); i += v[i].span {
		// Comparing strings is a call, which the first byte nearly always saves.
		if n := &v[i]; len(n.key) == len(key) && n.key[0] == key[0] && n.key == key {
			found = v[i : i+n.span]
		}
	}
	return found
}

// tag returns what kind of value an object stands for, or "" if it stands for itself.
func (v value) tag() string {
	if v == nil || !v[0].tagged {
		return ""
	}
	tag, _ := v.field("$").string()
	return cmp.Or(tag, "?")
}

// object returns the fields of a plain object, or nil for any other value.
func (v value) object() value {
	if v != nil && v[0].tagged {
		if tag := v.tag(); tag != "Object" && tag != "Dictionary" {
			return nil
		}
		v = v.field("v")
	}
	if v == nil || v[0].text[0] != '{' {
		return nil
	}
	return v
}

// get returns a field of what object returned, or nil if it is missing or undefined.
func (v value) get(key string) value {
	if v = v.field(key); v != nil && v[0].tagged && v.tag() == "undefined" {
		return nil
	}
	return v
}

func (v value) isList() bool { return v.first() == '[' }
func (v value) isNull() bool { return v != nil && v.text() == "null" }
func (v value) isTrue() bool { return v != nil && v.text() == "true" }
func (v value) isBool() bool { return v.isTrue() || v != nil && v.text() == "false" }

func (v value) string() (string, bool) {
	if v == nil || v[0].text[0] != '"' {
		return "", false
	}
	inside := v[0].text[1 : len(v[0].text)-1]
	for i := range len(inside) {
		if inside[i] == '\\' {
			return unescape(inside), true
		}
	}
	return inside, true
}

// name returns a string that is not blank.
func (v value) name() (string, bool) {
	s, _ := v.string()
	return s, !Blank(s)
}

// number returns NaN for anything that is not a number, which fails every comparison.
func (v value) number() float64 {
	text := ""
	if c := v.first(); c == '-' || c >= '0' && c <= '9' {
		text = v[0].text
		// Most are short whole numbers, for which ParseFloat is ten times the work.
		whole, i := 0, 0
		for ; i < len(text) && text[i]-'0' <= 9; i++ {
			whole = whole*10 + int(text[i]-'0')
		}
		if i == len(text) && i < 16 {
			return float64(whole)
		}
	} else if v.tag() == "Number" {
		text, _ = v.field("v").string()
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func finite(n float64) bool { return n-n == 0 }

func wholeFrom(least, n float64) bool { return n >= least && finite(n) && n == math.Trunc(n) }

// String shows a value in a message.
func (v value) String() string {
	const most = 60
	shown := "missing"
	if tag := v.tag(); tag == "Number" || tag == "BigInt" {
		shown, _ = v.field("v").string()
	} else if tag != "" {
		shown = tag
	} else if v != nil {
		shown = v.text()
	}
	if len(shown) > most {
		return strings.ToValidUTF8(shown[:most], "") + "…"
	}
	return shown
}

// record returns a plain object with these fields, each of them already JSON with its key.
func record(fields []string) string {
	text := "{" + strings.Join(fields, ",") + "}"
	for _, field := range fields {
		if strings.HasPrefix(field, `"$":`) {
			return `{"$":"Object","v":` + text + "}"
		}
	}
	return text
}

func member(key, text string) string { return jsontext.Quote(key) + ":" + text }

// with returns an object's text with one field set, or removed if text is "".
func (v value) with(key, text string) string {
	var fields []string
	for k, field := range v.members() {
		if k != key {
			fields = append(fields, member(k, field.text()))
		} else if text != "" {
			fields, text = append(fields, member(k, text)), ""
		}
	}
	if text != "" {
		fields = append(fields, member(key, text))
	}
	return record(fields)
}

// taggedPrefix begins a tagged payload that has no binary data.
const taggedPrefix = "T\x00\x00\x00\x00"

func payloadOf(text string) coordinator.Payload { return coordinator.Bytes(taggedPrefix + text) }

// gathering collects a payload. It pauses, since a large one takes a while to cross the bridge.
type gathering struct {
	data  []byte
	pause coordinator.Pause
}

func (g *gathering) Write(data []byte) (int, error) {
	if len(g.data)+len(data) > cap(g.data) {
		g.data = append(make([]byte, 0, 2*(len(g.data)+len(data))), g.data...)
	}
	g.data = append(g.data, data...)
	g.pause.Offer()
	return len(data), nil
}

// textOf returns a payload's JSON, if that is all that it holds.
func textOf(payload coordinator.Payload, pause coordinator.Pause) (string, bool) {
	g := &gathering{pause: pause}
	if sized, ok := payload.(interface{ SizeHint() int }); ok {
		g.data = make([]byte, 0, sized.SizeHint())
	}
	payload.WriteTo(g)
	// Nothing else has the bytes, so they need not be copied to become a string.
	text := unsafe.String(unsafe.SliceData(g.data), len(g.data))
	if json, ok := strings.CutPrefix(text, "J"); ok {
		return json, true
	}
	return strings.CutPrefix(text, taggedPrefix)
}
