import type { ComboboxItem, OptionsFilter } from '@mantine/core';

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** For a select: keeps the options in whose label or name every typed word begins a word, in any order. */
export const wordFilter: OptionsFilter = ({ options, search }) => {
  const typed = wordsOf(search);
  const matches = ({ label, value }: ComboboxItem): boolean => {
    const words = wordsOf(`${label} ${value}`);
    return typed.every((start) => words.some((word) => word.startsWith(start)));
  };
  return options
    .map((option) => ('group' in option ? { ...option, items: option.items.filter(matches) } : option))
    .filter((option) => ('group' in option ? option.items.length > 0 : matches(option)));
};
