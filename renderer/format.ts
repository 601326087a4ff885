export * from '../common/text/format.js';

/** A rough length of time, rounded down: 12 s, 5 min, 3 h, 20 d. */
export function formatSpan(spanS: number): string {
  if (spanS < 120) return `${Math.floor(spanS)} s`;
  if (spanS < 7200) return `${Math.floor(spanS / 60)} min`;
  if (spanS < 172_800) return `${Math.floor(spanS / 3600)} h`;
  return spanS < 8.64e7 ? `${Math.floor(spanS / 86_400)} d` : 'years';
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
