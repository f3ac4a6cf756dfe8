import { deflateSync } from 'node:zlib';

/** Courier's letters are 0.6 of their size wide, so a test can tell where its text ends. */
export const LETTER = 6;

const escaped = (text) => text.replace(/[()\\]/g, '\\$&');

/** Drawing operators. Positions count from the top left of an A4 page. */
export const text = (x, y, words, font = 'Plain') => `BT /${font} 10 Tf ${x} ${842 - y} Td (${escaped(words)}) Tj ET`;
export const rule = (x, y, toX, toY) => `${x} ${842 - y} m ${toX} ${842 - toY} l S`;
export const picture = 'q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q';

/**
 * A table whose columns begin at `edges`; the last edge ends it. Numbers stand on the right, and a line break in a
 * cell wraps it.
 */
export function table(rows, { edges, top = 80, padding = 8, inset = 4, ruled = false, hasHeader = true }) {
  const drawn = [];
  const levels = [top];
  rows.forEach((cells, index) => {
    const y = levels.at(-1);
    cells.forEach((cell, column) => {
      cell.split('\n').forEach((line, at) => {
        const x = /^-?[\d,.]+$/.test(line) ? edges[column + 1] - inset - line.length * LETTER : edges[column] + inset;
        if (line) drawn.push(text(x, y + padding / 2 + 9 + at * 12, line, hasHeader && index === 0 ? 'Bold' : 'Plain'));
      });
    });
    levels.push(y + padding + 12 * Math.max(...cells.map((cell) => cell.split('\n').length)));
  });
  if (!ruled) return drawn;
  return [
    ...drawn,
    ...levels.map((y) => rule(edges[0], y, edges.at(-1), y)),
    ...edges.map((x) => rule(x, top, x, levels.at(-1))),
  ];
}

/** A PDF with one list of operators for each page. */
export function pdf(pages, { trailer = '', isPacked = false } = {}) {
  const font = (name) => `<< /Type /Font /Subtype /Type1 /BaseFont /${name} /Encoding /WinAnsiEncoding >>`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    font('Courier'),
    font('Courier-Bold'),
    ...pages.flatMap((operators, index) => {
      const plain = operators.flat().join('\n');
      const content = isPacked ? deflateSync(Buffer.from(plain, 'latin1'), { level: 1 }).toString('latin1') : plain;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${6 + 2 * index} 0 R /Resources << /Font << /Plain 3 0 R /Bold 4 0 R >> >> >>`,
        `<< /Length ${content.length} ${isPacked ? '/Filter /FlateDecode ' : ''}>>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  const entries = objects.map((object, index) => {
    const entry = `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n0000000000 65535 f \n${entries.join('')}trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + end, 'latin1');
}
