// Shows only the options and the rule of the chosen test. Each of them lists its tests in `data-for`.
const testSelect = document.getElementById("id_test");

function showChosenTest() {
  for (const element of document.querySelectorAll("[data-for]")) {
    const applies = element.dataset.for.split(" ").includes(testSelect.value);
    const wrapper = element.closest(".field") ?? element;
    wrapper.style.display = applies ? "" : "none";
  }
}

// A registered conjecture has no choice of test.
if (testSelect) {
  testSelect.addEventListener("change", showChosenTest);
  showChosenTest();
}
