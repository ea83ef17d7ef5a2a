// Makes the counterfactual's time follow the list of moments, and clicks on the time plot.

function followChosenTime(form) {
  const moments = form.querySelector("select");
  moments.addEventListener("change", () => {
    form.at.value = moments.value;
  });
  form.at.addEventListener("change", () => {
    moments.value = "";
  });
  document.addEventListener("timechosen", (event) => {
    form.at.value = event.detail;
    form.at.dispatchEvent(new Event("change", { bubbles: true }));
    form.parentElement.scrollIntoView({ behavior: "smooth", block: "nearest" });
  });
}

const counterfactualForm = document.getElementById("moment");
if (counterfactualForm) followChosenTime(counterfactualForm);
