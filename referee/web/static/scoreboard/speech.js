// The referee's voice on this phone. Browsers allow speech only after a tap, so it is off until switched on.

export const canSpeak = "speechSynthesis" in window;
let speaking = false;

export const isSpeaking = () => speaking;

export function setSpeaking(on) {
  speaking = on;
  speechSynthesis.cancel();
  if (on) speechSynthesis.speak(new SpeechSynthesisUtterance(" "));
}

/** Says the lines that are new since `before`. After a reconnection there is no `before`: old news stays unsaid. */
export function speak(screen, before) {
  if (!speaking || !before) return;
  const heard = before.said.at(-1)?.number ?? 0;
  for (const line of screen.said.filter(({ number }) => number > heard)) {
    if (line.urgent) speechSynthesis.cancel();
    // Some voices read angle brackets as markup.
    const utterance = new SpeechSynthesisUtterance(line.text.replace(/[<>[\]]/g, " "));
    utterance.lang = screen.voice.language;
    speechSynthesis.speak(utterance);
  }
}
