import { Store } from './store.js';

export interface Question {
  title: string;
  text: string;
  /** The words on the button that says yes. */
  confirm: string;
}

export interface Message {
  tone: 'good' | 'error';
  title: string;
  text?: string;
}

const GOOD_NEWS_MS = 5000;
const MAX_MESSAGES = 3;

/** What the console has to ask and tell. The frame draws it, so that it outlives the view that caused it. */
export const dialogue = new Store<{
  question: (Question & { answer: (isConfirmed: boolean) => void }) | null;
  messages: readonly Message[];
}>({ question: null, messages: [] });

export function ask(question: Question): Promise<boolean> {
  dialogue.state.question?.answer(false);
  return new Promise((resolve) => {
    const answer = (isConfirmed: boolean): void => {
      dialogue.update({ question: null });
      resolve(isConfirmed);
    };
    dialogue.update({ question: { ...question, answer } });
  });
}

export function dismiss(isMeant: (message: Message) => boolean): void {
  dialogue.update({ messages: dialogue.state.messages.filter((message) => !isMeant(message)) });
}

/** An error stays until it is dismissed. */
export function tell(message: Message): void {
  const others = dialogue.state.messages.filter(({ title }) => title !== message.title);
  dialogue.update({ messages: [...others, message].slice(-MAX_MESSAGES) });
  if (message.tone === 'good') setTimeout(() => dismiss((other) => other === message), GOOD_NEWS_MS);
}
