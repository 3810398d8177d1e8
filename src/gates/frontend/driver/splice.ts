import type {Duplex} from 'node:stream';

/** Joins two connections. `pipeline` would drop what one has yet to send when the other closes. */
export function splice(...ends: [Duplex, Duplex]): void {
  for (const [from, to] of [ends, ends.toReversed()] as [Duplex, Duplex][]) {
    from.on('error', () => {}).on('close', () => (from.readableEnded ? to.resume() : to.destroy()));
    from.pipe(to);
  }
}
