"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const field = document.querySelector("input");
// A search unfolds groups until they show this many entries, so that the rest stays in sight.
const UNFOLDED_ENTRIES = 40;
const MAX_HIGHLIGHTS = 2000;

// An entry is a finding, or one hunk of a diff.
const ENTRIES = ".findings > li, tbody";
const texts = new Map();
function textOf(element) {
  if (!texts.has(element)) texts.set(element, element.textContent.toLowerCase());
  return texts.get(element);
}

const sections = all("main section").map((element, index) => {
  const size = all("nav .size")[index];
  const groups = all("details, .lead", element).map((group) => ({ group, wasOpen: group.open }));
  return { element, size, usualSize: size.textContent, groups };
});

// Leaves the entries that have all the words, in themselves or in their group's title.
function filter(group, words) {
  const title = group.querySelector("summary");
  const rest = words.filter((word) => !title || !textOf(title).includes(word));
  const entries = all(ENTRIES, group);
  for (const entry of entries) entry.hidden = !rest.every((word) => textOf(entry).includes(word));
  const hits = entries.filter((entry) => !entry.hidden).length;
  group.hidden = words.length > 0 && hits === 0;
  if (title) title.querySelector(".hits").dataset.text = words.length > 0 ? `${hits} of ${entries.length}` : "";
  return hits;
}

function highlight(words) {
  const ranges = [];
  for (const entry of all(`details[open]:not([hidden]) :is(${ENTRIES}):not([hidden])`)) {
    const walker = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT);
    while (words.length > 0 && ranges.length < MAX_HIGHLIGHTS && walker.nextNode()) {
      const node = walker.currentNode;
      for (const word of words) {
        const at = node.data.toLowerCase().indexOf(word);
        if (at < 0) continue;
        ranges.push(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
}

const wordsSought = () => field.value.toLowerCase().split(/\s+/).filter(Boolean);

function search() {
  const words = wordsSought();
  const isSearching = words.length > 0;
  let total = 0;
  for (const { element, size, usualSize, groups } of sections) {
    let found = 0;
    for (const { group, wasOpen } of groups) {
      const hits = filter(group, words);
      group.open = isSearching ? hits > 0 && found < UNFOLDED_ENTRIES : wasOpen;
      found += hits;
    }
    element.hidden = isSearching && found === 0;
    size.textContent = isSearching ? `${found} found` : usualSize;
    total += found;
  }
  document.body.classList.toggle("searching", isSearching);
  document.getElementById("nothing").hidden = !isSearching || total > 0;
  highlight(words);
}

function followAddress() {
  const anchor = location.hash.slice(1);
  const query = new URLSearchParams(anchor).get("search");
  if (query !== null) {
    field.value = query;
    search();
  }
  const group = document.getElementById(anchor);
  if (group?.matches("details")) group.open = true;
}

function unfoldAll(isOpen) {
  for (const group of all("details:not([hidden])")) group.open = isOpen;
  highlight(wordsSought());
}

field.addEventListener("input", () => {
  search();
  history.replaceState(null, "", `#${field.value ? new URLSearchParams({ search: field.value }) : ""}`);
});
document.getElementById("unfold").addEventListener("click", () => unfoldAll(true));
document.getElementById("fold").addEventListener("click", () => unfoldAll(false));
document.addEventListener("click", (event) => event.target.closest("summary") && setTimeout(highlight, 0, wordsSought()));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === field) return;
  event.preventDefault();
  field.select();
  field.focus();
});
addEventListener("hashchange", followAddress);
document.querySelector(".tools").hidden = false;
followAddress();
