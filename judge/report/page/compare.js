const cells = document.querySelectorAll("#matrix .cell");
document.getElementById("views").addEventListener("change", ({ target }) => {
  document.getElementById("matrix").dataset.view = target.value;
  for (const cell of cells) cell.textContent = cell.dataset[target.value] || cell.dataset.verdict;
});

// A solution stands out in the charts while it is pointed at, or once its key is pressed.
const series = document.querySelectorAll(".series");
const pressed = new Set();

function highlight(pointed) {
  for (const each of series) {
    const { solution } = each.dataset;
    const chosen = solution === pointed || pressed.has(solution);
    each.classList.toggle("faded", !chosen && (pointed !== undefined || pressed.size > 0));
  }
}

document.addEventListener("pointerover", ({ target }) => {
  highlight(target.closest("[data-solution]")?.dataset.solution);
  if (target.matches(".cell")) document.getElementById("told").textContent = target.title;
});

for (const key of document.querySelectorAll("#keys button")) {
  key.addEventListener("click", () => {
    const { solution } = key.dataset;
    if (!pressed.delete(solution)) pressed.add(solution);
    key.setAttribute("aria-pressed", pressed.has(solution));
    highlight();
  });
}
