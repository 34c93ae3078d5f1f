// The referee's voice on this phone. Browsers allow speech only after a tap, so it is off until switched on.

export const canSpeak = "speechSynthesis" in window;
let speaking = false;
let beats = [];

export const isSpeaking = () => speaking;

export function setSpeaking(on) {
  speaking = on;
  hush();
  if (on) speechSynthesis.speak(new SpeechSynthesisUtterance(" "));
}

/** Says the lines that are new since `before`. After a reconnection there is no `before`: old news stays unsaid. */
export function speak(screen, before) {
  if (!speaking || !before) return;
  const heard = before.said.at(-1)?.number ?? 0;
  for (const line of screen.said.filter(({ number }) => number > heard)) {
    if (line.urgent) hush();
    if (line.aside && speechSynthesis.speaking) continue;
    if (line.beats) beats = line.beats.map(([second, text]) => setTimeout(say, 1000 * second, text, screen.voice.language));
    else say(line.text, screen.voice.language);
  }
}

function hush() {
  beats.forEach((beat) => clearTimeout(beat));
  speechSynthesis.cancel();
}

function say(text, lang) {
  // Some voices read angle brackets as markup.
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text.replace(/[<>[\]]/g, " ")), { lang }));
}
