// A task's id is its parent's, an underscore and its number.

export const taskId = (parent: string, number: number): string => `${parent}_${number}`;

/** The thread itself, or for a task the user's own thread above it. */
export const rootOf = (id: string): string => id.replace(/_.*/, "");

/** Whether a thread is another, or a task of that at any depth. */
export const isWithin = (id: string, above: string): boolean => `${id}_`.startsWith(`${above}_`);
