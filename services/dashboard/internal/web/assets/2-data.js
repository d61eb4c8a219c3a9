// A source returns the very same object for as long as a document has not changed.

class Missing extends Error {}

function liveSource() {
  const known = new Map();
  async function get(path) {
    const before = known.get(path);
    const response = await fetch(path, {headers: before ? {'If-None-Match': before.tag} : {}});
    if (response.status === 304) return before.value;
    if (!response.ok) throw new (response.status === 404 ? Missing : Error)(await response.text());
    const value = await response.json();
    known.delete(path);
    known.set(path, {tag: response.headers.get('ETag'), value});
    if (known.size > 20) known.delete(known.keys().next().value);
    return value;
  }
  return {
    runs: () => get('api/runs'),
    page: ({run, view, query}) => get(`api/runs/${run}/${view}${view === 'experiment' ? '?' + query : ''}`),
  };
}

function embeddedSource() {
  const known = new Map();
  function get(name) {
    if (!known.has(name)) {
      const text = atob(byId(`data-${name}`).content.textContent);
      const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
      known.set(name, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json());
    }
    return known.get(name);
  }
  async function page({view, query}) {
    if (view !== 'experiment') return get(view);
    const {rows} = await get('experiments');
    const index = rows.findIndex(row => row.fault === query.get('fault') && String(row.repeat) === query.get('repeat'));
    if (index < 0) throw new Missing('This fault and repeat have no result.');
    return (await get(`batch-${Math.floor(index / settings.batchSize)}`))[index % settings.batchSize];
  }
  return {runs: () => get('runs'), page};
}

const source = settings.live ? liveSource() : embeddedSource();
