// The list of experiments. Its filters, order and page live in the link.

const pageSize = 50;

// valuesOf returns what an experiment has for a filter, or null if there is no such filter.
function valuesOf(e, filter) {
  if (filter.startsWith('label:')) return nodes(e.labels?.[filter.slice(6)]);
  if (filter === 'flag') return e.unexpected ? [...e.flags, 'unexpected'] : e.flags;
  return ['verdict', 'module', 'operator', 'file', 'target', 'failure_mode', 'reaches'].includes(filter) ? nodes(e[filter]) : null;
}

function matching(rows, query) {
  const words = (query.get('q') ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  const filters = [...query];
  return rows.filter(e => {
    if (!filters.every(([filter, value]) => valuesOf(e, filter)?.includes(value) ?? true)) return false;
    if (!words.length) return true;
    e.text ??= [e.fault, `${e.file}:${e.line}`, e.function, e.module, e.operator, e.verdict, e.reason, e.failure_mode, e.flags, Object.values(e.labels ?? {})]
      .flat().join(' ').toLowerCase();
    return words.every(word => e.text.includes(word));
  });
}

function listTools({rows}, {run, query}) {
  const maxOptions = 300;
  const change = ({target}) => {
    const changed = currentRoute().query;
    changed.delete('page');
    if (target.value) changed.set(target.name, target.value); else changed.delete(target.name);
    history.replaceState(null, '', link(run, 'experiments', changed));
    refresh();
  };
  const select = (name, label, options) => h('select', {name, 'aria-label': label},
    options.map(([value, text]) => h('option', {value, selected: value === (query.get(name) ?? '')}, text)));
  const filter = name => {
    const chosen = query.get(name);
    const values = [...new Set(rows.flatMap(e => valuesOf(e, name) ?? []))].sort();
    if (!values.length && !valuesOf({flags: []}, name)) return null;
    if (!chosen && values.length < (name === 'flag' || name === 'verdict' ? 1 : 2)) return null;
    const offered = new Set(nodes([values.slice(0, maxOptions), chosen]));
    return select(name, noun(name), [['', `Any ${noun(name)}`], ...[...offered].map(value => [value, name === 'reaches' ? `reaches ${value}` : value])]);
  };
  const labels = new Set(rows.flatMap(e => Object.keys(e.labels ?? {})));
  const names = new Set(['verdict', 'flag', ...[...labels].map(label => `label:${label}`), 'module', 'operator', 'file', 'target', ...query.keys()]);
  return h('form.filters', {role: 'search', oninput: change, onsubmit: event => event.preventDefault()},
    h('input', {id: 'search', type: 'search', name: 'q', value: query.get('q'), placeholder: 'Search faults, files and reasons  ( / )', 'aria-label': 'Search'}),
    [...names].map(filter),
    select('order', 'Order', [['', 'Worst first'], ['latest', 'Latest first'], ['plan', 'As listed']]));
}

function listView({rows, verdicts}, {run, query}) {
  if (!rows.length) return noResults();
  const found = matching(rows, query);
  const began = e => e.began ??= e.started ? Date.parse(e.started) : 0;
  if (query.get('order') === 'latest') found.sort((a, b) => began(b) - began(a));
  else if (query.get('order') !== 'plan') found.sort((a, b) => verdicts.indexOf(a.verdict) - verdicts.indexOf(b.verdict));
  const pages = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(Math.max(parseInt(query.get('page'), 10) || 1, 1), pages);
  const turn = (text, to) => to >= 1 && to <= pages && h('a', {href: link(run, 'experiments', {...Object.fromEntries(query), page: to})}, text);
  return h('section.card',
    h('p.pager', h('span', {id: 'matches'}, `${count(found.length)} of ${count(rows.length)} experiments`),
      found.length < rows.length && h('a', {href: link(run, 'experiments')}, 'Clear the filters')),
    found.length > 0 && experimentTable(run, found.slice((page - 1) * pageSize, page * pageSize)),
    pages > 1 && h('nav.pager', {'aria-label': 'Pages'}, turn('← Previous', page - 1), h('span', `Page ${page} of ${pages}`), turn('Next →', page + 1)));
}
