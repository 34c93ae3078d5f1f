// The QR code that makes a phone the camera, with the browser's warning explained before it appears.

import { request } from "../common/api.js";
import { icon } from "../common/art.js";
import { h, nodes } from "../common/dom.js";
import { button } from "../common/widgets.js";
import { WORDS } from "./words.js";

export function invitation() {
  const element = h(".invitation");
  function show({ links, local }, shown) {
    const { address, qr } = links[shown];
    const another = () => show({ links, local }, (shown + 1) % links.length);
    const parts = [
      h("img.camera-code", { src: qr, alt: WORDS.codeAlt }),
      h("p.hint", {}, new URL(address).host),
      local && h("p.trouble", {}, WORDS.onlyLocal),
      h("ol", {}, [WORDS.scan, WORDS.warning, WORDS.proceed].map((text) => h("li", {}, text))),
      h("p.hint", {}, WORDS.noAnswer),
      h(".row", {}, h("a.button", { href: address }, icon("camera"), WORDS.thisDevice), links.length > 1 && button("next", WORDS.otherAddress, another)),
    ];
    element.replaceChildren(...nodes(parts));
  }
  request("POST", "/api/phone/invitation").then(
    (answer) => show(answer, 0),
    (error) => element.replaceChildren(h("p.trouble", { role: "alert" }, error.message)),
  );
  return element;
}
