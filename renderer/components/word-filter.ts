import type { ComboboxItem, OptionsFilter } from '@mantine/core';

/** For a select: keeps the options that hold every typed word, in any order, in their label or their name. */
export const wordFilter: OptionsFilter = ({ options, search }) => {
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ label, value }: ComboboxItem): boolean =>
    words.every((word) => `${label} ${value}`.toLowerCase().includes(word));
  return options
    .map((option) => ('group' in option ? { ...option, items: option.items.filter(matches) } : option))
    .filter((option) => ('group' in option ? option.items.length > 0 : matches(option)));
};
