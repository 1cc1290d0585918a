// For each header, return the CSS that picks the cell under it from a row's cells.
(headers) =>
  headers.map((header) => {
    if (header.ariaColIndex) {
      return `[aria-colindex="${Number(header.ariaColIndex)}"]`;
    }
    const cells = [...header.parentElement.children];
    const before = cells.slice(0, cells.indexOf(header));
    return `:nth-child(${before.reduce((sum, cell) => sum + (cell.colSpan ?? 1), 1)})`;
  });
