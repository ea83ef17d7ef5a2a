// Draws each chart of the page, including those that htmx adds later.

// The module chart.js loads Plotly, which is large, so it is imported only once the page has a chart.
async function showCharts() {
  const containers = document.querySelectorAll("[data-chart]:not([data-stage-chart], :has(*))");
  if (!containers.length) return;
  const { showChart } = await import("./chart.js");
  for (const container of containers) {
    if (!container.firstElementChild) showChart(container);
  }
}

showCharts();
document.addEventListener("htmx:afterSettle", showCharts);
