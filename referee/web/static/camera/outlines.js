// Draws the referee's grid and pieces over the phone's own moving picture.

import { request } from "../common/api.js";

/** `overlay` is a canvas that lies on the video. */
export async function drawOutlines(overlay, filming) {
  const outlines = await request("GET", "/api/phone/outlines").catch(() => []);
  const { video, canvas, turn } = filming;
  [overlay.width, overlay.height] = [video.videoWidth, video.videoHeight];
  const pen = overlay.getContext("2d");
  const scale = Math.max(overlay.width, overlay.height) / Math.max(canvas.width, canvas.height);
  pen.translate(overlay.width / 2, overlay.height / 2);
  pen.rotate(-turn);
  pen.scale(scale, scale);
  pen.translate(-canvas.width / 2, -canvas.height / 2);
  pen.lineJoin = pen.lineCap = "round";
  for (const [first, ...rest] of outlines.filter((points) => points.length)) {
    pen.moveTo(...first);
    for (const point of rest) pen.lineTo(...point);
  }
  for (const [color, share] of [["#3a2a22", 0.009], ["#ffd23e", 0.005]]) {
    [pen.strokeStyle, pen.lineWidth] = [color, share * canvas.width];
    pen.stroke();
  }
}
