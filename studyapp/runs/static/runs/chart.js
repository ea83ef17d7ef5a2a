// Draws a TimeChart with Plotly. Times stay text throughout, so the browser's zone never shifts them.

const plotly = new Promise((resolve, reject) => {
  const script = Object.assign(document.createElement("script"), { src: document.body.dataset.plotly });
  script.onload = () => resolve(window.Plotly);
  script.onerror = () => reject(new Error("The plotting library did not load."));
  document.head.append(script);
});

// Plotly reads labels as a subset of HTML.
const asText = (label) => label.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

// Plotly shortens a time at a whole minute or day.
const fullTime = (time) => (time + "0000-01-01 00:00:00".slice(time.length)).slice(0, 19).replace(" ", "T");

const changesRange = (changed) => Object.keys(changed).some((key) => key.startsWith("xaxis"));

function traces(chart) {
  const bands = chart.bands.map((band) => ({
    name: asText(band.label),
    x: band.starts.flatMap((start, i) => [start, start, band.ends[i], band.ends[i], start, null]),
    y: band.starts.flatMap(() => [band.low, band.high, band.high, band.low, band.low, null]),
    mode: "none",
    fill: "toself",
    fillcolor: band.colour,
    hoverinfo: "skip",
    legendrank: 3,
  }));
  const lines = chart.lines.map((line) => ({
    name: asText(line.label),
    x: line.times,
    y: line.values,
    mode: "lines",
    line: { color: line.colour, width: line.width, dash: line.dashed ? "dash" : "solid" },
    hovertemplate: `%{x}<br>%{fullData.name}${line.on_right ? "" : ": %{y:.2f}"}<extra></extra>`,
    legendrank: 1,
  }));
  const marks = chart.marks.map((mark) => ({
    name: asText(mark.label),
    x: mark.times,
    y: mark.times.map(() => mark.height),
    mode: "markers",
    marker: { color: mark.colour, symbol: mark.symbol, size: 12 },
    text: mark.times.map((_, i) => asText(mark.texts[i] ?? mark.label)),
    hovertemplate: "%{x}<br>%{text}<extra></extra>",
    legendrank: 2,
  }));
  // Plotly draws an axis only if a trace uses it.
  const right = chart.right ? [{ x: [chart.start], y: [null], yaxis: "y2", showlegend: false }] : [];
  return [...bands, ...lines, ...marks, ...right].filter((trace) => trace.x.length);
}

function layout(chart, container) {
  const heights = (label, ticks) => ({
    range: chart.y_range,
    fixedrange: true,
    title: { text: asText(label), standoff: 6, font: { size: 14 } },
    tickvals: ticks.map(([value]) => value),
    ticktext: ticks.map(([, text]) => asText(text)),
    zeroline: false,
    automargin: true,
    gridcolor: "#eef0f2",
  });
  return {
    font: { family: "system-ui, sans-serif", size: 14, color: "#1b1f24" },
    margin: { l: 60, r: 12, t: 8, b: 60 },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", font: { size: 13 } },
    showlegend: !container.matches(".bare"),
    hovermode: "closest",
    selectdirection: "h",
    uirevision: "kept",
    xaxis: {
      showgrid: false,
      type: "date",
      range: [chart.start, chart.end],
      title: { text: "Clock time", standoff: 4 },
      tickformatstops: [
        { dtickrange: [null, 59999], value: "%H:%M:%S\n%e %b %Y" },
        { dtickrange: [60000, null], value: "%H:%M\n%e %b %Y" },
      ],
      hoverformat: "%e %b %Y, %H:%M:%S",
      automargin: true,
      gridcolor: "#eef0f2",
    },
    yaxis: heights(chart.y_label, chart.y_ticks),
    yaxis2: { ...heights(chart.right?.label ?? "", chart.right?.ticks ?? []), overlaying: "y", side: "right", showgrid: false },
  };
}

async function load(container, range) {
  const url = new URL(container.dataset.chart, location);
  const layers = container.closest("section")?.querySelector("[data-layers]");
  const wanted = [...new FormData(layers ?? undefined), ...(range ?? []).map((time, i) => [i ? "end" : "start", fullTime(time)])];
  wanted.forEach(([name, value]) => url.searchParams[name === "with" ? "append" : "set"](name, value));
  const response = await fetch(url, { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(response.status < 404 ? await response.text() : `Error ${response.status}.`);
  return response.json();
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// `zoomed` hears of each range that the user chooses. The result can show a range that someone else chose.
export async function showChart(container, zoomed = () => {}) {
  const views = element("div", { className: "row" });
  const plot = element("div", { className: "plot" });
  const hint = element("span", { className: "hint", textContent: "Loading…" });
  views.append(hint);
  container.append(views, plot);
  const failed = (error) => (hint.textContent = `The plot could not be loaded. ${error.message}`);
  try {
    const [Plotly, chart] = await Promise.all([plotly, load(container)]);
    const config = { responsive: true, displayModeBar: false, doubleClick: "reset", showTips: false };
    await Plotly.newPlot(plot, traces(chart), layout(chart, container), config);
    hint.textContent = "Drag to zoom, Shift-drag to pan.";
    for (const view of chart.views) {
      const onclick = () => Plotly.relayout(plot, { "xaxis.range": [view.start, view.end] });
      hint.before(element("button", { type: "button", textContent: view.label, onclick }));
    }
    plot.on("plotly_click", ({ points }) => {
      container.dispatchEvent(new CustomEvent("timechosen", { bubbles: true, detail: fullTime(points[0].x) }));
    });
    if (container.dataset.moment) hint.before(marker(Plotly, plot, container.dataset.moment));
    if (chart.y_label) keepFresh(Plotly, plot, container, failed);
    container.dataset.ready = "";
    let shown = null;
    const current = () => plot.layout.xaxis.range.map(fullTime);
    plot.on("plotly_relayout", (changed) => {
      if (changesRange(changed) && String(current()) !== String(shown ?? [chart.start, chart.end].map(fullTime))) zoomed((shown = current()));
    });
    return {
      showRange(range) {
        if (String(range ?? null) === String(shown)) return;
        shown = range ?? null;
        Plotly.relayout(plot, { "xaxis.range": [...(range ?? [chart.start, chart.end])] });
      },
    };
  } catch (error) {
    failed(error);
  }
}

// While this button is down, dragging chooses a span and opens it as a moment.
function marker(Plotly, plot, url) {
  const button = element("button", { type: "button", textContent: "Mark a moment", ariaPressed: "false" });
  button.onclick = () => {
    button.ariaPressed = String(button.ariaPressed === "false");
    Plotly.relayout(plot, { dragmode: button.ariaPressed === "true" ? "select" : "zoom" });
  };
  plot.on("plotly_selected", (chosen) => {
    if (chosen?.range) location = `${url}?${new URLSearchParams({ at: chosen.range.x.map(fullTime).join("/") })}`;
  });
  return button;
}

// The server thins long lines, so each new range or choice of layers is fetched in its own detail.
function keepFresh(Plotly, plot, container, failed) {
  let latest = 0;
  async function refresh() {
    const request = ++latest;
    try {
      const chart = await load(container, plot.layout.xaxis.range);
      const { xaxis, dragmode } = plot.layout;
      if (request === latest) Plotly.react(plot, traces(chart), { ...layout(chart, container), xaxis, dragmode });
    } catch (error) {
      failed(error);
    }
  }
  plot.on("plotly_relayout", (changed) => changesRange(changed) && refresh());
  container.closest("section")?.querySelector("[data-layers]")?.addEventListener("change", refresh);
}
