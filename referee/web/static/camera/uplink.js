// Sends pictures to the referee, each in a request of its own: Safari on iOS refuses a WebSocket to a table's own certificate.

import { Quality } from "./quality.js";

// Enough to keep the network busy. A picture that comes while this many are under way is skipped, so none ever waits.
const MOST_UNDER_WAY = 3;
// The referee has counted a gap by then, and a fresh picture is worth more.
const GIVE_UP_MS = 2000;
const RETRY_MS = 500;

const seconds = () => performance.now() / 1000;

/** The referee's refusal, as opposed to a network's silence. */
export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export class Uplink {
  constructor() {
    this.page = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.underWay = 0;
    this.restUntil = 0;
    this.delivered = 0;
    this.offline = false;
    this.hold = false;
    this.left = false;
  }

  /** Resolves to the size and rate that the referee wants. */
  async join(takeOver) {
    const wanted = await this.post("join", { take_over: takeOver });
    this.quality = new Quality(wanted.fps);
    return wanted;
  }

  leave() {
    this.left = true;
    navigator.sendBeacon(`/api/phone/leave?page=${this.page}`);
  }

  get isReady() {
    return this.underWay < MOST_UNDER_WAY && performance.now() >= this.restUntil && this.quality.allows(seconds());
  }

  /** Rejects only with a `Refusal` that trying again will not cure. */
  async send(canvas, taken) {
    const jpeg = encode(canvas, this.quality.value);
    const began = seconds();
    this.quality.sent(jpeg.length, began);
    this.underWay += 1;
    try {
      this.hold = (await this.deliver(jpeg, taken)).hold;
      this.delivered += 1;
      this.offline = false;
    } catch (error) {
      if (error instanceof Refusal && error.status !== 429 && error.status < 500) throw error;
      this.offline = true;
      this.restUntil = performance.now() + RETRY_MS;
    } finally {
      this.underWay -= 1;
      this.quality.answered(jpeg.length, seconds() - began);
    }
  }

  /** A referee that has restarted has forgotten this page, and lets it join again. */
  async deliver(jpeg, taken) {
    try {
      return await this.post("pictures", { taken }, jpeg, GIVE_UP_MS);
    } catch (error) {
      if (error.status !== 409 || this.left) throw error;
      await this.post("join", {}, undefined, GIVE_UP_MS);
      return { hold: false };
    }
  }

  async post(route, query, body, patience) {
    const giveUp = new AbortController();
    const timer = patience && setTimeout(() => giveUp.abort(), patience);
    try {
      const address = `/api/phone/${route}?${new URLSearchParams({ page: this.page, ...query })}`;
      const response = await fetch(address, { method: "POST", body, signal: giveUp.signal });
      const answer = await response.json();
      if (!response.ok) throw new Refusal(response.status, answer.detail);
      return answer;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Unlike `toBlob`, this does not wait for the browser to be idle, so pictures leave at once and in order. */
function encode(canvas, quality) {
  const address = canvas.toDataURL("image/jpeg", quality);
  const text = atob(address.slice(address.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
