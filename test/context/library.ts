const WORDS = `order cart invoice refund stock price tax customer session cache queue worker report export search index
  retry timeout amount currency total line ledger account review deploy release schema column client server request
  response event topic batch limit quota region locale template email label parcel carrier warehouse coupon`.split(
  /\s+/,
);

export const GOAL = 'Round invoice totals in the ledger with half-even rounding';
export const THE_ADR = 'docs/adr/0417.md';

/** Documents that all draw on the task's everyday words, and one decision record that is about it. */
export function library(count: number): Record<string, string> {
  let state = 7;
  const below = (limit: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const word = () => (below(3) === 0 ? WORDS[below(WORDS.length)] : `${WORDS[below(WORDS.length)]}${below(400)}`);
  const words = (length: number) => Array.from({length}, word).join(' ');
  const document = () => `# ${words(3)}\n\n${words(70)}.\n\n## ${words(2)}\n\n${words(70)}.\n`;
  const folders = ['docs/adr', 'docs/wiki', 'docs/guides', 'docs/memory/topics'];
  return {
    ...Object.fromEntries(Array.from({length: count - 1}, (_, at) => [`${folders[at % 4]}/p${at}.md`, document()])),
    [THE_ADR]: `# 417. How money is rounded\n\nInvoice totals drifted from the ledger. ${words(110)}.\n\n## Decision\n\nTies go to the even cent, once.\n`,
  };
}
