// The referee's voice on this device: by choice, or because the table has no loudspeaker.
// Browsers allow speech only after a tap.

export const canSpeak = "speechSynthesis" in window;

const STORED = "referee-speaks";
// About what a voice says in the two seconds that news may wait.
const LETTERS_WAITED = 25;

/** "on" and "off" were chosen in the menu. "stand-in" speaks whenever the table cannot. */
let choice = localStorage?.getItem(STORED);
let isTableSilent = false;
let beats = [];
let waiting = [];
let spoken = null;

export const isSpeaking = () => canSpeak && (choice === "on" || (choice === "stand-in" && isTableSilent));
export const awaitsTap = () => canSpeak && isTableSilent && !choice;

function choose(chosen) {
  choice = chosen;
  localStorage?.setItem(STORED, chosen);
  hush();
}

export function setSpeaking(on) {
  choose(on ? "on" : "off");
  if (on) unlock();
}

/** An iPhone speaks later only if it has once been asked to during a tap. */
const unlock = () => speechSynthesis.speak(new SpeechSynthesisUtterance(" "));

/** `onChange` is called when a tap has switched the voice on. */
export function speakAfterATap(onChange) {
  addEventListener("click", () => {
    if (awaitsTap()) {
      choose("stand-in");
      onChange();
    }
    if (isSpeaking() && !spoken) unlock();
  });
}

/** Says the lines that are new since `before`. After a reconnection there is no `before`: old news stays unsaid. */
export function speak(screen, before) {
  isTableSilent = screen.voice.silent && !screen.voice.mute;
  if (!isSpeaking() || !before) return;
  const heard = before.said.at(-1)?.number ?? 0;
  const lang = screen.voice.language;
  for (const line of screen.said.filter(({ number }) => number > heard)) {
    if (line.urgent) hush();
    else if (line.news) makeWay();
    if (line.beats) beats = line.beats.map(([second, text]) => setTimeout(say, 1000 * second, { text, lang }));
    else if (!(line.aside && spoken)) say({ ...line, lang });
  }
}

function makeWay() {
  waiting = waiting.filter((line) => line.kept);
  if (spoken && !spoken.kept && spoken.text.length > LETTERS_WAITED) cutOff();
}

function hush() {
  beats.forEach((beat) => clearTimeout(beat));
  waiting = [];
  cutOff();
}

function cutOff() {
  spoken = null;
  speechSynthesis.cancel();
}

function say(line) {
  waiting.push(line);
  if (!spoken) sayNext();
}

function sayNext() {
  const line = (spoken = waiting.shift() ?? null);
  if (!line) return;
  const done = () => spoken === line && sayNext();
  // Some voices read angle brackets as markup. An utterance that nothing refers to can be collected before it ends.
  line.utterance = Object.assign(new SpeechSynthesisUtterance(line.text.replace(/[<>[\]]/g, " ")), { lang: line.lang, onend: done, onerror: done });
  speechSynthesis.speak(line.utterance);
}
