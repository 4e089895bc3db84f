/**
 * Seeded integers from the Mersenne Twister (Matsumoto and Nishimura, 1998), drawn as Python's `random` draws them.
 * The suite lists the kernels that neither race nor stray on this very data, so the stream must not change.
 */
import { createHash } from "node:crypto";

const WORDS = 624;
const MIDDLE = 397;

/** A seed as 32-bit digits, lowest first. A text is the number that its bytes spell, followed by their hash. */
function keyOf(seed: string | number): number[] {
  if (typeof seed === "number") return [seed];
  const spelled = Buffer.from(seed).toString("hex") + createHash("sha512").update(seed).digest("hex");
  const key = [];
  for (let rest = BigInt(`0x${spelled}`); rest > 0n; rest >>= 32n) key.push(Number(BigInt.asUintN(32, rest)));
  return key;
}

export class Random {
  private readonly state = new Uint32Array(WORDS);
  private next = 0;

  constructor(seed: string | number) {
    const { state } = this;
    const stirred = (index: number, factor: number) => Math.imul(this.at(index) ^ (this.at(index) >>> 30), factor);
    state[0] = 19650218;
    for (let index = 1; index < WORDS; index++) state[index] = stirred(index - 1, 1812433253) + index;

    let index = 1;
    const mix = (factor: number, addend: number) => {
      state[index] = (this.at(index) ^ stirred(index - 1, factor)) + addend;
      if (++index === WORDS) [state[0], index] = [this.at(WORDS - 1), 1];
    };
    const key = keyOf(seed);
    for (let step = 0; step < Math.max(WORDS, key.length); step++) {
      mix(1664525, (key[step % key.length] ?? 0) + (step % key.length));
    }
    for (let step = 1; step < WORDS; step++) mix(1566083941, -index);
    state[0] = 0x80000000;
  }

  private at(index: number): number {
    return this.state[index % WORDS] ?? 0;
  }

  private word(): number {
    const joined = (this.at(this.next) & 0x80000000) | (this.at(this.next + 1) & 0x7fffffff);
    let word = this.at(this.next + MIDDLE) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    this.state[this.next] = word;
    this.next = (this.next + 1) % WORDS;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  /** Draws as many bits as the limit has, until they spell less than it. */
  below(limit: bigint): bigint {
    const bits = limit.toString(2).length;
    for (;;) {
      let drawn = 0n;
      for (let done = 0; done < bits; done += 32) {
        drawn |= BigInt(this.word() >>> Math.max(done + 32 - bits, 0)) << BigInt(done);
      }
      if (drawn < limit) return drawn;
    }
  }

  /** From `start` up to, but without, `end`. */
  between(start: number, end: number): number {
    return start + Number(this.below(BigInt(end - start)));
  }
}
