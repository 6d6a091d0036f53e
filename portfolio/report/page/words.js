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
  const { within } = net.cells[cell];
  return (within ? `${within.instance}.` : "") + localText(net, cell);
}

/**
 * Without the instance that holds it.
 * @param {Net} net
 * @param {number} cell
 */
function localText(net, cell) {
  const { place, colour, within } = net.cells[cell];
  return (within?.place ?? net.places[place].name) + (colour === null ? "" : `[${colour}]`);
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
  const listed = cells.slice(0, MOST_CELLS_LISTED);
  const isNested = listed.some(([cell]) => net.cells[cell].within);
  const items = isNested ? instanceBoxes(net, listed) : listed.map((held) => chip(net, held));
  const shown = cells.length > 0 ? items : [element("span", {}, "no tokens")];
  return spaced("marking", shown, shown.length + cells.length - listed.length);
}

/**
 * @param {Net} net
 * @param {[number, Count]} held
 */
function chip(net, [cell, count]) {
  return element("span", {}, localText(net, cell), " ", element("b", {}, countText(count)));
}

/**
 * A box for each instance, within that of the first to refer to it. The root comes first, then those nobody refers to.
 * @param {Net} net
 * @param {[number, Count][]} cells
 */
function instanceBoxes(net, cells) {
  const holderOf = (/** @type {[number, Count]} */ [cell]) => net.cells[cell].within?.instance ?? "";
  const referentsOf = (/** @type {[number, Count]} */ [cell]) => net.cells[cell].within?.referents ?? [];
  /** @type {Set<string>} */
  const placed = new Set();
  const isNew = (/** @type {string} */ name) => !placed.has(name) && Boolean(placed.add(name));
  /** @type {(name: string) => HTMLElement} */
  const box = (name) => {
    const own = cells.filter((held) => holderOf(held) === name);
    const inner = own.flatMap(referentsOf).filter(isNew).map(box);
    const chips = own.flatMap((held) => [chip(net, held), " "]);
    return element("div", { class: "instance", role: "group", "aria-label": name }, element("i", {}, name), " ", ...chips, ...inner);
  };
  const [holders, referred] = [cells.map(holderOf), new Set(cells.flatMap(referentsOf))];
  const outermost = [net.title ?? "", ...holders.filter((name) => !referred.has(name)), ...holders];
  return outermost.flatMap((name) => (isNew(name) ? [box(name)] : []));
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
