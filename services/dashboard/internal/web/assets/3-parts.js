// Parts that several views use.

function badge(name) {
  const {tone, glyph} = settings.looks[name] ?? {tone: 'grey', glyph: '·'};
  return h(`span.badge.${tone}`, h('span', {'aria-hidden': 'true'}, glyph), h('span.word', name));
}

const chip = text => h('span.chip', text);
const empty = text => h('p.card.empty', text);
const note = text => text && h('p.note', text);
const card = (title, ...content) => h('section.card', h('h2', title), content);
const halfCard = (title, ...content) => h('section.card.half', h('h2', title), content);
const stat = (label, value, detail) => h('div.stat', h('span.note', label), h('strong', value), detail && h('span.note', detail));

// table aligns a column to the right if its heading starts with ">".
function table(headings, rows) {
  const cell = (tag, column, content) => h(headings[column].startsWith('>') ? `${tag}.number` : tag, content);
  return h('div.scroll', h('table',
    h('thead', h('tr', headings.map((text, i) => cell('th', i, text.replace(/^>/, ''))))),
    h('tbody', rows.map(row => h('tr', row.map((content, i) => cell('td', i, content)))))));
}

function experimentTable(run, rows) {
  return table(['Fault', 'Verdict', 'What happened'], rows.map(e => [
    h('div.subject', h('a', {href: experimentLink(run, e)}, e.fault), h('span.note', ` #${e.repeat}`), h('div.note.place', `${e.file}:${e.line}`)),
    [badge(e.verdict), h('div.chips', e.unexpected && chip('unexpected'), e.flags.map(chip))],
    h('div.clamp', e.reason),
  ]));
}

const firstOf = (shown, total) => shown < total && note(`The first ${count(shown)} of ${count(total)}. cimut report --format json has all.`);

function figure(chart) {
  const svg = new DOMParser().parseFromString(chart.svg, 'image/svg+xml').documentElement;
  const name = chart.title.toLowerCase().replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  const button = (format, type, content) => h('button', {
    type: 'button', 'aria-label': `Download “${chart.title}” as ${format}`,
    onclick: () => download(`${name}.${format.toLowerCase()}`, type, content()),
  }, `↓ ${format}`);
  return h(chart.half ? 'figure.card.half' : 'figure.card',
    h('figcaption', h('div', h('h2', chart.title), note(chart.note)),
      button('SVG', 'image/svg+xml', () => standalone(svg)), button('CSV', 'text/csv', () => chart.csv)),
    h('div.scroll', svg));
}

// standalone writes the theme's colours into a copy, which will have no style sheet.
function standalone(svg) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll('[class]');
  svg.querySelectorAll('[class]').forEach((element, i) => {
    const {color, fontWeight} = getComputedStyle(element);
    copies[i].setAttribute('color', color);
    if (element.tagName === 'text') copies[i].setAttribute('font-weight', fontWeight);
  });
  copy.querySelectorAll('a').forEach(anchor => anchor.replaceWith(...anchor.childNodes));
  const paper = document.createElementNS(svg.namespaceURI, 'rect');
  const fill = getComputedStyle(svg.closest('figure')).backgroundColor;
  for (const [name, value] of Object.entries({width: '100%', height: '100%', fill})) paper.setAttribute(name, value);
  copy.prepend(paper);
  return new XMLSerializer().serializeToString(copy);
}

function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], {type: `${type};charset=utf-8`}));
  h('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// choices is a row of links, of which one is the current.
function choices(label, options) {
  return h('nav.choices', {'aria-label': label},
    options.map(({content, href, current}) => h('a', {href, 'aria-current': current && 'page'}, content)));
}

const progressBar = ({done, total}) => h('progress', {value: done, max: Math.max(total, 1), 'aria-label': 'Experiments done'});
