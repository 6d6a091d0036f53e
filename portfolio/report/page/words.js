// Moves, changes and markings in the user's words.

import { element } from "./dom.js";
import { isGain } from "./markings.js";

/** More than these would bury the page. */
const MOST_CHANGES_LISTED = 12;
const MOST_CELLS_LISTED = 200;

/** @param {Count} count */
export function countText(count) {
  return count === null ? "ω" : count.toLocaleString("en");
}

/**
 * @param {Net} net
 * @param {number} cell
 */
export function cellText(net, cell) {
  const { place, colour } = net.cells[cell];
  return net.places[place].name + (colour === null ? "" : `[${colour}]`);
}

/**
 * @param {Net} net
 * @param {Change[]} changes
 */
export function changeList(net, changes) {
  const items = changes.slice(0, MOST_CHANGES_LISTED).map((change) => {
    const { cell, before, after } = change;
    const name = cellText(net, cell);
    let text = `${name} grows without limit`;
    if (before !== null && after !== null) {
      const size = after > before ? after - before : before - after;
      text = `${after > before ? "+" : "−"}${size === 1n ? "" : `${countText(size)} `}${name}`;
    }
    const title = `${name}: from ${countText(before)} to ${countText(after)}`;
    return element("span", { class: isGain(change) ? "gain" : "loss", title }, text);
  });
  return spaced("changes", items, changes.length);
}

/**
 * @param {Net} net
 * @param {Marking} marking
 */
export function markingList(net, marking) {
  const cells = [...marking].sort(([a], [b]) => net.cells[a].place - net.cells[b].place || a - b);
  const items = cells
    .slice(0, MOST_CELLS_LISTED)
    .map(([cell, count]) => element("span", {}, cellText(net, cell), " ", element("b", {}, countText(count))));
  return spaced("marking", cells.length > 0 ? items : [element("span", {}, "no tokens")], cells.length);
}

/**
 * @param {string} kind
 * @param {HTMLElement[]} items
 * @param {number} all How many there would be in full.
 */
function spaced(kind, items, all) {
  const rest = all > items.length && `and ${all - items.length} more`;
  return element("span", { class: kind }, ...items.flatMap((item) => [item, " "]), rest);
}
