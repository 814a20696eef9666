package safe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLiteralsAgreeWithAPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.StringMatching(`(aaaaaaaaaa|[ab]{10})[ab]{2,6}`), 1, 6).Draw(t, "literals")
		pieces := rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(all), rapid.StringMatching(`[abc]{0,7}`))).Draw(t, "pieces")
		text := strings.Join(pieces, "")
		text = text[:len(text)-min(len(text), rapid.IntRange(0, 12).Draw(t, "cut"))]

		var set literals
		want, got, unfinished := map[span]bool{}, map[span]bool{}, len(text)
		for _, literal := range all {
			set.add(literal)
			for from := range len(text) {
				if strings.HasPrefix(text[from:], literal) {
					want[span{from, from + len(literal)}] = true
				} else if strings.HasPrefix(literal, text[from:]) {
					unfinished = min(unfinished, from)
				}
			}
		}
		for found := range occurrences(&set, []byte(text)) {
			got[found] = true
		}
		if !maps.Equal(got, want) || set.unfinished(text) != unfinished {
			t.Fatalf("found %v and %d, want %v and %d", slices.Collect(maps.Keys(got)), set.unfinished(text), want, unfinished)
		}
	})
}

func BenchmarkMaskWithManyCredentials(b *testing.B) {
	text := strings.Repeat("The quick brown fox, it says, jumps over the lazy dog. ", 20_000)
	for _, count := range []int{1, 1000} {
		var masker Masker
		for i := range count {
			masker.Add(fmt.Sprintf("%x-token-%d", i*7919+1e6, i))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				masker.String(text)
			}
		})
	}
}
