
// The sections above the table of pipelines.

function verdictSection() {
  const method = !single && `${report.runs} timed ${report.runs === 1 ? 'run' : 'runs'} of each arm, with ` +
      `${report.warm ? 'warm' : 'cold'} caches; times are medians, with their range`;
  const tone = report.same === false ? 'different' : report.same && report.pipelines.length ? 'same' : '';
  const finding = (label, text, kind) => [html('dt', {}, label), html('dd', {class: kind}, text)];
  return html('section', {id: 'verdict', class: tone},
      html('p', {class: 'faint small'}, ['Whittle', ...report.devices, method].filter(Boolean).join(' \u00b7 ')),
      html('h1', {}, report.headline),
      html('p', {}, html('code', {}, report.command)),
      html('dl', {},
          !single && finding('A \u2192 B', `${report.arms.a.name} \u2192 ${report.arms.b.name}`, 'plain'),
          report.verdict.map(line => finding(line.label, line.text.replace(' -> ', ' \u2192 '), line.tone)),
          report.notes.map(note => finding('Note', note, 'faint'))),
      report.bisect && [html('h3', {}, 'To find the shader'), html('pre', {class: 'command'}, report.bisect)]);
}

// One picture at its own size. Flipping between A and B in one place shows what a glance from side to side misses.
function enlarge(views, first) {
  const image = html('img', {});
  const show = chosen => {
    [image.alt, image.src] = views[chosen];
    buttons.forEach((button, index) => button.setAttribute('aria-pressed', index === chosen));
  };
  const buttons = views.map(([title], index) => html('button', {click: () => show(index)}, title));
  const dialog = html('dialog', {close: () => dialog.remove()},
      html('div', {class: 'controls'}, buttons, html('button', {click: () => dialog.close()}, 'Close')), image);
  show(first);
  document.body.append(dialog);
  dialog.showModal();
}

function pictureRow(output) {
  const key = output.verdict === 'same' ? 'none' : 'magenta; the program\u2019s noise: amber';
  const files = [[armNames.a, output.picture_a], [armNames.b, output.picture_b], ['Difference', output.difference]]
      .filter(([, file]) => file);
  if (!files.every(([, file]) => pictures[file])) {
    return html('p', {class: 'faint'}, `This page is full. See ${files.map(([, file]) => file).join(', ')}.`);
  }
  const views = files.map(([title, file]) => [title, `data:image/png;base64,${pictures[file]}`]);
  return html('div', {class: 'pictures'}, views.map(([title, src], index) => html('figure', {},
      html('img', {src, alt: title, click: () => enlarge(views, index)}),
      html('figcaption', {}, title === 'Difference' ? `${title}: ${key}` : title))));
}

function picturesSection() {
  const outputs = (report.outputs ?? []).filter(output => output.picture_a);
  const words = {same: ['good', 'the same'], noise: ['faint', 'within the noise'], different: ['bad', 'different']};
  return outputs.length > 0 && section('pictures', 'Pictures', outputs.map(output => [
    html('p', {}, html('b', {}, output.name), ' is ',
        html('b', {class: words[output.verdict][0]}, words[output.verdict][1]), `: ${output.detail}`),
    pictureRow(output)]));
}

// A step of 1, 2 or 5 times a power of ten that gives about four grid lines.
function gridStep(largest) {
  const power = 10 ** Math.floor(Math.log10(largest / 4));
  return power * [1, 2, 5, 10].find(factor => power * factor * 4 >= largest * 0.999);
}

function chartSection() {
  const shown = report.pipelines.slice(0, 80);
  if (!shown.length) return false;
  const arms = single ? ['b'] : ['a', 'b'];
  const [width, height, left, top, bottom] = [1120, 200, 64, 10, 192];
  const largest = Math.max(1e-3, ...shown.flatMap(pipeline => arms.map(arm => pipeline.creation_ms[arm]?.max ?? 0)));
  const step = gridStep(largest);
  const steps = Math.ceil(largest / step);
  const y = time => bottom - (bottom - top) * time / (steps * step);
  const slot = Math.min((width - left) / shown.length, 140);
  const barWidth = slot * 0.8 / arms.length;

  const grid = Array.from({length: steps + 1}, (_, index) => [
    svg('line', {class: 'grid', x1: left, x2: width, y1: y(index * step), y2: y(index * step)}),
    svg('text', {x: left - 6, y: y(index * step) + 4, 'text-anchor': 'end'}, `${+(index * step).toPrecision(3)} ms`)]);
  const bar = (pipeline, arm, x) => {
    const time = pipeline.creation_ms[arm];
    const block = (kind, value) => svg('rect', {class: kind, x, width: barWidth, y: y(value), height: bottom - y(value)});
    const middle = x + barWidth / 2;
    return time && [block(arm, time.median), block('own', pipeline.whittle_ms[arm]),
                    svg('line', {class: 'spread', x1: middle, x2: middle, y1: y(time.min), y2: y(time.max)})];
  };
  const columns = shown.map((pipeline, rank) => svg('g', {class: 'column', click: () => reveal(pipeline.pipeline)},
      svg('title', {}, `${pipeline.pipeline}: ${shadersOf(pipeline)}\n` +
          `${arms.map(arm => number(pipeline.creation_ms[arm]?.median)).join(' \u2192 ')} ms`),
      svg('rect', {class: 'backdrop', x: left + rank * slot, width: slot, y: top, height: bottom - top}),
      arms.map((arm, side) => bar(pipeline, arm, left + (rank + 0.1) * slot + side * barWidth))));

  const swatch = (kind, text) => html('span', {}, html('i', {class: kind}), text);
  const extent = shown.length < report.pipelines.length ?
      `The slowest ${shown.length} of ${count(report.pipelines.length)} pipelines` : 'Each pipeline, slowest first';
  return section('chart', 'Creation times',
      html('div', {class: 'legend'},
          single ? swatch('b', 'The driver') : arms.map(arm => swatch(arm, armNames[arm])),
          swatch('own', 'Whittle\u2019s share'), faint(single ? extent : `${extent}; a line spans all runs`)),
      svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'Creation time of each pipeline'},
          grid, columns));
}

function timesSection() {
  const titles = {
    creation: 'Pipeline creation', whittle: 'Whittle\u2019s share of that', longest_stall: 'Longest stall',
    gpu: 'GPU time in all', whole_run: 'Whole run',
  };
  for (const [key, title] of [['submission', 'GPU time of a submission'], ['frame', 'Frame time']]) {
    for (const [part, name] of [['mean', 'mean'], ['p50', 'median'], ['p95', '95th percentile'], ['p99', '99th percentile']]) {
      titles[`${key}_${part}`] = `${title}, ${name}`;
    }
  }
  const rows = Object.entries(titles).filter(([key]) => report.times_ms[key]).map(([key, title]) =>
      [title, ...figureCells(key === 'whittle' ? {...report.times_ms[key], speedup: null} : report.times_ms[key])]);
  return !single && section('times', 'All times', table(['', ...figureHeadings], rows));
}

function stallsSection() {
  const link = id => html('button', {class: 'link', click: () => reveal(id)}, id);
  const rows = report.stalls.map(({pipelines, time_ms}) => [
    [link(pipelines[0]), pipelines.length > 1 && ` and ${count(pipelines.length - 1)} more`], ...figureCells(time_ms)]);
  return rows.length > 0 && section('stalls', 'Worst stalls', table(['One call that creates', ...figureHeadings], rows));
}
