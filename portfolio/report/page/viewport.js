// A picture that can be panned and zoomed, and whose nodes can be walked with the arrow keys.

import { button, element, onKeys, setAttributes } from "./dom.js";

/** Pixels for a unit of the picture. */
const SCALE = { least: 0.02, readable: 0.7, natural: 1.35, most: 4 };
const ZOOM_STEP = 1.3;
const PAN_PIXELS = 60;
/** A node nearer to the edge than this counts as out of sight. */
const EDGE_PIXELS = 40;
const KEYS_HELP = "Arrow keys go from node to node, and pan with Shift. Plus and minus zoom, and 0 shows all.";

/** @typedef {{x: number, y: number}} Spot */

export class Viewport {
  /**
   * @param {string} source The SVG, as petrace drew it.
   * @param {string} label
   * @param {(node: SVGGElement) => void} activate
   */
  constructor(source, label, activate) {
    const parsed = new DOMParser().parseFromString(source, "image/svg+xml").querySelector("svg");
    if (!parsed) throw new Error("the picture is no SVG");
    this.svg = document.importNode(parsed, true);
    this.whole = DOMRect.fromRect(this.svg.viewBox.baseVal);
    this.nodes = /** @type {SVGGElement[]} */ ([...this.svg.querySelectorAll(".node")]);
    /** @type {SVGGElement[]} What to show first, if the whole would be too small to read. */
    this.interest = [];
    this.view = { x: 0, y: 0, scale: 1 };
    this.untouched = true;

    setAttributes(this.svg, { role: "group", "aria-label": label, "aria-description": KEYS_HELP });
    this.svg.querySelector(":scope > title")?.remove();
    this.svg.querySelectorAll(".arc").forEach((arc) => arc.setAttribute("aria-hidden", "true"));
    this.nodes.forEach((node, at) => {
      setAttributes(node, { role: "button", tabindex: at === 0 ? "0" : "-1" });
      node.addEventListener("click", () => activate(node));
    });
    const tools = element(
      "div",
      { class: "zoom", title: KEYS_HELP },
      button("Zoom in", () => this.zoom(ZOOM_STEP), "more"),
      button("Zoom out", () => this.zoom(1 / ZOOM_STEP), "less"),
      button("Show all", () => this.fit(), "fit"),
    );
    this.element = element("div", { class: "stage" }, this.svg, tools);
    this.listenToPointer();
    this.listenToKeys(activate);
    new ResizeObserver(() => (this.untouched ? this.frame() : this.look({}))).observe(this.element);
  }

  /** @param {Partial<Spot & {scale: number}>} change */
  look(change) {
    const { x, y, scale } = Object.assign(this.view, change);
    const [width, height] = [this.element.clientWidth / scale, this.element.clientHeight / scale];
    if (width > 0) this.svg.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
    this.untouched = false;
  }

  fit() {
    const { x, y, width, height } = this.whole;
    const scale = Math.min(this.element.clientWidth / width, this.element.clientHeight / height) * 0.94;
    this.look({ x: x + width / 2, y: y + height / 2, scale: Math.min(scale || 1, SCALE.natural) });
  }

  /** The first view: everything if that can be read, and else the nodes of interest. */
  frame() {
    this.fit();
    if (this.view.scale < SCALE.readable * 0.75 && this.interest.length > 0) {
      const spots = this.interest.map(spotOf);
      /** @type {(axis: "x" | "y", pixels: number) => number} The middle of those that fit in with the first. */
      const middle = (axis, pixels) => {
        const near = spots.map((spot) => spot[axis]).filter((at) => Math.abs(at - spots[0][axis]) < pixels / 2 / SCALE.readable);
        return (Math.min(spots[0][axis], ...near) + Math.max(spots[0][axis], ...near)) / 2;
      };
      const [x, y] = [middle("x", this.element.clientWidth), middle("y", this.element.clientHeight)];
      /** @type {(wanted: number, from: number, size: number, pixels: number) => number} */
      const inside = (wanted, from, size, pixels) => {
        const slack = Math.max(0, size - pixels / SCALE.readable) / 2;
        return Math.min(Math.max(wanted, from + size / 2 - slack), from + size / 2 + slack);
      };
      this.look({
        x: inside(x, this.whole.x, this.whole.width, this.element.clientWidth),
        y: inside(y, this.whole.y, this.whole.height, this.element.clientHeight),
        scale: SCALE.readable,
      });
    }
    this.untouched = true;
  }

  /**
   * @param {number} factor
   * @param {Spot} [fixed] In pixels from the middle.
   */
  zoom(factor, fixed = { x: 0, y: 0 }) {
    const { x, y, scale: old } = this.view;
    const scale = Math.min(Math.max(old * factor, Math.min(old, SCALE.least)), SCALE.most);
    this.look({ x: x + fixed.x * (1 / old - 1 / scale), y: y + fixed.y * (1 / old - 1 / scale), scale });
  }

  /** @param {Spot} pixels */
  pan(pixels) {
    const { x, y, scale } = this.view;
    this.look({ x: x + pixels.x / scale, y: y + pixels.y / scale });
  }

  /** @param {SVGGElement} node */
  bringIntoSight(node) {
    const { clientWidth, clientHeight } = this.element;
    const [spot, { x, y, scale }] = [spotOf(node), this.view];
    const [dx, dy] = [Math.abs(spot.x - x) * scale, Math.abs(spot.y - y) * scale];
    const edge = EDGE_PIXELS * Math.min(scale, 1) * 0.8;
    if (clientWidth > 0 && (dx > clientWidth / 2 - edge || dy > clientHeight / 2 - edge)) this.look(spot);
  }

  listenToPointer() {
    this.svg.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      // Capturing only once it is a drag lets a click, however shaky, reach its node.
      if (Math.hypot(event.movementX, event.movementY) > 2) this.svg.setPointerCapture(event.pointerId);
      this.pan({ x: -event.movementX, y: -event.movementY });
    });
    /** @param {WheelEvent} event */
    const wheel = (event) => {
      const pageScrolls = document.documentElement.scrollHeight > innerHeight;
      if (pageScrolls && !event.ctrlKey) return;
      event.preventDefault();
      const { x, y, width, height } = this.element.getBoundingClientRect();
      const factor = Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200);
      this.zoom(factor, { x: event.clientX - x - width / 2, y: event.clientY - y - height / 2 });
    };
    this.svg.addEventListener("wheel", wheel, { passive: false });
  }

  /** @param {(node: SVGGElement) => void} activate */
  listenToKeys(activate) {
    /** @type {(x: number, y: number) => (event: KeyboardEvent) => void} */
    const go = (x, y) => (event) => {
      const from = this.nodes.find((node) => node === event.target);
      if (event.shiftKey || !from) return this.pan({ x: x * PAN_PIXELS, y: y * PAN_PIXELS });
      const to = nearest(this.nodes, spotOf(from), { x, y });
      if (!to) return;
      this.nodes.forEach((node) => (node.tabIndex = node === to ? 0 : -1));
      to.focus({ preventScroll: true });
    };
    /** @param {KeyboardEvent} event */
    const press = ({ target }) => {
      if (target instanceof SVGGElement) activate(target);
      else if (target instanceof HTMLElement) target.click();
    };
    onKeys(this.element, {
      ArrowLeft: go(-1, 0),
      ArrowRight: go(1, 0),
      ArrowUp: go(0, -1),
      ArrowDown: go(0, 1),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      0: () => this.fit(),
      Enter: press,
      " ": press,
    });
    this.element.addEventListener("focusin", ({ target }) => {
      if (target instanceof SVGGElement && target.matches(":focus-visible")) this.bringIntoSight(target);
    });
  }
}

/**
 * @param {SVGGElement} node
 * @returns {Spot}
 */
function spotOf(node) {
  const { e, f } = node.transform.baseVal.getItem(0).matrix;
  return { x: e, y: f };
}

/**
 * The next node in a direction. One that lies off to the side counts as farther.
 * @param {SVGGElement[]} nodes
 * @param {Spot} from
 * @param {Spot} direction
 */
function nearest(nodes, from, direction) {
  const candidates = nodes.map((node) => {
    const { x, y } = spotOf(node);
    const ahead = (x - from.x) * direction.x + (y - from.y) * direction.y;
    const aside = Math.abs((x - from.x) * direction.y - (y - from.y) * direction.x);
    return { node, ahead, distance: ahead + 2 * aside };
  });
  return candidates.filter(({ ahead }) => ahead > 1).sort((a, b) => a.distance - b.distance)[0]?.node;
}
