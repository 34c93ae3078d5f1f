// Holds exposure, white balance and focus when the referee asks, as far as the browser allows.

// The modes that keep each control as it is, best first. Chrome on Android takes manual focus to mean one metre.
const HELD = { exposureMode: ["manual"], whiteBalanceMode: ["manual"], focusMode: ["single-shot", "manual"] };
// More than a knock on the table tilts a phone, and less than aiming it does.
const MOVED_DEGREES = 6;
// Time to focus once the phone has been put in its place.
const STILL_MS = 2000;

let pose = null;
let movedAt = -Infinity;

addEventListener("deviceorientation", ({ beta, gamma }) => {
  const apart = (one, other) => Math.abs(((one - other + 540) % 360) - 180);
  if (beta === null || (pose && apart(beta, pose.beta) + apart(gamma, pose.gamma) < MOVED_DEGREES)) return;
  pose = { beta, gamma };
  movedAt = performance.now();
});

const holding = new WeakSet();

/** A phone that is still being aimed is not held, whatever is `wanted`. */
export function hold(track, wanted) {
  const held = wanted && performance.now() - movedAt > STILL_MS;
  if (held === holding.has(track)) return;
  if (held) holding.add(track);
  else holding.delete(track);
  const offered = track.getCapabilities?.() ?? {};
  const modes = {};
  for (const [control, keeping] of Object.entries(HELD)) {
    const mode = (held ? keeping : ["continuous"]).find((each) => offered[control]?.includes(each));
    if (mode) modes[control] = mode;
  }
  // A camera that refuses just stays automatic.
  if (Object.keys(modes).length) track.applyConstraints({ advanced: [modes] }).catch(() => {});
}
