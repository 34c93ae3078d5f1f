// The one thing that matters most right now, as a picture and a few words.

import { exhibits } from "../evidence/pictures.js";
import { art, icon } from "../common/art.js";
import { h } from "../common/dom.js";
import { tr } from "../common/language.js";
import { button } from "../common/widgets.js";
import { answers, lookCloser } from "./doubts.js";
import { IS_TV } from "./scene.js";

// Letters. In large type, a longer title would push the scores off the screen.
const LONG_TITLE = 45;

export function headline(scene) {
  const { screen, game, view, live, connected, nameOf } = scene;
  if (!connected) return { mood: "trouble", icon: "warning", title: tr("Looking for the referee…"), text: tr("This page reconnects by itself.") };
  const [problem] = screen.problems;
  const doubt = live && game.doubts.find(({ id }) => id === screen.question);
  const { party } = screen;
  const won = live && game.result;
  if (screen.phase === "countdown") return { mood: "calm", icon: "clock", title: tr("Get ready!") };
  if (screen.phase === "clearing") return { mood: "ask", art: "hand", title: view.words.clear, text: tr("Then the countdown starts.") };
  if (party.stage === "ended") return { mood: "win", art: "crown", title: tr("What a party!"), text: tr("Thank you for playing.") };
  if (doubt) return { mood: "ask", icon: "question", title: doubt.message, text: won?.provisional && won.announcement, doubt: doubt.id };
  if (game.paused && !won) return { mood: "calm", icon: "pause", title: tr("Paused"), text: problem ?? tr("Take your time. Shots still count.") };
  if (game.unconfirmed) return { mood: "ask", players: won.winners, title: won.announcement, text: problem ?? (IS_TV ? tr("Play on, or clear the table.") : tr("Play on, or press Finish.")) };
  if (won && screen.phase === "over") return result(won, problem ?? (screen.camera !== "ended" && view.words.again));
  if (problem) return { mood: "trouble", icon: "warning", title: tr("Oh dear!"), text: problem, offersPhone: screen.camera === "unavailable" };
  if (screen.status === "paused") return { mood: "calm", icon: "pause", title: tr("Please wait"), text: tr("The camera is busy with a calibration.") };
  if (screen.status === "dark") return { mood: "trouble", icon: "bulb", title: tr("Too dark!"), text: tr("Switch on a light.") };
  if (screen.trouble) return { mood: "trouble", icon: "eye", title: tr("I cannot see well!"), text: screen.trouble };
  if (screen.phase === "waiting") {
    const invitation = screen.camera === "ended" ? tr("Press Start to play the recording.") : view.words.go;
    if (won && !screen.held) return result(won, invitation);
    if (screen.status === "searching" && screen.camera !== "ended") return { mood: "calm", icon: "search", title: view.words.missing, text: tr("Set the game up under the camera.") };
    const call = party.stage === "final" ? tr("Time for the final!") : IS_TV && party.next ? tr("Next up") : tr("Ready to play?");
    if (screen.held) return { mood: "calm", art: "hand", held: screen.held, title: tr("Keep it there…"), text: tr("Then the countdown starts.") };
    if (game.events.length) return { mood: "calm", art: "hand", title: view.words.clear, text: invitation };
    return { mood: "calm", art: view.mascot, title: call, text: invitation };
  }
  if (screen.closing_in !== null) return { mood: "ask", number: screen.closing_in, title: tr("Any more shots?"), text: tr("If not, I will count the points.") };
  const reminder = [game.turn && tr("It is {player}’s turn.", { player: nameOf(game.turn) }), !IS_TV && tr("If you are done, press Finish.")];
  if (screen.prompting) return { mood: "ask", icon: "clock", title: tr("Still playing?"), text: reminder.filter(Boolean).join(" ") };
  const last = game.events.at(-1)?.text;
  if (game.turn) return { mood: "play", players: [game.turn], title: tr("{player}’s turn", { player: nameOf(game.turn) }), text: last };
  return { mood: "play", art: view.mascot, title: tr("Launch!"), text: last ?? tr("Everybody at once.") };
}

function result({ winners, announcement }, text) {
  return winners.length ? { mood: "win", players: winners, title: announcement, text } : { mood: "calm", icon: "flag", title: announcement, text };
}

/** `watchAgain` plays the winning shot, if there is one. */
export function banner(scene, news, watchAgain) {
  const picture = h(
    news.icon || news.number !== undefined ? ".banner-picture.on-disc" : news.art === "hand" ? ".banner-picture.in-ring" : ".banner-picture",
    { vars: { held: news.held ?? 0, crowd: Math.max(1, news.players?.length ?? 1) } },
    news.icon && icon(news.icon),
    news.art && art(news.art),
    news.number !== undefined && h("b", { "aria-hidden": "true" }, news.number),
    news.players?.map((player) => scene.view.avatar(scene, player)),
  );
  const closer = () => lookCloser(scene, { id: news.doubt, message: news.title });
  const asked = news.doubt && [h("button.closer", { type: "button", "aria-label": tr("Look closer"), onclick: closer }, exhibits(scene, news.doubt)), !IS_TV && answers(news.doubt)];
  const again = news.mood === "win" && news.players && !IS_TV && watchAgain && button("film", tr("Watch the winning shot"), watchAgain, ".round");
  const phone = news.offersPhone && !IS_TV && h("a.button.wide", { href: "/camera" }, icon("camera"), tr("Use a phone"));
  const words = h(".banner-words", {}, h(news.title.length > LONG_TITLE ? "h2.long" : "h2", {}, news.title), news.text && h("p", {}, news.text));
  return h(`.card.banner.${news.mood}${news.doubt ? ".exhibited" : ""}`, { "data-doubt": news.doubt }, picture, words, asked, again, phone);
}
