const LOSS = /\b(is|are|hits) left out|have no decoder|belong to no plane/i;
const DOUBT =
  /do not correlate|ha(s|ve) no hits|the same events|all go to the plane|has been corrected|both have hits|^Masked in /;

/** Whether a reader's note says that hits of the input are not used. */
export const tellsOfLoss = (note: string): boolean => LOSS.test(note);

/** Whether a note may change what the results mean. The others say how the input was understood. */
export const isWeighty = (note: string): boolean => tellsOfLoss(note) || DOUBT.test(note);
