// What `data.rs` writes into the page. A graph is known by its number in `graphs`, and a node by its place in its graph.

interface PageData {
  paths: string[];
  /** By file, its part in a comparison of files, such as `A`, or else nothing. */
  sides: string[];
  summary: string;
  graphs: GraphData[];
  findings: Finding[];
  comparisons: ComparisonData[];
}

type NodeAddress = [graph: number, place: number];

interface GraphData {
  title: string;
  file: number;
  parent: number | null;
  flops: string;
  peak: string;
  estimated: boolean;
  /** The sizes at which memory is drawn, or why it is not. */
  note: string;
  fold: string;
  folds: Record<string, Member[]>;
  origins: string[];
  regions: string[];
  memory: Memory | null;
  nodes: NodeData[];
}

type Member = number | Group;

interface Group {
  label: string;
  detail?: string;
  /** Set if the members are the rounds of one block. */
  repeat?: "same" | "resized";
  members: Member[];
  /** Set by the page if the group only stands for neighbouring rounds that are closed. */
  isStack?: boolean;
  /** Set by the page if the group is a window of a comparison. */
  window?: WindowData;
}

interface NodeData {
  name: string;
  aliases?: string[];
  kind: string;
  operator: string;
  call: string;
  type: string;
  line: number;
  operands: number[];
  size?: string;
  flops?: number;
  /** Its FLOPs, where they are no number. */
  formula?: string;
  /** Whether fxi has no formula for its FLOPs. */
  uncounted?: boolean;
  subgraph?: number;
  trusted?: boolean;
  origin?: number;
  /** The first node with the same storage. */
  owner?: number;
  region?: number;
  scope?: string;
}

interface Memory {
  /** The node of each step. */
  calls: number[];
  bytes: number[];
  storages: StorageData[];
}

interface StorageData {
  maker: number;
  inner?: NodeAddress;
  working?: boolean;
  bytes: number;
  first: number;
  last: number;
}

interface Finding {
  severity: string;
  code: string;
  message: string;
  help: string;
  file: number;
  line: number;
  graph: number | null;
  node: number | null;
}

interface ComparisonData {
  graphs: (number | null)[];
  verdict: string;
  notes: string[];
  pairs: NodeAddress[][];
  windows: WindowData[];
  parting: (NodeAddress | null)[];
}

interface WindowData {
  nodes: NodeAddress[][];
  verdict: string;
  notes: string[];
}

// What `layout.js` makes of it.

/** The text of a box or of a frame's title. */
interface Caption {
  name: string;
  /** How often a block recurs, or a window's verdict. */
  badge: string;
  aside: string;
  second: string;
  /** Its part of the graph's FLOPs. */
  share: number;
}

/** A place in a row: a box, or an edge that passes through. */
interface Slot {
  x: number;
  width: number;
  above: Slot[];
  below: Slot[];
  /** The box, or the one that the edge comes from. */
  box: Box;
  isLane: boolean;
}

/** A node, or a closed group. */
interface Box {
  member: Member;
  caption: Caption;
  nodes: number[];
  sources: Box[];
  targets: Box[];
  rank: number;
  /** The run of rows that it may be in. An open group has rows of its own. */
  band: { last: number };
  x: number;
  y: number;
  width: number;
  isOutput: boolean;
}

/** An open group. */
interface Frame {
  group: Group;
  caption: Caption;
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface Layout {
  rows: { y: number; slots: Slot[] }[];
  frames: Frame[];
  /** By node. */
  boxes: Box[];
  inOrder: Box[];
  left: number;
  right: number;
  height: number;
}
