// Holds the white balance when the referee asks, once the phone lies still.
//
// No browser can hold anything else. Safari offers no more. Chrome on Android forgets the gain when the exposure is made
// manual, so the picture goes dark; it takes manual focus to mean one metre, and goes on focusing after "single-shot".

// Degrees. More than a knock on the table tilts a phone, and less than aiming it does.
const MOVED_DEGREES = 6;
// Time for the white balance to settle once the phone has been put in its place.
const STILL_MS = 2000;

let pose = null;
let movedAt;

addEventListener("deviceorientation", ({ beta, gamma }) => {
  const apart = (one, other) => Math.abs(((one - other + 540) % 360) - 180);
  if (beta === null || (pose && apart(beta, pose.beta) + apart(gamma, pose.gamma) < MOVED_DEGREES)) return;
  pose = { beta, gamma };
  movedAt = performance.now();
});

/** An iPhone says how it lies only after this, which it allows only during a tap. */
export const askForPose = () => window.DeviceOrientationEvent?.requestPermission?.().catch(() => {});

const holding = new WeakSet();

/** A phone that is being aimed, or may be, is not held, whatever is `wanted`. */
export function hold(track, wanted) {
  const held = wanted && pose !== null && performance.now() - movedAt > STILL_MS;
  if (held === holding.has(track)) return;
  if (held) holding.add(track);
  else holding.delete(track);
  // A camera that refuses just stays automatic.
  if (!track.getCapabilities?.().whiteBalanceMode?.includes("manual")) return;
  track.applyConstraints({ advanced: [{ whiteBalanceMode: held ? "manual" : "continuous" }] }).catch(() => {});
}
