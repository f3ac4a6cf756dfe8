export const shownTime = (iso: string) => iso.slice(0, 19).replace('T', ' ');

export function duration(seconds: number): string {
  if (seconds < 100) return `${Math.max(seconds, 0).toFixed(seconds < 10 ? 1 : 0)}s`;
  if (seconds < 6000) return `${Math.floor(seconds / 60)}m`;
  const [size, unit] = seconds < 48 * 3600 ? [3600, 'h'] : [86_400, 'd'];
  return `${Number((seconds / size).toFixed(1))}${unit}`;
}
