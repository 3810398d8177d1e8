// Scripts that put no space between words, or that join particles to them.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]+/gu;

const STOP_WORDS = new Set(
  `a about add added adding after all also an and any are as at be because been before but by can change could do does each file
  fix fixed for from get has have how i if in instead into is it its just like make may me more must my need needs new no
  not now of on one only or other our out please set should so some than that the their them then there these they
  this to too up update us use used using was we were what when where which while who why will with would you your`.split(
    /\s+/,
  ),
);

function pairsOf(run: string): string {
  const chars = [...run];
  return ` ${
    chars.length === 1
      ? run
      : chars
          .slice(1)
          .map((char, at) => `${chars[at]}${char}`)
          .join(' ')
  } `;
}

/** Text as the index reads it: `orderTotal` is two words, and unspaced text is its overlapping pairs of characters. */
export const searchable = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(UNSPACED, pairsOf);

export const wordsOf = (text: string): string[] =>
  searchable(text)
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];

/** The words worth searching for, in the order that they came. They hold nothing that a query would read as syntax. */
export const termsOf = (text: string): string[] =>
  [...new Set(wordsOf(text))].filter(word => !STOP_WORDS.has(word) && word.length <= 40 && !/^(\w|\d\d)$/.test(word));
