// The views of a whole campaign. Each takes its document, the route and the run's status.

const noResults = () => empty('No fault has a result yet. A campaign begins with a few fault-free runs.');

function campaignsView(runs) {
  if (!runs.length) return empty('No campaign is stored here yet. Try cimut demo, or cimut run CAMPAIGN.yaml.');
  return h('section.card', table(['Campaign', 'Run', 'Began', 'State', 'Progress', '>Experiments'], runs.map(status => [
    h('a', {href: link(status.run.id, 'overview')}, status.run.name), h('code', status.run.id), moment(status.run.created),
    status.phase, progressBar(status), `${count(status.done)} of ${count(status.total)}`,
  ])));
}

function overviewView(data, {run}, status) {
  const s = data.summary;
  const harmful = s.overall.harmful;
  return [
    h('section.card.progress',
      h('div.stats',
        stat('Experiments', `${count(s.experiments)} of ${count(s.planned)}`, `${count(s.faults)} faults`),
        stat('Harmful faults', harmful.of ? percent(harmful.share) : '–', harmful.of > 0 && `95% interval ${percent(harmful.low)} to ${percent(harmful.high)}`),
        stat('Median recovery', duration(s.overall.times.recovery?.median), 'from restore to proven health'),
        stat('Time at work', duration(s.seconds), `${count(Math.round(s.experiments_per_hour))} experiments an hour`),
        status.phase === 'running' && status.seconds_left > 0 && stat('Time left', duration(status.seconds_left), 'estimated')),
      progressBar({done: s.experiments, total: s.planned}),
      status.targets?.filter(t => t.phase !== 'finished' || t.needs_care).map(t => h('p.note', h('strong', t.target), ` ${t.phase}`,
        t.message && `: ${t.message}`, t.needs_care && h('strong.red', ' ✕ A host is still mutated or unhealthy.')))),
    h('div.tiles', data.verdicts.map(verdict =>
      h('a.card.tile', {href: link(run, 'experiments', {verdict})}, badge(verdict), h('strong', count(s.verdicts[verdict]))))),
    data.charts.map(figure),
    data.latest.length ? card('Latest experiments', experimentTable(run, data.latest)) : noResults(),
    halfCard('Times', table(['Time to', '>Experiments', '>Median', '>95th percentile', '>Longest'],
      ['activation', 'symptom', 'detection', 'recovery'].map(name => {
        const d = s.overall.times[name] ?? {count: 0};
        return [name, count(d.count), duration(d.median), duration(d.p95), duration(d.max)];
      }))),
    halfCard('Flags and checks',
      h('div.chips', Object.entries({...s.flags, unexpected: s.unexpected}).filter(([, n]) => n).map(([flag, n]) =>
        h('a.chip', {href: link(run, 'experiments', {flag})}, flag, h('strong', ` ${count(n)}`)))),
      h('ul.facts', nodes(checks(data)).map(text => h('li', text)))),
  ];
}

function checks({summary: s, cross_checks: crossChecks, population, version, seed}) {
  const list = counts => Object.entries(counts).map(([name, n]) => `${count(n)} ${name}`).join(', ');
  return [
    s.fault_free.runs > 0 && `Fault-free runs: ${list({...s.fault_free.verdicts, ...s.fault_free.flags})}.`,
    crossChecks > 0 && `${crossChecks - s.disagreements} of ${crossChecks} switched faults got the same verdict as real edits.`,
    s.surveyed > 0 && `The survey decided ${count(s.surveyed)} of the experiments without running them.`,
    population > s.faults && `The faults were drawn from ${count(population)}.`,
    s.bias && `The rates are not those of a random sample: ${s.bias}.`,
    `Run by cimut ${version}, with seed ${seed}.`,
  ];
}

function figuresView({charts, by, omitted}) {
  if (!charts.length) return noResults();
  return [charts.map(figure), omitted > 0 && note(`Only the largest groups by ${by} have a figure; ${count(omitted)} have none.`)];
}

function ratesView({groupings, first, verdicts, bias}, {run, query}) {
  const shown = groupings.find(g => g.by === (query.get('by') ?? first)) ?? groupings[0];
  if (!shown) return noResults();
  const rate = r => r.of ? [percent(r.share), h('span.note', ` ${Math.round(100 * r.low)}–${Math.round(100 * r.high)}`)] : '–';
  return [
    choices('Group by', groupings.map(({by}) => ({content: `By ${noun(by)}`, href: link(run, 'rates', {by}), current: by === shown.by}))),
    bias && note(`These are not the rates of a random sample: ${bias}.`),
    shown.charts.map(figure),
    card(`Rates by ${noun(shown.by)}`, note('Share of faults, with 95% intervals.'),
      table([noun(shown.by), '>faults', ...verdicts.map(v => `>${v}`), '>harmful if run'], shown.groups.map(g => [
        h('a', {href: link(run, 'experiments', {[g.by]: g.value})}, g.value), count(g.faults),
        ...verdicts.map(v => rate(g.verdicts[v])), rate(g.harmful_if_activated),
      ])), firstOf(shown.groups.length, shown.total)),
  ];
}

function failuresView({charts, modes, total}, {run}) {
  return [charts.map(figure), !modes.length ? empty('No fault has done harm.') : card('An example of each mode',
    table(['Mode', 'Verdict', '>Faults', 'Example'], modes.map(mode => [
      h('div.subject', h('a', {href: link(run, 'experiments', {failure_mode: mode.name})}, mode.name)),
      badge(mode.verdict), count(mode.faults), h('div.clamp', mode.example),
    ])), firstOf(modes.length, total))];
}

function servicesView(targets, {run, query}) {
  const t = targets.find(({name}) => name === query.get('target')) ?? targets[0];
  const picker = targets.length > 1 &&
    choices('Target', targets.map(({name}) => ({content: name, href: link(run, 'services', {target: name}), current: name === t.name})));
  if (!t?.services.length) return [picker, empty('No samples of this target are stored.')];
  const perProcess = t.nodes.some(node => node.per_process.memory != null);
  return [
    picker,
    card(`Services of ${t.name}`, note(`As last sampled, on ${moment(t.at)}. The charts cover the ${duration(t.seconds)} before.`),
      table(['Module', 'Service', 'Status', 'Node', '>Processes', '>CPU', '>Memory'], t.services.map(s => [
        s.module, h('strong', s.service), [badge(s.status), s.status !== 'active' && s.detail && h('span.note', ` ${s.detail}`)], s.host,
        s.processes ? count(s.processes) : '–', cpu(s.cpu), memory(s.memory),
      ]))),
    t.charts.map(figure),
    perProcess ? card('Means on each node', table(['Node', '>CPU of the node', '>Memory of the node', '>CPU per process', '>Memory per process'],
      t.nodes.map(n => [n.name, cpu(n.whole.cpu), memory(n.whole.memory), cpu(n.per_process.cpu), memory(n.per_process.memory)])))
      : note('No figures per process are stored: an export has none, and old samples make room for new ones.'),
  ];
}
