// Talks to the referee.

// Three of the server's heartbeats. A phone that slept keeps a dead connection open and is told nothing.
const SILENCE_MS = 15000;
const RETRY_MS = 1500;

/** Resolves to the answer's JSON, or rejects with a sentence to show and any `status`. */
export async function request(method, path, body) {
  const json = body === undefined ? {} : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...json }).catch(() => {
    throw new Error("The referee cannot be reached; check the Wi-Fi.");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(answer?.detail ?? "That did not work; try again."), { status: response.status });
  return answer;
}

/** Calls `onScreen` with each state of the table, and `onLost` whenever the connection drops. It never gives up. */
export function follow(onScreen, onLost) {
  let source, timer;
  const reconnectIn = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  };
  function connect() {
    source?.close();
    source = new EventSource("/api/screen");
    reconnectIn(SILENCE_MS);
    source.addEventListener("alive", () => reconnectIn(SILENCE_MS));
    source.onmessage = (message) => {
      reconnectIn(SILENCE_MS);
      onScreen(JSON.parse(message.data));
    };
    source.onerror = () => {
      source.close();
      reconnectIn(RETRY_MS);
      onLost();
    };
  }
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  connect();
}
