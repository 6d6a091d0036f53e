// Following a run whose repeats are folded, in time that does not depend on how often they repeat.

import { counted } from "./dom.js";
import { changesBetween, countIn, fire, setCount } from "./markings.js";

/**
 * A line of the player.
 * @typedef {object} Row
 * @property {string} text
 * @property {number} depth
 * @property {bigint | null} position How many steps are done after it; null for a block's heading.
 * @property {Change[]} changes
 */

/**
 * With repeats written out. A pump counts its loop once, and one more step in which it goes to ω.
 * @param {Step[]} steps
 * @returns {bigint}
 */
export function lengthOf(steps) {
  /** @param {Block} block */
  const ofBlock = (block) => lengthOf(block.steps) * BigInt(block.times) + (block.kind === "pump" ? 1n : 0n);
  return steps.reduce((sum, step) => sum + (typeof step === "number" ? 1n : ofBlock(step)), 0n);
}

/**
 * Does the first `count` steps.
 * @param {Net} net
 * @param {Marking} marking
 * @param {Step[]} steps
 * @param {bigint} count
 * @returns {Move | null} The last of them, if that is a firing.
 */
export function advance(net, marking, steps, count) {
  let last = null;
  for (const step of steps) {
    if (count === 0n) break;
    const length = lengthOf([step]);
    const part = count < length ? count : length;
    if (typeof step === "number") fire(marking, (last = net.moves[step]));
    else last = advanceInBlock(net, marking, step, part);
    count -= part;
  }
  return last;
}

/**
 * @param {Net} net
 * @param {Marking} marking
 * @param {Block} block
 * @param {bigint} count At least one.
 */
function advanceInBlock(net, marking, { kind, steps }, count) {
  const length = lengthOf(steps);
  const round = () => advance(net, marking, steps, length);
  /** What one more round changes. */
  const roundChanges = () => {
    const before = new Map(marking);
    round();
    return changesBetween(before, marking);
  };
  if (kind === "pump" && count > length) {
    for (const { cell } of roundChanges()) marking.set(cell, null);
    return null;
  }
  // From its second round on, a block changes each count by a constant.
  const rounds = (count - 1n) / length;
  if (rounds > 0n) round();
  for (const { cell, before, after } of rounds > 1n ? roundChanges() : []) {
    if (before !== null && after !== null) setCount(marking, cell, after + (after - before) * (rounds - 2n));
  }
  return advance(net, marking, steps, count - rounds * length);
}

/**
 * Each step once: a block is listed by its first round, and then by its whole effect.
 * @param {Net} net
 * @param {Marking} start
 * @param {Step[]} run
 */
export function rowsOf(net, start, run) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(steps: Step[], marking: Marking, position: bigint, depth: number) => void} */
  const list = (steps, marking, position, depth) => {
    for (const step of steps) {
      const length = lengthOf([step]);
      const move = onlyMove(net, step);
      /** @type {(whole: Marking) => Marking} Copying only what a move touches keeps a large net quick. */
      const copy = (whole) => new Map(move?.arcs.map(([cell]) => [cell, countIn(whole, cell)]) ?? whole);
      const before = copy(marking);
      advance(net, marking, [step], length);
      const done = { position: position + length, changes: changesBetween(before, copy(marking)) };
      if (move) {
        rows.push({ text: move.text + (length > 1n ? `, ${counted(length, "time")}` : ""), depth, ...done });
      } else if (typeof step !== "number") {
        const [heading, ending] = captionsOf(step);
        rows.push({ text: heading, depth, position: null, changes: [] });
        list(step.steps, before, position, depth + 1);
        if (ending) rows.push({ text: ending, depth, ...done });
      }
      position += length;
    }
  };
  list(run, new Map(start), 0n, 0);
  return rows;
}

/**
 * @param {Net} net
 * @param {Step} step
 * @returns {Move | null}
 */
function onlyMove(net, step) {
  if (typeof step === "number") return net.moves[step];
  return step.kind === "repeat" && step.steps.length === 1 ? onlyMove(net, step.steps[0]) : null;
}

/** @param {Block} block */
function captionsOf({ kind, times }) {
  if (kind === "cycle") return ["Then for ever:", ""];
  if (kind === "pump") return ["As often as you like:", "After many rounds"];
  return [`${counted(BigInt(times), "time")}:`, `After ${counted(BigInt(times), "round")}`];
}
