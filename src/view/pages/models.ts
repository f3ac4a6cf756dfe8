import { groupBy } from '../../../generators/relations.ts';
import type { Catalog } from '../catalog.ts';
import { withoutSecrets } from '../hidden.ts';
import { type Edge, type GraphNode, graph, neighbourhood } from '../html/graph.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { type Links, tableName } from '../html/links.ts';
import { badge, facts, link, nothing, notice, section, table } from '../html/parts.ts';
import { type Input, isModel, type Model } from '../lineage.ts';
import { columnsSection, rulesSection } from './contract.ts';

function nodeOf(links: Links, input: Input): GraphNode {
  if (typeof input === 'string') return { label: input };
  return isModel(input)
    ? { label: input.id, href: links.model(input.id) }
    : { label: tableName(input), href: links.table(input) };
}

function listed(links: Links, inputs: Input[]) {
  return inputs
    .map((input) => nodeOf(links, input))
    .map(({ href, label }, index) => [index > 0 && ', ', link(href, label)]);
}

export function modelTable({ lineage }: Catalog, links: Links, models: Model[]) {
  const rows = models.map((model) => [
    listed(links, [model]),
    badge(model.problems.length ? 'invalid' : model.kind),
    listed(links, lineage.inputsOf(model)),
  ]);
  return table('Models', ['Model', 'Kind', 'Reads'], rows);
}

export function lineagePage(catalog: Catalog, links: Links): Page {
  const { models, inputsOf } = catalog.lineage;
  const depths = new Map<Input, number>();
  for (const model of models) {
    const inputs = inputsOf(model);
    for (const input of inputs) if (!depths.has(input)) depths.set(input, 0);
    depths.set(model, 1 + Math.max(0, ...inputs.map((input) => depths.get(input) ?? 0)));
  }
  const nodes = new Map([...depths.keys()].map((input) => [input, nodeOf(links, input)]));
  const columns = [...groupBy([...nodes], ([input]) => depths.get(input) ?? 0)]
    .sort(([a], [b]) => a - b)
    .map(([, column]) => column.map(([, node]) => node));
  const edges = models.flatMap((model) => inputsOf(model).map((input) => [nodes.get(input), nodes.get(model)] as Edge));
  const body = models.length
    ? [graph('Diagram of the lineage', columns, edges), modelTable(catalog, links, models)]
    : nothing('There are no models in transforms/.');
  return { title: 'Lineage', section: 'Lineage', body: html`<h1>Lineage</h1>${body}` };
}

export function modelPage({ lineage }: Catalog, links: Links, model: Model): Page {
  const { id, file, kind, text, contract, problems } = model;
  const [inputs, readers] = [lineage.inputsOf(model), lineage.readersOf(model)];
  const nodes = (some: Input[]) => some.map((input) => nodeOf(links, input));
  return {
    title: id,
    section: 'Lineage',
    body: [
      html`<h1>${id} ${badge(kind)}</h1>`,
      contract?.description && html`<p class="lead">${contract.description}</p>`,
      problems.map((problem) => notice('bad', withoutSecrets(problem))),
      facts([
        ['File', file],
        ['Reads', inputs.length ? listed(links, inputs) : 'nothing'],
        ['Read by', readers.length ? listed(links, readers) : 'no model'],
      ]),
      section('Lineage', neighbourhood('Diagram of the lineage', nodes(inputs), id, nodes(readers))),
      contract && [columnsSection(contract), rulesSection(contract)],
      section('Definition', html`<pre class="source" tabindex="0">${text}</pre>`),
    ],
  };
}
