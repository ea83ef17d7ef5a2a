// Shows only the options and the rule of the chosen test.
const test = document.getElementById("id_test");

function show() {
  for (const element of document.querySelectorAll("[data-for]")) {
    (element.closest(".field") ?? element).style.display = element.dataset.for.split(" ").includes(test.value) ? "" : "none";
  }
}

if (test) {
  test.addEventListener("change", show);
  show();
}
