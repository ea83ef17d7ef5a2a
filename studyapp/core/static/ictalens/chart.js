// Draws a TimeChart with Plotly. Times stay text throughout, so the browser's zone never shifts them.

const plotly = new Promise((resolve, reject) => {
  const script = Object.assign(document.createElement("script"), { src: document.body.dataset.plotly });
  script.onload = () => resolve(window.Plotly);
  script.onerror = () => reject(new Error("the plotting library did not load"));
  document.head.append(script);
});

// Plotly reads labels as a subset of HTML.
const asText = (label) => label.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

// Plotly shortens a time at a whole minute or day.
const fullTime = (time) => (time + "0000-01-01 00:00:00".slice(time.length)).slice(0, 19).replace(" ", "T");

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
    hovertemplate: "%{x}<br>%{fullData.name}: %{y:.2f}<extra></extra>",
    legendrank: 1,
  }));
  const marks = chart.marks.map((mark) => ({
    name: asText(mark.label),
    x: mark.times,
    y: mark.times.map(() => mark.height),
    mode: "markers",
    marker: { color: mark.colour, symbol: mark.symbol, size: 12 },
    hovertemplate: "%{x}<br>%{fullData.name}<extra></extra>",
    legendrank: 2,
  }));
  return [...bands, ...lines, ...marks].filter((trace) => trace.x.length);
}

function layout(chart) {
  return {
    font: { family: "system-ui, sans-serif", size: 14, color: "#1b1f24" },
    margin: { l: 60, r: 12, t: 8, b: 60 },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", font: { size: 13 } },
    hovermode: "closest",
    xaxis: {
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
    yaxis: {
      range: chart.y_range,
      fixedrange: true,
      title: { text: asText(chart.y_label), standoff: 6 },
      tickvals: chart.y_ticks.map(([value]) => value),
      ticktext: chart.y_ticks.map(([, label]) => asText(label)),
      zeroline: false,
      automargin: true,
      gridcolor: "#eef0f2",
    },
  };
}

async function load(url, range) {
  const query = range ? `?${new URLSearchParams({ start: fullTime(range[0]), end: fullTime(range[1]) })}` : "";
  const response = await fetch(url + query, { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(response.status === 401 ? "you are logged out" : `error ${response.status}`);
  return response.json();
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export async function showChart(container) {
  const views = element("div", { className: "row" });
  const plot = element("div", { className: "plot" });
  const hint = element("span", { className: "hint", textContent: "Loading…" });
  views.append(hint);
  container.append(views, plot);
  const failed = (error) => (hint.textContent = `The plot could not be loaded: ${error.message}.`);
  try {
    const [Plotly, chart] = await Promise.all([plotly, load(container.dataset.chart)]);
    const config = { responsive: true, displayModeBar: false, doubleClick: "reset", showTips: false };
    await Plotly.newPlot(plot, traces(chart), layout(chart), config);
    hint.textContent = "Drag to zoom, Shift-drag to pan.";
    for (const view of chart.views) {
      const onclick = () => Plotly.relayout(plot, { "xaxis.range": [view.start, view.end] });
      hint.before(element("button", { type: "button", textContent: view.label, onclick }));
    }
    plot.on("plotly_click", ({ points }) => {
      container.dispatchEvent(new CustomEvent("timechosen", { bubbles: true, detail: fullTime(points[0].x) }));
    });
    if (chart.lines.length) sharpenOnZoom(Plotly, plot, container.dataset.chart, failed);
    container.dataset.ready = "";
  } catch (error) {
    failed(error);
  }
}

// The server thins long lines, so each new range is fetched again in its own detail.
function sharpenOnZoom(Plotly, plot, url, failed) {
  let latest = 0;
  plot.on("plotly_relayout", async (changed) => {
    if (!Object.keys(changed).some((key) => key.startsWith("xaxis"))) return;
    const request = ++latest;
    try {
      const fresh = traces(await load(url, plot.layout.xaxis.range));
      if (request === latest) Plotly.restyle(plot, { x: fresh.map((t) => t.x), y: fresh.map((t) => t.y) });
    } catch (error) {
      failed(error);
    }
  });
}
