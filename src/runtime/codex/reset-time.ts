const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';

const RESET = /,?\s*(?:or )?try again at (?:([A-Z][a-z]{2}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M\.?/i;

/**
 * When a usage limit ends, from the words of a Codex that runs in UTC: `try again at 1:39 PM` for
 * today, `Jan 5th, 2027 12:39 PM` for another day. They drop the seconds, so this is the end of that minute,
 * unless one of the `exact` times falls within it.
 */
export function resetTimeIn(message: string, now: number, exact: readonly number[] = []): number | undefined {
  const match = RESET.exec(message);
  if (!match) return undefined;
  const [, month, date, year, hour, minute, half] = match;
  const day = month ? Date.UTC(Number(year), MONTHS.indexOf(month) / 3, Number(date)) : now - (now % DAY);
  const end = day + (((Number(hour) % 12) + (half === 'P' ? 12 : 0)) * 60 + Number(minute) + 1) * MINUTE;
  const at = exact.findLast(time => time >= end - MINUTE && time < end) ?? end;
  // Midnight may have passed since Codex spoke of today's last minute.
  const isYesterday = !month && end - now > DAY - MINUTE;
  // A limit that should be over by our clock is asked about again soon, but never in a tight loop.
  return at <= now || isYesterday ? now + MINUTE : at;
}

/** The time is in UTC and does not say so, which would mislead a reader. */
export const withoutResetTime = (message: string): string => message.replace(RESET, '').replace(/\.?$/, '.');
