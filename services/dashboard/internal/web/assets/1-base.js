'use strict';
// The files of this directory are joined, in the order of their names, into the page's one script.

const settings = JSON.parse(document.body.dataset.settings);
const byId = id => document.getElementById(id);

// h makes an element from "tag.class.class". Strings only ever become text nodes, so that markup in them stays text.
function h(kind, ...children) {
  const [tag, ...classes] = kind.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
      else if (value != null && value !== false) element.setAttribute(name, value);
    }
  }
  element.append(...nodes(children));
  return element;
}

const nodes = children => [children].flat(Infinity).filter(child => child != null && child !== false && child !== '');

// A route is #/RUN/VIEW?QUERY. Without a run it means the latest.
function currentRoute() {
  const [, run = '', view = '', query = ''] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/) ?? [];
  return {run, view: view || 'overview', query: new URLSearchParams(query)};
}

function link(run, view, query = {}) {
  const text = String(new URLSearchParams(query));
  return `#/${run}/${view}${text && '?' + text}`;
}

const experimentLink = (run, e) => link(run, 'experiment', {fault: e.fault, repeat: e.repeat});

const count = new Intl.NumberFormat('en').format;
const percent = share => `${Math.round(100 * share)}%`;
const moment = time => new Date(time).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'});
const cpu = value => value == null ? '–' : `${value.toFixed(1)}%`;
const memory = bytes => bytes == null ? '–' : `${count(Math.round(bytes / 2 ** 20))} MiB`;
const noun = by => by.startsWith('label:') ? by.slice(6) : by.replace('_', ' ');

function duration(seconds) {
  if (seconds == null) return '–';
  if (seconds < 60) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds % 3600 / 60)} min`;
}
