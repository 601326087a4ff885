/** The first `most` items for a message, and how many more there are. */
export function listed(items: readonly string[], most: number, separator = ', '): string {
  return items.slice(0, most).join(separator) + (items.length > most ? ` and ${items.length - most} more` : '');
}
