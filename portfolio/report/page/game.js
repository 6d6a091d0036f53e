// The token game.

import { button, counted, element, enable, fill, notice, onKeys } from "./dom.js";
import { changesBetween, exploredMarkings, fire, isEnabled, keyOf, satisfies } from "./markings.js";
import { NetView } from "./net-view.js";
import { changeList, markingList } from "./words.js";

const MOST_MOVES_OFFERED = 300;

/**
 * @param {Net} net
 * @param {Game} game
 * @returns {(marking: Marking) => Move[] | undefined} Undefined beyond the markings that petrace explored.
 */
function enabledMoves(net, { moves }) {
  if (moves !== null) return (marking) => net.moves.slice(0, moves).filter((move) => isEnabled(marking, move));
  const edges = new Map(exploredMarkings(net).map((marking, state) => [keyOf(marking), net.edges.at(state)]));
  return (marking) => edges.get(keyOf(marking))?.map(([move]) => net.moves[move]);
}

/**
 * @param {Net} net
 * @param {Marking} marking In which nothing is enabled.
 */
export function endingOf(net, marking) {
  const properEnd = net.game?.properEnd;
  const properStates = net.game?.properStates ?? [];
  const explored = properStates.length > 0 ? exploredMarkings(net) : [];
  const isListed = properStates.some((state) => keyOf(explored[state]) === keyOf(marking));
  return isListed || (properEnd && satisfies(net, marking, properEnd))
    ? element("p", { class: "ending", "data-severity": "fine" }, "A proper end: nothing more can fire.")
    : element("p", { class: "ending", "data-severity": "failure" }, "A deadlock: nothing can fire.");
}

/**
 * @param {Net} net
 * @param {number} picture
 * @param {Marking} start
 */
export function gamePanel(net, picture, start) {
  if (!net.game) return notice("This net is too large to play in a page. Try `petrace simulate`.");
  const enabledIn = enabledMoves(net, net.game);
  /** @type {{marking: Marking, fired: Move | null, changes: Change[]}[]} */
  const history = [{ marking: start, fired: null, changes: [] }];
  /** @type {Move[] | undefined} */
  let enabled;

  /** @param {Move} move */
  const play = (move) => {
    const before = history[history.length - 1].marking;
    const marking = new Map(before);
    fire(marking, move);
    history.push({ marking, fired: move, changes: changesBetween(before, marking) });
    show();
  };
  /** @param {number} length */
  const rewind = (length) => {
    history.length = Math.max(length, 1);
    show();
  };
  /** @param {Move[]} moves */
  const offer = (moves) => {
    const buttons = moves.slice(0, MOST_MOVES_OFFERED).map((move) => button(move.text, () => play(move)));
    const rest = moves.length - buttons.length;
    fill(choices, [...buttons, rest > 0 && `and ${rest} more`]);
  };
  const show = () => {
    const { marking, fired, changes } = history[history.length - 1];
    const hadFocus = choices.contains(document.activeElement);
    enabled = enabledIn(marking);
    view.show(marking, { fired, changes, enabled: new Set(enabled?.map((move) => move.transition)) });
    offer(enabled ?? []);
    if (!enabled) choices.append(notice("This is as far as the page has explored. `petrace simulate` goes on."));
    else if (enabled.length === 0) choices.append(endingOf(net, marking));
    const sofar = `${counted(history.length - 1, "firing")}`;
    fill(status, fired ? [`${sofar}, last `, element("b", {}, fired.text), " ", changeList(net, changes)] : []);
    fill(tokens, [element("h3", {}, "Marking"), markingList(net, marking)]);
    [undo, reset].forEach((control) => enable(control, history.length > 1));
    enable(random, Boolean(enabled?.length));
    if (hadFocus) (choices.querySelector("button") ?? undo).focus();
  };

  const view = new NetView(net, picture, (transition) => {
    const bindings = enabled?.filter((move) => move.transition === transition) ?? [];
    if (bindings.length === 1) play(bindings[0]);
    if (bindings.length <= 1) return;
    offer(bindings);
    choices.append(button("Cancel", show));
    choices.querySelector("button")?.focus();
  });
  const undo = button("Undo", () => rewind(history.length - 1));
  const reset = button("Reset", () => rewind(1));
  const random = button("Fire at random", () => enabled && play(enabled[Math.floor(Math.random() * enabled.length)]));
  const status = element("span", { class: "progress", role: "status" });
  const choices = element("div", { class: "choices", role: "group", "aria-label": "Enabled", "aria-live": "polite" });
  const tokens = element("div", { class: "side" });
  const bar = element("div", { class: "bar" }, element("span", { class: "joined" }, undo, reset), random, status);
  const offers = element("div", { class: "offers" }, element("h3", {}, "Can fire"), choices);
  const dock = element("div", { class: "dock" }, bar, element("div", { class: "split" }, offers, tokens));
  const panel = element("div", { class: "panel" }, view.element, dock);
  onKeys(panel, { Backspace: () => undo.click() });
  show();
  return panel;
}
