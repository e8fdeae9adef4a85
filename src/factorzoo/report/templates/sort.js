for (const button of document.querySelectorAll("table.sortable th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...body.rows].sort((first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
      const emptyLast = (a.textContent === "–") - (b.textContent === "–");
      const byNumber = a.dataset.value - b.dataset.value;
      const byText = a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
      return emptyLast || sign * (Number.isNaN(byNumber) ? byText : byNumber);
    });
    body.append(...rows);
  });
}
