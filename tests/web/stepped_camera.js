// Gives a page a camera that shows one picture at a time, at the moment that a test names, however slow the machine is.

const canvas = document.createElement("canvas");
let track, taken, shown;

// As Chrome on Android has them: from the highest number down, so that the first that faces back is the ultra-wide.
const LENSES = ["camera2 2, facing back", "camera2 1, facing front", "camera2 0, facing back"];
const facingOf = (label) => [label.endsWith("back") ? "environment" : "user"];
const MODES = { exposureMode: ["continuous", "manual"], whiteBalanceMode: ["continuous", "manual"], focusMode: ["continuous", "manual", "single-shot"] };

navigator.mediaDevices.enumerateDevices = async () =>
  LENSES.map((label) => ({ kind: "videoinput", deviceId: label, label: track ? label : "", getCapabilities: () => ({ facingMode: facingOf(label) }) }));

navigator.mediaDevices.getUserMedia = async ({ video }) => {
  if (track?.readyState === "live") throw new DOMException("Another camera is open", "NotReadableError");
  const stream = canvas.captureStream(0);
  [track] = stream.getVideoTracks();
  Object.defineProperty(track, "label", { value: (window.lens = video.deviceId?.exact ?? LENSES[0]) });
  window.modes = {};
  track.getCapabilities = () => MODES;
  track.applyConstraints = async ({ advanced }) => Object.assign(window.modes, advanced[0]);
  return stream;
};

// As on an iPhone, the page is told how the phone lies only after asking during a tap.
let mayKnowPose = false;
DeviceOrientationEvent.requestPermission = async () => (mayKnowPose = window.event?.type === "click");
let beta = 0;
const wobble = () => mayKnowPose && dispatchEvent(new DeviceOrientationEvent("deviceorientation", { beta: (beta = 30 - beta), gamma: 0 }));

let skipped = 0;
const plainNow = performance.now.bind(performance);
performance.now = () => plainNow() + skipped;
window.skip = (seconds) => (skipped += 1000 * seconds);

const awaitFrame = HTMLVideoElement.prototype.requestVideoFrameCallback;
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  return awaitFrame.call(this, (now) => {
    callback(now, { captureTime: taken });
    shown?.();
  });
};

let sending = null;
const plainFetch = fetch;
window.fetch = (address, options) => {
  const answer = plainFetch(address, options);
  if (address.includes("/pictures")) sending = answer.then(({ ok }) => ok, () => false);
  return answer;
};

/** Resolves to whether the referee took the picture. `angle` is how far the screen has turned. */
window.film = async ([jpeg, seconds, angle]) => {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0))]));
  [canvas.width, canvas.height] = angle % 180 ? [picture.height, picture.width] : [picture.width, picture.height];
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.rotate((-angle * Math.PI) / 180);
  pen.drawImage(picture, -picture.width / 2, -picture.height / 2);
  [window.orientation, taken, sending] = [angle, seconds * 1000, null];
  if (window.inHand) wobble();
  await new Promise((resolve) => {
    shown = resolve;
    track?.requestFrame();
    setTimeout(resolve, 1000);
  });
  return (await sending) ?? false;
};
