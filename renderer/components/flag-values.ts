/** The values in a field that stands for a flag: one a line, or as messages suggest them, with the flag and quotes. */
export function flagValues(flag: string, text = ''): string[] {
  const ofFlag = new RegExp(`${flag}[= ]\\s*('[^']*'|"[^"]*"|.*?(?=\\s+--|$))`, 'g');
  return text.split('\n').flatMap((line) => {
    const values = line.includes(flag) ? Array.from(line.matchAll(ofFlag), ([, value]) => value) : [line];
    return values.flatMap((value) => value.trim().replace(/^(['"])(.*)\1$/, '$2') || []);
  });
}
