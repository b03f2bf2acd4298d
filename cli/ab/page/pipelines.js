
// The table of pipelines. It holds one page of rows, and a listing is unpacked only when it is opened, so that the
// page stays quick however many there are.

const pageSize = 50;

const total = values => values.length && !values.includes(null) ? values.reduce((sum, value) => sum + value) : null;
const bytesOf = (pipeline, arm) => total(pipeline.stages.map(stage => stage[arm]?.bytes ?? null));
const instructionsOf = (pipeline, arm) => pipeline.instructions[arm];
// The most notable among its stages.
const outcomeOf = pipeline => ['fallback', 'replaced', 'optimized', 'skipped', 'unchanged']
    .find(outcome => pipeline.stages.some(stage => stage.b?.outcome === outcome)) ?? missing;
const savingOf = ({creation_ms: {a, b}}) => a && b ? a.median - b.median : null;
const constantsOf = stage => Object.entries(stage.constants).map(([id, bits]) => `${id}=${bits}`).join(' ');

const wordColumn = (title, key) => ({title, key, cell: key, words: true});
const numberColumn = (title, key, format) => ({title, key, cell: pipeline => format(key(pipeline))});
const timeColumn = (title, arm) =>
    ({title, key: pipeline => pipeline.creation_ms[arm]?.median, cell: pipeline => spread(pipeline.creation_ms[arm])});
const hasInstructions = report.pipelines.some(pipeline => instructionsOf(pipeline, 'a') !== null);
const columns = [
  {...wordColumn('Pipeline', pipeline => pipeline.pipeline),
   cell: pipeline => [html('button', {class: 'link'}, pipeline.pipeline.slice(0, 8)),
                      pipeline.count > 1 && faint(` \u00d7${pipeline.count}`)]},
  wordColumn('Shaders', shadersOf),
  ...single ? [timeColumn('ms', 'b')] : [
    timeColumn('A, ms', 'a'), timeColumn('B, ms', 'b'), numberColumn('Saved', savingOf, number),
    {title: 'Speed-up', key: pipeline => pipeline.creation_ms.speedup, cell: pipeline => change(pipeline.creation_ms)}],
  numberColumn('In Whittle', pipeline => pipeline.whittle_ms.b, number),
  numberColumn(single ? 'Bytes in' : 'A, bytes', pipeline => bytesOf(pipeline, 'a'), count),
  numberColumn(single ? 'Bytes out' : 'B, bytes', pipeline => bytesOf(pipeline, 'b'), count),
  ...hasInstructions ? ['a', 'b'].map(arm =>
      numberColumn(`${arm.toUpperCase()}, instr.`, pipeline => instructionsOf(pipeline, arm), count)) : [],
  wordColumn('Outcome', outcomeOf),
];

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
  const packed = new ReadableStream({start: source => (source.enqueue(bytes), source.close())});
  const reader = packed.pipeThrough(new DecompressionStream('deflate')).pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let piece; !(piece = await reader.read()).done;) text += piece.value;
  return text;
}

function listing(stage, arm) {
  const code = stage[arm];
  if (!code) return html('p', {class: 'faint'}, `${armNames[arm]} did not make it.`);
  const caption = html('p', {class: 'small'}, html('b', {}, armNames[arm]), `, ${count(code.bytes)} bytes`,
      code.outcome && `, ${code.outcome}`, code.reason && faint(`: ${code.reason}`));
  const packed = listings[code.file];
  if (typeof packed !== 'string') {
    return html('div', {}, caption, faint(packed === null ? `This page is full. See ${code.file}.` : 'The code was not saved.'));
  }
  const text = html('pre', {tabindex: 0});
  unpack(packed).then(unpacked => text.append(unpacked));
  return html('div', {}, caption, text);
}

function detailsOf(pipeline) {
  const changed = stage => stage.a?.rewritten || stage.b?.rewritten;
  const stages = pipeline.stages.map(stage => html('details', changed(stage) || !pipeline.stages.some(changed) ? {open: ''} : {},
    html('summary', {}, `${stage.stage} shader ${stage.shader} `, html('bdi', {}, stage.name),
        !changed(stage) && faint(' not rewritten')),
    html('p', {class: 'faint small'}, 'Entry point ', html('bdi', {}, stage.entry_point),
        `; constants, as bits: ${constantsOf(stage) || 'none'}`),
    html('div', {class: 'listings'}, listing(stage, 'a'), listing(stage, 'b'))));
  const statistics = pipeline.statistics.map(row => [`${row.executable}: ${row.name}`, count(row.a), count(row.b)]);
  return html('tr', {class: 'details'}, html('td', {colspan: columns.length},
      html('p', {class: 'faint small'}, `Pipeline ${pipeline.pipeline} (${pipeline.route})`,
          !pipeline.matched && '. Not every run made it, so the totals leave it out.'),
      stages, statistics.length > 0 && [html('h3', {}, 'The driver\u2019s statistics'), table(['', 'A', 'B'], statistics)]));
}

function pipelineRow(pipeline) {
  let details = null;
  const toggle = () => {
    details ??= detailsOf(pipeline);
    if (details.isConnected) details.remove();
    else row.after(details);
    row.querySelector('button').setAttribute('aria-expanded', details.isConnected);
  };
  const row = html('tr', {class: 'pipeline', click: toggle},
      columns.map(column => html('td', {class: column.words ? 'words' : ''}, column.cell(pipeline))));
  return row;
}

const view = {column: columns[2], descending: true, page: 0};
const searchTexts = new Map(report.pipelines.map(pipeline => [pipeline, [pipeline.pipeline, outcomeOf(pipeline),
    ...pipeline.stages.flatMap(stage => [stage.name, stage.shader, stage.stage])].join(' ').toLowerCase()]));

function update(changes) {
  Object.assign(view, {page: 0}, changes);
  const words = search.value.toLowerCase().split(/\s+/);
  const sign = view.descending ? -1 : 1;
  const rows = report.pipelines.filter(pipeline => words.every(word => searchTexts.get(pipeline).includes(word)))
      .map(pipeline => ({pipeline, key: view.column.key(pipeline) ?? null}))
      .sort((x, y) => (x.key === null) - (y.key === null) || sign * ((x.key > y.key) - (x.key < y.key)));
  const first = view.page * pageSize;
  const shown = rows.slice(first, first + pageSize);
  body.replaceChildren(...shown.map(row => pipelineRow(row.pipeline)));
  position.textContent = rows.length ? `${count(first + 1)}\u2013${count(first + shown.length)} of ${count(rows.length)}` : 'None';
  previous.disabled = first === 0;
  next.disabled = first + shown.length === rows.length;
  headings.forEach((heading, index) => heading.setAttribute('aria-sort',
      columns[index] !== view.column ? 'none' : view.descending ? 'descending' : 'ascending'));
}

const search = html('input', {type: 'search', placeholder: 'Filter by name, hash, stage or outcome',
                              'aria-label': 'Filter', input: () => update({})});
const position = html('span', {id: 'position', class: 'faint'});
const previous = html('button', {id: 'previous', click: () => update({page: view.page - 1})}, 'Previous');
const next = html('button', {id: 'next', click: () => update({page: view.page + 1})}, 'Next');
const body = html('tbody', {});
const headings = columns.map(column => html('th', {
  class: column.words ? 'words' : '',
  click: () => update({column, descending: view.column === column ? !view.descending : !column.words}),
}, html('button', {class: 'link'}, column.title)));

function reveal(id) {
  search.value = id;
  update({});
  body.firstChild.click();
  document.getElementById('pipelines').scrollIntoView();
}

function pipelinesSection() {
  update({});
  return report.pipelines.length > 0 && section('pipelines', 'Pipelines',
      html('p', {class: 'faint small'}, 'Click a heading to sort, and a row for its shaders before and after.'),
      html('div', {class: 'controls'}, search, position, previous, next),
      html('div', {class: 'scroll'}, html('table', {}, html('thead', {}, html('tr', {}, headings)), body)));
}
