export const MAX_COLUMNS = 16_384;

/** Rows count from 1 and columns from 0. Both ends are inside. */
export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export function columnIndex(letters: string): number {
  let number = 0;
  for (let at = 0; at < letters.length; at++) number = number * 26 + (letters.charCodeAt(at) & 31);
  return number - 1;
}

export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** Reads `A5:F15`, and the open forms `A5:F`, `A:F`, `5:15` and `A5`. */
export function parseArea(text: string): Area | undefined {
  const [, left, top, right, bottom] =
    /^([a-z]{1,3})?([1-9]\d*)?(?::(?=.)([a-z]{1,3})?([1-9]\d*)?)?$/i.exec(text.replace(/[$\s]/g, '')) ?? [];
  const area = {
    top: Number(top ?? 1),
    bottom: Number(bottom ?? Number.POSITIVE_INFINITY),
    left: columnIndex(left ?? 'A'),
    right: right ? columnIndex(right) : MAX_COLUMNS - 1,
  };
  const isWhole = text.includes(':') ? left || top : left && top;
  return isWhole && area.top <= area.bottom && area.left <= area.right && area.right < MAX_COLUMNS ? area : undefined;
}
