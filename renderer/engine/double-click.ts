/** Somebody who keeps on clicking means it, and may be trying to ramp down. */
const DOUBLE_CLICK_MS = 1000;

/** The present press of the mouse or of a key: the control that it began on, and whether it has done something. */
let press = { control: null as Element | null, atMs: 0, hasActed: false };

const controlOf = ({ target }: Event): Element | null => (target instanceof Element ? target.closest('button') : null);

function begin(event: Event): void {
  press = { control: controlOf(event), atMs: event.timeStamp, hasActed: false };
}

function swallowIfSpent(event: Event): void {
  if (!press.hasActed && controlOf(event) === press.control) return;
  event.preventDefault();
  event.stopPropagation();
}

/** The rest of this double click, or of this Enter held down, will do nothing. */
export function ignoreRepeats(): void {
  press.hasActed = true;
}

/**
 * The engine often answers between the two clicks of a double click. The second would then save again, or press
 * whatever has taken the button's place. Buttons that only change the view, such as Step back, still take every click.
 */
export function guardDoubleClicks(): void {
  const onClick = (event: MouseEvent): void => {
    // The keyboard and scripts click without a count.
    if (event.detail === 0) return;
    if (event.detail === 1 || event.timeStamp - press.atMs > DOUBLE_CLICK_MS) begin(event);
    else if (controlOf(event)) swallowIfSpent(event);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (!event.repeat) begin(event);
    else if (event.key === 'Enter') swallowIfSpent(event);
  };
  addEventListener('click', onClick, { capture: true });
  addEventListener('keydown', onKey, { capture: true });
}
