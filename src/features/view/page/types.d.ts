// What `data.rs` writes into the page. A node is known by its place in its graph.

interface PageData {
  path: string;
  summary: string;
  graphs: GraphData[];
  findings: Finding[];
}

interface GraphData {
  title: string;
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
  members: Member[];
}

interface NodeData {
  name: string;
  kind: string;
  operator: string;
  call: string;
  type: string;
  line: number;
  operands: number[];
  size?: string;
  flops?: number;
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
  storages: { maker: number; bytes: number; first: number; last: number }[];
}

interface Finding {
  severity: string;
  code: string;
  message: string;
  help: string;
  line: number;
  graph: number | null;
  node: number | null;
}

// What `layout.js` makes of it.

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
  left: number;
  right: number;
  height: number;
}
