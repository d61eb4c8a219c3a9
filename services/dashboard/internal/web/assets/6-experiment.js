// One experiment: what was changed, what came of it, and the evidence.

function experimentView(e, {run}) {
  const ran = e.mode !== 'survey';
  const repeats = Object.entries(e.repeats);
  const how = {edit: 'as a real edit', switch: 'by a switch', survey: 'decided by the survey'}[e.mode];
  return [
    repeats.length > 1 && choices('Repeats', repeats.map(([repeat, verdict]) => ({
      content: [`Repeat ${repeat} `, badge(verdict)], href: experimentLink(run, {fault: e.fault, repeat}), current: Number(repeat) === e.repeat,
    }))),
    h('section.card',
      h('div.chips', badge(e.verdict), e.unexpected && chip(`unexpected: expected ${e.expect.join(' or ')}`),
        h('span.note', nodes([how, `on ${e.target}`, e.started && moment(e.started), e.attempts > 1 && `attempt ${e.attempts}`]).join(' · '))),
      h('p.reason', e.reason),
      e.flags.map(flag => h('p.flag', chip(flag), ' ', e.flag_reasons?.[flag])),
      e.troubles?.map(trouble => h('p.flag', chip(trouble.cause), ' ', trouble.message)),
      ran && h('div.stats.small', ['activation', 'symptom', 'detection', 'recovery'].map(name => stat(`Time to ${name}`, duration(e.times[name]))))),
    card('The fault',
      h('div.chips', h('code', `${e.file}:${e.line}`), nodes([e.function, e.module, e.operator]).map(chip),
        Object.entries(e.labels ?? {}).map(([name, value]) => chip(`${name}: ${value}`))),
      note(e.drift), diff(e.diff)),
    e.timeline ? figure(e.timeline) : ran && empty('To stay small, this report has no timeline for this experiment. cimut dashboard shows it.'),
    e.steps.length > 0 && card('Workload steps', stepTable(e.steps)),
    ran && card('Logs',
      e.new_errors?.length ? [note('Errors that no fault-free run shows.'), e.new_errors.map((group, i) => logEntry(group, i < 2))] : note('No new errors were logged.'),
      e.other_logs?.length > 0 && [h('h3', 'Warnings, and errors that also occur without a fault'), e.other_logs.map(group => logEntry(group, false))],
      e.log_gaps?.map(gap => note(`Missing: ${gap}`))),
  ];
}

function diff(text) {
  const kind = line => /^(--- |\+\+\+ |@@)/.test(line) ? 'span.hunk' : {'+': 'ins', '-': 'del'}[line[0]] ?? 'span';
  return h('pre.diff', {tabindex: 0}, h('code', text.replace(/\n$/, '').split('\n').map(line => h(kind(line), `${line}\n`))));
}

// stepTable keeps every failure of a long load, and fills up with the first steps that passed.
function stepTable(steps) {
  let room = 60 - steps.filter(step => step.result !== 'ok').length;
  const shown = steps.filter(step => step.result !== 'ok' || room-- > 0);
  const clients = steps.some(step => step.client !== steps[0].client);
  return [table(['Step', 'Result', '>Took', 'Message'], shown.map(step => [
    h('div.step', step.name, clients && h('span.note', ` client ${step.client ?? 0}`)), badge(step.result),
    step.result === 'skipped' ? '–' : duration(step.seconds), [step.message, step.request_id && h('div.note.place', step.request_id)],
  ])), firstOf(shown.length, steps.length)];
}

function logEntry(group, open) {
  return h('details', {open},
    h('summary', chip(group.level), h('strong', ` ${group.service} `), h('span.note', `on ${group.host}, ${count(group.count)}× `), h('code', group.signature)),
    h('pre', group.example));
}
