'use strict';
// Text from the program only ever becomes text nodes and attribute values: nothing here parses markup.

const {report, listings, pictures} = JSON.parse(document.getElementById('data').textContent);
const single = report.kind === 'run';
const armNames = single ? {a: 'Original', b: 'What the driver got'} :
                          {a: `A: ${report.arms.a.name}`, b: `B: ${report.arms.b.name}`};

// A function among the attributes listens to the event of that name. A child that is false or null is left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const section = (id, title, ...children) => html('section', {id}, html('h2', {}, title), children);
const faint = text => html('span', {class: 'faint small'}, text);
const table = (headings, rows) => html('div', {class: 'scroll'}, html('table', {},
    html('thead', {}, html('tr', {}, headings.map(heading => html('th', {}, heading)))),
    html('tbody', {}, rows.map(cells => html('tr', {}, cells.map(cell => html('td', {}, cell)))))));

const missing = '\u2013';
const count = value => value == null ? missing : value.toLocaleString('en');
function number(value) {
  if (value == null) return missing;
  const size = Math.abs(value);
  return value.toFixed(size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3);
}

function spread(values) {
  if (!values) return missing;
  return [number(values.median), values.min < values.max && faint(` ${number(values.min)}\u2013${number(values.max)}`)];
}

function change(figure) {
  if (figure.speedup == null) return missing;
  const ratio = `${figure.speedup.toFixed(figure.speedup < 10 ? 2 : 1)}\u00d7`;
  if (figure.verdict === 'noise') return html('span', {class: 'faint'}, `noise (${ratio})`);
  return html('span', {class: {faster: 'good', slower: 'bad'}[figure.verdict] ?? 'faint'}, ratio);
}

const figureHeadings = single ? ['ms'] : ['A, ms', 'B, ms', 'Speed-up'];
const figureCells = figure => single ? [spread(figure.b)] : [spread(figure.a), spread(figure.b), change(figure)];

const shadersOf = pipeline =>
    pipeline.stages.map(stage => stage.name || `${stage.stage} ${stage.shader.slice(0, 6)}`).join(' + ') ||
    'links libraries';
