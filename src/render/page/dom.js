/* Makes elements. Text only ever becomes a text node, so it cannot become markup. */

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {{clientX: number, clientY: number}} Point */

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @template {Element} E @param {E} element @param {Attributes} attributes */
export function set(element, attributes) {
  for (const name in attributes) element.setAttribute(name, String(attributes[name]));
  return element;
}

/** @template {Element} E @param {E} element @param {string[]} classes */
function classed(element, classes) {
  return classes.length ? set(element, { class: classes.join(' ') }) : element;
}

/** @param {string} name a tag and its classes: "p.cause" @param {...(Child | Child[])} children */
export function html(name, ...children) {
  const [tag, ...classes] = name.split('.');
  return fill(classed(document.createElement(tag), classes), children.flat());
}

/** @param {string} name @param {Attributes} attributes @param {...(Child | Child[])} children */
export function svg(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fill(set(classed(element, classes), attributes), children.flat());
}

/**
 * @param {string} name @param {Child | Child[]} content @param {() => void} action
 * @param {string} [label] for a button whose content is only a sign
 */
export function button(name, content, action, label) {
  const element = html(`button.${name}`, content);
  element.addEventListener('click', action);
  return label ? set(element, { 'aria-label': label, title: label }) : element;
}

/** @param {Child[]} headings @param {Child[][]} rows each begins with its own heading */
export function table(headings, rows) {
  const head = html(
    'tr',
    headings.map((heading) => html('th', heading)),
  );
  const body = rows.map((row) =>
    html(
      'tr',
      row.map((cell, i) => html(i ? 'td' : 'th', cell)),
    ),
  );
  return html('div.scrolls', html('table', html('thead', head), html('tbody', body)));
}

/** The size of the page's type, which grows with the screen; drawings are measured in it. */
export function rem() {
  return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/**
 * Calls `draw` once the element is laid out, and whenever its width changes.
 * @param {HTMLElement} element
 * @param {(width: number) => void} draw
 */
export function drawToFit(element, draw) {
  let drawn = 0;
  const redraw = () => {
    const width = element.clientWidth;
    if (width > 0 && width !== drawn) draw((drawn = width));
  };
  queueMicrotask(redraw);
  // A drawing changes the element's height, which an observer must not do itself.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(element);
  return element;
}

/**
 * Details beside the pointer, or under a finger.
 * @param {HTMLElement} area
 * @param {(point: Point) => Child[] | null} describe
 */
export function showDetailsOver(area, describe) {
  const tip = set(html('div.tip'), { role: 'status', hidden: '' });
  /** @type {Point | null} */
  let shownAt = null;
  let scrolledTo = 0;
  const hide = () => showAt(null);
  const hideIfMoved = () => scrollY !== scrolledTo && hide();
  const showAt = (/** @type {Point | null} */ point) => {
    const details = point && describe(point);
    shownAt = point;
    tip.hidden = !details;
    if (!details) return;
    if (!tip.isConnected) area.append(tip);
    const { offsetWidth: width, offsetHeight: height } = fill(tip, details);
    const { clientX: x, clientY: y } = point;
    tip.style.left = `${Math.max(4, x + 16 + width < innerWidth ? x + 16 : x - 16 - width)}px`;
    tip.style.top = `${Math.max(4, y + 16 + height < innerHeight ? y + 16 : y - 16 - height)}px`;
    scrolledTo = scrollY;
    addEventListener('scroll', hideIfMoved, { once: true });
  };
  area.addEventListener('pointermove', (event) => showAt(event.buttons ? null : event));
  area.addEventListener('click', showAt);
  area.addEventListener('pointerdown', hide);
  area.addEventListener('pointerleave', hide);
  return { showAt, refresh: () => showAt(shownAt) };
}

/** @param {string} name @param {Child[]} items */
export function list(name, items) {
  return html(
    name,
    items.map((item) => html('li', item)),
  );
}

/** @param {[string, Child][]} pairs those with no value are left out @param {string} name */
export function definitions(pairs, name = 'dl') {
  const given = pairs.filter(([, value]) => value);
  return html(
    name,
    given.map(([term, value]) => html('div', html('dt', term), html('dd', value))),
  );
}
