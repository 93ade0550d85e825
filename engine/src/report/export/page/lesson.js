
// Each step states the whole view, so steps can be taken in any order.
const steps = all("#steps > li");
let stepIndex = 0;
let listingShown = null;

function showStep(index) {
  stepIndex = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[stepIndex];
  for (const other of steps) other.classList.toggle("current", other === step);
  one("#place").textContent = `${stepIndex + 1} of ${steps.length} · ${step.dataset.cpu}`;
  one("#back").disabled = stepIndex === 0;
  one("#next").disabled = stepIndex === steps.length - 1;
  if (listingShown !== step.dataset.listing) {
    listingShown = step.dataset.listing;
    one("#listing").replaceWith(byId(`listing${listingShown}`).content.cloneNode(true));
    mount();
  }
  selected = null;
  showBlock(byId(step.dataset.figure));
  showPhase(step.dataset.phase);
  select(byId(`L${step.dataset.line}`));
  const exhibit = step.querySelector(".exhibit");
  if (exhibit) one("#why .scroll").replaceChildren(exhibit.cloneNode(true));
  one("#why").classList.toggle("tall", exhibit !== null);
  reveal();
  history.replaceState(null, "", `#${step.id}`);
}

const stepInAddress = () => steps.findIndex((step) => `#${step.id}` === location.hash);
one("#back").addEventListener("click", () => showStep(stepIndex - 1));
one("#next").addEventListener("click", () => showStep(stepIndex + 1));
addEventListener("hashchange", () => stepInAddress() >= 0 && showStep(stepInAddress()));
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && isPlain(event) && !event.target.closest(".divider, .scroll")) showStep(stepIndex + by);
});
if (steps.length > 0) showStep(stepInAddress());
