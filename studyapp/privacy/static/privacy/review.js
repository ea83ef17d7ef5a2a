// The buttons that tick or untick a whole section of the before-and-after view.
document.addEventListener("click", ({ target }) => {
  if (!target.dataset.tick) return;
  for (const box of target.closest("section").querySelectorAll("[name=erase]")) {
    box.checked = target.dataset.tick === "all";
  }
});
