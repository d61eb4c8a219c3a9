// Routing, and keeping the page up to date without disturbing its reader.

const views = new Map([
  ['overview', {tab: 'Overview', render: overviewView}],
  ['experiments', {tab: 'Experiments', render: listView, tools: listTools}],
  ['figures', {tab: 'Figures', render: figuresView}],
  ['rates', {tab: 'Rates', render: ratesView}],
  ['failures', {tab: 'Failure modes', render: failuresView}],
  ['services', {tab: 'Services', render: servicesView}],
  ['experiment', {render: experimentView}],
]);
const pollMilliseconds = 1500;
const inputsOf = new Map();
let latestRefresh = 0;

// fill renders a region anew if its inputs have changed. The keyboard's focus keeps its place.
function fill(id, inputs, render) {
  if (inputs.every((input, i) => input === inputsOf.get(id)?.[i])) return;
  inputsOf.set(id, inputs);
  const region = byId(id);
  const focusable = () => [...region.querySelectorAll('a[href], button, summary, [tabindex]')];
  const focused = focusable().indexOf(document.activeElement);
  region.replaceChildren(...nodes(render()));
  focusable()[focused]?.focus({preventScroll: true});
}

function showFrame(route, status, title) {
  const current = route.view === 'experiment' ? 'experiments' : route.view;
  const tab = (text, href, chosen) => h('a', {href, 'aria-current': chosen && 'page'}, text);
  fill('tabs', [status?.run.id, current, route.run], () => [
    status && [...views].map(([name, view]) => view.tab && tab(view.tab, link(status.run.id, name), name === current)),
    settings.live && tab('Campaigns', '#/campaigns', route.run === 'campaigns'),
  ]);
  fill('heading', [title, route.view, status?.run.id, status?.phase], () => [
    h('h1', title),
    route.view !== 'experiment' && status?.phase && h(status.phase === 'running' ? 'span.chip.running' : 'span.chip', status.phase),
    status && h('span.note', route.view === 'experiment' && `${status.run.name} · `, `run ${status.run.id} · ${moment(status.run.created)}`),
  ]);
  document.title = nodes([title, status && views.get(route.view)?.tab, 'cimut']).join(' · ');
}

// load returns the function that shows a route, once all it needs is here.
async function load(route) {
  const runs = await source.runs();
  if (route.run === 'campaigns' || !runs.length) {
    return () => {
      showFrame(route, null, 'Campaigns');
      fill('tools', [null], () => null);
      fill('view', [runs], () => campaignsView(runs));
    };
  }
  const status = route.run ? runs.find(({run}) => run.id === route.run || run.name === route.run) : runs[0];
  const view = views.get(route.view);
  if (!status || !view) throw new Missing('There is no such campaign or view.');
  route = {...route, run: status.run.id};
  const data = await source.page(route);
  return () => {
    showFrame(route, status, route.view === 'experiment' ? data.fault : status.run.name);
    if (!view.tools || !byId('tools').contains(document.activeElement)) fill('tools', [data, location.hash], () => view.tools?.(data, route));
    fill('view', [data, location.hash, route.view === 'overview' && runs], () => view.render(data, route, status));
  };
}

async function refresh() {
  const turn = ++latestRefresh;
  const route = currentRoute();
  let show;
  let connection = settings.live ? '● Live' : 'Report';
  try {
    show = await load(route);
  } catch (error) {
    const missing = error instanceof Missing;
    if (!missing && settings.live) connection = '✕ Not connected; trying again';
    // While the server is away, what is on the screen stays.
    show = () => {
      if (!missing && document.body.dataset.shown === location.hash) return;
      showFrame(route, null, missing ? 'Not found' : 'Not available');
      fill('tools', [null], () => null);
      fill('view', [error.message], () => empty([error.message, ' ', h('a', {href: '#/'}, 'Go to the latest campaign')]));
    };
  }
  if (turn !== latestRefresh) return;
  show();
  fill('connection', [connection], () => connection);
  document.body.dataset.shown = location.hash;
}

async function poll() {
  try {
    if (!document.hidden && getSelection().isCollapsed) await refresh();
  } finally {
    setTimeout(poll, pollMilliseconds);
  }
}

function setUpTheme() {
  const root = document.documentElement;
  // A browser may refuse storage to a local file; the theme then lasts for the visit.
  const stored = use => { try { return use(localStorage); } catch { return null; } };
  root.dataset.theme = stored(storage => storage.getItem('cimut-theme')) ?? '';
  byId('theme').addEventListener('click', () => {
    const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    root.dataset.theme = dark ? 'light' : 'dark';
    stored(storage => storage.setItem('cimut-theme', root.dataset.theme));
  });
}

setUpTheme();
byId('skip').addEventListener('click', () => byId('main').focus());
addEventListener('keydown', event => {
  if (event.key !== '/' || !byId('search') || event.target.matches('input, select')) return;
  event.preventDefault();
  byId('search').focus();
});
addEventListener('hashchange', async () => {
  byId('main').focus({preventScroll: true});
  await refresh();
  scrollTo(0, 0);
});
refresh().finally(() => settings.live && setTimeout(poll, pollMilliseconds));
