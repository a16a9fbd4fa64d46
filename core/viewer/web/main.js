// Follows the link, and hands keys to the page that is showing.

const ARROWS = { ArrowDown: 'j', ArrowUp: 'k', ArrowLeft: 'h', ArrowRight: 'l', '=': '+' };

let page;
let visits = 0;

async function route() {
  const visit = ++visits;
  const place = currentPlace();
  if (!page?.shows(place)) {
    page?.close();
    page = undefined;
    fill($('main'));
    const outline = (place.run || !source.isLive) && await source.outline(place.run);
    if (visit !== visits) return;
    page = outline ? new RunPage(outline) : new ListPage();
  }
  await page.go(place);
}

// A browser may refuse storage to a file, and then the choice lasts only as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  document.documentElement.dataset.theme = theme;
  withStorage((storage) => storage.setItem('kflow-theme', theme));
}

const commonKeys = {
  '/': () => page?.search.select(),
  '?': () => $('#keys').showModal(),
  t: switchTheme,
  u: () => $('.brand').click(),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || $('#keys').open) return;
  if (event.target.matches('input, select')) {
    if (event.key === 'Escape') event.target.blur();
    return;
  }
  // In the pane the arrows scroll.
  const key = event.target.closest('.pane') ? event.key : ARROWS[event.key] ?? event.key;
  const action = page?.keys[key] ?? commonKeys[key];
  if (!action) return;
  event.preventDefault();
  action();
}

document.documentElement.dataset.theme = withStorage((storage) => storage.getItem('kflow-theme')) ??
  (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
$('#theme').onclick = switchTheme;
$('#help').onclick = commonKeys['?'];
$('#keys').onclick = () => $('#keys').close();
addEventListener('keydown', onKey);
addEventListener('hashchange', route);
addEventListener('unhandledrejection', (event) => notify(event.reason.message));
route();
