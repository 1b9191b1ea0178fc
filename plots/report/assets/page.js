"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// Blank entries stay last in both directions.
function compareEntries(a, b, direction) {
  if (!a.text || !b.text) {
    return !a.text - !b.text;
  }
  const numeric = !Number.isNaN(a.order) && !Number.isNaN(b.order);
  return direction * (numeric ? a.order - b.order : collator.compare(a.text, b.text));
}

function sortBy(header) {
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentElement.cells) {
    other.removeAttribute("aria-sort");
  }
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const entries = Array.from(body.rows, (row) => {
    const cell = row.cells[header.cellIndex];
    return { row, text: cell.textContent, order: Number(cell.dataset.order) };
  });
  entries.sort((a, b) => compareEntries(a, b, direction));
  body.replaceChildren();
  entries.forEach((entry) => body.append(entry.row));
}

function wordsOf(item) {
  if (item.cells) {
    return Array.from(item.cells, (cell) => cell.textContent).join(" ");
  }
  return item.querySelector("img")?.alt ?? item.textContent;
}

// Shows the findings, charts and rows that, with their heading, hold every word.
function filterBy(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const items = "li, figure, tbody tr";
  const isEmptied = (part) =>
    part.querySelector(items) !== null && !part.querySelector(`:is(${items}):not([hidden])`);
  for (const section of document.querySelectorAll("section[id]")) {
    const heading = section.firstElementChild.textContent;
    for (const item of section.querySelectorAll(items)) {
      const text = `${heading} ${wordsOf(item)}`.toLowerCase();
      item.hidden = !words.every((word) => text.includes(word));
    }
    for (const sheet of section.querySelectorAll(".sheet")) {
      sheet.hidden = isEmptied(sheet);
    }
    section.hidden = isEmptied(section);
    document.querySelector(`nav a[href="#${section.id}"]`).hidden = section.hidden;
  }
}

for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => sortBy(header));
}
document.getElementById("filter").addEventListener("input", (event) => filterBy(event.target.value));
