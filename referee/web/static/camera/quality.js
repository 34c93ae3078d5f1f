// Fits the pictures to the network: by their quality first, and only then by sending fewer.

// Leaves room on a home Wi-Fi for the scoreboards, with the requests' own bytes.
export const MOST_BYTES_A_SECOND = 14e6 / 8;
export const BEST = 0.85;
// Below this, JPEG's blocks begin to look like a piece's edge.
export const WORST = 0.4;
// The steps are small, because a sudden change of quality looks like movement. From best to worst takes a second.
const STEP_DOWN = 0.015;
const STEP_UP = 0.002;
// A picture that takes longer than this many frames' time to be answered is about to hold up the next ones.
const SLOW_FRAMES = 2;
const BURST_SECONDS = 0.25;

export class Quality {
  constructor(fps) {
    this.fps = fps;
    this.value = BEST;
    this.paidUntil = -Infinity;
  }

  /** Whether another picture keeps within the limit. Times are in seconds. */
  allows(now) {
    return this.paidUntil - now < BURST_SECONDS;
  }

  sent(bytes, now) {
    this.paidUntil = Math.max(this.paidUntil, now) + bytes / MOST_BYTES_A_SECOND;
  }

  answered(bytes, seconds) {
    const load = Math.max((bytes * this.fps) / MOST_BYTES_A_SECOND, (seconds * this.fps) / SLOW_FRAMES);
    // A slow network answers fewer pictures, so each answer counts for more.
    const step = load > 1 ? -STEP_DOWN * Math.min(load, 3) : load < 0.8 ? STEP_UP : 0;
    this.value = Math.min(BEST, Math.max(WORST, this.value + step));
  }
}
