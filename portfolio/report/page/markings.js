// Markings and the firing rule. petrace has boiled every kind of arc down to a window and a new count.

/**
 * @param {Tokens} tokens
 * @returns {Marking}
 */
export function markingOf(tokens) {
  return new Map(tokens.map(([cell, count]) => [cell, BigInt(count)]));
}

/**
 * @param {Marking} marking
 * @param {number} cell
 */
export function countIn(marking, cell) {
  const count = marking.get(cell);
  return count === undefined ? 0n : count;
}

/**
 * @param {Marking} marking
 * @param {number} cell
 * @param {Count} count
 */
export function setCount(marking, cell, count) {
  if (count === 0n) marking.delete(cell);
  else marking.set(cell, count);
}

/**
 * @param {Marking} marking
 * @param {Move} move
 */
export function isEnabled(marking, move) {
  return move.arcs.every(([cell, least, most]) => {
    const count = countIn(marking, cell);
    return count === null || (BigInt(least) <= count && (most === null || count <= BigInt(most)));
  });
}

/**
 * Changes the marking, which must enable the move.
 * @param {Marking} marking
 * @param {Move} move
 */
export function fire(marking, move) {
  for (const [cell, , , take, put] of move.arcs) {
    const count = countIn(marking, cell);
    if (count !== null) setCount(marking, cell, (take === null ? 0n : count - BigInt(take)) + BigInt(put));
  }
}

/**
 * What was lost comes first, then what was gained.
 * @param {Marking} from
 * @param {Marking} to
 * @returns {Change[]}
 */
export function changesBetween(from, to) {
  return [...new Set([...from.keys(), ...to.keys()])]
    .map((cell) => ({ cell, before: countIn(from, cell), after: countIn(to, cell) }))
    .filter((change) => change.before !== change.after)
    .sort((a, b) => Number(isGain(a)) - Number(isGain(b)) || a.cell - b.cell);
}

/** @param {Change} change */
export function isGain({ before, after }) {
  return after === null || (before !== null && after > before);
}

/**
 * Each marked place's tokens, over all their colours.
 * @param {Net} net
 * @param {Marking} marking
 */
export function totals(net, marking) {
  /** @type {Marking} */
  const byPlace = new Map();
  for (const [cell, count] of marking) {
    const { place } = net.cells[cell];
    const known = countIn(byPlace, place);
    byPlace.set(place, known === null || count === null ? null : known + count);
  }
  return byPlace;
}

/**
 * @param {Net} net
 * @param {Marking} marking It has no ω.
 * @param {Condition} condition
 * @returns {boolean}
 */
export function satisfies(net, marking, condition) {
  const byPlace = totals(net, marking);
  /** @type {(counts: Marking, terms: [number, number][]) => bigint} */
  const weigh = (counts, terms) => terms.reduce((sum, [at, factor]) => sum + BigInt(factor) * (counts.get(at) ?? 0n), 0n);
  /** @type {(part: Condition) => boolean} */
  const holds = (part) => {
    if ("all" in part) return part.all.every(holds);
    if ("any" in part) return part.any.some(holds);
    if ("not" in part) return !holds(part.not);
    return weigh(byPlace, part.places) + weigh(marking, part.cells) <= BigInt(part.atMost);
  };
  return holds(condition);
}

/**
 * The markings of the states that petrace explored, found again along their edges.
 * @param {Net} net
 */
export function exploredMarkings(net) {
  const markings = [markingOf(net.initial)];
  net.edges.forEach((edges, state) => {
    for (const [move, target] of edges) {
      if (target < markings.length) continue;
      markings[target] = new Map(markings[state]);
      fire(markings[target], net.moves[move]);
    }
  });
  return markings;
}

/**
 * Equal for equal markings.
 * @param {Marking} marking
 */
export function keyOf(marking) {
  return [...marking].sort(([a], [b]) => a - b).join(" ");
}
