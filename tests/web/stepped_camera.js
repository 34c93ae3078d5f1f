// Gives a page a camera that shows one picture at a time, at the moment that a test names, however slow the machine is.

const canvas = document.createElement("canvas");
let track, taken, shown;

navigator.mediaDevices.getUserMedia = async () => {
  const stream = canvas.captureStream(0);
  [track] = stream.getVideoTracks();
  track.getCapabilities = () => ({ exposureMode: ["continuous", "manual"], focusMode: ["continuous", "manual", "single-shot"] });
  track.applyConstraints = async ({ advanced }) => (window.modes = advanced[0]);
  return stream;
};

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
  await new Promise((resolve) => {
    shown = resolve;
    track?.requestFrame();
    setTimeout(resolve, 1000);
  });
  return (await sending) ?? false;
};
