/* A drag pans; a pinch, a double click or Ctrl and the wheel zooms. Scrolling is left alone. */

/**
 * @param {HTMLElement} area
 * @param {(pixels: number) => void} pan
 * @param {(factor: number, clientX: number) => void} zoom above 1 zooms in
 * @param {(point: import('./dom.js').Point) => void} tap for a click that ends no drag
 */
export function watchGestures(area, pan, zoom, tap) {
  /** Where each finger or button is down. @type {Map<number, number>} */
  const pointers = new Map();
  let pressedAt = 0;
  area.addEventListener('pointerdown', ({ pointerId, clientX, button }) => {
    if (button !== 0) return;
    pointers.set(pointerId, (pressedAt = clientX));
    area.setPointerCapture(pointerId); // A drag goes on outside the area, and over a new drawing.
  });
  area.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  area.addEventListener('pointermove', ({ pointerId, clientX }) => {
    const was = pointers.get(pointerId);
    if (was === undefined) return;
    pointers.set(pointerId, clientX);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other === undefined) pan(was - clientX);
    else zoom((Math.abs(clientX - other) + 10) / (Math.abs(was - other) + 10), other);
  });
  area.addEventListener('click', (event) => Math.abs(event.clientX - pressedAt) < 5 && tap(event));
  area.addEventListener('dblclick', (event) => zoom(event.shiftKey ? 0.5 : 2, event.clientX));
  area.addEventListener(
    'wheel',
    (event) => {
      if (event.ctrlKey || event.metaKey)
        zoom(2 ** -Math.max(-0.5, Math.min(0.5, event.deltaY / 60)), event.clientX);
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX);
      else return;
      event.preventDefault();
    },
    { passive: false },
  );
}
