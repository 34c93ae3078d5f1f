// Talks to the referee.

import { LANGUAGE, tr } from "./language.js";

// Three of the server's heartbeats. A phone that slept keeps a dead connection open and is told nothing.
const SILENCE_MS = 15000;
const RETRY_MS = 1500;

/** Resolves to the answer's JSON, or rejects with a sentence to show and any `status`. */
export async function request(method, path, body) {
  const json = body === undefined ? {} : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...json }).catch(() => {
    throw new Error(tr("The referee cannot be reached; check the Wi-Fi."));
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(answer?.detail ?? tr("That did not work; try again.")), { status: response.status });
  return answer;
}

/**
 * Calls `onScreen` with each state of the table, and `onLost` while there is no connection. It never gives up.
 * A browser has six connections for all its tabs, so a hidden tab lets go of its own unless it `isAtWork`.
 */
export function follow(onScreen, onLost, isAtWork = () => false) {
  let source, timer, latest;
  let hasJustHeard = false;
  const reconnectIn = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  };
  const isWanted = () => !document.hidden || isAtWork() || latest?.demo;
  function connect() {
    source?.close();
    clearTimeout(timer);
    if (!isWanted()) return onLost();
    source = new EventSource("/api/screen");
    reconnectIn(SILENCE_MS);
    source.addEventListener("alive", () => (isWanted() ? reconnectIn(SILENCE_MS) : connect()));
    source.onmessage = (message) => {
      reconnectIn(SILENCE_MS);
      [latest, hasJustHeard] = [JSON.parse(message.data), true];
      if (latest.language !== LANGUAGE && !isFilming()) return location.reload();
      onScreen(latest);
    };
    source.onerror = () => {
      source.close();
      reconnectIn(hasJustHeard ? 0 : RETRY_MS);
      if (!hasJustHeard) onLost();
      if (!hasJustHeard) request("GET", "/api/access").catch(({ status }) => status === 401 && location.reload());
      hasJustHeard = false;
    };
  }
  document.addEventListener("visibilitychange", () => (document.hidden && isWanted()) || connect());
  connect();
}

/** Loading the page again would stop the table's camera. */
const isFilming = () => Boolean(document.querySelector("video")?.srcObject);
