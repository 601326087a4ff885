/** An `.ini` or `.conf` file: keys by section. Those above the first section are under ''. */
export type Configuration = Map<string, Map<string, string>>;

/** Reads as EUDAQ does, which passes over any line that it does not understand. */
export function parseConfiguration(text: string): Configuration {
  let keys = new Map<string, string>();
  const sections: Configuration = new Map([['', keys]]);
  for (const line of text.split('\n').map((untrimmed) => untrimmed.trim())) {
    if (/^[#;]/.test(line)) continue;
    const equals = line.indexOf('=');
    if (equals >= 0) keys.set(line.slice(0, equals).trim(), valueOf(line.slice(equals + 1).trim()));
    else if (line.startsWith('[') && line.endsWith(']')) {
      const name = line.slice(1, -1);
      sections.set(name, (keys = sections.get(name) ?? new Map<string, string>()));
    }
  }
  return sections;
}

const isQuoted = (text: string): boolean => /^["']/.test(text) && text.endsWith(text[0]);

function valueOf(text: string): string {
  return isQuoted(text) ? text.slice(1, -1) : text.split(/[#;]/, 1)[0].trim();
}

export function formatConfiguration(sections: Configuration): string {
  const lines = [...sections].flatMap(([name, keys]) => [
    ...(name === '' ? [] : [`[${name}]`]),
    ...[...keys].map(([key, value]) => `${key} = ${valueOf(value) === value ? value : `"${value}"`}`),
  ]);
  return `${lines.join('\n')}\n`;
}

/** The components that have a section, such as `[Producer.tlu]`. */
export function componentsOf(sections: Configuration): { type: string; name: string; keys: Map<string, string> }[] {
  return [...sections].flatMap(([section, keys]) => {
    const [, type, name] = /^(Producer|DataCollector|Monitor|LogCollector)\.(.+)$/.exec(section) ?? [];
    return type ? [{ type, name, keys }] : [];
  });
}

/** The names in a value such as that of `EUDAQ_DC`. */
export const namesIn = (value = ''): string[] => value.split(/[,;]/).flatMap((name) => name.trim() || []);
