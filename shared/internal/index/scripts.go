package index

import "unicode"

// accents are the marks that people leave out when they type. Others, such as
// the vowel signs of Devanagari, spell different words.
var accents = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036F, Stride: 1}, // Latin, Greek and Cyrillic accents
		{Lo: 0x0591, Hi: 0x05BD, Stride: 1}, // Hebrew points
		{Lo: 0x05BF, Hi: 0x05C1, Stride: 2},
		{Lo: 0x05C2, Hi: 0x05C7, Stride: 5},
		{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // Arabic tatweel
		{Lo: 0x064B, Hi: 0x065F, Stride: 1}, // Arabic vowel marks and hamza
		{Lo: 0x0670, Hi: 0x0670, Stride: 1},
		{Lo: 0x093C, Hi: 0x093C, Stride: 1}, // Devanagari nukta
		{Lo: 0xFE00, Hi: 0xFE0F, Stride: 1}, // Variation selectors
	},
	R32: []unicode.Range32{
		{Lo: 0x1F3FB, Hi: 0x1F3FF, Stride: 1}, // Skin tones
		{Lo: 0xE0100, Hi: 0xE01EF, Stride: 1}, // More variation selectors
	},
}

// characterParts complete a character that decomposition has taken apart.
var characterParts = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1160, Hi: 0x11FF, Stride: 1}, // Hangul vowels and final consonants
	{Lo: 0x3099, Hi: 0x309A, Stride: 1}, // Kana voicing marks
}}

// unspaced are the scripts in which spaces do not mark every word.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	{
		R16: []unicode.Range16{{Lo: 0x30FC, Hi: 0x30FC, Stride: 1}},   // The long vowel of kana
		R32: []unicode.Range32{{Lo: 0x1F000, Hi: 0x1FAFF, Stride: 1}}, // Emoji, those newer than Go's tables too
	},
}

// plainLetters folds the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ħ': "h",
	'ى': "ي", 'ی': "ي", 'ک': "ك", 'ة': "ه",
}
