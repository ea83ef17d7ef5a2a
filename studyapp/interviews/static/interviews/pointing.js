// Points at the figure on the stage, and zooms into it.
// A place is a pair of shares of the figure's width and height, so that it holds on screens of any size.
import { byId, makeElement } from "../ictalens/dom.js";

const ZOOM_FACTOR = 2.2;
const CLICK_SLACK_PIXELS = 4;

const stage = byId("stage");
const pointer = makeElement("div", { className: "pointer" });

/** Measures Plotly's plotting area or the picture, if the step has either. */
function figureBox() {
  return stage.querySelector(".nsewdrag, .zoomed img")?.getBoundingClientRect();
}

/** Returns the place of a mouse event, or null if it is outside the figure. */
export function placeOf(event) {
  const box = figureBox();
  if (!box) return null;
  const place = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  return place.every((share) => share >= 0 && share <= 1) ? place : null;
}

/** Enlarges the picture around a place, or shows it whole if there is no place. */
export function showZoom(place) {
  const picture = stage.querySelector(".zoomed");
  if (!picture) return;
  picture.style.scale = place ? ZOOM_FACTOR : 1;
  picture.style.transformOrigin = place ? `${100 * place[0]}% ${100 * place[1]}%` : "";
}

/** Rings a place on the figure, or removes the ring if there is no place. */
export function showPointer(place) {
  const box = figureBox();
  if (!place || !box) {
    pointer.remove();
    return;
  }
  pointer.style.left = `${scrollX + box.left + place[0] * box.width}px`;
  pointer.style.top = `${scrollY + box.top + place[1] * box.height}px`;
  document.body.append(pointer);
}

/**
 * Calls the listener with the place of each click on the figure.
 *
 * Plotly covers the page during a press, so a click is recognised as a press and a release in one spot.
 */
export function onFigureClick(listener) {
  let press = null;
  stage.addEventListener("pointerdown", (event) => {
    press = event;
  });
  document.addEventListener("pointerup", (release) => {
    if (!press) return;
    const distance = Math.hypot(release.clientX - press.clientX, release.clientY - press.clientY);
    press = null;
    const place = placeOf(release);
    if (place && distance < CLICK_SLACK_PIXELS) listener(place);
  });
}
