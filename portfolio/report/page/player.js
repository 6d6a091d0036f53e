// Stepping through a finding's traces.

import { button, counted, element, enable, fill, icon, menu, notice, onKeys } from "./dom.js";
import { Listbox, indentedRow } from "./listbox.js";
import { changesBetween, markingOf } from "./markings.js";
import { NetView } from "./net-view.js";
import { advance, lengthOf, rowsOf } from "./runs.js";
import { changeList, markingList } from "./words.js";

const MILLISECONDS_A_STEP = 800;

/**
 * @param {Net} net
 * @param {Finding | undefined} finding
 * @param {((marking: Marking) => void) | null} playFrom
 */
export function tracePanel(net, finding, playFrom) {
  const view = new NetView(net, finding?.picture ?? 0);
  const dock = element("div", { class: "dock" });
  const runs = finding?.runs ?? [];
  if (finding) view.highlight(finding);
  /** @param {number} index */
  const open = (index) => {
    const hadFocus = document.activeElement === choice;
    fill(dock, player(net, runs[index], view, runs.length > 1 && choice, playFrom));
    if (hadFocus) choice.focus();
  };
  const choice = menu("Trace", runs.map((_, at) => `Trace ${at + 1} of ${runs.length}`), open);
  if (runs.length > 0) {
    open(0);
  } else {
    view.show(markingOf(net.initial), {});
    dock.classList.add("bare");
    dock.append(notice("This finding has no trace. The net is shown in its initial marking."));
  }
  return element("div", { class: "panel" }, view.element, dock);
}

/**
 * Opens at the run's end, since that is what the finding is about.
 * @param {Net} net
 * @param {Run} run
 * @param {NetView} view
 * @param {HTMLElement | false} choice
 * @param {((marking: Marking) => void) | null} playFrom
 */
function player(net, run, view, choice, playFrom) {
  const start = markingOf(run.start ?? net.initial);
  const length = lengthOf(run.steps);
  const opening = run.start ? "After a long way, which --json lists" : "Initial marking";
  const rows = [{ text: opening, depth: 0, position: 0n, changes: [] }, ...rowsOf(net, start, run.steps)];
  const stops = rows.flatMap(({ position, changes }) => (position === null ? [] : [{ position, changes }]));
  const ending = run.steps.at(-1);
  const loopStart = typeof ending === "object" && ending.kind === "cycle" ? length - lengthOf([ending]) : null;
  let [position, marking, timer] = [0n, start, 0];

  /** @param {bigint} wanted */
  const goTo = (wanted) => {
    position = wanted;
    marking = new Map(start);
    const fired = advance(net, marking, run.steps, position);
    const index = stops.findIndex((stop) => stop.position >= position);
    let { changes } = stops[index];
    if (stops[index].position !== position) {
      const before = new Map(start);
      advance(net, before, run.steps, position - 1n);
      changes = changesBetween(before, marking);
    }
    view.show(marking, { fired, changes });
    list.select(index);
    counter.value = String(position);
    status.textContent = `Step ${position} of ${length}${fired ? `: ${fired.text}` : ""}`;
    fill(tokens, [element("h3", {}, "Marking"), markingList(net, marking)]);
    [first, back].forEach((control) => enable(control, position > 0n));
    enable(next, following() !== undefined);
    enable(last, position < length);
    enable(branch, ![...marking.values()].includes(null));
  };
  const following = () => {
    const from = position === length ? (loopStart ?? length) : position;
    return stops.find((stop) => stop.position > from)?.position;
  };
  /** @param {boolean} playing */
  const setPlaying = (playing) => {
    clearInterval(timer);
    timer = playing ? setInterval(tick, MILLISECONDS_A_STEP) : 0;
    play.ariaLabel = play.title = playing ? "Pause" : "Play";
    play.replaceChildren(icon(playing ? "pause" : "play"));
  };
  const tick = () => {
    goTo(following() ?? position);
    if (following() === undefined || !play.isConnected) setPlaying(false);
  };
  const togglePlaying = () => {
    if (timer === 0 && position === length) goTo(0n);
    setPlaying(timer === 0);
  };
  /** @param {bigint | undefined} wanted */
  const jump = (wanted) => {
    setPlaying(false);
    goTo(wanted ?? position);
  };

  const first = button("To the start", () => jump(0n), "first");
  const back = button("Step back", () => jump(stops.findLast((stop) => stop.position < position)?.position), "back");
  const play = button("Play", togglePlaying, "play");
  const next = button("Step forward", () => jump(following()), "next");
  const last = button("To the end", () => jump(length), "last");
  const branch = button("Play on from here", () => playFrom?.(marking));
  const counter = element("input", { "aria-label": "Step", inputmode: "numeric", size: `${String(length).length}` });
  counter.addEventListener("change", () => {
    const digits = counter.value.replace(/[\s,]/g, "");
    const wanted = /^\d+$/.test(digits) ? BigInt(digits) : position;
    jump(wanted < length ? wanted : length);
  });
  const status = element("span", { class: "unseen", role: "status" });
  const tokens = element("div", { class: "side" });
  const lines = rows.map(({ text, depth, position, changes }) =>
    indentedRow(depth, position === null ? "heading" : "step", element("span", {}, text), " ", changeList(net, changes)),
  );
  const list = new Listbox("Steps", lines, (index) => jump(stops[index].position));
  onKeys(list.element, { ArrowLeft: () => back.click(), ArrowRight: () => next.click(), " ": togglePlaying });

  goTo(length);
  const progress = element("span", { class: "progress" }, counter, ` of ${counted(length, "step")}`);
  const buttons = element("span", { class: "joined" }, first, back, play, next, last);
  return [
    element("div", { class: "bar" }, buttons, progress, status, choice, playFrom && branch),
    element("div", { class: "split" }, list.element, tokens),
  ];
}
