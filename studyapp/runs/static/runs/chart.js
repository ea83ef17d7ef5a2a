// Shows an interactive TimeChart with Plotly. Times stay text throughout, so the browser's zone never shifts them.
import { makeElement } from "../ictalens/dom.js";
import { getJson } from "../ictalens/requests.js";
import { layoutOf, tracesOf } from "./chart_figure.js";

const PLOTLY_CONFIG = { responsive: true, displayModeBar: false, doubleClick: "reset", showTips: false };
const BLANK_TIME = "0000-01-01 00:00:00";

const plotlyLoaded = new Promise((resolve, reject) => {
  const script = makeElement("script", { src: document.body.dataset.plotly });
  script.onload = resolve;
  script.onerror = () => reject(new Error("The plotting library did not load."));
  document.head.append(script);
});

/** Writes a time in ISO form, to the second. Plotly shortens a time that falls on a whole minute or day. */
function fullTime(time) {
  const padded = time + BLANK_TIME.slice(time.length);
  return padded.slice(0, BLANK_TIME.length).replace(" ", "T");
}

function onRangeChange(plot, listener) {
  plot.on("plotly_relayout", (changes) => {
    if (Object.keys(changes).some((key) => key.startsWith("xaxis"))) listener();
  });
}

/** Finds the form, if any, with which the user lays a feature or other runs over the chart. */
function layersForm(container) {
  return container.closest("section")?.querySelector("[data-layers]") ?? undefined;
}

/** Fetches the chart with its chosen layers, for the whole period or for a `range` of two times. */
function fetchChart(container, range) {
  const url = new URL(container.dataset.chart, location);
  for (const [name, value] of new FormData(layersForm(container))) {
    if (name === "with") url.searchParams.append(name, value);
    else url.searchParams.set(name, value);
  }
  if (range) {
    url.searchParams.set("start", fullTime(range[0]));
    url.searchParams.set("end", fullTime(range[1]));
  }
  return getJson(url);
}

/**
 * Draws the chart whose address is in the container's `data-chart`.
 *
 * `onZoom` is called with each range of times that the user chooses. The result's `showRange` shows a range that
 * someone else chose. There is no result if the chart could not be loaded.
 */
export async function showChart(container, onZoom = () => {}) {
  const hint = makeElement("span", { className: "hint" }, "Loading…");
  const plot = makeElement("div", { className: "plot" });
  container.append(makeElement("div", { className: "row" }, hint), plot);

  function showFailure(error) {
    hint.textContent = `The plot could not be loaded. ${error.message}`;
  }

  try {
    const [chart] = await Promise.all([fetchChart(container), plotlyLoaded]);
    await Plotly.newPlot(plot, tracesOf(chart), layoutOf(chart, container), PLOTLY_CONFIG);
    hint.textContent = "Drag to zoom, Shift-drag to pan.";
    for (const view of chart.views) hint.before(viewButton(plot, view));
    plot.on("plotly_click", ({ points }) => {
      container.dispatchEvent(new CustomEvent("timechosen", { bubbles: true, detail: fullTime(points[0].x) }));
    });
    if (container.dataset.moment) hint.before(markMomentButton(plot, container.dataset.moment));
    if (chart.y_label) refetchOnChange(plot, container, showFailure);
    container.dataset.ready = "";
    return shareRange(plot, chart, onZoom);
  } catch (error) {
    showFailure(error);
  }
}

/** Makes a button that zooms to one of the chart's ready-made ranges. */
function viewButton(plot, view) {
  const onclick = () => Plotly.relayout(plot, { "xaxis.range": [view.start, view.end] });
  return makeElement("button", { type: "button", onclick }, view.label);
}

/** Makes a button. While it is pressed, dragging chooses a span of time and opens it as a moment. */
function markMomentButton(plot, momentUrl) {
  const button = makeElement("button", { type: "button", ariaPressed: "false" }, "Mark a moment");
  button.onclick = () => {
    const isMarking = button.ariaPressed === "false";
    button.ariaPressed = String(isMarking);
    Plotly.relayout(plot, { dragmode: isMarking ? "select" : "zoom" });
  };
  plot.on("plotly_selected", (selection) => {
    if (!selection?.range) return;
    const span = selection.range.x.map(fullTime).join("/");
    location.assign(`${momentUrl}?${new URLSearchParams({ at: span })}`);
  });
  return button;
}

/** Reports the user's zooms to `onZoom`, and returns a `showRange` whose own zooms are not reported. */
function shareRange(plot, chart, onZoom) {
  const wholeRange = [chart.start, chart.end];
  let shownRange = null;
  onRangeChange(plot, () => {
    const range = plot.layout.xaxis.range.map(fullTime);
    const previousRange = shownRange ?? wholeRange.map(fullTime);
    if (String(range) === String(previousRange)) return;
    shownRange = range;
    onZoom(range);
  });
  return {
    showRange(range = null) {
      if (String(range) === String(shownRange)) return;
      shownRange = range;
      Plotly.relayout(plot, { "xaxis.range": [...(range ?? wholeRange)] });
    },
  };
}

/** Fetches the chart again for each new range or choice of layers, because the server thins long lines. */
function refetchOnChange(plot, container, showFailure) {
  let latestRequest = 0;
  async function refetch() {
    latestRequest += 1;
    const request = latestRequest;
    try {
      const chart = await fetchChart(container, plot.layout.xaxis.range);
      if (request !== latestRequest) return;
      const { xaxis, dragmode } = plot.layout;
      Plotly.react(plot, tracesOf(chart), { ...layoutOf(chart, container), xaxis, dragmode });
    } catch (error) {
      showFailure(error);
    }
  }
  onRangeChange(plot, refetch);
  layersForm(container)?.addEventListener("change", refetch);
}
