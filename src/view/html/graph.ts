import { html } from './html.ts';

export interface GraphNode {
  label: string;
  href?: string;
  /** The one that the page is about. */
  isOwn?: boolean;
}

export type Edge = [from: GraphNode, to: GraphNode];

const [HEIGHT, ROW, GAP, LETTER, PADDING] = [32, 44, 72, 7.9, 14];
const MOST_LETTERS = 40;

const shortened = ({ label }: GraphNode) => {
  const letters = [...label];
  return letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join('')}…` : label;
};

/** Draws columns of boxes, with arrows from left to right. */
export function graph(title: string, columns: GraphNode[][], edges: Edge[]) {
  const rows = Math.max(...columns.map(({ length }) => length));
  const boxes = new Map<GraphNode, { x: number; y: number; width: number }>();
  let left = 1;
  for (const column of columns.filter(({ length }) => length > 0)) {
    const width = Math.ceil(Math.max(...column.map((node) => shortened(node).length)) * LETTER) + 2 * PADDING;
    const top = ((rows - column.length) * ROW) / 2 + 6;
    for (const [index, node] of column.entries()) boxes.set(node, { x: left, y: top + index * ROW, width });
    left += width + GAP;
  }
  const arrows = edges.map(([from, to]) => {
    const [a, b] = [boxes.get(from), boxes.get(to)];
    if (!a || !b) return undefined;
    const [x1, y1, x2, y2] = [a.x + a.width, a.y + HEIGHT / 2, b.x - 2, b.y + HEIGHT / 2];
    return html`<path d="M${x1} ${y1}C${x1 + GAP / 2} ${y1} ${x2 - GAP / 2} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4"/>`;
  });
  const drawn = [...boxes].map(([node, { x, y, width }]) => {
    const box = html`<title>${node.label}</title><rect x="${x}" y="${y}" width="${width}" height="${HEIGHT}" rx="7"/><text x="${x + PADDING}" y="${y + 21}">${shortened(node)}</text>`;
    return node.href && !node.isOwn
      ? html`<a href="${node.href}">${box}</a>`
      : html`<g class="${node.isOwn ? 'own' : 'unknown'}">${box}</g>`;
  });
  return html`<div class="graph" role="region" aria-label="${title}" tabindex="0"><svg width="${left - GAP + 1}" height="${rows * ROW}">${arrows}${drawn}</svg></div>`;
}

const MOST_NEIGHBOURS = 12;

/** One box, with those that lead to it and those that it leads to. */
export function neighbourhood(title: string, before: GraphNode[], label: string, after: GraphNode[]) {
  const own = { label, isOwn: true };
  const [left = [], right = []] = [before, after].map((nodes) => {
    const distinct = [...new Map(nodes.map((node) => [node.label, node])).values()];
    const more = distinct.length - MOST_NEIGHBOURS;
    return more > 0 ? [...distinct.slice(0, MOST_NEIGHBOURS), { label: `and ${more} more` }] : distinct;
  });
  return graph(
    title,
    [left, [own], right],
    [...left.map((node): Edge => [node, own]), ...right.map((node): Edge => [own, node])],
  );
}
