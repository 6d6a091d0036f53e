// What petrace writes into the page. Counts are decimal strings, since they outgrow JavaScript's numbers.

interface ReportData {
  version: string;
  /** The worst first. */
  nets: Net[];
}

interface Net {
  file: string;
  title: string | null;
  size: { places: number; transitions: number };
  /** By position in the net. Of a large net, only the nodes that the page mentions. */
  places: Record<number, NodeWords>;
  transitions: Record<number, NodeWords>;
  cells: Cell[];
  moves: Move[];
  initial: Tokens;
  pictures: Picture[];
  /** The worst first. */
  findings: Finding[];
  game: Game | null;
  /** The edges of the first states, breadth first: a move, and the state that it leads to. */
  edges: [move: number, target: number][][];
  graph: StateGraph | null;
  race: Lane[];
}

interface NodeWords {
  name: string;
  /** The byte offset of the node in its file. */
  position: number;
}

/** One colour of one place. */
interface Cell {
  place: number;
  colour: string | null;
  /** In a reference net: who holds the token, the place's name there, and the instances that the token refers to. */
  within?: { instance: string; place: string; referents: string[] };
}

type Tokens = [cell: number, count: string][];

/** A transition under one binding. */
interface Move {
  transition: number;
  /** The transitions that fire with it, in a reference net. */
  partners?: number[];
  text: string;
  /** It needs `least` to `most` tokens, takes `take` of them (all, if null), and puts `put`. */
  arcs: [cell: number, least: string, most: string | null, take: string | null, put: string][];
}

interface Picture {
  svg: string;
  nodes: number;
}

type Severity = "failure" | "undecided" | "information" | "fine";
type NodeKind = "place" | "transition";

interface Finding {
  name: string;
  verdict: string;
  severity: Severity;
  summary: string;
  formula: string | null;
  explanation: string[];
  assumptions: string[];
  reason: string;
  logic: string;
  engine: string | null;
  seconds: number;
  bounds: [place: string, bound: string][];
  subjects: [kind: NodeKind, index: number][];
  picture: number;
  runs: Run[];
}

interface Run {
  /** Where it starts, if not at the initial marking: a very long run is shown by its end. */
  start: Tokens | null;
  steps: Step[];
}

/** A move, or a block of steps. */
type Step = number | Block;

interface Block {
  /** A pump can be repeated at will, and a cycle goes on for ever. */
  kind: "repeat" | "pump" | "cycle";
  times: string;
  steps: Step[];
}

interface Game {
  /** In a reference net, the explored states that are proper ends. */
  properStates?: number[];
  /** How many moves, from the first, are all that the net has; null if only `edges` tells what is enabled. */
  moves: number | null;
  properEnd: Condition | null;
}

type Condition =
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition }
  | { atMost: string; places: [place: number, factor: number][]; cells: [cell: number, factor: number][] };

interface StateGraph {
  svg: string;
  colourings: Colouring[];
}

/** A formula with its subformulas, or the questions of the health check. */
interface Colouring {
  title: string;
  note: string | null;
  shades: Shade[];
}

interface Shade {
  text: string;
  depth: number;
  /** A `1` or a `0` for each state. */
  holds: string;
  /** The findings that start with this shade. */
  findings: number[];
}

/** One engine's turns in the race, in seconds. */
interface Lane {
  engine: string;
  seconds: number;
  turns: [from: number, to: number][];
}

// What the script adds.

/** Null stands for ω: as many as one likes. */
type Count = bigint | null;
/** The cells that are not empty. */
type Marking = Map<number, Count>;

interface Change {
  cell: number;
  before: Count;
  after: Count;
}

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };
