// The one thing that matters most right now, as a picture and a few words.

import { exhibits } from "../evidence/pictures.js";
import { art, icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { button, openSheet } from "../common/widgets.js";
import { answer } from "./corrections.js";

// Letters. In large type, a longer title would push the scores off the screen.
const LONG_TITLE = 45;

export function headline({ screen, game, view, live, connected, nameOf }) {
  if (!connected) return { mood: "trouble", icon: "warning", title: "Looking for the referee…", text: "This page reconnects by itself." };
  const [problem] = screen.problems;
  const [doubt] = game.doubts;
  const won = live && game.result;
  if (screen.phase === "countdown") return { mood: "calm", icon: "clock", title: "Get ready!" };
  if (screen.phase === "clearing") return { mood: "ask", art: "hand", title: view.words.clear, text: "Then the countdown starts." };
  if (doubt) return { mood: "ask", icon: "question", title: doubt.message, text: won?.provisional && won.announcement, doubt: doubt.id };
  if (game.paused) return { mood: "calm", icon: "pause", title: "Paused", text: problem ?? "Take your time. Shots still count." };
  if (game.unconfirmed) return { mood: "ask", players: won.winners, title: won.announcement, text: problem ?? "Play on, or press Finish." };
  if (won && screen.phase === "over") return result(won, problem ?? (screen.camera !== "ended" && `${view.words.clear} to play again.`));
  if (problem) return { mood: "trouble", icon: "warning", title: "Oh dear!", text: problem, offersPhone: screen.camera === "unavailable" };
  if (screen.status === "paused") return { mood: "calm", icon: "pause", title: "Please wait", text: "The camera is busy with a calibration." };
  if (screen.status === "dark") return { mood: "trouble", icon: "bulb", title: "Too dark!", text: "Switch on a light." };
  if (screen.phase === "waiting") {
    const invitation = screen.camera === "ended" ? "Press Start to play the recording." : view.words.signal;
    if (won && !screen.held) return result(won, invitation);
    if (screen.status === "searching" && screen.camera !== "ended") return { mood: "calm", icon: "search", title: view.words.missing, text: "Set the game up under the camera." };
    const title = screen.held ? "Keep it there…" : game.events.length ? "Practice" : "Ready to play?";
    return { mood: "calm", art: "hand", held: screen.held, title, text: game.events.length ? `${view.words.clear}. ${invitation}` : invitation };
  }
  if (screen.closing_in !== null) return { mood: "ask", number: screen.closing_in, title: "Any more shots?", text: "If not, I will count the points." };
  if (screen.prompting) return { mood: "ask", icon: "clock", title: "Still playing?", text: game.turn ? `It is ${nameOf(game.turn)}’s turn. If you are done, press Finish.` : "If you are done, press Finish." };
  const last = game.events.at(-1)?.text;
  if (game.turn) return { mood: "play", players: [game.turn], title: `${nameOf(game.turn)}’s turn`, text: last };
  return { mood: "play", art: view.mascot, title: "Launch!", text: last ?? "Everybody at once." };
}

function result({ winners, announcement }, text) {
  return winners.length ? { mood: "win", players: winners, title: announcement, text } : { mood: "calm", icon: "flag", title: announcement, text };
}

const answers = (doubt) => h(".answers", {}, button("yes", "Yes", answer(doubt, true), ".go"), button("no", "No", answer(doubt, false), ".stop"));

/** `watchAgain` plays the winning shot, if there is one. */
export function banner(scene, news, watchAgain) {
  const picture = h(
    ".banner-picture",
    { vars: { held: news.held ?? 0, crowd: Math.max(1, news.players?.length ?? 1) } },
    news.icon && icon(news.icon),
    news.art && art(news.art),
    news.number !== undefined && h("b", { "aria-hidden": "true" }, news.number),
    news.players?.map((player) => scene.view.avatar(scene, player)),
  );
  const lookCloser = () => openSheet(news.title, h(".doubted", {}, exhibits(scene, news.doubt)), answers(news.doubt));
  const asked = news.doubt && [h("button.closer", { type: "button", "aria-label": "Look closer", onclick: lookCloser }, exhibits(scene, news.doubt)), answers(news.doubt)];
  const again = news.mood === "win" && watchAgain && button("film", "Watch the winning shot", watchAgain, ".round");
  const phone = news.offersPhone && h("a.button.wide", { href: "/camera" }, icon("camera"), "Use a phone");
  const words = h(".banner-words", {}, h(news.title.length > LONG_TITLE ? "h2.long" : "h2", {}, news.title), news.text && h("p", {}, news.text));
  return h(`.card.banner.${news.mood}`, { "data-doubt": news.doubt }, picture, words, asked, again, phone);
}
