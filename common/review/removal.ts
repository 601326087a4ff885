/** Only an analysis without a result. One that was stopped has the result of the data that it had read. */
export const isRemovable = (status: string): boolean => status === 'failed' || status === 'interrupted';
