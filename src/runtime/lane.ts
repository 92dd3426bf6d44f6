/** The two kinds of traffic. Live posts overtake bulk ones at every stage. */
export const LANES = ['live', 'bulk'] as const;
export type Lane = (typeof LANES)[number];
