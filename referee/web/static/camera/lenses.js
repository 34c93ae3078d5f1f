// Which of a phone's back cameras films. Asked for "the" back camera, Chrome on Android may open an ultra-wide one.

const CHOSEN = "lens";
// Chrome on Android numbers them in their labels, and the main lens has the lowest number.
const NUMBERED = /^camera2? (\d+),/i;

const numberOf = ({ label }) => Number(NUMBERED.exec(label)?.[1] ?? 0);
const facesUser = (device) => device.getCapabilities?.().facingMode?.includes("user");

/** A browser names them only once a camera has been allowed. */
export async function backLenses() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter((device) => device.kind === "videoinput" && !facesUser(device)).sort((one, other) => numberOf(one) - numberOf(other));
}

/** The one that was chosen on this phone, or else Android's main lens. With neither, the browser's choice stands. */
export const preferredLens = (lenses) => lenses.find(({ label }) => label === localStorage.getItem(CHOSEN)) ?? lenses.find(({ label }) => NUMBERED.test(label));

export function chooseNextLens(lenses, present) {
  const next = lenses[(lenses.findIndex(({ label }) => label === present.label) + 1) % lenses.length];
  localStorage.setItem(CHOSEN, next.label);
}
