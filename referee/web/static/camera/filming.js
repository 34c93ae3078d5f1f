// The phone's back camera: gives each picture with the moment it was taken, and starts again after an interruption.

import { backLenses, chooseNextLens, preferredLens } from "./lenses.js";

// After a turn, pictures come either way up for a moment. The referee takes this long a gap for a doubt.
const TURN_MS = 800;
// A locked screen or a call may leave the camera silent for good, without saying so.
const SILENT_MS = 3000;
const LONGEST_SIDE = 1600;

const screenAngle = () => window.orientation ?? screen.orientation.angle;

export class Filming {
  /** `onpicture(taken)` may call `draw`. `taken` is in seconds. */
  constructor(video, onpicture) {
    Object.assign(this, { video, onpicture, canvas: document.createElement("canvas"), track: null, lenses: [] });
    this.firstAngle = this.angle = screenAngle();
    this.turnedAt = this.dueAt = -Infinity;
    this.stopped = this.opening = false;
  }

  async open(wanted) {
    this.wanted = wanted;
    this.opening = true;
    try {
      await this.openLens(preferredLens(this.lenses));
      this.lenses = await backLenses();
      const preferred = preferredLens(this.lenses);
      if (preferred && preferred.label !== this.track.label) await this.openLens(preferred);
      if (this.stopped) return this.track.stop();
      this.video.play().catch(() => {}); // `revive` tries again.
      this.awaitPicture();
    } finally {
      this.opening = false;
      this.heardAt = performance.now();
    }
  }

  /** A phone has only one camera open at a time. A lens that will not open gives way to the browser's choice. */
  async openLens(lens) {
    const { width, height, fps } = this.wanted;
    const ask = (which) => navigator.mediaDevices.getUserMedia({ video: { ...which, width, height, frameRate: fps } });
    const any = () => ask({ facingMode: "environment" });
    this.track?.stop();
    this.video.srcObject = await (lens ? ask({ deviceId: { exact: lens.deviceId } }).catch(any) : any());
    [this.track] = this.video.srcObject.getVideoTracks();
  }

  async nextLens() {
    if (this.opening) return;
    chooseNextLens(this.lenses, preferredLens(this.lenses) ?? this.track);
    await this.open(this.wanted);
  }

  stop() {
    this.stopped = true;
    this.track?.stop();
    this.video.cancelVideoFrameCallback(this.callback);
  }

  get isSilent() {
    return performance.now() - this.heardAt > SILENT_MS;
  }

  revive() {
    if (this.opening || document.hidden) return;
    if (this.isSilent || this.track.readyState === "ended") this.open(this.wanted).catch(() => {});
    else if (this.video.paused) this.video.play().catch(() => {});
  }

  /** Radians. A phone that lies flat turns its screen at a whim, and the referee's picture must not turn with it. */
  get turn() {
    return ((this.angle - this.firstAngle) * Math.PI) / 180;
  }

  /** The present picture, at the size and the way round of the first one. */
  draw() {
    const { video, canvas } = this;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
    const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * scale));
    const size = (this.angle - this.firstAngle) % 180 ? [height, width] : [width, height];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    pen.setTransform(1, 0, 0, 1, canvas.width / 2, canvas.height / 2);
    pen.rotate(this.turn);
    pen.drawImage(video, -width / 2, -height / 2, width, height);
    return canvas;
  }

  awaitPicture() {
    this.video.cancelVideoFrameCallback(this.callback ?? 0);
    this.callback = this.video.requestVideoFrameCallback((now, { captureTime = now }) => {
      this.awaitPicture();
      // A muted camera gives black pictures.
      if (this.track.muted || document.hidden) return;
      this.heardAt = performance.now();
      if (screenAngle() !== this.angle) [this.angle, this.turnedAt] = [screenAngle(), captureTime];
      const period = 1000 / this.wanted.fps;
      if (captureTime - this.turnedAt < TURN_MS || captureTime < this.dueAt - period / 2) return;
      // A camera that is faster than it was asked to be is thinned to the rate.
      this.dueAt = Math.max(this.dueAt, captureTime - period / 2) + period;
      this.onpicture((performance.timeOrigin + captureTime) / 1000);
    });
  }
}
