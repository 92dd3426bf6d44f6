/** Why a filled form may not hold of a new post, though each of its slots has a counterpart there. */
import type { Posts } from './counterparts.js';
import type { Filling } from './fillings.js';
import { around, holds, type Kind, type Lexicon, type Reading, type Span, type Token } from './lexicon.js';
import { type Form, type Side, sidesOf } from './sides.js';

const WAY = /^(?:from|to|by)$/;
const PREPOSITION = /^(?:for|from|to|by|with|into|of|against)$/;
const SENTENCE_END = /^[.!?。！？]$/;

function turnsIn(text: string, { turns }: Lexicon): string {
  return Object.keys(turns)
    .filter((name) => turns[name].test(text))
    .join();
}

/** Whether a word that the headline does not show gives the claim another direction, as "fell" does under "up". */
function mayTurn(form: Form, posts: Posts): boolean {
  const { lexicon } = posts;
  const [old, fresh] = sidesOf(form, posts);
  if (lexicon.reversal.test(posts.new.text) && !lexicon.reversal.test(posts.old.text)) return true;
  if (turnsIn(old.unshown, lexicon) !== turnsIn(fresh.unshown, lexicon)) return true;
  const own = Object.values(lexicon.turns).filter((turn) => turn.test(form.ownText));
  if (own.length === 0) return false;
  // The editor's word may come from a later clause, or from comparing two figures.
  const inCore = own.every((turn) => turn.test(old.textOf(old.core)));
  const [before, after] = inCore ? [old, fresh] : sidesOf(form, posts, SENTENCE_END);
  const isWorkedOut = own.some(
    (turn) => (turn === lexicon.turns.rise || turn === lexicon.turns.fall) && !turn.test(posts.old.text),
  );
  return isWorkedOut || turnsIn(before.textOf(before.core), lexicon) !== turnsIn(after.textOf(after.core), lexicon);
}

/** Whether the two differ in a verb that the headline does not show. After its last filling, a second verb is a detail. */
function hasOtherVerb(form: Form, posts: Posts): boolean {
  const [old, fresh] = sidesOf(form, posts);
  const verbsOf = (side: Side): number[] => side.core.filter((at) => side.post.tokens[at].kind === 'verb');
  const lacks = ({ tokens }: Reading, { key }: Token): boolean => !tokens.some((token) => token.key === key);
  const isOwn = (side: Side, other: Side, at: number): boolean =>
    !side.shows(at) && lacks(other.post, side.post.tokens[at]);
  return (
    verbsOf(old).some((at, i) => (i === 0 || at < old.last) && isOwn(old, fresh, at)) ||
    verbsOf(fresh).some((at) => at < fresh.last && isOwn(fresh, old, at))
  );
}

/** Whether two phrases of one clause have changed places, as teams do in a return match, or "from" and "to" have. */
function swapsRoles({ fillings }: Form, { old, new: fresh, lexicon }: Posts): boolean {
  const wayOf = ({ tokens }: Reading, { from }: Span): string => WAY.exec(tokens[from - 1]?.text ?? '')?.[0] ?? '';
  function isTurnedRound({ source, span }: Filling): boolean {
    const was = wayOf(old, source);
    return was !== '' && ![was, ''].includes(wayOf(fresh, span));
  }
  const inOrder = (post: Reading, first: Span, second: Span): boolean =>
    first.from < second.from && holds(around(post, first, lexicon.clauseEnd), second.from);
  const parties = fillings.filter(({ source }) => ['name', 'word'].includes(old.tokens[source.from].kind));
  const crosses = (a: Filling): boolean =>
    parties.some((b) => inOrder(old, a.source, b.source) && inOrder(fresh, b.span, a.span));
  return fillings.some(isTurnedRound) || parties.some(crosses);
}

/** Whether the editor's own words may stand for something that has changed, as "Dutch" does for "the Netherlands". */
function mayBeStale(form: Form, posts: Posts): boolean {
  const [old] = sidesOf(form, posts);
  const keys = new Set(posts.new.tokens.map(({ key }) => key));
  const gone = posts.old.tokens
    .slice(0, old.core.at(-1)! + 1)
    .flatMap((token, at) => (keys.has(token.key) ? [] : { ...token, shown: old.shows(at) }));
  const isUnshown = (wanted: Kind): boolean => gone.some(({ kind, shown }) => kind === wanted && !shown);
  const numbers = gone.filter(({ kind }) => kind === 'number');
  return form.own.some((token) => {
    // Q2 can stand only for a word such as "second", but 3.1m may be rounded from any figure.
    if (/^[1-4]$/.test(token.text)) return numbers.some(({ text }) => /\p{L}/u.test(text));
    if (token.kind === 'number') return token.text !== '一' && numbers.length > 0;
    if (token.kind === 'time') return isUnshown('time');
    return posts.lexicon.mayName(token) && isUnshown(/\p{sc=Han}/u.test(token.text) ? 'word' : 'name');
  });
}

/** Whether a verb that has changed takes another preposition than the one that the headline kept: "files for", "emerges from". */
function takesOtherPreposition({ fillings, ownText }: Form, { old, new: fresh }: Posts): boolean {
  return fillings.some(({ source, span }) => {
    const verb = old.tokens[source.to - 1];
    const preposition = old.tokens[source.to]?.text ?? '';
    const changed = verb.kind === 'verb' && verb.key !== fresh.tokens[span.to - 1].key;
    const kept = PREPOSITION.test(preposition) && ownText.includes(`0 ${preposition} `);
    return changed && kept && fresh.tokens[span.to]?.text !== preposition;
  });
}

export const isInDoubt = (form: Form, posts: Posts): boolean =>
  [mayTurn, hasOtherVerb, swapsRoles, mayBeStale, takesOtherPreposition].some((doubt) => doubt(form, posts));
