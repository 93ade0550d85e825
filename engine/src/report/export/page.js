// A line of IR lights everything that comes from it. A node or an instruction lights its twin and
// its IR. A click also scrolls the other panes to what is lit.
const parts = [...document.querySelectorAll("[data-lines]")];
const lines = (part) => part.dataset.lines.split(" ").filter(Boolean);
const isIr = (part) => part.closest("#ir") !== null;

function light(target) {
  const part = target.closest("[data-lines]");
  const own = part ? lines(part) : [];
  const isLinked = (other) =>
    other === part ||
    (isIr(part) || isIr(other)
      ? lines(other).some((line) => own.includes(line))
      : part.dataset.node !== undefined && other.dataset.node === part.dataset.node);
  for (const other of parts) other.classList.toggle("lit", part !== null && isLinked(other));
}

document.addEventListener("mouseover", (event) => light(event.target));
document.addEventListener("click", (event) => {
  for (const section of document.querySelectorAll("section")) {
    if (section.contains(event.target)) continue;
    section.querySelector(".lit")?.scrollIntoView({ block: "center", inline: "nearest" });
  }
});
